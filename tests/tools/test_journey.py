"""All ten tools in a row, in both languages and on both generations of the protocol."""

import hashlib
import json

import pytest

from s3rm.lesson_schema import CORE_FIELDS
from support.mcp import HTTP, connect, draft, ids, word

pytestmark = pytest.mark.anyio


def digest(values):
    canonical = json.dumps(values, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


@pytest.mark.parametrize(
    ("mode", "title", "query", "correction"),
    [
        ("legacy", "Huge pages stall forks", "stalling fork", "Forks stall for 40 ms."),
        ("auto", "대역폭이 포화되면 지연이 커진다", "지연을 대역폭", "지연이 40 ms 늘었다."),
    ],
)
async def test_a_lesson_from_creation_to_audit(stack, mode, title, query, correction):
    mark = word()
    async with connect(stack.mcp_url, stack.token, mode=mode) as agent:
        assert len((await agent.client.list_tools()).tools) == 10
        first = await agent.create(title=title, context=mark, confidence="medium")
        second = await agent.create(title=title, question=mark)
        lesson_id = first["lesson_id"]
        # As a phrase, the mark outranks whatever other tests have written with the query's words.
        found = await agent.search(f'{query} "{mark}"')
        assert set(found[:2]) == {lesson_id, second["lesson_id"]}
        assert second["lesson_id"] in ids(await agent.call("find_analogies", lesson_id=lesson_id))

        await agent.link(second["lesson_id"], "refines", lesson_id)
        related = await agent.call("find_related_lessons", lesson_id=lesson_id)
        assert ids(related) == [second["lesson_id"]]

        attached = await agent.attach(lesson_id, url="https://example.org/run")
        verified = await agent.verify(attached)
        revised = await agent.revise({**attached, **verified}, observation=correction)

        read = await agent.get(lesson_id, "observation", "citations")
        assert read["lesson"]["observation"] == correction
        assert [each["verdict"] for each in read["lesson"]["citations"]] == [
            "unverified",
            "supports",
        ]
        expectation = {
            "lesson_id": lesson_id,
            "revision_id": revised["applied_revision_id"],
            "content_digest": read["content_digest"],
            "evidence": [{key: attached[key] for key in ("evidence_id", "evidence_digest")}],
        }
        audit = await agent.call("audit_lessons", expectations=[expectation])
        assert audit["items"][0]["ok"]


async def test_the_server_sets_managed_fields_and_digests(agent, stack):
    given = draft(title='지연 "a\\b" 😀')
    created = await agent.call("create_lesson_draft", draft=given)
    managed = ("record_origin", "author", "reviewer", "review_state", "created_at", "updated_at")
    read = await agent.get(created["lesson_id"], *managed)
    lesson = read["lesson"]
    assert [lesson[name] for name in managed[:4]] == ["lab", stack.agent_user, "", "draft"]
    assert lesson["created_at"] == lesson["updated_at"]
    assert lesson["created_at"].endswith("Z")
    assert read["revision_id"] == created["applied_revision_id"] == created["current_revision_id"]
    assert read["content_digest"] == digest({name: given[name] for name in CORE_FIELDS})
    stored = {**given["initial_evidence"], "evidence_id": created["evidence_id"]}
    assert created["evidence_digest"] == digest({"url": "", "note": "", **stored})
    assert read["url"] == created["url"]
    assert HTTP.get(created["url"] + "&action=raw").text.startswith("{{Lesson\n|")
