"""The agent's password opens nothing; only a signed operation does."""

import pytest

from support.wiki import EVIDENCE, Wiki, WikiError, short_page, unique_id


def test_the_password_without_the_key_changes_nothing(agent, admin):
    lesson_id = agent.create()
    title, text = f"Lesson:{lesson_id}", agent.text(lesson_id)
    others = [
        f"Lesson:{unique_id()}",
        unique_id(),
        f"User:{agent.name}",
        f"Lesson talk:{lesson_id}",
    ]
    attempts = [
        ("edit", {"title": title, "text": text.replace("The title", "Changed")}),
        ("edit", {"title": title, "text": text}),
        *(("edit", {"title": other, "text": short_page()}) for other in others),
        ("move", {"from": title, "to": others[0]}),
        ("delete", {"title": title}),
        ("protect", {"title": title, "protections": "edit=sysop"}),
        ("changecontentmodel", {"title": title, "model": "text"}),
        ("options", {"change": "language=ko"}),
        ("s3rm-write", agent.signed(lesson_id, "attach", key="a guess", **EVIDENCE)),
    ]
    for action, params in attempts:
        with pytest.raises(WikiError):
            agent.act(action, **params)

    assert [revision["text"] for revision in admin.history(lesson_id)] == [text]
    pages = admin.get(action="query", titles="|".join(others))["query"]["pages"]
    assert all(page.get("missing") for page in pages)


@pytest.mark.parametrize(
    "field", ["lesson", "kind", "operation", "expected", "request", "signature"]
)
def test_each_signed_field_altered_alone_is_refused(agent, field):
    lesson_id, other_id = agent.create(), agent.create()
    signed = agent.signed(
        lesson_id,
        "revise",
        expected=agent.record(lesson_id)["revision_id"],
        reason="Measured again",
        basis_evidence_ids=["e1"],
        title="Signed",
    )
    altered = {
        "lesson": other_id,
        "kind": "S3W",
        "operation": "another",
        "expected": str(agent.record(other_id)["revision_id"]),
        "request": signed["request"].replace("Signed", "Forged"),
        "signature": signed["signature"][::-1],
    }
    with pytest.raises(WikiError, match="bad_signature"):
        agent.send(signed | {field: altered[field]})

    assert len(agent.history(lesson_id)) == len(agent.history(other_id)) == 1
    assert agent.send(signed)["status"] == "applied"


def test_a_signed_operation_is_the_agents_alone(stack, agent, person):
    signed = agent.signed_create(unique_id())
    for sender in (person, Wiki(stack.wiki_url)):
        with pytest.raises(WikiError):
            sender.act("s3rm-write", **signed)
    assert agent.record(signed["lesson"]) is None


def test_a_reason_is_shown_as_plain_text(agent):
    lesson_id = agent.create()
    created = agent.record(lesson_id)["revision_id"]
    reason = "see [[Main Page]] /* x */ <b>&amp;"
    agent.write(
        lesson_id, "revise", expected=created, reason=reason, basis_evidence_ids=["e1"], title="T"
    )

    revision = agent.history(lesson_id)[0]
    assert revision["comment"].startswith("S3R ")
    assert "see &#91;&#91;Main Page&#93;&#93; /* x */ &lt;b>&amp;amp;" in revision["parsedcomment"]
    assert "<a" not in revision["parsedcomment"]


def test_a_reason_that_does_not_fit_is_refused_not_cut(agent):
    lesson_id = agent.create()
    revision = {
        "operation": "o" * 128,
        "expected": agent.record(lesson_id)["revision_id"],
        "basis_evidence_ids": ["e1"],
        "title": "T",
    }
    with pytest.raises(WikiError, match=r"invalid_request.*reason"):
        agent.write(lesson_id, "revise", reason="*/" * 150, **revision)

    agent.write(lesson_id, "revise", reason="가" * 300, **revision)
    assert agent.history(lesson_id)[0]["comment"].endswith("가" * 300 + " */")


def test_a_persons_summary_cannot_forge_a_record(agent, person):
    first, second = agent.create(), agent.create()
    agent.write(first, "attach", operation="shared", **EVIDENCE)

    with pytest.raises(WikiError, match="summary"):
        person.replace(second, "The title", "Mine", summary=agent.history(first)[0]["comment"])
    assert agent.write(second, "attach", operation="shared", **EVIDENCE)["status"] == "applied"


def test_protection_holds_against_the_agent(agent, admin):
    lesson_id = agent.create()
    admin.act("protect", title=f"Lesson:{lesson_id}", protections="edit=sysop")

    with pytest.raises(WikiError, match="unauthorized"):
        agent.write(lesson_id, "attach", **EVIDENCE)
    assert agent.record(lesson_id)["state"] == "valid"


def test_a_page_stops_growing_at_its_size_limit(agent, person):
    lesson_id = agent.create()
    bulky = EVIDENCE | {"note": "|" * 2000}
    entry = "\n{{Lesson evidence|citation=c|kind=log|verification_basis=full_text|note=%s}}"
    person.save(lesson_id, person.text(lesson_id) + entry % ("[" * 2000) * 95)
    person.replace(lesson_id, "The attempt", "{" * 8000)
    person.replace(lesson_id, "The context", "<" * 6000)

    with pytest.raises(WikiError, match="limit_exceeded"):
        agent.write(lesson_id, "attach", **bulky)
    assert len(agent.lesson(lesson_id)["citations"]) == 96
