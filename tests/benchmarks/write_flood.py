"""Sends ten times the default write limit, and watches outcomes, reads and the adapter's memory.

scripts/benchmark write_flood [--seconds N]
"""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from statistics import median

import aiohttp

from benchmarks.corpus import lesson, lesson_id
from benchmarks.harness import call_tool, load, memory_mib
from support.mcp import draft, outcome_of
from support.stack import Stack

WRITES_PER_SECOND = 100
LESSONS = 100


async def flood(http, stack, seconds):
    started, writes = time.monotonic(), []
    for number in range(seconds * WRITES_PER_SECOND):
        await asyncio.sleep(started + number / WRITES_PER_SECOND - time.monotonic())
        writes.append(
            asyncio.create_task(call_tool(http, stack, "create_lesson_draft", draft=draft()))
        )
    return await asyncio.gather(*writes)


async def run(stack, seconds):
    reads, memory = [], []
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=500)) as http:
        writing = asyncio.create_task(flood(http, stack, seconds))
        while not writing.done():
            started = time.perf_counter()
            assert "lesson" in await call_tool(http, stack, "get_lesson", lesson_id=lesson_id(1))
            reads.append(time.perf_counter() - started)
            async with http.get(stack.mcp_url.replace("/mcp", "/readyz")) as health:
                assert health.status == 200
            memory.append(await memory_mib(http, stack))
            await asyncio.wait([writing], timeout=0.5)
        replies = writing.result()
        acknowledged = [reply["lesson_id"] for reply in replies if "status" in reply]
        found = [
            await call_tool(http, stack, "get_lesson", lesson_id=each) for each in acknowledged
        ]
    print("Outcomes:", dict(Counter(map(outcome_of, replies))))
    print(f"Stored: {sum('lesson' in each for each in found)} of {len(acknowledged)} acknowledged")
    print(
        f"Reads meanwhile: median {median(reads) * 1000:.0f} ms, worst {max(reads) * 1000:.0f} ms"
    )
    quarters = [memory[(len(memory) - 1) * quarter // 4] for quarter in range(5)]
    print("Adapter MiB at the start and after each quarter:", *(f"{each:.0f}" for each in quarters))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(folder)
        try:
            load(stack.start(), map(lesson, range(LESSONS)))
            asyncio.run(run(stack, seconds))
        finally:
            stack.stop()


if __name__ == "__main__":
    main()
