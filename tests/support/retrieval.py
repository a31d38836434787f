"""Sample Lessons, and the retrieval facade without a wiki."""

import asyncio
import tomllib
from contextlib import asynccontextmanager
from pathlib import Path

from s3rm.environment import Environment
from s3rm.retrieval import Retrieval

HYBRID = "hybrid_v1"
_SAMPLES = tomllib.loads((Path(__file__).parents[1] / "retrieval" / "mechanisms.toml").read_text())
LESSONS = {name: {"id": name, **fields} for name, fields in _SAMPLES.items()}
ENGLISH = {name: lesson for name, lesson in LESSONS.items() if lesson["title"].isascii()}


def lesson(lesson_id, text, **fields):
    return {"id": lesson_id, "reusable_lesson": text, **fields}


def indexed(*lessons, **settings):
    retrieval = Retrieval.from_environment(Environment(settings))
    retrieval.apply(lessons, [])
    retrieval.caught_up()
    return retrieval


@asynccontextmanager
async def running(settings, lessons=None, *, until="ready", seconds=240):
    retrieval = indexed(*(ENGLISH.values() if lessons is None else lessons), **settings)
    async with retrieval.running():
        await reaches(retrieval, until, seconds)
        yield retrieval


async def eventually(condition, seconds=240):
    async with asyncio.timeout(seconds):
        while not condition():  # noqa: ASYNC110 - the state is only published by polling
            await asyncio.sleep(0.01)


async def reaches(retrieval, status, seconds=240):
    await eventually(lambda: retrieval.health()["status"] == status, seconds)


async def found(retrieval, query, mode="legacy", allowed=None):
    return [hit.id for hit in (await retrieval.search(query, mode=mode, allowed=allowed)).hits]
