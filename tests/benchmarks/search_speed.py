"""What hybrid search adds to a legacy search, and what building its index costs other reads.

scripts/benchmark search_speed [--lessons N] [--samples N]

It times ranking alone: a tool call adds the same wiki call in either mode, which would only
flatter the ratios. Queries and the building phase use the real model. The finished index holds
synthetic vectors, all close to every query, which is the most work for ranking.
"""

import argparse
import asyncio
import tempfile
import time
from collections import defaultdict
from statistics import median, quantiles

import numpy as np

from benchmarks import corpus
from s3rm.retrieval.embedding.download import download
from s3rm.retrieval.embedding.encoder import Encoder
from s3rm.retrieval.embedding.models import GRANITE
from support.embedding import Endpoint
from support.retrieval import HYBRID, eventually, indexed, reaches, running

LOCAL = {"S3RM_EMBEDDING_PROVIDER": "local", "S3RM_EMBEDDING_TIMEOUT_SECONDS": "60"}


async def timed(calls, samples):
    """Milliseconds by name. The calls take turns, so that noise falls on all of them alike."""
    times = defaultdict(list)
    for sample in range(samples):
        for name, call in calls.items():
            start = time.perf_counter()
            # Background work on the event loop gets its turn inside the time.
            await asyncio.sleep(0)
            if asyncio.iscoroutine(result := call(sample)):
                await result
            times[name].append((time.perf_counter() - start) * 1000)
    return times


async def while_building(lessons, queries):
    start = time.perf_counter()
    retrieval = indexed(*lessons, **LOCAL)
    print(f"Indexing the words of {len(lessons)} Lessons: {time.perf_counter() - start:.1f} s")

    async def latencies():
        calls = {"legacy": lambda n: retrieval.search(queries[n % len(queries)], mode="legacy")}
        return (await timed(calls, 5 * len(queries)))["legacy"]

    idle = await latencies()
    async with retrieval.running():
        await eventually(lambda: retrieval.health()["embedded"])
        start, first = time.perf_counter(), retrieval.health()["embedded"]
        building = await latencies()
        rate = (retrieval.health()["embedded"] - first) / (time.perf_counter() - start)
        assert retrieval.health()["status"] == "building", "The build ended; use more Lessons"
    idle_p95, p95 = (quantiles(times, n=20)[-1] for times in (idle + await latencies(), building))
    print(f"legacy p95: {idle_p95:.1f} ms idle, {p95:.1f} ms while building", end=" ")
    print(f"(x{p95 / idle_p95:.2f}; {rate:.0f} facets a second)")


async def fill_cache(lessons, centre, cache):
    noise, size = np.random.default_rng(1), np.linalg.norm(centre) / np.sqrt(len(centre))
    endpoint = Endpoint(lambda _: (centre + noise.normal(0, size / 2, len(centre))).round(4))
    settings = {"S3RM_EMBEDDING_MODEL": GRANITE.name, "S3RM_EMBEDDING_BATCH_SIZE": "128"}
    try:
        async with running(endpoint.settings | settings | cache, lessons):
            pass
    finally:
        endpoint.stop()


def paste(number):
    """A log in which every line differs and has words of the Lessons, which is the most work."""
    lines = (f"09:30:{n % 60:02} worker[{n}] {corpus.sentence(number + 2 * n)}" for n in range(600))
    return "\n".join(lines).encode()[:30_000].decode(errors="ignore")


async def when_built(lessons, queries, folder):
    encode = Encoder(download(GRANITE)).encode
    cache = {"S3RM_EMBEDDING_CACHE": "true", "S3RM_STATE_DIR": folder}
    await fill_cache(lessons, np.mean([encode(query) for query in queries[:20]], 0), cache)
    retrieval, start = indexed(*lessons, **LOCAL, **cache), time.perf_counter()
    async with retrieval.running():
        await reaches(retrieval, "ready")
        vectors = retrieval.health()["vectors"]
        print(f"Loading the model and {vectors} vectors: {time.perf_counter() - start:.1f} s")
        pastes = [paste(number) for number in range(20)]
        calls = {
            "legacy": lambda n: retrieval.search(queries[n], mode="legacy"),
            "embedding": lambda n: encode(queries[n]),
            "hybrid": lambda n: retrieval.search(queries[n], mode=HYBRID),
            "30 KB symptom": lambda n: retrieval.search_symptom(pastes[n % 20], mode=HYBRID),
            "legacy analogies": lambda n: retrieval.analogies(lessons[n], mode="legacy"),
            "hybrid analogies": lambda n: retrieval.analogies(lessons[n], mode=HYBRID),
            "edit": lambda n: retrieval.apply([{**lessons[n], "evidence": "Reworded"}], []),
        }
        times = {name: median(each) for name, each in (await timed(calls, len(queries))).items()}
        assert retrieval.health()["status"] == "ready"
    print("Medians:", ", ".join(f"{name} {value:.1f} ms" for name, value in times.items()))
    print(f"symptom / hybrid: {times['30 KB symptom'] / times['hybrid']:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--lessons", type=int, default=10_000)
    parser.add_argument("--samples", type=int, default=200)
    options = parser.parse_args()
    lessons = [corpus.lesson(number) for number in range(options.lessons)]
    queries = [corpus.sentence(number) for number in range(min(options.samples, len(lessons)))]
    asyncio.run(while_building(lessons, queries))
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(when_built(lessons, queries, folder))


if __name__ == "__main__":
    main()
