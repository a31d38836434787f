"""Records the checkout's surface. In tests/, run `python -m compatibility.record release-2`."""

import asyncio
import inspect
import json
import pkgutil
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from unittest import mock

from aiohttp import web

from compatibility import surface
from s3rm import bundle
from s3rm.admin import cli
from s3rm.admin.running import services
from s3rm.environment import Environment
from s3rm.server.process import serve
from support.github import github_stand_in
from support.mcp import post_rpc
from support.stack import Stack, free_ports

_WIDTH = 280


def python_objects():
    found = {}
    for info in pkgutil.walk_packages([str(bundle.ROOT / "adapter/s3rm")], "s3rm."):
        if "._" in info.name:
            continue
        members = vars(import_module(info.name))
        for name, member in members.items():
            is_own = getattr(member, "__module__", None) == info.name
            is_public = name in members.get("__all__", ()) or (is_own and not name.startswith("_"))
            if is_public and (inspect.isclass(member) or inspect.isroutine(member)):
                found[f"{info.name}.{name}"] = surface.python_object(f"{info.name}.{name}")
    return found


def runnable_modules():
    return sorted(
        ".".join(path.relative_to(bundle.ROOT / "adapter").with_suffix("").parts)
        for path in bundle.ROOT.glob("adapter/s3rm/**/*.py")
        if path.stem == "__main__" or '__name__ == "__main__"' in path.read_text()
    )


def adapter_routes(stack):
    """Starts an adapter with OAuth as far as its listeners: the internal one, then the public."""
    listeners = []

    async def listen(runner):
        routes = (each for each in runner.app.router.routes() if each.method != "HEAD")
        listeners.append(sorted(f"{each.method} {each.resource.canonical}" for each in routes))
        await setup(runner)
        if len(listeners) == 2:
            raise InterruptedError

    setup = web.AppRunner.setup
    with github_stand_in() as github, mock.patch.object(web.AppRunner, "setup", listen):
        env = github.settings(S3RM_MCP_INTERNAL_PORT=str(free_ports()))
        with suppress(InterruptedError):
            asyncio.run(serve(Environment({**services.adapter(stack.installation).env, **env})))
    return dict(zip(("internal", "public"), listeners, strict=True))


def readable(value, indent=""):
    """JSON in which whatever fits on a line stays on one."""
    line = json.dumps(value, ensure_ascii=False)
    if len(line) <= _WIDTH or isinstance(value, str):
        return line
    inner = indent + "\t"
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + json.dumps(each) for each in value) + f"\n{indent}]"
    rows = (f"{inner}{json.dumps(key)}: {readable(each, inner)}" for key, each in value.items())
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"


def record(stack):
    wiki = surface.wiki(stack)
    for members in wiki["classes"].values():
        members["is"] = [name for name in members["is"] if name.startswith("S3Research")]
    tools = post_rpc(stack.mcp_url, "tools/list").json()["result"]["tools"]
    templates = post_rpc(stack.mcp_url, "resources/templates/list").json()["result"]
    return {
        "python": python_objects(),
        "php": wiki["classes"],
        "services": wiki["services"],
        "calls": surface.commands(cli.main) | wiki["calls"],
        "names": wiki["names"] | surface.settings() | surface.shell_scripts(),
        "adapter": {
            "modules": runnable_modules(),
            "routes": adapter_routes(stack),
            "resources": [each["uriTemplate"] for each in templates["resourceTemplates"]],
        },
        "tools": {
            tool["name"]: {"input": tool["inputSchema"], "output": tool["outputSchema"]}
            for tool in tools
        },
    }


if __name__ == "__main__":
    release = surface.HERE / sys.argv[1]
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(folder).start()
        try:
            parts = record(stack)
        finally:
            stack.stop()
    release.mkdir(exist_ok=True)
    for part, content in parts.items():
        (release / f"{part}.json").write_text(readable(content) + "\n")
