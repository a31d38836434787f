"""The local model's process. It answers lines of JSON until its standard input closes."""

import contextlib
import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from s3rm.retrieval.embedding.models import PINNED, WEIGHTS, ModelError, sha256_of
from s3rm.retrieval.embedding.provider import Vectors

_BACKGROUND_NICENESS = 10
_output = threading.Lock()


def main(model: str, model_dir: str, threads: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        from s3rm.retrieval.embedding.encoder import Encoder

        folder, revision = _locate(model, model_dir)
        encode = Encoder(folder, int(threads)).encode
    except ImportError as error:
        _send(error=f"{error.name} is not installed. Install s3rm with its `semantic` extra.")
        return
    except (ModelError, OSError, ValueError, KeyError) as error:
        _send(error=f"the model cannot be loaded: {error}")
        return
    _send(revision=revision)
    urgent, background = ThreadPoolExecutor(1), ThreadPoolExecutor(1, initializer=_give_way)
    for line in sys.stdin:
        request = json.loads(line)
        lane = urgent if request["urgent"] else background
        lane.submit(_answer, encode, request["number"], request["texts"])


def _locate(model: str, model_dir: str) -> tuple[Path, str]:
    folder, pinned = Path(model_dir), PINNED.get(model)
    if pinned is None:
        return folder, sha256_of(folder / WEIGHTS)
    if model_dir:
        pinned.check(folder)
        return folder, pinned.revision
    from s3rm.retrieval.embedding.download import download

    return download(pinned), pinned.revision


def _give_way() -> None:
    """Only Linux keeps a priority for each thread."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.nice(_BACKGROUND_NICENESS)


def _answer(encode: Callable[[str], Vectors], number: int, texts: list[str]) -> None:
    vectors = None
    try:
        vectors = [encode(text).tolist() for text in texts]
    finally:
        _send(number=number, vectors=vectors)


def _send(**message: Any) -> None:
    line = json.dumps(message)
    with _output:
        print(line, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
