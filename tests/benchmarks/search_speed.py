"""What hybrid search adds to a legacy search, and what building its index costs other reads.

PYTHONPATH=tests .venv/bin/python -m benchmarks.search_speed [--lessons N] [--samples N]

Queries and the building phase use the real model. The finished index holds synthetic vectors,
all close to every query, which is the most work for ranking.
"""

import argparse
import asyncio
import tempfile
import time
from collections import defaultdict
from statistics import median, quantiles

import aiohttp
import numpy as np

from benchmarks.harness import Library, call_tool, lesson_id, loaded_stack, memory_mib
from benchmarks.semantic_health import health, semantic_ready
from s3rm.retrieval.embedding.download import download
from s3rm.retrieval.embedding.encoder import Encoder
from s3rm.retrieval.embedding.models import GRANITE
from support.embedding import Endpoint

LOCAL = {"S3RM_EMBEDDING_PROVIDER": "local", "S3RM_EMBEDDING_TIMEOUT_SECONDS": 60}


async def search(http, server, query, mode="legacy"):
    page = await call_tool(http, server, "search_lessons", query=query, retrieval_mode=mode)
    assert page.get("effective_mode", "legacy") == mode, page


async def timed(calls, samples):
    """Milliseconds by name. The calls take turns, so that noise falls on all of them alike."""
    times = defaultdict(list)
    for sample in samples:
        for name, call in calls.items():
            start = time.perf_counter()
            await call(sample)
            times[name].append((time.perf_counter() - start) * 1000)
    return times


async def while_building(http, stack, queries):
    async def p95(server):
        times = await timed({"legacy": lambda query: search(http, server, query)}, queries)
        return quantiles(times["legacy"], n=20)[-1]

    before = await p95(stack)
    with stack.adapter(**LOCAL) as adapter:
        while not (first := (await health(http, adapter))["semantic"]["embedded"]):  # noqa: ASYNC110
            await asyncio.sleep(0.25)
        start, building = time.monotonic(), await p95(adapter)
        report = (await health(http, adapter))["semantic"]
        rate = (report["embedded"] - first) / (time.monotonic() - start)
        assert report["status"] == "building", "The build ended early; use more Lessons"
    idle = (before + await p95(stack)) / 2
    print(f"legacy p95: {idle:.1f} ms idle, {building:.1f} ms while building", end=" ")
    print(f"(x{building / idle:.2f}, at most x2; {rate:.0f} facets a second)")


async def fill_cache(http, stack, lessons, centre, cache):
    noise, size = np.random.default_rng(1), np.linalg.norm(centre) / np.sqrt(len(centre))
    endpoint = Endpoint(lambda _: (centre + noise.normal(0, size / 2, len(centre))).round(4))
    settings = {"S3RM_EMBEDDING_MODEL": GRANITE.name, "S3RM_EMBEDDING_BATCH_SIZE": 128}
    try:
        with stack.adapter(**endpoint.settings | settings | cache) as adapter:
            await semantic_ready(http, adapter, lessons)
    finally:
        endpoint.stop()


async def when_built(http, stack, lessons, queries, folder):
    encode = Encoder(download(GRANITE)).encode
    cache = {"S3RM_EMBEDDING_CACHE": "true", "S3RM_STATE_DIR": folder}
    await fill_cache(http, stack, lessons, np.mean([encode(q) for q in queries[:20]], 0), cache)
    start = time.monotonic()
    with stack.adapter(**LOCAL, **cache) as adapter:
        vectors = (await semantic_ready(http, adapter, lessons))["vectors"]
        print(f"Restart to ready, {vectors} cached vectors: {time.monotonic() - start:.1f} s")

        async def embed(query):
            encode(query)

        def analogies(mode):
            return lambda query: call_tool(
                http,
                adapter,
                "find_analogies",
                lesson_id=lesson_id(queries.index(query) % lessons),
                retrieval_mode=mode,
            )

        calls = {
            "legacy": lambda query: search(http, adapter, query),
            "embedding": embed,
            "hybrid": lambda query: search(http, adapter, query, "hybrid_v1"),
            "legacy analogies": analogies("legacy"),
            "hybrid analogies": analogies("hybrid_v1"),
        }
        times = {name: median(each) for name, each in (await timed(calls, queries)).items()}
        memory = [await memory_mib(http, server) for server in (stack, adapter)]
    print("Medians:", ", ".join(f"{name} {value:.1f} ms" for name, value in times.items()))
    allowance = times["legacy"] + 1.5 * times["embedding"] + 10
    print(f"hybrid / (legacy + 1.5 embedding + 10 ms): {times['hybrid'] / allowance:.2f}")
    print("Adapter memory: {:.0f} MiB without vectors, {:.0f} MiB with".format(*memory))


async def measure(stack, library, options, folder):
    queries = [library.text(number, 10) for number in range(options.samples)]
    async with aiohttp.ClientSession() as http:
        await while_building(http, stack, queries)
        await when_built(http, stack, options.lessons, queries, folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--lessons", type=int, default=10_000)
    parser.add_argument("--samples", type=int, default=300)
    options, library = parser.parse_args(), Library()
    with loaded_stack(library, options.lessons) as stack, tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(stack, library, options, folder))


if __name__ == "__main__":
    main()
