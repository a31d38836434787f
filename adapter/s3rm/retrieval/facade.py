"""The one entry to retrieval. Call it from the event loop only."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from typing import Any

from s3rm.environment import Environment
from s3rm.retrieval.corpus import Corpus, Document
from s3rm.retrieval.keywords import keyword_scores, match_keywords
from s3rm.retrieval.overlap import Overlap
from s3rm.retrieval.results import Allowed, Hit, Ranking, best_slots

SEARCH_SCAN_LIMIT = 500
ANALOGY_SCAN_LIMIT = 100
_LEAST_SIMILARITY = 0.25


class Retrieval:
    def __init__(self) -> None:
        self._corpus = Corpus()

    @classmethod
    def from_environment(cls, env: Environment) -> "Retrieval":
        return cls()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        yield

    def apply(self, upserts: Iterable[Mapping[str, Any]], removed: Iterable[str]) -> None:
        for lesson_id in removed:
            self._corpus.remove(lesson_id)
        for lesson in upserts:
            self._corpus.put(Document.of(lesson))

    def clear(self) -> None:
        self._corpus = Corpus()

    def caught_up(self) -> None:
        """Everything in the wiki has now been applied."""

    async def search(self, query: str, *, mode: str, allowed: Allowed = None) -> Ranking:
        ids = self._corpus.ids
        scores = keyword_scores(match_keywords(self._corpus, query, allowed))
        slots = best_slots(scores, ids, allowed, SEARCH_SCAN_LIMIT + 1)
        return _ranking([Hit(ids[s], float(scores[s])) for s in slots], SEARCH_SCAN_LIMIT)

    async def analogies(
        self, lesson: Mapping[str, Any], *, mode: str, allowed: Allowed = None
    ) -> Ranking:
        ids = self._corpus.ids
        overlap = Overlap(self._corpus, Document.of(lesson))
        slots = best_slots(overlap.scores, ids, allowed, ANALOGY_SCAN_LIMIT + 1)
        hits = [
            Hit(ids[slot], float(overlap.scores[slot]), shared_terms=terms)
            for slot, terms in zip(slots, overlap.shared_terms(slots), strict=True)
        ]
        return _ranking(hits, ANALOGY_SCAN_LIMIT)

    def similar(self, fields: Mapping[str, str], *, exclude: str, limit: int) -> list[Hit]:
        ids = self._corpus.ids
        scores = Overlap(self._corpus, Document.of({**fields, "id": exclude})).scores
        slots = best_slots(scores * (scores >= _LEAST_SIMILARITY), ids, None, limit)
        return [Hit(ids[slot], float(scores[slot])) for slot in slots]

    def health(self) -> dict[str, Any]:
        return {"status": "disabled"}


def _ranking(hits: list[Hit], limit: int) -> Ranking:
    kept = hits[:limit]
    return Ranking(kept, len(kept), limit, len(hits) > limit, "legacy", "disabled", "legacy-1")
