"""Ranks Lessons by the telling lines of a paste, and says which describe this very problem."""

from functools import cache
from typing import NamedTuple

import numpy as np

from s3rm.retrieval import analysis
from s3rm.retrieval.corpus import Corpus, source_term
from s3rm.retrieval.keywords import WORDS_WEIGHT, KeywordMatch, term_weights
from s3rm.retrieval.pastes import IN_TROUBLE, Line, distinct_lines
from s3rm.retrieval.recognition import quotes, says_enough, standing_out
from s3rm.retrieval.results import Hit, Scores

_LINES_TRIED = 24
_LINES_KEPT = 8
_GIST_CHARACTERS = 500
# A line counts for something even if no Lesson has its words: they may be in the other language.
_OWN_MERIT = 0.3
# Added to a line's weight, so that matching all of a short line is not a perfect match.
_CHANCE_WEIGHT = 20
_REPEAT_SHARE = 0.3
_BEST_LINE_SHARE = 0.2
_EMPHASIS_OF_LINES = 0.5
_LEAST_SHARE_OF_BEST = 0.3
_RARE_WORDS_TO_BE_SURE = 3
_HITS_READ = 2
_LONGEST_URL = 2001


class _Matched(NamedTuple):
    line: Line
    weights: dict[str, float]
    strength: Scores

    def merit(self) -> float:
        return self.line.weight * (_OWN_MERIT + float(self.strength.max(initial=0)))


class Symptom:
    """A line is telling if it reports trouble, and if some Lesson has much of it."""

    def __init__(self, corpus: Corpus, paste: str) -> None:
        self._corpus, self._opening = corpus, paste[:_LONGEST_URL]
        self._sureness = 0.0
        rarity, frequency = cache(corpus.rarity), cache(corpus.frequency)

        def promise(line: Line) -> float:
            terms = dict.fromkeys(analysis.terms_of_text(line.text))
            known = sum(map(rarity, filter(frequency, terms)))
            return line.weight * (_OWN_MERIT + known / (sum(map(rarity, terms)) + _CHANCE_WEIGHT))

        tried = sorted(distinct_lines(paste), key=promise, reverse=True)[:_LINES_TRIED]
        matched = sorted(map(self._match, tried), key=_Matched.merit, reverse=True)
        self._lines = [each.line for each in matched[:_LINES_KEPT]]

    def gist(self) -> str:
        """The most telling lines that fit a short passage, in their own order."""
        chosen: list[Line] = []
        room = _GIST_CHARACTERS
        for line in self._lines:
            if len(line.text) <= room or not chosen:
                chosen.append(line)
                room -= len(line.text)
        return "\n".join(line.text for line in sorted(chosen, key=lambda line: line.place))

    def words(self) -> KeywordMatch:
        """Reads the corpus anew, which may have changed while the gist was embedded."""
        corpus, matched = self._corpus, list(map(self._match, self._lines))
        weights: dict[str, float] = {}
        for each in matched:
            for term, rarity in each.weights.items():
                less, more = sorted((weights.get(term, 0), rarity * each.line.weight))
                weights[term] = more + _REPEAT_SHARE * less
        text = "\n".join(line.text for line in self._lines)
        match, total = corpus.match(weights), sum(weights.values()) or 1
        nothing = np.zeros(len(corpus.ids))
        best_line = np.max([nothing, *(m.line.weight * m.strength for m in matched)], axis=0)
        strength = (1 - _BEST_LINE_SHARE) * match.bm25 / total + _BEST_LINE_SHARE * best_line
        strength *= corpus.having_any(analysis.telling_terms(analysis.subject(text)))
        strength[strength < _LEAST_SHARE_OF_BEST * strength.max(initial=0)] = 0
        named = corpus.having_any([source_term(self._opening)]).astype(np.float64)
        self._sureness = total / (total + _RARE_WORDS_TO_BE_SURE * corpus.rarity(""))
        # Many lines dilute the strength of each, while a vector of them keeps only their subject.
        emphasis = len(matched) ** _EMPHASIS_OF_LINES
        return KeywordMatch(strength, match.coverage / total, named, True, False, emphasis or 1)

    def judged(
        self, hits: list[Hit], words: KeywordMatch, meaning: Scores | None = None
    ) -> list[Hit]:
        """Marks the strong hits. Without meaning, the strength of the words counts twice."""
        corpus = self._corpus
        by_words = WORDS_WEIGHT * words.strength * self._sureness
        strong = set()
        if says_enough(self.gist()):
            strong.add(standing_out(by_words + (by_words if meaning is None else meaning)))
        lines = [line.text for line in self._lines if line.weight == IN_TROUBLE]
        best = (corpus.slots[hit.id] for hit in hits[:_HITS_READ])
        strong.add(next((slot for slot in best if quotes(corpus, slot, lines)), None))
        return [h._replace(strong=True) if corpus.slots[h.id] in strong else h for h in hits]

    def _match(self, line: Line) -> _Matched:
        weights = term_weights(self._corpus, line.text)
        match, total = self._corpus.match(weights), sum(weights.values())
        strength = match.bm25 / (total + _CHANCE_WEIGHT)
        return _Matched(line, weights, strength)
