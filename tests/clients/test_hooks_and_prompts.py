"""Real Codex and Claude Code meet a problem, and their scripted model is given the Lesson."""

import json
import re
import shlex
import threading
from types import SimpleNamespace

import pytest

from s3rm.bundle import ROOT
from support.coding_agents import NAME, converse, log_in, set_up_codex
from support.github import github_stand_in
from support.hooks import known_error
from support.mcp import bearer, post_tool
from support.stack import S3RM, free_ports
from support.wiki_proxy import wiki_proxy

MARK = "<lessons>"
UNRELATED = "ls no-such-folder"
both_clients = pytest.mark.parametrize("program", ["claude", "codex"])


@pytest.fixture
def known(stack):
    error, draft = known_error()
    arguments = {"draft": draft}
    lesson = post_tool(stack.mcp_url, "create_lesson_draft", arguments, headers=bearer(stack.token))
    command = f"echo {shlex.quote(error)} >&2; exit 1"
    return SimpleNamespace(error=error, command=command, url=lesson["url"])


def connect(programs, program, *options, plugins=False):
    if program == "codex":
        set_up_codex(programs, plugins=plugins)
    programs.run(S3RM, "connect", program, "--write", *options)


def counts(text, requests):
    return [request.count(text) for request in requests]


@both_clients
def test_a_known_failure_brings_its_lesson_once(programs, stack, known, program):
    connect(programs, program, "--hooks", "--data", stack.data_dir)
    commands = (UNRELATED, "seq 500000; exit 1", known.command, known.command)
    requests = converse(programs, program, "Go on", *commands, S3RM_MCP_TOKEN=stack.token)
    assert counts(known.url, requests) == counts(MARK, requests) == [0, 0, 0, 1, 1]

    [request] = converse(programs, program, f"Why {known.error}?", S3RM_MCP_TOKEN=stack.token)
    assert known.url in request

    programs.run(S3RM, "connect", program, "--remove-hooks")
    requests = converse(programs, program, "Go on", known.command, S3RM_MCP_TOKEN=stack.token)
    assert counts(MARK, requests) == [0, 0]


@both_clients
def test_hooks_use_the_github_login(programs, stack, known, program):
    with github_stand_in() as github, stack.adapter(**github.settings()) as adapter:
        connect(programs, program, "--hooks", "--url", adapter.mcp_url, "--mode", "github")
        assert counts(known.url, converse(programs, program, "Go on", known.command)) == [0, 0]
        log_in(programs, program, adapter)
        assert counts(known.url, converse(programs, program, "Go on", known.command)) == [0, 1]


@both_clients
def test_the_plugin_brings_the_hooks(programs, stack, known, program):
    connect(programs, program, "--url", stack.mcp_url, "--mode", "open", plugins=True)
    programs.run(program, "plugin", "marketplace", "add", ROOT)
    programs.run(
        program, "plugin", "add" if program == "codex" else "install", f"{NAME}-hooks@s3rm"
    )
    assert counts(known.url, converse(programs, program, "Go on", known.command)) == [0, 1]


@both_clients
def test_a_run_ends_normally_while_the_server_is_stopped(programs, program):
    stopped = f"http://127.0.0.1:{free_ports()}/mcp"
    connect(programs, program, "--hooks", "--url", stopped, "--mode", "open")
    assert counts(MARK, converse(programs, program, "Go on", UNRELATED)) == [0, 0]


@both_clients
@pytest.mark.parametrize("fault", ["hangs", "refuses"])
def test_a_run_ends_normally_when_hook_calls_fail(programs, stack, known, program, fault):
    calls, ended = [], threading.Event()
    with wiki_proxy(stack.mcp_url) as relay:

        def respond(forward):
            reply = forward()
            if b"structuredContent" not in reply[2]:
                return reply
            calls.append(reply)
            if fault == "hangs":
                ended.wait(300)
            return 413, [], json.dumps({"error": {"code": "limit_exceeded"}}).encode()

        relay.faults["changes"] = respond
        connect(programs, program, "--hooks", "--url", relay.url, "--mode", "open")
        try:
            requests = converse(programs, program, "Go on", known.command)
        finally:
            ended.set()
    assert (counts(MARK, requests), len(calls)) == ([0, 0], 2)


def test_the_readmes_exchange_happens(programs, new_stack):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    options = re.search(r"^\.venv/bin/s3rm (connect .*)", readme, re.MULTILINE)[1].split()
    error, advice = re.search(r"\$ python train.py\n(.*?)\n\n(.*?)```", readme, re.DOTALL).groups()
    programs.run(S3RM, *options, "--data", new_stack("--demo").data_dir)
    _, request = converse(programs, "claude", "Go on", f"echo {shlex.quote(error)}; exit 1")
    assert json.dumps(advice).strip('"') in request


def test_claude_code_offers_the_prompts_as_commands(programs, stack):
    connect(programs, "claude", "--url", stack.mcp_url, "--mode", "open")
    [request] = converse(programs, "claude", f"/mcp__{NAME}__recall the loader stalls at night")
    assert "Call search_lessons" in request
    assert "the loader stalls at night" in request
