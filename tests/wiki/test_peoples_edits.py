"""Raw edits, undo and rollback meet the same rules."""

import pytest

from support.stack import wait_for
from support.wiki import EVIDENCE, RECEIPT, Wiki, WikiError, call, short_page, timestamp, unique_id

TYPED_RECEIPT = RECEIPT | {"evidence_id": "e1", "claim_fields": "observation"}


def test_three_fields_make_a_lesson(person):
    lesson_id = unique_id()
    person.save(lesson_id, short_page(title="대역폭", confidence="high"))

    record = person.record(lesson_id)
    lesson = record["lesson"]
    assert (lesson["title"], lesson["question"], lesson["id"]) == ("대역폭", "", lesson_id)
    assert (lesson["author"], lesson["record_origin"]) == (person.name, "lab")
    assert timestamp(-5) < lesson["created_at"] == lesson["updated_at"] <= timestamp()
    assert record["flags"] == ["unbacked"]


def test_typed_wikitext_stays_text(person):
    lesson_id, category = unique_id(), unique_id("Category:X")
    typed = (
        f"cat x | grep y ~~~~ [[{category}]] [[A|]] {{{{subst:PAGENAME}}}} <b>&amp; __NOTOC__ {{{{"
    )
    person.save(lesson_id, short_page(observation=typed))

    assert person.lesson(lesson_id)["observation"] == typed
    parsed = person.get(action="parse", page=f"Lesson:{lesson_id}")["parse"]
    assert category.removeprefix("Category:") not in str(parsed["categories"])
    assert "cat x | grep y ~~~~" in parsed["text"]
    assert "<b>&" not in parsed["text"]


def test_saving_an_agents_lesson_unchanged_makes_no_revision(agent, person):
    lesson_id = agent.create(verified=True, observation="a | b {{c}}\n\n  d")
    assert person.save(lesson_id, person.text(lesson_id).replace("\n", "\r\n") + "\n")["nochange"]
    assert person.replace(lesson_id, "|title=", "| title = ")["nochange"]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("confidence=low", "confidence=sure", "confidence"),
        ("record_origin=lab", "record_origin=imported", "record_origin"),
        ("|author=", "|author=Not ", "author"),
        ("review_state=draft", "review_state=approved", "review_state"),
        ("created_at=20", "created_at=19", "created_at"),
        ("updated_at=20", "updated_at=19", "updated_at"),
        ("|added_by=", "|added_by=Not ", "added_by"),
        ("outcome=supports", "outcome=inconclusive", "verifications"),
        ("|evidence_id=e1\n|added_by", "|evidence_id=e2\n|added_by", "evidence_id"),
        ("The context", "ghp_" + "a1" * 18, "context"),
        ("{{Lesson\n", "#REDIRECT [[Main Page]]\n{{Lesson\n", "Line 1"),
    ],
)
def test_a_bad_edit_is_refused_by_name(agent, person, old, new, named):
    lesson_id = agent.create(verified=True)
    with pytest.raises(WikiError, match=named) as refusal:
        person.replace(lesson_id, old, new)
    assert "ghp_" not in refusal.value.info
    assert len(person.history(lesson_id)) == 1


@pytest.mark.parametrize("lesson_id", ["Upper_case", "ab", "한글_메모", "a/b_c"])
def test_a_page_name_must_be_an_id(person, lesson_id):
    with pytest.raises(WikiError, match="id "):
        person.save(lesson_id, short_page())


def test_a_refusal_is_in_the_editors_language(person):
    with pytest.raises(WikiError, match="비워 둘 수 없습니다"):
        person.save(unique_id(), short_page(title=""), uselang="ko", errorlang="ko")


def test_people_add_and_correct_entries(agent, person):
    lesson_id, target = agent.create(), agent.create()
    person.append(
        lesson_id, "Lesson evidence", **EVIDENCE, added_by=person.name, added_at=timestamp()
    )
    person.append(
        lesson_id, "Lesson relation", relation="refines", to_lesson=f"Lesson:{target.upper()}"
    )
    person.append(lesson_id, "Lesson verification", **TYPED_RECEIPT)
    lesson = person.lesson(lesson_id)
    assert [entry["added_by"] for entry in lesson["citations"]] == [agent.name, person.name]
    assert lesson["relations"][0]["to_lesson"] == target
    assert lesson["verifications"][0]["verified_by"] == person.name
    assert lesson["citations"][0]["verdict"] == "supports"

    person.replace(lesson_id, "citation=Run log", "citation=Another log")
    assert person.lesson(lesson_id)["citations"][0]["verdict"] == "unverified"


def test_only_a_new_relation_needs_its_target(agent, person, admin):
    lesson_id, target = agent.create(), agent.create()
    person.append(lesson_id, "Lesson relation", relation="supports", to_lesson=target)
    admin.delete(target)

    with pytest.raises(WikiError, match="not_found"):
        person.append(lesson_id, "Lesson relation", relation="refines", to_lesson=target)
    person.replace(lesson_id, "The title", "Still editable")
    assert agent.write(lesson_id, "attach", **EVIDENCE)["status"] == "applied"


def test_undo_brings_back_anothers_entry_even_under_later_edits(agent, person):
    lesson_id = agent.create()
    before = agent.lesson(lesson_id)["citations"]
    without_evidence = person.text(lesson_id).partition("\n{{Lesson evidence")[0]
    removal = person.save(lesson_id, without_evidence)["newrevid"]
    stated = person.lesson(lesson_id)["updated_at"]
    later = person.text(lesson_id).replace(f"updated_at={stated}", f"updated_at={timestamp(1)}")
    person.save(lesson_id, later.replace("The title", "Later"))

    person.undo(lesson_id, removal)
    lesson = person.lesson(lesson_id)
    assert (lesson["title"], lesson["citations"]) == ("Later", before)


def test_undo_goes_by_field_and_stops_at_a_true_clash(agent, person):
    lesson_id = agent.create(context="Rack 1", observation="9 ms")
    edit = person.replace(lesson_id, "Rack 1", "Rack 2")["newrevid"]
    overwritten = person.replace(lesson_id, "9 ms", "8 ms")["newrevid"]
    person.replace(lesson_id, "8 ms", "7 ms")
    agent.write(lesson_id, "attach", **EVIDENCE)

    person.undo(lesson_id, edit)
    lesson = person.lesson(lesson_id)
    assert (lesson["context"], lesson["observation"]) == ("Rack 1", "7 ms")
    assert len(lesson["citations"]) == 2
    with pytest.raises(WikiError, match="could not be undone"):
        person.undo(lesson_id, overwritten)


def test_only_an_administrator_restores_past_a_receipt(agent, person, admin):
    lesson_id = agent.create()
    original = agent.text(lesson_id)
    verified = agent.verify(lesson_id)["applied_revision_id"]
    with pytest.raises(WikiError, match="verifications"):
        person.undo(lesson_id, verified)
    with pytest.raises(WikiError, match="verifications"):
        admin.save(lesson_id, original.replace("The title", "Not exact"))

    admin.undo(lesson_id, verified)
    restored, with_receipt = admin.history(lesson_id)[:2]
    assert restored["text"] == original
    # MediaWiki writes tags after it has answered.
    assert "s3rm-restore" in wait_for(lambda: admin.history(lesson_id)[0]["tags"], "the tags")
    assert "Lesson verification" in with_receipt["text"]
    assert admin.lesson(lesson_id)["verifications"] == []


def test_rollback_restores_the_text_and_counts_as_an_update(stack, person, admin):
    lesson_id = unique_id()
    old = f'{{"id": "{lesson_id}", "title": "T", "reusable_lesson": "R", "confidence": "low", '
    stack.maintenance("importLessons.php", stdin=old + '"created_at": "2020-01-01T00:00:00Z"}')
    original = admin.text(lesson_id)
    person.replace(lesson_id, "title=T", "title=Spam")

    title = f"Lesson:{lesson_id}"
    admin.post(action="rollback", title=title, user=person.name, token=admin.token("rollback"))
    assert admin.text(lesson_id) == original
    assert admin.lesson(lesson_id)["updated_at"] > timestamp(-5)


def test_visitors_read_but_neither_edit_nor_sign_up(stack, agent):
    visitor = Wiki(stack.wiki_url)
    assert visitor.record(agent.create())["state"] == "valid"
    with pytest.raises(WikiError, match="permissiondenied"):
        visitor.save(unique_id(), short_page())
    rights = visitor.get(action="query", meta="userinfo", uiprop="rights")["query"]["userinfo"]
    assert "createaccount" not in rights["rights"]


def test_managed_pages_are_the_administrators(person):
    for title in ("Template:Lesson", "Help:Anything"):
        with pytest.raises(WikiError, match="protectednamespace"):
            person.act("edit", title=title, text=call("Changed"))


def test_raw_edits_of_neighbouring_fields_merge(agent, person, admin):
    lesson_id = agent.create()
    [base] = person.history(lesson_id)
    admin.replace(lesson_id, "The question", "Their question")

    def save(old, new):
        person.save(lesson_id, base["text"].replace(old, new), baserevid=base["revid"])

    with pytest.raises(WikiError, match="editconflict"):
        save("The question", "My question")
    save("The attempt", "My attempt")

    lesson = person.lesson(lesson_id)
    assert (lesson["question"], lesson["attempt"]) == ("Their question", "My attempt")
