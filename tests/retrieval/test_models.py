import shutil
from dataclasses import replace

import click
import numpy as np
import pytest

from s3rm.admin.models.embedding_model import semantic_settings
from s3rm.admin.system import probes
from s3rm.retrieval.embedding.download import download
from s3rm.retrieval.embedding.models import CONFIG, WEIGHTS, ModelError
from support.embedding import SMALL_MODEL, model_folder, small_encoder
from support.retrieval import ENGLISH, HYBRID, reaches, running
from support.stack import Process, clean_environment, free_ports, run_s3rm

pytestmark = pytest.mark.anyio


def local(folder, model=SMALL_MODEL.name):
    return {
        "S3RM_EMBEDDING_PROVIDER": "local",
        "S3RM_EMBEDDING_MODEL": model,
        "S3RM_EMBEDDING_MODEL_DIR": str(folder),
        "S3RM_EMBEDDING_TIMEOUT_SECONDS": "60",
    }


def s3rm_model(*args, **settings):
    model_folder()
    return run_s3rm("model", "--name", SMALL_MODEL.name, *args, **settings)


def damage(path):
    with path.open("r+b") as file:
        file.seek(-5000, 2)
        file.write(b"damage")


def test_the_encoder_gives_the_published_similarities():
    """The example in the quick start of the Sentence Transformers documentation."""
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = np.array([small_encoder().encode(text) for text in texts])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert vectors[1:] @ vectors[0] == pytest.approx([0.6660, 0.1046], abs=2e-4)


def test_the_command_fills_and_repairs_a_folder(tmp_path):
    assert s3rm_model("--dir", tmp_path).stdout.strip() == str(tmp_path)
    assert semantic_settings(local(tmp_path))["S3RM_EMBEDDING_CACHE"] == "true"
    damage(tmp_path / WEIGHTS)
    with pytest.raises(click.ClickException, match=f"{WEIGHTS} is missing or differs"):
        semantic_settings(local(tmp_path))
    assert s3rm_model("--dir", tmp_path).returncode == 0
    SMALL_MODEL.check(tmp_path)


def test_a_download_that_differs_from_its_pin_is_refused(tmp_path):
    model_folder()
    files = {WEIGHTS: SMALL_MODEL.files[WEIGHTS], CONFIG: (SMALL_MODEL.files[CONFIG][0], "0" * 64)}
    with pytest.raises(ModelError, match=f"{CONFIG} is missing or differs"):
        download(replace(SMALL_MODEL, files=files), tmp_path)


def test_a_failed_download_is_one_line_and_publishes_nothing(tmp_path):
    result = s3rm_model("--dir", tmp_path, "--gguf", HF_HUB_OFFLINE=1)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith(f"Error: Could not download {WEIGHTS}")
    assert list(tmp_path.iterdir()) == []


async def test_a_missing_or_altered_model_is_unavailable_until_it_is_right(tmp_path, caplog):
    async with running(local(tmp_path / "model"), until="unavailable") as retrieval:
        ranking = await retrieval.search("radio gateway", mode=HYBRID)
        assert (ranking.effective_mode, ranking.semantic_status) == ("legacy", "unavailable")
        assert len(ranking.hits) == 3
        shutil.copytree(model_folder(), tmp_path / "model")
        await reaches(retrieval, "ready")
    damage(tmp_path / "model" / WEIGHTS)
    async with running(local(tmp_path / "model"), until="unavailable"):
        assert f"{WEIGHTS} is missing or differs" in caplog.text
    async with running(local(tmp_path / "model", "my-own")) as retrieval:
        generation = (await retrieval.search("radio", mode=HYBRID)).retrieval_generation
    assert SMALL_MODEL.revision not in generation


@pytest.fixture(scope="module")
def gguf_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gguf")
    assert s3rm_model("--dir", folder, "--gguf").returncode == 0
    [file] = folder.iterdir()
    return file


def test_an_export_is_kept_while_it_is_intact(gguf_file, tmp_path):
    copy = shutil.copy(gguf_file, tmp_path)
    assert s3rm_model("--dir", tmp_path, "--gguf", HF_HUB_OFFLINE=1).returncode == 0
    damage(tmp_path / copy)
    assert s3rm_model("--dir", tmp_path, "--gguf", HF_HUB_OFFLINE=1).returncode == 1


async def test_llama_cpp_ranks_as_the_local_provider_does(gguf_file, tmp_path, llama_server):
    port = free_ports()
    command = [llama_server, "--model", gguf_file, "--embedding", "--port", port, "--threads", 1]
    settings = local(model_folder())
    remote = {"S3RM_EMBEDDING_PROVIDER": "openai", "S3RM_EMBEDDING_URL": f"http://127.0.0.1:{port}"}
    async with running(settings) as retrieval:
        expected = await retrieval.search("graphics card RAM exhaustion", mode=HYBRID)
    with Process(command, clean_environment(), tmp_path / "log") as server:
        server.wait_until(lambda: probes.answers(f"http://127.0.0.1:{port}/health"))
        async with running(settings | remote) as retrieval:
            ranking = await retrieval.search("graphics card RAM exhaustion", mode=HYBRID)
            server.stop()
            after = await retrieval.search(ENGLISH["gpu_leak"]["title"], mode=HYBRID)
    scores = {hit.id: hit.score for hit in ranking.hits}
    assert scores == pytest.approx({hit.id: hit.score for hit in expected.hits}, abs=0.005)
    assert (after.semantic_status, after.hits[0].id) == ("unavailable", "gpu_leak")


@pytest.fixture
def llama_server():
    return shutil.which("llama-server") or pytest.skip("llama.cpp's llama-server is not on PATH")
