"""Puts deadlines, a bounded queue and checks around a provider, and remembers how it is doing."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence

import numpy as np

from s3rm.retrieval.embedding.local import LocalProvider
from s3rm.retrieval.embedding.provider import (
    OverloadedError,
    Provider,
    ProviderError,
    RejectedError,
    UnreachableError,
    Vectors,
    unit_vectors,
)
from s3rm.retrieval.embedding.remote import RemoteProvider
from s3rm.retrieval.embedding.settings import EmbeddingSettings

_BACKGROUND_PATIENCE = 20
_PAUSE_AFTER_TIMEOUT_SECONDS = 5.0
_SHORTEST_HALVED = 400

_log = logging.getLogger(__name__)


class Embedder:
    def __init__(self, settings: EmbeddingSettings, on_change: Callable[[], None]) -> None:
        """Calls `on_change` when the provider starts or stops failing."""
        self._settings = settings
        self._on_change = on_change
        self._provider: Provider = (
            LocalProvider(settings, on_exit=self._note_exit)
            if settings.provider == "local"
            else RemoteProvider(settings)
        )
        self._paused_until = 0.0
        self._closing = False
        self.waiting = 0
        self.revision: str | None = None
        self.dimensions: int | None = None
        self.failure: ProviderError | None = None

    @property
    def alive(self) -> bool:
        return self._provider.alive

    async def start(self) -> None:
        try:
            self.revision = await self._provider.start()
        except ProviderError as error:
            self._note(error)
            raise
        self._note(None)

    async def close(self) -> None:
        self._closing = True
        await self._provider.close()

    async def query(self, text: str) -> Vectors:
        return (await self._urgently([self._settings.query_prefix + text])).ravel()

    async def passages(self, texts: Sequence[str], *, urgent: bool = False) -> Vectors:
        prefixed = [self._settings.passage_prefix + text for text in texts]
        if urgent:
            return await self._urgently(prefixed)
        # A provider that has just failed gets the smallest piece of work.
        size = 1 if self.failure else self._settings.batch_size
        batches = [prefixed[start : start + size] for start in range(0, len(prefixed), size)]
        return np.vstack([await self._timed(batch, urgent=False) for batch in batches])

    async def _urgently(self, texts: list[str]) -> Vectors:
        if self.waiting >= self._settings.queue:
            raise OverloadedError("the queue is full")
        if time.monotonic() < self._paused_until:
            raise OverloadedError("the provider timed out a moment ago")
        self.waiting += 1
        try:
            return await self._timed(texts, urgent=True)
        finally:
            self.waiting -= 1

    async def _timed(self, texts: list[str], *, urgent: bool) -> Vectors:
        seconds = self._settings.timeout_seconds * (1 if urgent else _BACKGROUND_PATIENCE)
        try:
            try:
                async with asyncio.timeout(seconds):
                    vectors = await self._embed(texts, urgent=urgent)
            except TimeoutError:
                self._paused_until = time.monotonic() + _PAUSE_AFTER_TIMEOUT_SECONDS
                raise OverloadedError("the provider timed out") from None
        except ProviderError as error:
            self._note(error)
            raise
        self._paused_until = 0.0
        if not urgent:
            self.dimensions = vectors.shape[1]
        self._note(None)
        return vectors

    async def _embed(self, texts: list[str], *, urgent: bool) -> Vectors:
        try:
            rows = await self._provider.embed(texts, urgent=urgent)
        except RejectedError:
            if len(texts) > 1 or len(text := texts[0]) < _SHORTEST_HALVED:
                raise
            # Logs and hashes can take more tokens than the endpoint allows.
            first = await self._embed([text[: len(text) // 2]], urgent=urgent)
            second = await self._embed([text[len(text) // 2 :]], urgent=urgent)
            rows = list(first + second) if first.shape == second.shape else []
        return unit_vectors(rows, len(texts), self.dimensions)

    def _note_exit(self) -> None:
        if not self._closing:
            self._note(UnreachableError("the model's process ended"))

    def _note(self, failure: ProviderError | None) -> None:
        before, self.failure = self.failure, failure
        if failure and str(failure) != str(before):
            _log.warning("Embedding failed: %s", failure)
        if bool(failure) != bool(before):
            self._on_change()
