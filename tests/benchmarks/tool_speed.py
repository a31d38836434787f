"""Times the tools against an empty anonymous wiki API call, and counts their wiki calls.

PYTHONPATH=tests .venv/bin/python -m benchmarks.tool_speed [--lessons N] [--samples N]
"""

import argparse
import asyncio
import time
from collections import defaultdict
from statistics import median

import aiohttp

from benchmarks.harness import Library, call_tool, lesson_id, loaded_stack, memory_mib, metric
from support.mcp import draft, evidence, word

FLOOR = "Empty wiki API call"
WARM_UP = 10


def measures(http, stack, library, lessons):
    """Each makes its request up front, and returns the call to time."""

    def anyone():
        return library.random.randrange(lessons)

    async def floor():
        async with http.get(f"{stack.wiki_url}/api.php?action=query&format=json") as response:
            return await response.json()

    def tool(name, **arguments):
        return call_tool(http, stack, name, **arguments)

    reads = {
        FLOOR: floor,
        "get_lesson": lambda: tool("get_lesson", lesson_id=lesson_id(anyone())),
        "Search, rare word": lambda: tool("search_lessons", query=f"rare{anyone()}"),
        "Search, sentence": lambda: tool("search_lessons", query=library.text(anyone(), 10)),
        "Search, empty query": lambda: tool("search_lessons"),
        "find_related_lessons": lambda: tool("find_related_lessons", lesson_id=lesson_id(anyone())),
        "find_analogies": lambda: tool("find_analogies", lesson_id=lesson_id(anyone())),
    }
    writes = {
        "create_lesson_draft": lambda: tool(
            "create_lesson_draft", draft=draft(**library.fields(anyone()))
        ),
        "attach_evidence": lambda: tool(
            "attach_evidence",
            lesson_id=lesson_id(anyone()),
            evidence=evidence(operation_id=word(), citation=word()),
        ),
    }
    return reads, writes


async def run(stack, library, lessons, samples):
    seconds, calls = defaultdict(list), {}
    async with aiohttp.ClientSession() as http:

        async def wiki_calls():
            kinds = ('"changes"', '(?!"changes").*')
            return [await metric(http, stack, f"s3rm_wiki_calls_total{{call={k}}}") for k in kinds]

        for group in measures(http, stack, library, lessons):
            # Taking turns lets a busy moment of the machine fall on every measure alike.
            for _ in range(WARM_UP + samples):
                for name, prepare in library.random.sample(list(group.items()), len(group)):
                    call, started = prepare(), time.perf_counter()
                    reply = await call
                    seconds[name].append(time.perf_counter() - started)
                    assert "code" not in reply, reply
            for name, prepare in group.items():
                before = await wiki_calls()
                for _ in range(samples):
                    await prepare()
                calls[name] = [
                    (n - b) / samples for n, b in zip(await wiki_calls(), before, strict=True)
                ]
        memory = await memory_mib(http, stack)

    floor = median(seconds[FLOOR][WARM_UP:])
    print(f"| {lessons:,} Lessons | Median ms | Times the empty call | Feed calls | API calls |")
    print("|---|---|---|---|---|")
    for name, times in seconds.items():
        middle = median(times[WARM_UP:])
        ratios = " | ".join(f"{each:.2f}" for each in (middle / floor, *calls[name]))
        print(f"| {name} | {middle * 1000:.1f} | {ratios} |")
    print(f"\nAdapter memory: {memory:.0f} MiB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, default=1000)
    parser.add_argument("--samples", type=int, default=100)
    options, library = parser.parse_args(), Library()
    with loaded_stack(library, options.lessons, S3RM_MCP_WRITE_BURST=100_000) as stack:
        asyncio.run(run(stack, library, options.lessons, options.samples))
        started = time.perf_counter()
        with stack.adapter():
            print(f"A new adapter is ready in {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main()
