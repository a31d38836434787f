import sqlite3
from contextlib import closing

import pytest

from support.retrieval import ENGLISH, HYBRID, running

pytestmark = pytest.mark.anyio


@pytest.fixture
def settings(endpoint, tmp_path):
    return {**endpoint.settings, "S3RM_EMBEDDING_CACHE": "true", "S3RM_STATE_DIR": str(tmp_path)}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "vectors" / "vectors.sqlite"


async def embedded_on_start(endpoint, settings, lessons=None):
    endpoint.texts.clear()
    async with running(settings, lessons) as retrieval:
        return len(endpoint.texts), await retrieval.search("slow queue", mode=HYBRID)


async def test_a_restart_embeds_only_what_changed(endpoint, settings):
    count, first = await embedded_on_start(endpoint, settings)
    assert count == 27
    assert await embedded_on_start(endpoint, settings) == (0, first)
    edited = {**ENGLISH, "gpu_leak": {**ENGLISH["gpu_leak"], "observation": "Other words"}}
    assert (await embedded_on_start(endpoint, settings, edited.values()))[0] == 1
    count, other = await embedded_on_start(
        endpoint, {**settings, "S3RM_EMBEDDING_MODEL_REVISION": "2"}
    )
    assert count == 27
    assert other.retrieval_generation != first.retrieval_generation


async def test_the_cache_is_private_and_forgets_deleted_lessons(settings, file):
    async with running(settings) as retrieval:
        retrieval.apply([], ["gpu_leak"])
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert (file.parent / "CACHEDIR.TAG").read_text().startswith("Signature: 8a477f59")
    assert b"gpu_leak" not in file.read_bytes()
    assert b"gpu_herd" in file.read_bytes()
    assert b"checkpoint" not in file.read_bytes()
    async with running(settings, [ENGLISH["sensor_leak"]]):
        pass
    assert b"gpu_herd" not in file.read_bytes()


async def test_nothing_is_written_unless_asked(settings, file):
    async with running({**settings, "S3RM_EMBEDDING_CACHE": ""}):
        assert not file.parent.exists()


async def test_damage_only_costs_embedding_again(endpoint, settings, file):
    _, first = await embedded_on_start(endpoint, settings)
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE facets SET vectors = zeroblob(1536) WHERE lesson = 'gpu_leak'")
    assert await embedded_on_start(endpoint, settings) == (3, first)
    file.write_bytes(b"not a database" * 100)
    assert await embedded_on_start(endpoint, settings) == (27, first)
    assert await embedded_on_start(endpoint, settings) == (0, first)
    blocked = {**settings, "S3RM_STATE_DIR": str(file)}
    assert await embedded_on_start(endpoint, blocked) == (27, first)
