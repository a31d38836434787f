"""Creating, attaching, verifying and revising."""

import re

import pytest

from support.mcp import (
    draft,
    evidence,
    outcome_of,
    receipt,
    revision,
    verification,
    word,
)

pytestmark = pytest.mark.anyio


async def refused_draft(agent, **changes):
    return (await agent.error("create_lesson_draft", draft=draft(**changes)))["code"]


async def revised(agent, written, **changes):
    outcome = await agent.attempt("revise_lesson", revision=revision(written, **changes))
    return outcome_of(outcome)


async def test_an_existing_lesson_is_never_overwritten(agent):
    mark = word()
    created = await agent.create(lesson_id=f"site_{mark}", title="First")
    assert await refused_draft(agent, lesson_id=f"Site {mark}") == "already_exists"
    assert (await agent.get(created["lesson_id"]))["lesson"]["title"] == "First"


async def test_generated_ids_are_readable_and_titles_stay_intact(agent):
    titles = ["C++ allocators", "C# allocators", "C# allocators", "I/O 스케줄러: a | b#c", "😀"]
    made = [(await agent.create(lesson_id=None, title=title))["lesson_id"] for title in titles]
    assert len(set(made)) == len(titles)
    assert all(re.fullmatch("[a-z0-9]+([_-][a-z0-9]+)*", each) for each in made)
    assert "allocators" in made[0]
    assert "seukejul" in made[3]
    assert [(await agent.get(each))["lesson"]["title"] for each in made] == titles


async def test_an_opposite_claim_is_stored_with_a_hint(agent):
    subject = f"{word()} {word()}"
    claims = [f"{subject} stalls forks", f"{subject} does not stall forks"]
    first, second = [await agent.create(title=each, reusable_lesson=each) for each in claims]
    assert second["status"] == "applied"
    assert 1 <= len(second["similar"]) <= 3
    assert (second["similar"][0]["id"], second["similar"][0]["title"]) == (
        first["lesson_id"],
        claims[0],
    )


async def test_high_confidence_needs_a_receipt_for_all_three_claims(agent):
    def read(**changes):
        return evidence(verification=receipt(**changes))

    partial = {"verification_basis": "partial_source"}
    for piece in (
        evidence(),
        read(claim_fields=["observation"]),
        read(outcome="inconclusive"),
        evidence(**partial, verification=receipt(**partial)),
    ):
        code = await refused_draft(agent, confidence="high", initial_evidence=piece)
        assert code == "insufficient_evidence"
    other_basis = read(verification_basis="official_abstract")
    assert await refused_draft(agent, initial_evidence=other_basis) == "invalid_request"
    created = await agent.create(confidence="high", initial_evidence=read())
    lesson = await agent.get(created["lesson_id"], "verifications")
    assert "flags" not in lesson
    [stored] = lesson["lesson"]["verifications"]
    assert stored["verification_id"] == created["verification_id"]
    assert stored["content_digest"] == lesson["content_digest"]


async def test_evidence_is_checked(agent):
    created = await agent.create()
    for changes, code in [
        ({"evidence_id": created["evidence_id"], "citation": "Another"}, "evidence_conflict"),
        ({"url": "javascript:alert(1)"}, "invalid_request"),
        ({"url": "https://user:word@example.org/"}, "invalid_request"),
        ({"evidence_id": "e" * 65}, "invalid_request"),
    ]:
        piece = {"operation_id": word(), **evidence(**changes)}
        error = await agent.error("attach_evidence", lesson_id=created["lesson_id"], evidence=piece)
        assert error["code"] == code
        assert next(iter(changes)) in error["message"]
    assert (await agent.get(created["lesson_id"]))["revision_id"] == created["applied_revision_id"]


async def test_a_lesson_holds_a_hundred_pieces_of_evidence(agent, load):
    [full] = load({"citations": [evidence(evidence_id=f"e{index}") for index in range(100)]})
    piece = {"operation_id": word(), **evidence()}
    error = await agent.error("attach_evidence", lesson_id=full, evidence=piece)
    assert error["code"] == "limit_exceeded"


async def test_a_receipt_needs_the_latest_revision_and_the_exact_evidence(agent):
    created = await agent.create()
    for changes, code in [
        ({"expected_revision_id": 987_654_321_000}, "revision_conflict"),
        ({"expected_evidence_digest": "0" * 64}, "evidence_conflict"),
        ({"claim_fields": []}, "invalid_request"),
        ({"claim_fields": ["observation"] * 2}, "invalid_request"),
        ({"source_sha256": "0" * 64 + "\n"}, "invalid_request"),
    ]:
        error = await agent.error(
            "record_evidence_verification", **verification(created, **changes)
        )
        assert error["code"] == code


async def test_the_last_receipt_is_the_verdict(agent):
    state = await agent.create()
    for outcome, flags in [("contradicts", ["contradicted"]), ("inconclusive", None)]:
        state |= await agent.verify(state, outcome=outcome, verification_basis="partial_source")
        read = await agent.get(state["lesson_id"], "citations", "verifications")
        [citation] = read["lesson"]["citations"]
        assert (citation["verdict"], read.get("flags")) == (outcome, flags)
        assert citation["evidence_digest"] == state["evidence_digest"]
    assert read["verification_page"]["total"] == 2


async def test_changed_claims_need_backing_unless_confidence_ends_low(agent):
    state = await agent.create(confidence="medium")
    assert await revised(agent, state, observation="New") == "insufficient_evidence"
    state |= await agent.revise(state, title="No claim changed")
    state |= await agent.verify(state, claim_fields=["observation"])
    assert await revised(agent, state, interpretation="New") == "insufficient_evidence"
    assert await revised(agent, state, confidence="high") == "insufficient_evidence"
    state |= await agent.revise(state, observation="Backed")
    state |= await agent.revise(state, interpretation="A guess", confidence="low")
    state |= await agent.revise(state, confidence="medium")
    state |= await agent.verify(state)
    state |= await agent.revise(state, confidence="high")
    state |= await agent.verify(state, outcome="contradicts")
    assert await revised(agent, state, observation="Again") == "insufficient_evidence"
    assert (await agent.get(state["lesson_id"]))["flags"] == ["contradicted", "unbacked"]


async def test_a_revision_is_refused_when_it_is_not_one(agent):
    created = await agent.create(title="Same")
    for changes in (
        {},
        {"title": "Same"},
        {"title": "New", "author": "Someone"},
        {"title": "New", "reason": "two\nlines"},
        {"title": "New", "reason": "r" * 301},
        {"title": "New", "basis_evidence_ids": []},
        {"title": "two\nlines"},
    ):
        assert await revised(agent, created, **changes) == "invalid_request"
    longest = {"reason": "이" * 300, "operation_id": "o" * 128}
    assert await revised(agent, created, title="New", **longest) == "applied"


async def test_a_basis_must_be_attached_and_recorded(agent, load):
    [old] = load({"citations": [evidence(evidence_id="e1", verification_basis="not_recorded")]})
    state = {"lesson_id": old, "current_revision_id": (await agent.get(old))["revision_id"]}
    for evidence_id in ("e1", "absent"):
        request = revision(state, title="New", basis_evidence_ids=[evidence_id])
        error = await agent.error("revise_lesson", revision=request)
        assert "basis_evidence_ids" in error["message"]


async def test_an_invented_revision_is_a_conflict_that_says_how_to_recover(agent):
    created = await agent.create()
    request = revision(created, title="New", expected_revision_id=987_654_321)
    error = await agent.error("revise_lesson", revision=request)
    assert error["code"] == "revision_conflict"
    assert error["current_revision_id"] == created["current_revision_id"]
    assert "again" in error["message"]
