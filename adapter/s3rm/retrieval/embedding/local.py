"""The `local` provider: a model in a child process, whose crash or load spares the adapter."""

import asyncio
import contextlib
import itertools
import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

from s3rm.retrieval.embedding.provider import RejectedError, UnreachableError
from s3rm.retrieval.embedding.settings import EmbeddingSettings

_LONGEST_LINE = 64 * 1024 * 1024
_ENDED = "the model's process ended"


class LocalProvider:
    def __init__(self, settings: EmbeddingSettings, on_exit: Callable[[], None]) -> None:
        self._on_exit = on_exit
        self._settings = settings
        self._process: asyncio.subprocess.Process | None = None
        self._listener: asyncio.Task[None] | None = None
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[list[Any] | None]] = {}

    @property
    def alive(self) -> bool:
        return self._listener is not None and not self._listener.done()

    async def start(self) -> str:
        await self.close()
        settings = self._settings
        try:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "s3rm.retrieval.embedding.worker"),
                *(settings.model, settings.model_dir, str(settings.threads)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=_worker_environment(),
                limit=_LONGEST_LINE,
            )
        except OSError as error:
            raise UnreachableError(f"the model's process did not start: {error}") from None
        assert self._process.stdout
        greeting = await _receive(self._process.stdout) or {"error": _ENDED}
        if "error" in greeting:
            raise UnreachableError(greeting["error"])
        self._listener = asyncio.create_task(self._listen(self._process.stdout))
        return str(greeting["revision"])

    async def embed(self, texts: Sequence[str], *, urgent: bool) -> list[Any]:
        if not (self.alive and self._process and self._process.stdin):
            raise UnreachableError(_ENDED)
        number = next(self._numbers)
        answer: asyncio.Future[list[Any] | None] = asyncio.Future()
        self._waiting[number] = answer
        request = {"number": number, "texts": texts, "urgent": urgent}
        try:
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            vectors = await answer
        except asyncio.CancelledError:
            if not urgent:
                # The long deadline of background work has passed, so the process is stuck.
                self._kill()
            raise
        finally:
            del self._waiting[number]
        if vectors is None:
            raise RejectedError("the model failed on a text")
        return vectors

    async def close(self) -> None:
        self._kill()
        if self._process:
            await self._process.wait()
        if self._listener:
            await self._listener
        self._process = self._listener = None

    def _kill(self) -> None:
        if self._process:
            with contextlib.suppress(ProcessLookupError):
                self._process.kill()

    async def _listen(self, replies: asyncio.StreamReader) -> None:
        while reply := await _receive(replies):
            answer = self._waiting.get(reply["number"])
            if answer and not answer.done():
                answer.set_result(reply["vectors"])
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(UnreachableError(_ENDED))
        self._on_exit()


async def _receive(replies: asyncio.StreamReader) -> dict[str, Any] | None:
    line = await replies.readline()
    return dict(json.loads(line)) if line.endswith(b"\n") else None


def _worker_environment() -> dict[str, str]:
    """The model needs none of the adapter's secrets."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("S3RM_")}
    return {**inherited, "HF_HUB_DISABLE_PROGRESS_BARS": "1", "OPENBLAS_NUM_THREADS": "1"}
