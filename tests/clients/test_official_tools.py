"""The protocol's own conformance suite, Inspector and TypeScript clients."""

import json
import shutil
from pathlib import Path

import pytest

from support.github import github_stand_in
from support.mcp import STATELESS_VERSION, draft


def problems(programs, *arguments):
    programs.run("conformance", *arguments, "--output-dir", "results", check=False)
    [path] = programs.home.glob("results/**/checks.json")
    checks = json.loads(path.read_text())
    assert any(check["status"] == "SUCCESS" for check in checks)
    return [
        check
        for check in checks
        # Some checks need diagnostic tools of the suite's own, and this server has exactly ten.
        if check["status"] in ("FAILURE", "WARNING")
        and not check.get("errorMessage", "").startswith("Not testable")
    ]


@pytest.mark.parametrize(
    "scenario",
    [
        *("server-initialize", "ping", "tools-list", "dns-rebinding-protection"),
        *("server-stateless", "http-header-validation", "caching"),
    ],
)
def test_server_conformance(programs, stack, scenario):
    assert problems(programs, "server", "--url", stack.mcp_url, "--scenario", scenario) == []


def test_authorization_server_conformance(programs, stack):
    scenario = ("--scenario", "authorization-server-metadata-endpoint")
    with (
        github_stand_in() as github,
        stack.adapter(**github.settings(S3RM_OAUTH_CLIENT_METADATA="true")) as adapter,
    ):
        assert problems(programs, "authorization", "--url", adapter.url, *scenario) == []


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_inspector_finds_no_fault_in_the_schemas(programs, stack, era):
    options = ("--method", "tools/list", "--strict", "--protocol-era", era)
    output = programs.run("mcp-inspector", "--cli", stack.mcp_url, *options)
    # Findings would stand beside the JSON.
    assert len(json.loads(output)["tools"]) == 10


@pytest.mark.parametrize(
    ("generation", "version"), [("handshake", "2025-11-25"), ("stateless", STATELESS_VERSION)]
)
def test_the_typescript_client(programs, stack, generation, version):
    script = shutil.copy(Path(__file__).with_name("sdk_client.mjs"), programs.home)
    (programs.home / "node_modules").symlink_to(programs.node_modules)
    arguments = (generation, stack.mcp_url, json.dumps(draft(title="대역폭 😀")))
    seen = json.loads(programs.run("node", script, *arguments, S3RM_MCP_TOKEN=stack.token))
    expected = {"tools": 10, "title": "대역폭 😀", "ok": False, "error": "not_found"}
    assert seen == {"version": version, **expected}
