"""Two adapters behind the shipped Caddyfile, on one MariaDB wiki."""

import asyncio

import httpx2
import pytest
from mcp.shared.exceptions import MCPError

from support.lab import Lab
from support.mcp import connect, draft, evidence, ids, word
from support.stack import DEADLINE_SECONDS

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def lab(mariadb, tmp_path_factory):
    deployment = Lab(tmp_path_factory.mktemp("lab"), mariadb, adapters=2)
    try:
        yield deployment.start()
    finally:
        deployment.stop()


def test_one_host_serves_the_wiki_and_keeps_internal_routes_private(lab):
    with httpx2.Client(base_url=lab.public.url, verify=lab.public.tls, trust_env=False) as web:
        page = web.get("/", follow_redirects=True, timeout=120)
        assert page.status_code == 200
        assert str(page.url).startswith(f"{lab.public.url}/index.php")
        login = web.get("/index.php?title=Special:UserLogin", timeout=120)
        assert "secure" in login.headers["set-cookie"].lower()
        assert web.get("/readyz").json()["status"] == "ok"
        assert web.get("/metrics").status_code == 404
        assert web.post("/candidates", json={"query": "x"}).status_code == 404
        claimed = {"X-Forwarded-For": "192.0.2.1"}
        who = web.get("/api.php?action=query&meta=userinfo&format=json", headers=claimed)
        assert who.json()["query"]["userinfo"]["name"] == "127.0.0.1"


async def test_cursors_replays_and_freshness_hold_across_adapters(lab):
    shared, other_url = word(), lab.other_adapters[0].mcp_url
    async with connect(lab.mcp_url, lab.token) as one, connect(other_url, lab.token) as other:
        for number in range(4):
            writer, reader = (one, other) if number % 2 else (other, one)
            request = draft(title=f"{shared} {number}")
            await writer.call("create_lesson_draft", draft=request)
            assert request["lesson_id"] in await reader.search(shared)
            assert (await reader.call("create_lesson_draft", draft=request))["status"] == "replayed"

        first = await one.call("search_lessons", query=shared, limit=2)
        rest = await other.call(
            "search_lessons", query=shared, limit=2, cursor=first["next_cursor"]
        )
        assert ids(first) + ids(rest) == await one.search(shared)


async def test_one_adapter_dies_under_load_and_no_write_is_lost_or_doubled(lab):
    def public():
        return connect(lab.public.mcp_url, lab.token, verify=lab.public.tls)

    async with public() as agent:
        lesson_id = (await agent.create())["lesson_id"]
    acknowledged = []

    async def send(piece):
        """Calls fail until Caddy notices the death, and a client then sends them again."""
        async with asyncio.timeout(DEADLINE_SECONDS):
            while True:
                try:
                    async with public() as agent:
                        return await agent.attach(lesson_id, **piece)
                except* MCPError:
                    await asyncio.sleep(0.2)

    async def append(count):
        for _ in range(count):
            piece = evidence(operation_id=word(), evidence_id=word())
            await send(piece)
            acknowledged.append(piece["evidence_id"])
            if len(acknowledged) == 8:
                lab.other_adapters[0].process.kill()

    await asyncio.gather(*(append(6) for _ in range(4)))

    stored = httpx2.get(f"{lab.wiki_url}/rest.php/s3rm/v1/lessons/{lesson_id}", trust_env=False)
    citations = stored.json()["lesson"]["citations"][1:]
    assert sorted(each["evidence_id"] for each in citations) == sorted(acknowledged)
    assert lab.other_adapters[0].process.poll() is not None
