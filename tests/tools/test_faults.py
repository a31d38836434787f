"""What goes wrong between the adapter and the wiki, injected by a proxy."""

import asyncio
import json

import pytest
from anyio.to_thread import run_sync

from support.mcp import HTTP, connect, draft, evidence, word
from support.stack import free_ports
from support.wiki_proxy import answer_503, drop_reply, drop_request, wiki_proxy

pytestmark = pytest.mark.anyio

WRITE = "s3rm-write"


@pytest.fixture(scope="module")
def proxied(stack):
    with wiki_proxy(stack.wiki_url) as proxy, stack.adapter(S3RM_WIKI_URL=proxy.url) as adapter:
        yield proxy, adapter


@pytest.fixture
def proxy(proxied):
    yield proxied[0]
    proxied[0].faults.clear()


@pytest.fixture
async def behind(proxied, stack):
    """An agent whose adapter stands behind the proxy."""
    async with connect(proxied[1].mcp_url, stack.token) as connected:
        yield connected


def api_error(**error):
    return lambda _: (200, [], json.dumps({"error": error}).encode())


async def test_a_write_is_one_call(behind, proxy):
    created = await behind.create()
    proxy.calls.clear()
    await behind.revise(created, title="Revised")
    await behind.create()
    del proxy.calls["changes"]
    assert proxy.calls == {WRITE: 2}


async def test_similar_lessons_need_no_feed(behind, proxy):
    title = f"{word()} {word()} {word()}"
    with proxy.holding("changes"):
        first, second = [await behind.create(title=title, interpretation=title) for _ in range(2)]
    assert second["similar"][0]["id"] == first["lesson_id"]


@pytest.mark.parametrize(
    ("fault", "status"),
    [(drop_request, "applied"), (answer_503, "applied"), (drop_reply, "replayed")],
)
async def test_a_retry_after_an_unknown_outcome_leaves_one_copy(behind, proxy, fault, status):
    lesson_id = (await behind.create())["lesson_id"]
    call = {"lesson_id": lesson_id, "evidence": evidence(operation_id=word())}
    proxy.once(WRITE, fault)
    assert (await behind.error("attach_evidence", **call))["code"] == "outcome_unknown"
    assert (await behind.call("attach_evidence", **call))["status"] == status
    assert (await behind.get(lesson_id))["citation_page"]["total"] == 2


async def test_a_lost_race_is_resent_without_the_caller(behind, proxy):
    proxy.once(WRITE, api_error(code="s3rm", s3rm={"code": "retry", "message": "Lost a race."}))
    assert (await behind.create())["status"] == "applied"


@pytest.mark.parametrize(
    ("wiki_code", "code"),
    [
        ("ratelimited", "rate_limited"),
        ("readonly", "read_only"),
        ("blocked", "unauthorized"),
        ("internal_api_error_DBQueryError", "outcome_unknown"),
    ],
)
async def test_mediawikis_own_errors_become_tool_errors(behind, proxy, wiki_code, code):
    proxy.once(WRITE, api_error(code=wiki_code))
    assert (await behind.error("create_lesson_draft", draft=draft()))["code"] == code


async def test_an_expired_session_is_renewed_once_for_all_writers(behind, proxy, stack):
    await behind.create()
    proxy.calls.clear()
    proxy.faults[WRITE] = lambda send: send() if proxy.calls["login"] else send(Cookie="")
    created = await asyncio.gather(*(behind.create() for _ in range(3)))
    assert proxy.calls["login"] == 1
    for each in created:
        assert (await behind.get(each["lesson_id"], "author"))["lesson"][
            "author"
        ] == stack.agent_user


async def test_nothing_stale_is_served_while_the_wiki_is_down(agent, behind, proxy, proxied):
    created = await behind.create(title="Before")
    lesson = {"lesson_id": created["lesson_id"]}
    await behind.get(created["lesson_id"])
    proxy.faults["changes"] = answer_503
    await agent.revise(created, title="After")
    for tool, arguments in [
        ("search_lessons", {}),
        ("get_lesson", lesson),
        ("find_related_lessons", lesson),
        ("find_analogies", lesson),
        ("audit_lessons", {"expectations": [lesson]}),
    ]:
        assert (await behind.error(tool, **arguments))["code"] == "unavailable"
    base = proxied[1].mcp_url.removesuffix("/mcp")
    assert [HTTP.get(f"{base}/{path}z").status_code for path in ("live", "ready")] == [200, 503]
    proxy.faults.clear()
    assert (await behind.get(created["lesson_id"]))["lesson"]["title"] == "After"


async def test_readers_share_a_call_that_began_after_they_arrived(agent, behind, proxy):
    created = await agent.create(title="Before")
    await behind.get(created["lesson_id"])
    with proxy.holding("changes", replies=True) as arrived:
        assert await run_sync(arrived.acquire, True, 60)
        await agent.revise(created, title="After")
        proxy.calls.clear()
        readers = asyncio.gather(*(behind.get(created["lesson_id"]) for _ in range(16)))
        await behind.client.list_tools(cache_mode="bypass")
    assert {read["lesson"]["title"] for read in await readers} == {"After"}
    assert proxy.calls["changes"] < 16


async def test_a_wiki_that_starts_over_is_loaded_again(behind, proxy):
    lesson_id = (await behind.create())["lesson_id"]
    await behind.get(lesson_id)
    emptied = {"position": "0", "reset": True, "more": False, "changes": []}
    proxy.faults["changes"] = lambda _: (200, [], json.dumps(emptied).encode())
    assert await behind.search() == await behind.search(lesson_id) == []
    proxy.faults["changes"] = lambda _: (200, [], json.dumps(emptied | {"more": True}).encode())
    proxy.calls.clear()
    assert (await behind.error("search_lessons"))["code"] == "unavailable"
    assert proxy.calls["changes"] < 100
    proxy.faults.clear()
    assert await behind.search(lesson_id) == [lesson_id]


async def test_a_new_adapter_replays_writes_and_continues_cursors(agent, behind):
    mark = word()
    given = draft(title=mark)
    created = await agent.call("create_lesson_draft", draft=given)
    await agent.create(title=mark)
    replayed = await behind.call("create_lesson_draft", draft=given)
    assert (replayed["status"], replayed["url"]) == ("replayed", created["url"])
    first, second = await agent.pages("search_lessons", query=mark, limit=1)
    request = {"query": mark, "limit": 1, "cursor": first["next_cursor"]}
    assert await behind.call("search_lessons", **request) == second


@pytest.mark.parametrize("setting", ["S3RM_WIKI_REVISION_HMAC_KEY", "S3RM_WIKI_BOT_PASSWORD"])
async def test_a_wrong_secret_stores_nothing_and_points_to_the_operator(stack, setting):
    given = draft()
    with stack.adapter(**{setting: "a" * 32}) as adapter:
        async with connect(adapter.mcp_url, stack.token) as agent:
            error = await agent.error("create_lesson_draft", draft=given)
            assert (error["code"], "operator" in error["message"]) == ("unavailable", True)
            assert await agent.search(given["lesson_id"]) == []


async def test_an_adapter_outlives_a_wiki_that_refuses_connections(stack):
    port, given = free_ports(), draft()
    with stack.adapter(wait="/livez", S3RM_WIKI_URL=f"http://127.0.0.1:{port}") as adapter:
        async with connect(adapter.mcp_url, stack.token) as agent:
            for status in ("applied", "replayed"):
                refused = await agent.error("create_lesson_draft", draft=given)
                assert refused["code"] == "unavailable"
                assert (await agent.error("search_lessons"))["code"] == "unavailable"
                with wiki_proxy(stack.wiki_url, port):
                    assert (await agent.call("create_lesson_draft", draft=given))[
                        "status"
                    ] == status
                    assert await agent.search(given["lesson_id"]) == [given["lesson_id"]]
