import re

from playwright.sync_api import expect

from support.mcp import evidence, receipt, word
from support.stack import free_ports
from support.wiki import Wiki, import_text, short_page

PAGE = "Special:LessonReview"


def row(reader, reason, lesson_id):
    reader.visit(PAGE, show=reason)
    return reader.page.locator(f"#s3rm-review-{reason} [data-lesson={lesson_id}]")


def waiting(reader):
    reader.visit("Special:LessonActivity")
    text = reader.page.inner_text(".s3rm-presets a[href*=LessonReview]")
    return int(re.sub(r"\D", "", text) or 0)


def test_a_contradiction_is_settled_by_superseding_and_its_dependent_by_unlinking(
    researcher, agent
):
    before = waiting(researcher)
    old, new, resting = (agent.create(title=word())["lesson_id"] for _ in range(3))
    agent.link(new, "contradicts", old)
    agent.link(resting, "depends_on", old)
    assert waiting(researcher) == before + 2

    researcher.open_form(row(researcher, "contradicted", old).get_by_text("Let that one supersede"))
    researcher.save()

    assert row(researcher, "contradicted", old).count() == 0
    doubted = row(researcher, "rests_on_doubt", resting)
    expect(doubted).to_contain_text("Superseded")
    researcher.open_form(doubted.get_by_text("Change or remove the relation"))
    researcher.page.get_by_label("Remove this relation").check()
    researcher.save()
    assert waiting(researcher) == before


def test_claims_and_sources_name_their_check_and_lead_to_a_new_one(researcher, agent, person, site):
    disputed = agent.create(
        initial_evidence=evidence(
            verification=receipt(outcome="contradicts", quote="It was slower")
        )
    )["lesson_id"]
    changed = agent.create(initial_evidence=evidence(verification=receipt()))["lesson_id"]
    person.replace(changed, "half as long", "twice as long")
    kept = agent.create(initial_evidence=evidence(source_text=word(), source_name="run.log"))
    agent.verify(kept, source_sha256=kept["source_sha256"])
    name = person.lesson(kept["lesson_id"])["citations"][0]["url"].rsplit("/", 1)[1]
    Wiki.admin(site).act("delete", title=f"File:{name}")

    for reason, lesson_id, finding, action, form in [
        ("contradicted", disputed, "It was slower", "Check the source again", "Record a verif"),
        ("changed_since_check", changed, "What happened", "Check the new text", "Record a verif"),
        ("source_changed", kept["lesson_id"], "is gone", "Correct the evidence", "Correct evid"),
    ]:
        found = row(researcher, reason, lesson_id)
        expect(found).to_contain_text(finding)
        with researcher.page.expect_navigation():
            found.get_by_role("link", name=action).press("Enter")
        expect(researcher.page.locator("h1")).to_contain_text(form)


def test_a_cycle_and_a_damaged_page_are_listed(researcher, agent, site):
    one, other, damaged = agent.create()["lesson_id"], agent.create()["lesson_id"], word()
    agent.link(one, "supersedes", other)
    agent.link(other, "supersedes", one)
    import_text(Wiki.admin(site), damaged, short_page(confidence="certain"))

    expect(row(researcher, "damaged", damaged)).to_contain_text("Repair the page")
    Wiki.admin(site).delete(damaged)
    researcher.open_form(row(researcher, "supersedes_cycle", one).get_by_text("Change or remove"))
    researcher.page.get_by_label("Remove this relation").check()
    researcher.save()

    assert row(researcher, "supersedes_cycle", other).count() == 0


def test_a_duplicate_is_settled_by_keeping_one(researcher, agent, person):
    first, second, unlike, words = word(), word(), word(), [word() for _ in range(8)]
    for lesson_id, text in [(first, words), (second, words[1:]), (unlike, [word(), words[0]])]:
        person.save(lesson_id, short_page(title=lesson_id, reusable_lesson=" ".join(text)))
    agent.get(unlike)

    researcher.visit(PAGE, show="duplicates")
    pairs = researcher.page.locator(".s3rm-pair")
    pair = pairs.filter(has_text=first).filter(has_text=second)
    assert pair.count() == 1
    assert pairs.filter(has_text=unlike).filter(has_text=first).count() == 0
    researcher.open_form(pair.locator(".s3rm-finding", has_text=first).get_by_text("Keep this one"))
    researcher.save()

    assert person.record(second)["flags"] == ["superseded"]
    researcher.visit(PAGE, show="duplicates")
    assert pairs.filter(has_text=second).count() == 0


def test_the_lists_need_no_adapter(visitor, agent, site):
    old = agent.create()["lesson_id"]
    agent.link(agent.create()["lesson_id"], "contradicts", old)
    local = site.data_dir / "LocalSettings.local.php"
    nowhere = f"http://127.0.0.1:{free_ports()}"
    local.write_text(f"<?php if ( isset( $_GET['down'] ) ) $wgS3RMAdapterUrl = '{nowhere}';")
    try:
        visitor.visit(PAGE, down=1)
    finally:
        local.unlink()

    expect(visitor.page.locator("#s3rm-review-duplicates")).to_contain_text("cannot be looked for")
    assert old in visitor.results()
