"""What the tool benchmarks share: a loaded wiki, and one light client for it and the adapter."""

import itertools
import json
import random
import re
import tempfile
import time
from contextlib import contextmanager

from support.mcp import STATELESS_VERSION, evidence
from support.stack import Stack

_PROSE = ("question", "attempt", "context", "observation", "interpretation", "reusable_lesson")


def lesson_id(number):
    return f"lesson_{number}"


class Library:
    """Seeded Lessons of about 1.5 KB, every other one Korean, in words of Zipf frequencies."""

    def __init__(self):
        self.random = pick = random.Random(1)
        letters, syllables = "abcdefghiklmnoprstuv", [chr(0xAC00 + 28 * n) for n in range(399)]
        self._words = [
            ["".join(pick.choices(letters, k=pick.randint(4, 9))) for _ in range(8000)],
            ["".join(pick.choices(syllables, k=pick.randint(2, 3))) for _ in range(8000)],
        ]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, 8001)))

    def text(self, number, words):
        chosen = self.random.choices(self._words[number % 2], cum_weights=self._weights, k=words)
        return " ".join(chosen)

    def fields(self, number):
        prose = {name: self.text(number, 28) for name in _PROSE}
        return {**prose, "title": f"{self.text(number, 6)} rare{number}", "confidence": "low"}

    def lesson(self, number):
        earlier = {"relation": "refines", "to_lesson": lesson_id(number // 2)}
        return {
            "id": lesson_id(number),
            **self.fields(number),
            "citations": [evidence()],
            "relations": [earlier] if number else [],
        }


@contextmanager
def loaded_stack(library, lessons, **settings):
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(folder, **settings).start()
        try:
            lines = "\n".join(json.dumps(library.lesson(number)) for number in range(lessons))
            assert (
                stack.maintenance("importLessons", stdin=lines).stdout.count("created") == lessons
            )
            while stack.maintenance("showJobs").stdout.strip() != "0":
                time.sleep(2)
            yield stack
        finally:
            stack.stop()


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
