"""Describes a text by the mechanisms of the catalogue that it leans to."""

import asyncio
import contextlib
from collections.abc import Sequence

import numpy as np

from s3rm.retrieval.embedding.embedder import Embedder
from s3rm.retrieval.embedding.provider import ProviderError, Vectors
from s3rm.retrieval.results import Mask
from s3rm.retrieval.topics import Catalogue

_LANGUAGES = ("en", "ko")


class Profiles:
    """The catalogue's vectors, embedded in the background when they are first wanted."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._task: asyncio.Task[None] | None = None
        self._embedded: dict[tuple[str | None, str], Vectors] = {}
        self._learned: tuple[str | None, Catalogue] | None = None
        self.keys: list[str] = []

    @property
    def ready(self) -> bool:
        return self._learned is not None and self._learned[0] == self._embedder.revision

    def begin(self, catalogue: Catalogue) -> None:
        idle = self._task is None or self._task.done()
        if idle and self._learned != (self._embedder.revision, catalogue):
            self._task = asyncio.create_task(self._learn(catalogue))

    async def wait(self, seconds: float) -> None:
        if self._task and not self._task.done():
            await asyncio.wait([self._task], timeout=seconds)

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    def nearest_cosine(self, vector: Vectors) -> float:
        return float((self._vectors @ vector).max())

    def of(self, vectors: Vectors, korean: Mask, stated: Sequence[Sequence[str]]) -> Vectors:
        """A row of length one for each text, and a column for each of `keys`.

        What all mechanisms share in a language says nothing, so it is taken out first.
        """
        leaning = (vectors - self._centres[korean.astype(int)]) @ self._directions.T
        rows = np.exp(leaning / (leaning.std(axis=1, keepdims=True) + 1e-6))
        for row, keys in zip(rows, stated, strict=True):
            if keys and (named := np.isin(self.keys, keys)).any():
                row[:] = named
        return _unit(rows)

    async def _learn(self, catalogue: Catalogue) -> None:
        revision, mechanisms = self._embedder.revision, catalogue.mechanisms
        texts = [
            f"{each.name[language]}: {each.sentence[language]}"
            for language in _LANGUAGES
            for each in mechanisms.values()
        ]
        with contextlib.suppress(ProviderError):
            for text in texts:
                if (revision, text) not in self._embedded:
                    [self._embedded[revision, text]] = await self._embedder.passages([text])
            self._vectors = np.array([self._embedded[revision, text] for text in texts])
            by_language = self._vectors.reshape(len(_LANGUAGES), len(mechanisms), -1)
            self._centres = by_language.mean(axis=1)
            self._directions = _unit(_unit(by_language - self._centres[:, None]).sum(axis=0))
            self.keys, self._learned = list(mechanisms), (revision, catalogue)


def _unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return scaled
