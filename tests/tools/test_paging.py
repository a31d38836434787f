"""Cursors never reorder, repeat or skip in silence."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.mcp import connect_blocking, evidence, ids, word

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def series(load):
    mark = word()
    lessons = (
        {"title": mark, "author": mark, "observation": "긴 글 " * (index % 5) * 490}
        for index in range(17)
    )
    return mark, load(*lessons)


@pytest.fixture(scope="module")
def blocking_agent(stack):
    with connect_blocking(stack.mcp_url) as agent:
        yield agent


@settings(max_examples=15, deadline=None, derandomize=True)
@given(limit=st.integers(1, 20), ranked=st.booleans(), field=st.sampled_from(["id", "observation"]))
def test_pages_add_up_to_the_whole_list(blocking_agent, series, limit, ranked, field):
    mark, made = series
    request = {"query": mark} if ranked else {"filters": {"authors": [mark]}}
    pages = blocking_agent.pages("search_lessons", **request, limit=limit, fields=[field])
    whole = blocking_agent.search(**request, limit=20, fields=["id"])
    assert [each for page in pages for each in ids(page)] == whole
    assert sorted(whole) == sorted(made)
    assert pages[-1]["next_cursor"] is None
    for page in pages[:-1]:
        assert page["page_limited_by_output"] == (page["returned"] < limit)


async def test_a_cursor_is_bound_to_its_request_and_cannot_be_altered(agent, series):
    request = {"query": series[0], "limit": 2}
    cursor = (await agent.call("search_lessons", **request))["next_cursor"]
    flipped = [
        cursor[:i] + "AB"[cursor[i] == "A"] + cursor[i + 1 :] for i in (0, 30, len(cursor) - 1)
    ]
    altered = [*flipped, cursor[:-4], cursor + "=", "한글", "AAAA", " "]
    others = [{"query": "other"}, {"limit": 3}, {"fields": ["id"]}, {"retrieval_mode": "hybrid_v1"}]
    for change in [*({"cursor": each} for each in altered), *others]:
        error = await agent.error("search_lessons", **{**request, "cursor": cursor, **change})
        assert error["code"] == "invalid_cursor"
    error = await agent.error("find_analogies", lesson_id=series[1][0], limit=2, cursor=cursor)
    assert error["code"] == "invalid_cursor"
    assert await agent.search(series[0], limit="2", retrieval_mode="legacy", cursor=cursor)


async def test_a_search_cursor_ends_only_when_served_items_move(agent):
    mark = word()
    for index in range(4):
        await agent.create(context=mark + " filler" * index * 5)
    request = {"query": mark, "limit": 2}
    first = await agent.call("search_lessons", **request)
    await agent.create()
    await agent.link(ids(first)[0], "refines", ids(first)[1])
    await agent.create(context=mark + " filler" * 200)
    second = await agent.search(**request, cursor=first["next_cursor"])
    assert ids(first) + second == await agent.search(mark, limit=4)
    await agent.create(title=f"{mark} {mark}")
    error = await agent.error("search_lessons", **request, cursor=first["next_cursor"])
    assert error["code"] == "stale_cursor"


async def test_a_listing_does_not_skip_a_lesson_that_moved_to_the_top(agent, series):
    request = {"filters": {"authors": [series[0]]}, "limit": 2}
    first = await agent.call("search_lessons", **request)
    unserved = next(each for each in series[1] if each not in ids(first))
    await agent.attach(unserved)
    error = await agent.error("search_lessons", **request, cursor=first["next_cursor"])
    assert error["code"] == "stale_cursor"


async def test_the_lists_of_a_lesson_page_apart_and_within_one_revision(agent, load, series):
    citations = [evidence(evidence_id=f"e{index}", note="why") for index in range(7)]
    relations = [{"relation": "refines", "to_lesson": each} for each in series[1][:3]]
    [lesson_id] = load({"citations": citations, "relations": relations})
    request = {"lesson_id": lesson_id, "fields": ["citations", "relations"], "relation_limit": 2}
    first = await agent.call("get_lesson", **request)
    assert (first["citation_page"]["total"], first["relation_page"]["total"]) == (7, 3)
    assert "verification_page" not in first
    compact = {"evidence_id", "evidence_digest", "citation", "kind", "url", "verification_basis"}
    assert first["lesson"]["citations"][0].keys() == compact | {"verdict"}
    full = (await agent.get(lesson_id, citation_detail="full"))["lesson"]["citations"][0]
    assert full.keys() - compact == {"verdict", "note", "added_by", "added_at"}

    cursor = first["citation_page"]["next_cursor"]
    second = await agent.call("get_lesson", **request, citation_cursor=cursor)
    assert [each["evidence_id"] for each in second["lesson"]["citations"]] == ["e5", "e6"]
    assert second["citation_page"] == {"total": 7, "has_more": False, "next_cursor": None}
    assert second["lesson"]["relations"] == first["lesson"]["relations"]
    cursors = {"citation_cursor": cursor, "relation_cursor": first["relation_page"]["next_cursor"]}
    third = await agent.call("get_lesson", **request, **cursors)
    assert [each["to_lesson"] for each in third["lesson"]["relations"]] == [series[1][2]]

    swapped = await agent.error("get_lesson", **request, relation_cursor=cursor)
    assert swapped["code"] == "invalid_cursor"
    await agent.attach(lesson_id)
    assert (await agent.error("get_lesson", **request, **cursors))["code"] == "stale_cursor"
