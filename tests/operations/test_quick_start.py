"""An adapter starts from its saved copy, and serves only what the wiki has confirmed."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from s3rm.mirror.copy_file import CopyFile
from s3rm.retrieval.semantic.cache import CacheKey, VectorCache
from support.mcp import connect_blocking, word
from support.stack import free_ports, wait_for
from support.wiki import Agent, Wiki

LOADED = "Loaded a saved copy"


@contextmanager
def started(wiki, state, **options):
    with (
        wiki.adapter(S3RM_STATE_DIR=state, **options) as adapter,
        connect_blocking(adapter.mcp_url, wiki.token) as agent,
    ):
        yield adapter, agent


def create(wiki, text):
    return Agent.of(wiki).create(observation=text)


def test_a_killed_adapter_resumes_and_serves_nothing_unconfirmed(stack, tmp_path):
    mark, admin, copy = word(), Wiki.admin(stack), CopyFile(tmp_path).path
    kept, edited, deleted = (create(stack, f"{mark} before") for _ in range(3))
    with stack.adapter(S3RM_STATE_DIR=tmp_path) as adapter:
        wait_for(copy.exists, "the copy")
        adapter.process.stop(signal.SIGKILL)
    assert copy.parent.stat().st_mode & 0o777 == 0o700
    assert {each.stat().st_mode & 0o777 for each in copy.parent.iterdir()} == {0o600}
    admin.replace(edited, "before", "after")
    admin.delete(deleted)
    added = create(stack, mark)

    nowhere = f"http://127.0.0.1:{free_ports()}"
    with started(stack, tmp_path, wait="/livez", S3RM_WIKI_URL=nowhere) as (adapter, agent):
        assert LOADED in adapter.log_path.read_text()
        assert agent.attempt("get_lesson", lesson_id=kept)["code"] == "unavailable"

    with started(stack, tmp_path) as (adapter, agent):
        assert LOADED in adapter.log_path.read_text()
        assert set(agent.search(mark)) == {kept, edited, added}
        assert agent.get(edited, "observation")["lesson"]["observation"] == f"{mark} after"


@pytest.mark.parametrize("fault", ["cut off", "another key"])
def test_an_unusable_copy_is_rebuilt(stack, tmp_path, fault):
    mark, copy = word(), CopyFile(tmp_path).path
    lesson_id = create(stack, mark)
    key = {"S3RM_WIKI_REVISION_HMAC_KEY": "another key " * 6} if fault == "another key" else {}
    with stack.adapter(S3RM_STATE_DIR=tmp_path, **key):
        pass
    if fault == "cut off":
        copy.write_bytes(copy.read_bytes()[:-100])
    for logged in ("The saved copy of the Lessons is not used", LOADED):
        with started(stack, tmp_path) as (adapter, agent):
            assert logged in adapter.log_path.read_text()
            assert agent.search(mark) == [lesson_id]


def test_a_folder_that_cannot_be_written_only_costs_a_warning(stack, tmp_path):
    (tmp_path / "mirror").write_text("A file is in the way.")
    lesson_id = create(stack, mark := word())
    with started(stack, tmp_path) as (adapter, agent):
        wait_for(lambda: "could not be saved" in adapter.log_path.read_text(), "the warning")
        assert agent.search(mark) == [lesson_id]


def test_a_purge_waits_for_a_save_under_way(tmp_path):
    file = CopyFile(tmp_path)
    with ThreadPoolExecutor() as threads, file.claimed():
        assert not wait([threads.submit(CopyFile(tmp_path).purge)], 0.2).done
        file.write(b"key", [])
        assert file.path.exists()
    assert not file.path.exists()


def test_neither_redacted_text_nor_a_lost_history_comes_back(new_stack, tmp_path):
    wiki, secret, mark = new_stack(), "tigerlily4471", word()
    state = Path(wiki.setting("S3RM_STATE_DIR"))
    copy, lesson_id = CopyFile(state).path, create(wiki, f"{mark} {secret}")
    with wiki.adapter(S3RM_STATE_DIR=state):
        pass
    assert secret.encode() in copy.read_bytes()
    vectors = VectorCache(state / "vectors")
    keys = [CacheKey(name, "observation", b"digest") for name in (lesson_id, "another")]
    for key in keys:
        vectors.store(key, np.eye(1, 4))
    with started(wiki, state):
        wiki.run("redact", "--yes", "--from-file", "-", stdin=secret)
    assert [kept is not None for kept in asyncio.run(vectors.load(keys))] == [False, True]
    assert secret.encode() not in wait_for(lambda: copy.exists() and copy.read_bytes(), "a copy")

    with wiki.adapter(S3RM_STATE_DIR=tmp_path):
        pass
    # As in a restored database: the Lesson was never there, and the log went another way.
    Wiki.admin(wiki).delete(lesson_id)
    wiki.sql("UPDATE s3rm_change SET sc_nonce = 'abcdefabcdef', sc_lesson = 'other'")
    with started(wiki, tmp_path) as (adapter, agent):
        assert LOADED in adapter.log_path.read_text()
        assert agent.search(mark) == []
