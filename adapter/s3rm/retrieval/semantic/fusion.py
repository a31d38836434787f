"""Combines words and meaning into one score from 0 to 1.

Cosines mean different things for different models, so every threshold is stated as a distance
from the model's `min_cosine`, in parts of the range above it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from s3rm.retrieval.keywords import KeywordMatch, exact_first
from s3rm.retrieval.overlap import Overlap
from s3rm.retrieval.results import Mask, Scores
from s3rm.retrieval.semantic.vectors import NO_VECTOR, Cosines

_UNRELATED = -0.2
_CHANCE_PER_TENFOLD = 0.05
_SAME_LANGUAGE_CHANCE = 0.1
_SMALL_STORE = 20
_FACET_MARGIN = 0.15
_CLOSEST_PASSAGE_SHARE = 0.6
_WORDS_WEIGHT = 0.4
_STAND_IN_WEIGHT = 1.2

_ANALOGY_FACET_WEIGHTS: Mapping[str, float] = {"situation": 0.08, "mechanism": 0.92}
ANALOGY_FACETS = tuple(_ANALOGY_FACET_WEIGHTS)
_ANALOGY_MATCH = 0.2
_MEANING_WEIGHT = 0.45
_OTHER_LANGUAGE_GAIN = 0.3
_SHARED_THINGS_DISCOUNT = 0.3
_CHANCE_OVERLAP = 0.15
_OVERLAP_WEIGHT = 0.25
_STRONG_OVERLAP_WEIGHT = 2.25

_SAME_CLAIM = 0.55


class Fused(NamedTuple):
    scores: Scores
    by_words: Mask
    by_facet: Mask
    """A row for each slot and a column for each facet that was compared."""


@dataclass(frozen=True)
class Fusion:
    min_cosine: float

    def search(self, words: KeywordMatch, cosines: Cosines, other_language: Mask) -> Fused:
        facets = self._closeness(cosines.facets)
        closest = facets.max(axis=1)
        embedded = cosines.facets.max(axis=1) > NO_VECTOR
        # The best of many unrelated texts comes closer than the best of a few,
        # and a shared language alone brings two texts closer.
        chance = _CHANCE_PER_TENFOLD * math.log10(max(embedded.sum() / _SMALL_STORE, 1))
        margins = closest - chance - _SAME_LANGUAGE_CHANCE * ~other_language
        understood = not words.only_identifiers and (margins >= 0).any()
        by_facet = (facets >= np.maximum(closest - _FACET_MARGIN, 0)[:, None]) & understood
        by_words = ((words.strength > 0) | (words.exactness > 0)) & (words.relevant or understood)

        blended = _CLOSEST_PASSAGE_SHARE * closest
        blended += (1 - _CLOSEST_PASSAGE_SHARE) * self._closeness(cosines.whole)
        meaning = np.maximum(blended - _UNRELATED, 0) / (1 - _UNRELATED)
        wording = _WORDS_WEIGHT * words.strength
        # Each signal stands in for the other where that one cannot work.
        total = np.where(embedded, meaning, wording) + wording
        unusual = np.maximum(meaning - _usual(meaning[other_language & embedded]), 0)
        total += _STAND_IN_WEIGHT * other_language * (1 - words.coverage) * unusual
        scores = exact_first(np.tanh(total), words.exactness) * (by_words | by_facet.any(axis=1))
        return Fused(scores, by_words, by_facet)

    def analogy(self, overlap: Overlap, cosines: Scores, other_language: Mask) -> Fused:
        """Takes a column of cosines for each of `ANALOGY_FACETS`."""
        facets = np.maximum(self._closeness(cosines), _UNRELATED)
        weights = (cosines > NO_VECTOR) * np.array(list(_ANALOGY_FACET_WEIGHTS.values()))
        compared = weights.sum(axis=1)
        meaning = (facets * weights).sum(axis=1) / np.where(compared, compared, 1)
        meaning *= 1 + _OTHER_LANGUAGE_GAIN * other_language
        # Embeddings follow shared nouns, so that part of the likeness is taken out again.
        meaning -= _SHARED_THINGS_DISCOUNT * overlap.shared_things()
        words = overlap.scores
        total = _MEANING_WEIGHT * np.where(compared, meaning, words) + _OVERLAP_WEIGHT * words
        total += _STRONG_OVERLAP_WEIGHT * np.maximum(words - _CHANCE_OVERLAP, 0)
        by_words, by_facet = words > 0, facets >= _ANALOGY_MATCH
        scores = np.tanh(np.maximum(total, 0)) * (by_words | by_facet.any(axis=1))
        return Fused(scores, by_words, by_facet)

    def same_claim(self, cosines: Scores) -> Scores:
        """Zero unless two mechanisms read like paraphrases or translations of each other."""
        closeness = np.minimum(self._closeness(cosines), 1)
        return np.where(closeness >= _SAME_CLAIM, closeness, 0)

    def _closeness(self, cosines: Scores) -> Scores:
        return (cosines - self.min_cosine) / (1 - self.min_cosine)


def _usual(values: Scores) -> float:
    """The mean, drawn towards zero for a few values, in steps that one write seldom crosses."""
    return round(float(values.sum()) / (len(values) + 5) * 50) / 50
