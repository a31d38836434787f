"""The `hybrid_v1` ranking over a corpus and its vectors."""

import asyncio
import hashlib
from array import array
from collections.abc import Mapping
from itertools import compress

import numpy as np

from s3rm.retrieval.analysis import normalise, written_in_korean
from s3rm.retrieval.corpus import Corpus, Document
from s3rm.retrieval.embedding.provider import Vectors
from s3rm.retrieval.embedding.settings import EmbeddingSettings
from s3rm.retrieval.facets import FACETS, facet_text, passages
from s3rm.retrieval.keywords import KeywordMatch, match_keywords
from s3rm.retrieval.overlap import Overlap, stated_first
from s3rm.retrieval.results import Allowed, Hit, Mask, Scores, SharedMechanism, best_slots
from s3rm.retrieval.semantic.builder import IndexBuilder
from s3rm.retrieval.semantic.fusion import ANALOGY_FACETS, Fused, Fusion, Kinship
from s3rm.retrieval.semantic.vectors import COLUMNS, NO_VECTOR, Cosines
from s3rm.retrieval.symptoms import Symptom

_MOST_URGENT_PASSAGES = 4
_MOST_PROFILED = 100
_MOST_INFERRED = 3
# The part of a profile that one mechanism must hold before it is named.
_CLEAR_LEANING = 0.4
_DIGITS = 6


class Hybrid:
    """Embedding may wait; ranking never does, so it sees one state of the corpus."""

    version = "hybrid_v1.2"

    def __init__(self, corpus: Corpus, settings: EmbeddingSettings) -> None:
        self._corpus = corpus
        self._settings = settings
        self._fusion = Fusion(settings.min_cosine)
        self._korean = array("b")
        self.builder = IndexBuilder(settings)

    @property
    def generation(self) -> str | None:
        settings, revision = self._settings, self.builder.embedder.revision
        if revision is None:
            return None
        ranking = (
            self.version,
            settings.min_cosine,
            settings.query_prefix,
            settings.passage_prefix,
        )
        return f"{revision}:{hashlib.sha256(repr(ranking).encode()).hexdigest()[:8]}"

    def update(self, slot: int, document: Document) -> None:
        self._korean.extend(bytes(max(slot + 1 - len(self._korean), 0)))
        self._korean[slot] = written_in_korean(document.prose()[:2000])
        self.builder.update(slot, document)

    async def embed_source(self, source: Document) -> Mapping[str, Vectors]:
        """The facets that an analogy compares; a Lesson saved a moment ago is embedded now."""
        self.learn_mechanisms()
        await self.builder.profiles.wait(self._settings.timeout_seconds)
        found = {}
        for facet in ANALOGY_FACETS:
            vectors, text = self._stored(source, facet), facet_text(source.fields, facet)
            if vectors is None and text:
                texts = passages(text, self._settings.most_tokens)[:_MOST_URGENT_PASSAGES]
                vectors = await self.builder.embedder.passages(texts, urgent=True)
            if vectors is not None:
                found[facet] = vectors
        return found

    def search(self, query: str, vector: Vectors, allowed: Allowed, limit: int) -> list[Hit]:
        words = match_keywords(self._corpus, query, allowed)
        cosines = self.builder.index.compare(vector, len(self._corpus.ids))
        fused = self._fuse(query, words, cosines, allowed)
        return self._hits(fused, tuple(FACETS), allowed, limit)

    def search_symptom(
        self, symptom: Symptom, vector: Vectors, allowed: Allowed, limit: int
    ) -> list[Hit]:
        words, cosines = symptom.words(), self.builder.index.compare(vector, len(self._corpus.ids))
        fused = self._fuse(symptom.gist(), words, cosines, allowed)
        hits = self._hits(fused, tuple(FACETS), allowed, limit)
        return symptom.judged(hits, words, self._fusion.meaning(cosines))

    def analogies(
        self,
        source: Document,
        vectors: Mapping[str, Vectors],
        overlap: Overlap,
        allowed: Allowed,
        limit: int,
    ) -> list[Hit]:
        cosines = np.column_stack([self._cosines(f, vectors.get(f)) for f in ANALOGY_FACETS])
        kinship = None
        inferred: dict[str, SharedMechanism] = {}
        if self.builder.profiles.ready and "mechanism" in vectors:
            nearest = self._without(source, cosines[:, -1] - NO_VECTOR)
            slots = best_slots(nearest, self._corpus.ids, allowed, _MOST_PROFILED)
            kinship, inferred = self._kinship(source, _centre(vectors["mechanism"]), slots)
        fused = self._fusion.analogy(
            overlap, cosines, self._other_language(source.prose()), kinship
        )
        scores = stated_first(self._corpus, source, self._without(source, fused.scores))
        hits = self._hits(fused._replace(scores=scores), ANALOGY_FACETS, allowed, limit)
        return [hit._replace(shared=inferred.get(hit.id)) for hit in hits]

    def anticipate(self, draft: Document) -> None:
        """Starts to embed the draft, in the lab only: the wiki may yet refuse it for a secret."""
        if self._settings.inside_lab and self.builder.status in ("ready", "stale"):
            self.builder.drafts.begin(facet_text(draft.fields, "mechanism"))

    async def prepare(self) -> None:
        """Has a local model embed the catalogue once it is idle, so that no request waits."""
        if self._settings.provider == "local":
            await self.builder.idle.wait()
            self.learn_mechanisms()

    def learn_mechanisms(self) -> None:
        """Starts to embed the catalogue, unless that is done. Returns at once."""
        if self._settings.inside_lab and self.builder.embedder.alive:
            self.builder.profiles.begin(self._corpus.catalogue)

    async def await_draft(self, draft: Document) -> None:
        """Gives the catalogue and the draft a while to be embedded."""
        self.learn_mechanisms()
        self.anticipate(draft)
        seconds = self._settings.timeout_seconds
        await asyncio.gather(self.builder.profiles.wait(seconds), self.builder.drafts.wait(seconds))

    def mechanisms_of(self, draft: Document) -> list[str]:
        """The keys of those that the draft leans to, if its vector has arrived."""
        profiles = self.builder.profiles
        vectors = self.builder.drafts.vectors.get(facet_text(draft.fields, "mechanism"))
        if vectors is None or not profiles.ready:
            return []
        if profiles.nearest_cosine(centre := _centre(vectors)) < self._settings.min_cosine:
            return []
        [profile] = self._profiles([draft._replace(topics=())], [centre])
        best = np.argsort(-profile)[:_MOST_INFERRED].tolist()
        return [profiles.keys[column] for column in best if profile[column] >= _CLEAR_LEANING]

    def same_claim(self, draft: Document) -> Scores:
        vectors = self.builder.drafts.vectors.get(facet_text(draft.fields, "mechanism"))
        return self._without(draft, self._fusion.same_claim(self._cosines("mechanism", vectors)))

    def _fuse(self, text: str, words: KeywordMatch, cosines: Cosines, allowed: Allowed) -> Fused:
        ids, meaning = self._corpus.ids, self._fusion.meaning(cosines)
        best = best_slots(meaning, ids, allowed, 1)
        other_language = self._other_language(normalise(text))
        return self._fusion.search(words, cosines, other_language, meaning[best].sum())

    def _kinship(
        self, source: Document, vector: Vectors, slots: list[int]
    ) -> tuple[Kinship, dict[str, SharedMechanism]]:
        """Compares the source's profile with these slots', and names what they clearly share."""
        corpus, profiles = self._corpus, self.builder.profiles
        held = {s: v for s in slots if (v := self.builder.index.get(s, "mechanism")) is not None}
        documents = [corpus.document(slot) for slot in held]
        rows = self._profiles([source, *documents], [vector, *map(_centre, held.values())])
        likeness = np.zeros(len(corpus.ids))
        likeness[list(held)] = rows[1:] @ rows[0]
        inferred = {}
        for document, both in zip(documents, np.minimum(rows[1:], rows[0]), strict=True):
            mechanism = corpus.catalogue.mechanisms.get(profiles.keys[both.argmax()])
            if mechanism and both.max() >= _CLEAR_LEANING:
                inferred[document.id] = SharedMechanism(mechanism, stated=False)
        return Kinship(profiles.nearest_cosine(vector), likeness), inferred

    def _profiles(self, documents: list[Document], vectors: list[Vectors]) -> Vectors:
        korean = np.array([written_in_korean(each.prose()[:200]) for each in documents])
        stated = [self._corpus.catalogue.mechanisms_among(each.topics) for each in documents]
        return self.builder.profiles.of(np.array(vectors), korean, stated)

    def _without(self, source: Document, scores: Scores) -> Scores:
        if source.id in self._corpus.slots:
            scores[self._corpus.slots[source.id]] = 0
        return scores

    def _cosines(self, facet: str, vectors: Vectors | None) -> Scores:
        slots = len(self._corpus.ids)
        if vectors is None:
            return np.full(slots, NO_VECTOR)
        return self.builder.index.compare_parts(_centre(vectors), slots)[:, COLUMNS[facet]]

    def _stored(self, source: Document, facet: str) -> Vectors | None:
        slot = self._corpus.slots.get(source.id)
        return None if slot is None else self.builder.index.get(slot, facet)

    def _other_language(self, text: str) -> Mask:
        korean = np.array(self._korean[: len(self._corpus.ids)], bool)
        return ~korean if written_in_korean(text[:2000]) else korean

    def _hits(
        self, fused: Fused, facets: tuple[str, ...], allowed: Allowed, limit: int
    ) -> list[Hit]:
        # Rounding hides the last bits, which depend on the order of the index's rows.
        ids, scores = self._corpus.ids, fused.scores.round(_DIGITS)
        slots = best_slots(scores, ids, allowed, limit)
        columns = (scores[slots], fused.by_words[slots], fused.by_facet[slots])
        hits = []
        for slot, score, by_words, row in zip(slots, *(c.tolist() for c in columns), strict=True):
            matched = tuple(compress(facets, row))
            by_meaning = "hybrid" if by_words else "semantic_similarity"
            basis = by_meaning if matched else "lexical_overlap"
            hits.append(Hit(ids[slot], score, basis, (), matched))
        return hits


def _centre(vectors: Vectors) -> Vectors:
    summed = vectors.sum(axis=0)
    centre: Vectors = summed / (np.linalg.norm(summed) or 1)
    return centre
