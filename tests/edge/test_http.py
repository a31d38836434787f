"""Authentication, Host and Origin, health and logs."""

import json
import os
import subprocess
import time

import pytest

from s3rm.admin.running import services
from support.mcp import HTTP, bearer, draft, post_draft, post_rpc, post_tool, word
from support.stack import free_ports

PUBLIC = "https://memory.example.org"


@pytest.fixture(scope="module")
def job_status(tmp_path_factory):
    path = tmp_path_factory.mktemp("jobs") / "status"
    path.write_text("contents of the status file")
    return path


@pytest.fixture(scope="module")
def public(stack, job_status):
    with stack.adapter(
        S3RM_MCP_PUBLIC_URL=f"{PUBLIC}/mcp",
        S3RM_MCP_ALLOWED_ORIGINS="https://tool.example, https://other.example:8443",
        S3RM_JOB_STATUS_FILE=job_status,
        S3RM_LOG_LEVEL="debug",
    ) as adapter:
        yield adapter


def refusals(adapter, reason):
    metrics = HTTP.get(f"{adapter.internal_url}/metrics").text
    return float(metrics.split(f's3rm_refused_requests_total{{reason="{reason}"}} ')[1].split()[0])


def test_reading_is_open_and_writing_needs_the_token(public, stack):
    before = refusals(public, "authentication")
    token_hash = stack.setting("S3RM_MCP_TOKEN_SHA256")
    for headers in ({}, bearer("wrong"), bearer(token_hash), {"Authorization": stack.token}):
        assert "items" in post_tool(public.mcp_url, "search_lessons", {}, headers=headers)
        assert post_draft(public.mcp_url, headers=headers) == "unauthorized"
    assert refusals(public, "authentication") == before + 4
    assert (
        post_draft(public.mcp_url, headers={"Authorization": f"bearer {stack.token}"}) == "applied"
    )


def test_a_header_cannot_disguise_a_write_as_a_read(public):
    call = {"name": "create_lesson_draft", "arguments": {"draft": draft()}}
    disguise = {"Mcp-Name": "search_lessons"}
    assert post_draft(public.mcp_url, headers=disguise) == "unauthorized"
    reply = post_rpc(public.mcp_url, "tools/call", call, stateless=True, headers=disguise)
    assert reply.status_code == 400


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "memory.example.org", 200),
        ("Host", "MEMORY.example.org:443", 200),
        ("Host", "memory.example.org:8443", 421),
        ("Host", "memory.example.org.other.example", 421),
        ("Origin", PUBLIC, 200),
        ("Origin", "https://other.example:8443", 200),
        ("Origin", "https://other.example", 403),
        ("Origin", "http://memory.example.org", 403),
        ("Origin", "null", 403),
    ],
)
def test_host_and_origin_are_exact(public, header, value, status):
    before = refusals(public, header.lower())
    assert post_rpc(public.mcp_url, "ping", headers={header: value}).status_code == status
    assert refusals(public, header.lower()) == before + (status != 200)


def test_an_allowed_site_may_call_from_a_browser(public):
    asking = {"Origin": "https://tool.example", "Access-Control-Request-Headers": "authorization"}
    headers = HTTP.options(public.mcp_url, headers=asking).headers
    assert headers["Access-Control-Allow-Origin"] == "https://tool.example"
    assert headers["Access-Control-Allow-Headers"] == "authorization"


def test_routes_answer_as_clients_expect(public):
    for url in (public.mcp_url, f"{public.mcp_url}/"):
        reply = post_rpc(url, "tools/list", headers={"Accept": ""})
        assert (reply.status_code, reply.headers["Content-Type"]) == (200, "application/json")
        assert "Mcp-Session-Id" not in reply.headers
        assert HTTP.get(url).status_code == 405
    for path in (
        "/.well-known/oauth-protected-resource",
        "/oauth/token",
        "/metrics",
        "/candidates",
    ):
        reply = HTTP.get(public.url + path)
        assert (reply.status_code, reply.json()["error"]["code"]) == (404, "not_found")
    for body in (b"{", b"\xff", b"[" * 100_000, b"[]", b'{"id": 1}'):
        reply = HTTP.post(
            public.mcp_url, content=body, headers={"Content-Type": "application/json"}
        )
        assert (reply.status_code, "error" in reply.json()) == (400, True)


def test_readiness_needs_a_fresh_job_status(public, job_status):
    def statuses():
        return [
            HTTP.get(f"{public.url}/{name}z").status_code for name in ("live", "health", "ready")
        ]

    os.utime(job_status, (0, time.time() - 120))
    assert statuses() == [200, 503, 503]
    job_status.touch()
    assert statuses() == [200, 200, 200]
    report = HTTP.get(f"{public.url}/healthz", headers={"Host": "any.example"}).json()
    assert report["write_admission"].keys() >= {"active", "waiting", "busy", "rate_limited"}
    assert report["semantic"]["status"] == "disabled"


def test_no_secret_query_or_text_reaches_logs_health_or_metrics(public, stack):
    mark, token = word(), bearer(stack.token)
    for stateless in (False, True):
        options = {"stateless": stateless, "headers": token}
        post_tool(public.mcp_url, "create_lesson_draft", {"draft": draft(title=mark)}, **options)
        post_tool(public.mcp_url, "search_lessons", {"query": mark}, **options)
        post_tool(public.mcp_url, "search_lessons", {mark: mark, "limit": mark}, **options)
        post_rpc(public.mcp_url, "tools/call", {"name": mark}, **options)
        post_rpc(public.mcp_url, "initialize", {"protocolVersion": [mark]}, **options)
        post_rpc(public.mcp_url, mark, **options)
    post_draft(public.mcp_url, headers=bearer(mark))
    HTTP.get(f"{public.url}/{mark}?q={mark}", headers={"Origin": mark})
    HTTP.get(public.url, headers={"Authorization": mark * 1000})
    HTTP.post(f"{public.internal_url}/candidates", json={"query": mark})
    last = post_rpc(public.mcp_url, "tools/call", {"name": "search_lessons"})

    log = public.log_path.read_text()
    shown = log + "".join(
        HTTP.get(url).text for url in (f"{public.url}/healthz", f"{public.internal_url}/metrics")
    )
    for secret in (mark, stack.token, stack.hmac_key, stack.bot_password, "of the status file"):
        assert secret not in shown
    lines = {line.get("request_id"): line for line in map(json.loads, log.splitlines())}
    assert lines[last.headers["X-Request-Id"]]["tool"] == "search_lessons"


def test_read_only_turns_every_write_off(stack):
    with stack.adapter(S3RM_MCP_READ_ONLY="true") as adapter:
        tools = post_rpc(adapter.mcp_url, "tools/list").json()["result"]["tools"]
        for tool in tools:
            outcome = post_tool(adapter.mcp_url, tool["name"], {}, headers=bearer(stack.token))
            assert (outcome.get("code") == "read_only") != tool["annotations"]["readOnlyHint"]


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("S3RM_MCP_ALLOWED_HOSTS", "*.example.org", None),
        ("S3RM_MCP_ALLOWED_ORIGINS", "https://*", None),
        ("S3RM_MCP_TOKEN_SHA256", "the-token-itself", None),
        ("S3RM_MAX_OUTPUT_BYTES", "70000", None),
        ("S3RM_MCP_WRITE_AUTH_MODE", "github", "S3RM_GITHUB_ALLOWED_USERS"),
    ],
)
def test_a_bad_setting_ends_the_start_with_one_line(stack, name, value, named):
    adapter = services.adapter(stack.installation)
    env = {**adapter.env, "S3RM_MCP_PORT": str(free_ports()), name: value}
    ended = subprocess.run(adapter.command, env=env, capture_output=True, text=True, timeout=120)
    [line] = ended.stderr.splitlines()
    assert (ended.returncode, (named or name) in line) == (2, True)


def test_a_rotated_token_takes_over_at_once_and_after_a_restart(new_stack):
    stack = new_stack()
    tokens = [stack.token, *(stack.s3rm("token", "rotate").stdout.strip() for _ in range(2))]
    expected = ["unauthorized", "unauthorized", "applied"]
    assert [post_draft(stack.mcp_url, headers=bearer(each)) for each in tokens] == expected
    call = ("create_lesson_draft", {"draft": draft()})
    first = post_tool(stack.mcp_url, *call, headers=bearer(tokens[-1]))
    stack.stop()
    assert stack.start().token == tokens[-1]
    assert [post_draft(stack.mcp_url, headers=bearer(each)) for each in tokens] == expected
    again = post_tool(stack.mcp_url, *call, headers=bearer(tokens[-1]))
    assert (again["status"], again["applied_revision_id"]) == (
        "replayed",
        first["applied_revision_id"],
    )
