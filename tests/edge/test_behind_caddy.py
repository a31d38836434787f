"""Admission, proxy trust and login behind real Caddy with the shipped Caddyfile."""

import asyncio
from collections import Counter
from contextlib import contextmanager

import httpx2
import pytest

from support.caddy import caddy
from support.github import github_stand_in
from support.mcp import bearer, connect, draft, outcome_of, post_draft, word
from support.oauth import OAuthClient
from support.stack import free_ports

SECRET = "the-proxy-secret"
ONE_WRITE = {"S3RM_MCP_WRITE_BURST": 1, "S3RM_MCP_WRITE_RATE_PER_MINUTE": 1}


@pytest.fixture
def behind_caddy(stack, tmp_path):
    @contextmanager
    def start(**settings):
        port = free_ports(2)
        public = {"S3RM_MCP_PUBLIC_URL": f"https://localhost:{port}/mcp"}
        with (
            stack.adapter(S3RM_MCP_PROXY_SECRET=SECRET, **public, **settings) as adapter,
            caddy(
                tmp_path,
                adapters=[adapter.url],
                wiki_url=stack.wiki_url,
                proxy_secret=SECRET,
                port=port,
            ) as front,
        ):
            yield front, adapter

    return start


def https(front, source="127.0.0.1"):
    transport = httpx2.HTTPTransport(verify=front.tls, local_address=source)
    return httpx2.Client(transport=transport, timeout=120)


def test_a_forwarded_address_counts_only_with_the_proxys_secret(behind_caddy):
    def claiming(address, secret):
        return {"X-Forwarded-For": address, "X-S3RM-Proxy-Secret": secret}

    with (
        behind_caddy(S3RM_MCP_WRITE_AUTH_MODE="open", **ONE_WRITE) as (front, adapter),
        https(front, "127.0.0.2") as one,
        https(front, "127.0.0.3") as other,
    ):
        assert post_draft(front.mcp_url, http=one) == "applied"
        forged = claiming("192.0.2.1", SECRET)
        assert post_draft(front.mcp_url, http=one, headers=forged) == "rate_limited"
        assert post_draft(front.mcp_url, http=other) == "applied"

        assert post_draft(adapter.mcp_url, headers=claiming("192.0.2.2", "a guess")) == "applied"
        assert (
            post_draft(adapter.mcp_url, headers=claiming("192.0.2.3", "a guess")) == "rate_limited"
        )
        assert post_draft(adapter.mcp_url, headers=claiming("192.0.2.4", SECRET)) == "applied"
        assert "s3rm_tool_calls" not in one.get(f"{front.url}/metrics").text


def test_login_works_over_https_and_each_login_has_its_own_limit(behind_caddy):
    with (
        github_stand_in() as github,
        behind_caddy(**github.settings(), **ONE_WRITE) as (front, _),
        https(front) as http,
    ):
        outcomes = []
        for github.login in ("member-one", "member-one", "member-two"):
            token = OAuthClient(front.url, http=http).log_in()["access_token"]
            outcomes.append(post_draft(front.mcp_url, http=http, headers=bearer(token)))
        assert outcomes == ["applied", "rate_limited", "applied"]
        assert all(each.secure and each.name.startswith("__Host-") for each in http.cookies.jar)


@pytest.mark.anyio
async def test_a_flood_is_stored_or_refused_while_reads_and_health_answer(behind_caddy, stack):
    burst, mark = 30, word()
    drafts = [draft(title=mark) for _ in range(burst * 10)]
    limits = {"BURST": burst, "RATE_PER_MINUTE": burst, "QUEUE": 8}
    settings = {f"S3RM_MCP_WRITE_{name}": value for name, value in limits.items()}
    with behind_caddy(**settings) as (front, _):
        async with (
            connect(front.mcp_url, stack.token, verify=front.tls) as writer,
            connect(front.mcp_url, verify=front.tls) as reader,
            httpx2.AsyncClient(verify=front.tls, trust_env=False, timeout=120) as http,
        ):
            senders = asyncio.Semaphore(40)

            async def send(given):
                async with senders:
                    return await writer.attempt("create_lesson_draft", draft=given)

            flood = asyncio.gather(*map(send, drafts))
            while not flood.done():
                await reader.search(mark)
                assert (await http.get(f"{front.url}/readyz")).status_code == 200
            pages = await reader.pages("search_lessons", query=mark, limit=20)
    replies = flood.result()
    outcomes = Counter(outcome_of(reply) for reply in replies)
    assert {"applied", "rate_limited"} <= outcomes.keys() <= {"applied", "busy", "rate_limited"}
    assert all(reply["retry_after_ms"] > 0 for reply in replies if "code" in reply)
    stored = {item["id"] for page in pages for item in page["items"]}
    assert stored == {reply["lesson_id"] for reply in replies if "status" in reply}
