"""Sets up the real Codex and Claude Code, and runs them against a scripted model."""

import json
import os
import re
from contextlib import contextmanager
from itertools import count

from support.mcp import HTTP
from support.oauth import browse
from support.scripted_model import scripted_model
from support.stack import S3RM

NAME = "s3-research-memory"
OFFLINE_CODEX = """\
check_for_update_on_startup = false
mcp_oauth_credentials_store = "file"
model_provider = "none"
model_providers.none = { name = "none", base_url = "%s" }
analytics.enabled = false
features = { apps = false, plugins = %s, remote_plugin = false, daemon_auto_start = false }
"""


def set_up_codex(programs, *connect_options, plugins=False):
    config = programs.home / ".codex" / "config.toml"
    config.parent.mkdir()
    config.write_text(OFFLINE_CODEX % (programs.env["HTTP_PROXY"], json.dumps(plugins)))
    if connect_options:
        programs.run(S3RM, "connect", "codex", "--write", *connect_options)


@contextmanager
def codex_app_server(programs, **env):
    numbers = count(1)
    with programs.start("codex", "app-server", **env) as process:

        def request(method, **params):
            number = next(numbers)
            print(
                json.dumps({"id": number, "method": method, "params": params}), file=process.stdin
            )
            process.stdin.flush()
            messages = (json.loads(line) for line in process.stdout if line.startswith("{"))
            reply = next(each for each in messages if each.get("id") == number)
            assert "error" not in reply, reply
            return reply["result"]

        try:
            request("initialize", clientInfo={"name": "test", "version": "1"})
            yield request
        finally:
            process.terminate()


def log_in(programs, program, adapter):
    """Runs the client's own OAuth flow, and plays its user's browser."""
    # Claude Code logs in only from a terminal.
    command = ("script", "-qec", f"{program} mcp login {NAME}", os.devnull)
    with programs.start(*command, BROWSER="true") as login:
        try:
            links = (
                re.search(rf"{adapter.url}/oauth/authorize[!-~]+", line) for line in login.stdout
            )
            HTTP.get(browse(next(filter(None, links))[0]))
            assert login.wait(120) == 0
        finally:
            login.terminate()


def converse(programs, program, prompt, *commands, **env):
    """What the model was sent on each turn: after the prompt, and after each of its commands."""
    with scripted_model(*commands) as model:
        if program == "claude":
            env |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "scripted"}
            options = ["--allowedTools", "Bash", "--print"]
        else:
            options = [
                *("exec", "--skip-git-repo-check", "--model", "scripted"),
                *("--config", f'model_providers.none.base_url="{model.url}"'),
                # Only the test's own hooks and commands run, and a container has no sandbox.
                *("--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"),
            ]
        output = programs.run(program, *options, prompt, **env)
    assert output.rstrip().endswith("Done"), output
    assert len(model.requests) == len(commands) + 1
    return model.requests
