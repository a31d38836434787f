"""The one entry to retrieval. Call it from the event loop only."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from s3rm.environment import Environment
from s3rm.retrieval.analysis import normalise, words
from s3rm.retrieval.corpus import Corpus, Document
from s3rm.retrieval.embedding.provider import ProviderError, Vectors
from s3rm.retrieval.embedding.settings import EmbeddingSettings
from s3rm.retrieval.keywords import keyword_scores, match_keywords
from s3rm.retrieval.overlap import Overlap, stated_first
from s3rm.retrieval.packing import SavedTable, Table, unpack
from s3rm.retrieval.results import Allowed, Hit, Ranking, Scores, best_slots
from s3rm.retrieval.spelling import corrected
from s3rm.retrieval.suggestions import Suggestion, suggestions
from s3rm.retrieval.symptoms import Symptom
from s3rm.retrieval.topics import Catalogue

if TYPE_CHECKING:
    from s3rm.retrieval.semantic.hybrid import Hybrid

SEARCH_SCAN_LIMIT = 500
ANALOGY_SCAN_LIMIT = 100
_LEGACY_VERSION = "legacy.2"
_LEAST_SIMILARITY = 0.25


class Retrieval:
    def __init__(self, embedding: EmbeddingSettings | None = None) -> None:
        self._corpus, self._embedding = Corpus(), embedding
        self._hybrid: Hybrid | None = None
        # Until the wiki confirms a restored index, none of it goes into advice or to a provider.
        self._confirmed = True
        if embedding:
            from s3rm.retrieval.semantic import hybrid

            self._hybrid = hybrid.Hybrid(self._corpus, embedding)

    @classmethod
    def from_environment(cls, env: Environment) -> "Retrieval":
        return cls(EmbeddingSettings.read(env))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        jobs = [self._hybrid.builder.run(), self._hybrid.prepare()] if self._hybrid else []
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def apply(self, upserts: Iterable[Mapping[str, Any] | bytes], removed: Iterable[str]) -> None:
        """Takes in changes. They are found by their words at once, by their meaning soon after.

        A Lesson may come packed, and its text then takes no more memory here.
        """
        hybrid = self._hybrid if self._confirmed else None
        for lesson_id in removed:
            slot = self._corpus.remove(lesson_id)
            if hybrid and slot is not None:
                hybrid.update(slot, Document.of({"id": lesson_id}))
        for lesson in upserts:
            packed = lesson if isinstance(lesson, bytes) else None
            document = Document.of(unpack(lesson) if isinstance(lesson, bytes) else lesson)
            slot = self._corpus.put(document, packed)
            if hybrid:
                hybrid.update(slot, document)

    def clear(self) -> None:
        self._corpus.clear()
        self._confirmed = True
        if self._hybrid:
            self._hybrid.builder.clear()

    def caught_up(self) -> None:
        """Everything in the wiki has now been applied."""
        if self._hybrid:
            for slot in () if self._confirmed else range(len(self._corpus.ids)):
                self._hybrid.update(slot, self._corpus.document(slot))
            self._hybrid.builder.caught_up()
        self._confirmed = True

    @property
    def size(self) -> int:
        """How many Lessons are indexed."""
        return len(self._corpus.slots)

    def snapshot(self) -> list[Table]:
        """The index of words. Vectors have a cache of their own."""
        return self._corpus.snapshot()

    def restore(self, tables: Iterator[SavedTable], packed: Callable[[str], bytes]) -> None:
        self.clear()
        self._confirmed = False
        self._corpus.restore(tables, packed)

    @property
    def catalogue(self) -> Catalogue:
        return self._corpus.catalogue

    def set_lab_mechanisms(self, additions: Iterable[Mapping[str, Any]]) -> None:
        self._corpus.catalogue = Catalogue(additions)

    async def search(
        self, query: str, *, mode: str, allowed: Allowed = None, limit: int = SEARCH_SCAN_LIMIT
    ) -> Ranking:
        searched = corrected(self._corpus, query)
        hybrid, vector, status = await self._embedded(searched, mode)
        if hybrid and vector is not None:
            hits = hybrid.search(searched, vector, allowed, limit + 1)
        else:
            scores = keyword_scores(match_keywords(self._corpus, searched, allowed))
            hits = self._best(scores, allowed, limit + 1)
        ranking = self._ranking(hits, limit, hybrid, status)
        return ranking if searched == query else replace(ranking, corrected=searched)

    async def search_symptom(
        self, paste: str, *, mode: str, allowed: Allowed = None, limit: int = SEARCH_SCAN_LIMIT
    ) -> Ranking:
        """Like `search`, for a text of any length. Its hits say whether they are `strong`."""
        symptom = Symptom(self._corpus, paste)
        hybrid, vector, status = await self._embedded(symptom.gist(), mode)
        if hybrid and vector is not None:
            hits = hybrid.search_symptom(symptom, vector, allowed, limit + 1)
        else:
            match = symptom.words()
            hits = symptom.judged(self._best(keyword_scores(match), allowed, limit + 1), match)
        return self._ranking(hits, limit, hybrid, status)

    async def analogies(
        self, lesson: Mapping[str, Any], *, mode: str, allowed: Allowed = None
    ) -> Ranking:
        limit, status = ANALOGY_SCAN_LIMIT, None
        source, hybrid = Document.of(lesson), self._hybrid_for(mode)
        if hybrid and hybrid.builder.status == "unavailable":
            hybrid = None
        try:
            vectors = await hybrid.embed_source(source) if hybrid else {}
        except ProviderError as error:
            hybrid, status = None, error.status
        overlap = Overlap(self._corpus, source)
        if hybrid:
            hits = hybrid.analogies(source, vectors, overlap, allowed, limit + 1)
        else:
            hits = self._best(
                stated_first(self._corpus, source, overlap.scores), allowed, limit + 1
            )
        return self._ranking(overlap.explain(hits), limit, hybrid, status)

    def anticipate(self, fields: Mapping[str, str]) -> None:
        """Says that `similar` will soon be asked about these fields. Returns at once."""
        if self._hybrid:
            self._hybrid.anticipate(Document.of(fields))
            if "topics" in fields:
                self._hybrid.learn_mechanisms()

    def similar(
        self, fields: Mapping[str, str], *, exclude: str, limit: int, allowed: Allowed = None
    ) -> list[Hit]:
        if not self._confirmed:
            return []
        draft = Document.of({**fields, "id": exclude})
        scores = Overlap(self._corpus, draft, by_role=False).scores
        scores[scores < _LEAST_SIMILARITY] = 0
        if self._hybrid:
            scores = np.maximum(scores, self._hybrid.same_claim(draft))
        return self._best(scores, allowed, limit)

    async def await_draft(self, fields: Mapping[str, Any]) -> None:
        """Like `anticipate`, but waits a while for the vectors that `suggest_topics` can use."""
        if self._hybrid:
            await self._hybrid.await_draft(Document.of(fields))

    def suggest_topics(
        self, fields: Mapping[str, Any], *, exclude: str, limit: int
    ) -> list[Suggestion]:
        if not self._confirmed:
            return []
        draft = Document.of(fields)
        by_meaning = self._hybrid.mechanisms_of(draft) if self._hybrid else []
        similar = [hit.id for hit in self.similar(fields, exclude=exclude, limit=limit)]
        return list(islice(suggestions(self._corpus, draft, by_meaning, similar), limit))

    @property
    def stays_inside_lab(self) -> bool:
        """Whether the text of a hybrid query goes to no outside provider."""
        return self._embedding is None or self._embedding.inside_lab

    def health(self) -> dict[str, Any]:
        return {
            "status": self._status(),
            **(self._hybrid.builder.figures() if self._hybrid else {}),
        }

    def _status(self) -> str:
        return self._hybrid.builder.status if self._hybrid else "disabled"

    def _hybrid_for(self, mode: str) -> "Hybrid | None":
        usable = mode == "hybrid_v1" and self._hybrid and self._hybrid.builder.embedder.alive
        return self._hybrid if usable else None

    async def _embedded(
        self, text: str, mode: str
    ) -> tuple["Hybrid | None", Vectors | None, str | None]:
        """The ranker and the text's vector, or else the status of a provider that failed."""
        hybrid = self._hybrid_for(mode)
        if not (hybrid and words(text)):
            return None, None, None
        try:
            return hybrid, await hybrid.builder.embedder.query(normalise(text)), None
        except ProviderError as error:
            return None, None, error.status

    def _best(self, scores: Scores, allowed: Allowed, limit: int) -> list[Hit]:
        ids = self._corpus.ids
        slots = best_slots(scores, ids, allowed, limit)
        return [Hit(ids[s], score) for s, score in zip(slots, scores[slots].tolist(), strict=True)]

    def _ranking(
        self, hits: list[Hit], limit: int, hybrid: "Hybrid | None" = None, status: str | None = None
    ) -> Ranking:
        """Takes one hit more than the limit, if there is one."""
        return Ranking(
            hits=hits[:limit],
            scanned=min(len(hits), limit),
            scan_limit=limit,
            partial=len(hits) > limit,
            effective_mode="hybrid_v1" if hybrid else "legacy",
            semantic_status=status or self._status(),
            ranking_version=hybrid.version if hybrid else _LEGACY_VERSION,
            retrieval_generation=hybrid.generation if hybrid else None,
        )
