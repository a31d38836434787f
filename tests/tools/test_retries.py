"""Retries are harmless, and concurrent writes are all kept or cleanly refused."""

import asyncio
from collections import Counter

import pytest

from support.mcp import (
    connect,
    draft,
    evidence,
    outcome_of,
    revision,
    verification,
    word,
)

pytestmark = pytest.mark.anyio


async def test_every_write_replays_after_later_edits(agent):
    target = (await agent.create())["lesson_id"]
    history, state = [], {}

    async def write(tool, **arguments):
        history.append((tool, arguments, await agent.call(tool, **arguments)))
        state.update(history[-1][2])

    await write("create_lesson_draft", draft=draft(lesson_id=None))
    lesson_id = state["lesson_id"]
    link = {"from_lesson": lesson_id, "relation": "refines", "to_lesson": target}
    await write("link_lessons", **link, operation_id=word())
    await write("attach_evidence", lesson_id=lesson_id, evidence=evidence(operation_id=word()))
    await write("record_evidence_verification", **verification(state))
    await write("revise_lesson", revision=revision(state, title="Revised"))
    for tool, arguments, first in history:
        again = await agent.call(tool, **arguments)
        today = {"status": "replayed", "current_revision_id": state["current_revision_id"]}
        assert {**again, "similar": None} == {**first, **today, "similar": None}


async def test_an_operation_id_belongs_to_one_request_in_one_lesson(agent):
    operation_id = word()
    given = draft(operation_id=operation_id)
    created = await agent.call("create_lesson_draft", draft=given)
    unnamed = draft(operation_id=operation_id, lesson_id=None)
    assert (await agent.call("create_lesson_draft", draft=unnamed))["status"] == "applied"
    assert (await agent.create(operation_id=operation_id))["status"] == "applied"
    for tool, arguments in [
        ("create_lesson_draft", {"draft": {**given, "title": "Other"}}),
        ("create_lesson_draft", {"draft": {**unnamed, "title": "Other"}}),
        ("revise_lesson", {"revision": revision(created, title="New", operation_id=operation_id)}),
    ]:
        assert (await agent.error(tool, **arguments))["code"] == "operation_conflict"


@pytest.mark.parametrize("named", [True, False])
async def test_a_retry_never_recreates_a_deleted_lesson(agent, admin, named):
    given = draft() if named else draft(lesson_id=None)
    lesson_id = (await agent.call("create_lesson_draft", draft=given))["lesson_id"]
    admin.delete(lesson_id)
    assert (await agent.error("create_lesson_draft", draft=given))["code"] == "not_found"
    assert (await agent.error("get_lesson", lesson_id=lesson_id))["code"] == "not_found"
    assert lesson_id not in await agent.search(lesson_id)


async def test_simultaneous_duplicates_make_one_copy(agent):
    given = draft(lesson_id=None)
    replies = await asyncio.gather(
        *(agent.call("create_lesson_draft", draft=given) for _ in range(6))
    )
    assert Counter(reply["status"] for reply in replies) == {"applied": 1, "replayed": 5}
    assert len({reply["applied_revision_id"] for reply in replies}) == 1


async def test_eight_racing_revisions_have_one_winner(agent):
    created = await agent.create()
    requests = [revision(created, title=f"Racer {index}") for index in range(8)]
    replies = await asyncio.gather(*(agent.attempt("revise_lesson", revision=r) for r in requests))
    outcomes = [outcome_of(reply) for reply in replies]
    assert Counter(outcomes) == {"applied": 1, "revision_conflict": 7}
    read = await agent.get(created["lesson_id"])
    assert read["lesson"]["title"] == f"Racer {outcomes.index('applied')}"
    assert {reply["current_revision_id"] for reply in replies} == {read["revision_id"]}


async def test_twenty_appends_from_two_clients_all_land(agent, stack, load):
    lesson_id, *targets = load(*[{}] * 11)
    async with connect(stack.mcp_url, stack.token, mode="legacy") as other:
        replies = await asyncio.gather(
            *(agent.attach(lesson_id, citation=f"Run {index}") for index in range(10)),
            *(other.link(lesson_id, "supports", target) for target in targets),
        )
    assert len({reply["applied_revision_id"] for reply in replies}) == 20
    read = await agent.get(lesson_id, "citations", "relations")
    assert (read["citation_page"]["total"], read["relation_page"]["total"]) == (10, 10)


async def test_sustained_writes_to_one_lesson_do_not_stall_the_wiki(agent):
    lesson_id = (await agent.create())["lesson_id"]

    async def writer():
        for _ in range(15):
            written = await agent.attach(lesson_id, citation=word())
            assert (await agent.get(lesson_id))["revision_id"] >= written["applied_revision_id"]

    await asyncio.gather(*(writer() for _ in range(4)))
    assert (await agent.get(lesson_id))["citation_page"]["total"] == 61
