"""What the benchmarks share: loading a wiki, and one light client for it and the adapter."""

import json
import re
import subprocess
import time

from support.mcp import STATELESS_VERSION


def load(stack, lessons, *, render=True):
    """Imports what is missing, and finishes the jobs that would otherwise run while we measure."""
    installation = stack.installation
    options = {"env": installation.wiki_environment(), "text": True, "check": True}
    lines = "".join(json.dumps(lesson) + "\n" for lesson in lessons)
    command = installation.maintenance_command("importLessons")
    reports = subprocess.run(command, input=lines, stdout=subprocess.PIPE, **options).stdout
    assert {json.loads(line)["status"] for line in reports.splitlines()} <= {"created", "exists"}
    if not render:
        stack.maintenance("manageJobs", "--type=s3rmFinishImport", "--action=delete", check=True)
    finish_jobs(stack)


def finish_jobs(stack):
    while stack.has_jobs():
        time.sleep(1)


async def call_tool(http, server, tool, /, **arguments):
    """The result or the error, over the stateless protocol."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": STATELESS_VERSION,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    headers = {
        "Authorization": f"Bearer {server.token}",
        "MCP-Protocol-Version": STATELESS_VERSION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": tool,
    }
    params = {"name": tool, "arguments": arguments, "_meta": meta}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    async with http.post(server.mcp_url, json=request, headers=headers) as response:
        result = (await response.json())["result"]
    return result.get("structuredContent") or json.loads(result["content"][0]["text"])["error"]


async def metric(http, server, pattern):
    """The sum of the adapter's samples whose names match."""
    async with http.get(f"{server.internal_url}/metrics") as response:
        return sum(map(float, re.findall(rf"^{pattern} (\S+)$", await response.text(), re.M)))


async def memory_mib(http, server):
    return await metric(http, server, "process_resident_memory_bytes") / 2**20
