"""A loaded installation, and one light HTTP client for both its wiki and its tools."""

import statistics
import time
from collections import defaultdict

from benchmarks.harness import call_tool, metric
from support.mcp import bearer


async def medians(probes, rounds):
    """Milliseconds. The probes take turns, so that a busy moment slows them all alike."""
    samples = defaultdict(list)
    for turn in range(rounds + 3):
        for name, probe in probes.items():
            began = time.perf_counter()
            own_time = await probe(turn)
            samples[name].append((own_time or time.perf_counter() - began) * 1000)
    return {name: statistics.median(times[3:]) for name, times in samples.items()}


class Subject:
    def __init__(self, stack, size, http):
        self.stack, self.size, self.http = stack, size, http
        self._csrf = None

    def number(self, turn):
        """Spreads the turns over the Lessons, in both languages."""
        return (turn * 7919 + 1) % self.size

    async def api(self, method="GET", **params):
        where = "params" if method == "GET" else "data"
        arguments = {where: {**params, "format": "json", "formatversion": "2"}}
        async with self.http.request(
            method, f"{self.stack.wiki_url}/api.php", **arguments
        ) as reply:
            document = await reply.json()
        assert "error" not in document, document
        return document

    async def tool(self, name, **arguments):
        result = await call_tool(self.http, self.stack, name, **arguments)
        assert "code" not in result, result
        return result

    async def rpc(self, method, **params):
        """Over the last protocol that has a ping."""
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        headers = {"MCP-Protocol-Version": "2025-11-25", **bearer(self.stack.token)}
        async with self.http.post(self.stack.mcp_url, json=request, headers=headers) as response:
            result = (await response.json())["result"]
        assert not result.get("isError"), result

    async def page(self, lesson_id):
        query = {"prop": "revisions", "rvprop": "content", "rvslots": "main"}
        reply = await self.api(action="query", titles=f"Lesson:{lesson_id}", **query)
        return reply["query"]["pages"][0]["revisions"][0]["slots"]["main"]["content"]

    async def token(self, kind):
        reply = await self.api(action="query", meta="tokens", type=kind)
        return reply["query"]["tokens"][f"{kind}token"]

    async def log_in(self):
        account = {"lgname": self.stack.admin_user, "lgpassword": self.stack.admin_password}
        await self.api("POST", action="login", lgtoken=await self.token("login"), **account)
        self._csrf = await self.token("csrf")

    async def edit(self, lesson_id, text):
        title = f"Lesson:{lesson_id}"
        reply = await self.api("POST", action="edit", title=title, text=text, token=self._csrf)
        assert "newrevid" in reply["edit"], reply

    async def wiki_calls(self, call):
        return await metric(self.http, self.stack, rf's3rm_wiki_calls_total{{call="{call}"}}')
