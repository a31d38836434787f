import asyncio
import logging

import pytest

from support.retrieval import ENGLISH, HYBRID, eventually, found, indexed, lesson, reaches, running

pytestmark = pytest.mark.anyio

QUERY = "radio gateway packets"


def vector(values):
    return lambda texts, _: (200, {"data": [{"embedding": values} for _ in texts]})


def reply(status, body):
    return lambda *_: (status, body)


async def assert_falls_back(retrieval, status):
    ranking = await retrieval.search(QUERY, mode=HYBRID)
    assert (ranking.effective_mode, ranking.semantic_status) == ("legacy", status)
    assert ranking.hits
    assert ranking.hits == (await retrieval.search(QUERY, mode="legacy")).hits


async def test_each_fault_gives_legacy_results_until_it_passes(endpoint, caplog):
    faults = [
        (vector([0.0] * 384), "degraded"),
        (vector([float("nan")] * 384), "degraded"),
        (vector([float("inf")] * 384), "degraded"),
        (vector([1.0] * 7), "degraded"),
        (vector(["1"] * 384), "degraded"),
        (vector([[1.0], 2.0]), "degraded"),
        (vector(None), "degraded"),
        (reply(200, {"data": []}), "degraded"),
        (reply(200, b"<html>"), "degraded"),
        (reply(200, b" " * 600_000), "degraded"),
        (reply(500, {"error": QUERY}), "degraded"),
        (reply(429, {}), "degraded"),
        (reply(401, {}), "unavailable"),
        (reply(307, {}), "unavailable"),
        (reply(503, {}), "unavailable"),
    ]
    caplog.set_level(logging.DEBUG, "s3rm")
    async with running({**endpoint.settings, "S3RM_EMBEDDING_API_KEY": "hush"}) as retrieval:
        healthy = await retrieval.search(QUERY, mode=HYBRID)
        for endpoint.fault, status in faults:
            await assert_falls_back(retrieval, status)
            assert retrieval.health()["status"] == status
        endpoint.fault = None
        await reaches(retrieval, "ready")
        assert await retrieval.search(QUERY, mode=HYBRID) == healthy
    assert {request["path"] for request in endpoint.requests} == {"/v1/embeddings"}
    assert {request["headers"]["Authorization"] for request in endpoint.requests} == {"Bearer hush"}
    assert "Embedding failed" in caplog.text
    assert "gateway" not in caplog.text
    assert "hush" not in caplog.text


async def test_an_endpoint_that_is_down_is_waited_for(endpoint):
    endpoint.stop()
    async with running(endpoint.settings, until="unavailable") as retrieval:
        await assert_falls_back(retrieval, "unavailable")
        analogies = await retrieval.analogies(ENGLISH["gpu_herd"], mode=HYBRID)
        assert analogies == await retrieval.analogies(ENGLISH["gpu_herd"], mode="legacy")
        endpoint.start()
        await reaches(retrieval, "ready")


async def test_a_hung_endpoint_times_out_and_is_then_left_alone(endpoint):
    settings = {**endpoint.settings, "S3RM_EMBEDDING_TIMEOUT_SECONDS": "0.5"}
    async with running(settings) as retrieval:
        endpoint.open.clear()
        await assert_falls_back(retrieval, "degraded")
        await assert_falls_back(retrieval, "degraded")
        await eventually(lambda: QUERY in endpoint.texts)
        assert endpoint.texts.count(QUERY) == 1
        endpoint.open.set()
        await reaches(retrieval, "ready")


async def test_a_full_queue_sheds_queries(endpoint):
    async with running({**endpoint.settings, "S3RM_EMBEDDING_QUEUE": "2"}) as retrieval:
        endpoint.open.clear()
        held = asyncio.gather(*(retrieval.search(QUERY, mode=HYBRID) for _ in range(2)))
        await eventually(lambda: retrieval.health()["queries_waiting"] == 2)
        await assert_falls_back(retrieval, "degraded")
        endpoint.open.set()
        assert [ranking.effective_mode for ranking in await held] == [HYBRID, HYBRID]


async def test_building_shows_progress_in_batches_and_blocks_nothing(endpoint):
    endpoint.open.clear()
    retrieval = indexed(*ENGLISH.values(), **endpoint.settings, S3RM_EMBEDDING_BATCH_SIZE="4")
    async with retrieval.running():
        await eventually(lambda: endpoint.requests)
        health = retrieval.health()
        assert (health["status"], health["embedded"], health["pending"]) == ("building", 0, 27)
        assert await found(retrieval, QUERY)
        endpoint.open.set()
        await reaches(retrieval, "ready")
    assert (retrieval.health()["embedded"], retrieval.health()["pending"]) == (27, 0)
    assert [len(request["input"]) for request in endpoint.requests] == [4] * 6 + [3]


async def test_an_edit_during_embedding_discards_the_old_vector(endpoint):
    endpoint.open.clear()
    async with running(
        endpoint.settings, [lesson("one", "A puppy")], until="building"
    ) as retrieval:
        await eventually(lambda: endpoint.requests)
        retrieval.apply([lesson("one", "Income tax")], [])
        endpoint.open.set()
        await reaches(retrieval, "ready")
        assert await found(retrieval, "dogs", HYBRID) == []
        assert await found(retrieval, "government revenue", HYBRID) == ["one"]


async def test_one_refused_text_spares_the_others_and_is_retried(endpoint):
    endpoint.fault = lambda texts, good: (400, {}) if "poison" in texts else (200, good)
    lessons = [*ENGLISH.values(), lesson("bad", "poison")]
    async with running(endpoint.settings, lessons, until="degraded") as retrieval:
        await eventually(lambda: retrieval.health()["pending"] == 0)
        assert (retrieval.health()["embedded"], retrieval.health()["failed"]) == (27, 1)
        assert (await retrieval.search(QUERY, mode=HYBRID)).effective_mode == HYBRID
        endpoint.fault = None
        await reaches(retrieval, "ready")


async def test_a_text_too_long_for_the_endpoint_is_sent_in_halves(endpoint):
    endpoint.fault = lambda texts, good: (500, {}) if max(map(len, texts)) > 450 else (200, good)
    async with running(endpoint.settings, [lesson("long", "Walk the puppy. " * 45)]) as retrieval:
        assert await found(retrieval, "exercise for dogs", HYBRID) == ["long"]
