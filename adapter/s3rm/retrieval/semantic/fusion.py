"""Combines words and meaning into one score from 0 to 1.

Cosines mean different things for different models, so every threshold is a closeness: 0 at the
model's `min_cosine`, and 1 for the same text. `scripts/benchmark search_ablation` shows what each
constant earns.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from s3rm.retrieval.facets import FACETS
from s3rm.retrieval.keywords import WORDS_WEIGHT, KeywordMatch, exact_first
from s3rm.retrieval.overlap import Overlap
from s3rm.retrieval.results import Mask, Scores
from s3rm.retrieval.semantic.vectors import NO_VECTOR, Cosines

ANALOGY_FACETS = ("situation", "mechanism")

_UNRELATED = -0.3
_BEST_PART_SHARE = 0.6
_STAND_IN_WEIGHT = 1.0
# Undiscounted, the whole would favour long Lessons.
_WHOLE_AS_A_PART = 0.95
# The title and the whole are close to more unrelated queries than a facet is.
_NOT_A_FACET_AT_THE_GATE = 0.9
_CHANCE_PER_TENFOLD = 0.05
_SAME_LANGUAGE_CHANCE = 0.1
_SMALL_STORE = 20
_NEAR_THE_BEST = 0.3
_FACET_MARGIN = 0.15

_PROFILE_SHARE = 0.5
_SAME_SUBJECT_DISCOUNT = 0.5
_SAME_SUBJECT = 0.4
_SHARED_THINGS_DISCOUNT = 0.5
_ANALOGY_MATCH = 0.2

_SAME_CLAIM = 0.55


class Fused(NamedTuple):
    scores: Scores
    by_words: Mask
    by_facet: Mask
    """A row for each slot and a column for each facet that was compared."""


class Kinship(NamedTuple):
    """What the catalogue of mechanisms says about the source of an analogy."""

    nearest_cosine: float
    likeness: Scores
    """How far each Lesson leans to the same mechanisms, from 0 to 1."""


@dataclass(frozen=True)
class Fusion:
    min_cosine: float

    def closeness(self, cosines: Scores) -> Scores:
        return (cosines - self.min_cosine) / (1 - self.min_cosine)

    def meaning(self, cosines: Cosines) -> Scores:
        """Between the closeness of the whole Lesson and that of its best part."""
        gain = _BEST_PART_SHARE * (_closest(cosines) - cosines.whole)
        return self.closeness(cosines.whole + gain)

    def search(
        self,
        words: KeywordMatch,
        cosines: Cosines,
        other_language: Mask,
        best_meaning: float = 0,
    ) -> Fused:
        """Lists what matches by words, and what comes near `best_meaning`, the best allowed."""
        closest = self.closeness(_closest(cosines))
        embedded = cosines.whole > NO_VECTOR
        # The best of many unrelated texts comes closer than the best of a few,
        # and a shared language alone brings two texts closer.
        chance = _CHANCE_PER_TENFOLD * math.log10(max(embedded.sum() / _SMALL_STORE, 1))
        facets, title = np.split(cosines.facets.T, [len(FACETS)])
        others = [_NOT_A_FACET_AT_THE_GATE * each for each in (cosines.whole, *title)]
        margins = self.closeness(np.maximum.reduce([*facets, *others])) - chance
        margins -= _SAME_LANGUAGE_CHANCE * ~other_language
        understood = not words.only_identifiers and (margins >= 0).any()
        meaning = self.meaning(cosines)
        by_meaning = (closest >= 0) & (meaning >= best_meaning - _NEAR_THE_BEST) & understood
        by_words = ((words.strength > 0) | (words.exactness > 0)) & (words.relevant | by_meaning)
        facets = self.closeness(facets)
        near_own_best = np.maximum(np.maximum.reduce(list(facets)) - _FACET_MARGIN, 0)
        by_facet = (facets >= near_own_best).T & understood

        meaning = np.maximum(meaning - _UNRELATED, 0)
        wording = WORDS_WEIGHT * words.strength
        # Each signal stands in for the other where that one cannot work.
        unusual = np.maximum(meaning - _usual(meaning[other_language & embedded]), 0)
        stand_in = _STAND_IN_WEIGHT * other_language * (1 - words.coverage) * unusual
        total = np.where(embedded, meaning, wording) + words.emphasis * (wording + stand_in)
        scores = exact_first(total / (1 + total), words.exactness) * (by_words | by_meaning)
        return Fused(scores, by_words, by_facet)

    def analogy(
        self,
        overlap: Overlap,
        cosines: Scores,
        other_language: Mask,  # Unused, but callers of release 1 pass it.
        kinship: Kinship | None = None,
    ) -> Fused:
        """The better of word overlap and meaning. Takes a column for each of `ANALOGY_FACETS`.

        Embeddings follow nouns, so meaning counts as far as the source reads like a mechanism.
        """
        facets = self.closeness(cosines)
        situation, mechanism = facets.T
        nearest_cosine, likeness = kinship or (self.min_cosine, mechanism)
        fit = max(self.closeness(np.array(nearest_cosine)).item(), _ANALOGY_MATCH)
        apart_from_nouns = mechanism - _SHARED_THINGS_DISCOUNT * overlap.shared_things()
        meaning = (1 - _PROFILE_SHARE) * apart_from_nouns + _PROFILE_SHARE * likeness
        by_meaning = np.maximum(mechanism, meaning) >= _ANALOGY_MATCH
        meaning = fit * (meaning - _UNRELATED) * by_meaning
        subject = np.where(cosines[:, 0] > NO_VECTOR, situation, mechanism)
        discount = _SAME_SUBJECT_DISCOUNT * np.maximum(subject - _SAME_SUBJECT, 0)
        scores = np.minimum(np.maximum(overlap.scores, meaning) * (1 - discount), 1)
        by_facet = np.column_stack([situation >= _ANALOGY_MATCH, by_meaning])
        return Fused(scores, overlap.scores > 0, by_facet)

    def same_claim(self, cosines: Scores) -> Scores:
        """Zero unless two mechanisms read like paraphrases or translations of each other."""
        closeness = np.minimum(self.closeness(cosines), 1)
        return np.where(closeness >= _SAME_CLAIM, closeness, 0)


def _closest(cosines: Cosines) -> Scores:
    closest: Scores = np.maximum.reduce([_WHOLE_AS_A_PART * cosines.whole, *cosines.facets.T])
    return closest


def _usual(values: Scores) -> float:
    """The mean, drawn towards zero for a few values, in steps that one write seldom crosses."""
    return round(float(values.sum()) / (len(values) + 5) * 50) / 50
