import os
import shutil
import signal
from pathlib import Path

import pytest

from support.embedding import SMALL_MODEL, model_folder
from support.mcp import connect_blocking, ids
from support.stack import wait_for

HYBRID = {"retrieval_mode": "hybrid_v1"}


def model_process(parent):
    for file in Path(f"/proc/{parent}/task").glob("*/children"):
        for child in map(int, file.read_text().split()):
            if b"embedding.worker" in Path(f"/proc/{child}/cmdline").read_bytes():
                return child
            if found := model_process(child):
                return found
    return None


@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="Needs Linux's /proc")
def test_semantic_search_from_up_survives_the_death_of_its_model(new_stack, tmp_path):
    folder = tmp_path / "model"
    shutil.copytree(model_folder(), folder)
    stack = new_stack(
        "--semantic",
        "--demo",
        S3RM_EMBEDDING_MODEL=SMALL_MODEL.name,
        S3RM_EMBEDDING_MODEL_DIR=folder,
        S3RM_EMBEDDING_TIMEOUT_SECONDS=60,
    )
    with connect_blocking(stack.mcp_url, stack.token) as agent:

        def search(query, **options):
            return agent.attempt("search_lessons", query=query, **HYBRID, **options)

        wait_for(lambda: search("memory")["semantic_status"] == "ready", "the index")
        question = "clients keep resending and the backend never recovers"
        assert ids(search(question))[0] == "retry_storm_jitter"
        page, legacy = search("memory", limit=1), agent.search("memory")

        # Without its files the model cannot come back before the test has looked.
        folder.rename(tmp_path / "away")
        worker = model_process(stack.process.pid)
        os.kill(worker, signal.SIGKILL)
        reply = search("memory")
        assert (reply["effective_mode"], reply["semantic_status"]) == ("legacy", "unavailable")
        assert ids(reply) == legacy
        assert search("memory", limit=1, cursor=page["next_cursor"])["code"] == "stale_cursor"
        written = agent.create(
            interpretation="A puppy gets restless.",
            reusable_lesson="Walk it twice a day.",
            applicability="Pets.",
        )

        (tmp_path / "away").rename(folder)
        wait_for(lambda: search("memory")["semantic_status"] == "ready", "the model's return")
        reply = search("exercise for dogs")
        assert ids(reply) == [written["lesson_id"]]
        assert reply["items"][0]["matched_facets"] == ["mechanism"]
        assert reply["retrieval_generation"] == page["retrieval_generation"]
    worker = model_process(stack.process.pid)
    assert list(stack.data_dir.rglob("vectors.sqlite"))
    stack.stop()
    assert not Path(f"/proc/{worker}").exists()
