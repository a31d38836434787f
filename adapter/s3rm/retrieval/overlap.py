"""Word overlap between one Lesson and the others, in bounded work."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from s3rm.retrieval import analysis
from s3rm.retrieval.corpus import Corpus, Document
from s3rm.retrieval.results import Scores

_MOST_TERMS = 96
_MOST_WORDS = 200
_MOST_SHARED_TERMS = 8


class Overlap:
    """Searches with the source's most telling terms; a copy of the source would score 1."""

    def __init__(self, corpus: Corpus, source: Document) -> None:
        self._corpus = corpus
        self._words = Counter(
            word for word in analysis.words(source.prose()) if not analysis.is_stop_word(word)
        )
        counts: Counter[str] = Counter()
        for word, count in self._words.items():
            for term in analysis.terms_of_word(word):
                counts[term] += count
        own_slot = corpus.slots.get(source.id)
        weights = {t: corpus.rarity(t) * (1 + math.log(n)) for t, n in sorted(counts.items())}
        shared = [term for term in weights if corpus.frequency(term) > (own_slot is not None)]
        chosen = sorted(shared, key=weights.__getitem__, reverse=True)[:_MOST_TERMS]
        unused = set(shared).difference(chosen)
        own = corpus.own_score(
            {t: w for t, w in weights.items() if t not in unused}, source.terms()
        )
        bm25 = corpus.match({term: weights[term] for term in chosen}).bm25
        self.scores: Scores = np.minimum(bm25 / (own or 1), 1)
        if own_slot is not None:
            self.scores[own_slot] = 0

    def shared_terms(self, slots: Sequence[int]) -> list[tuple[str, ...]]:
        """For each slot, the rarest words of the source that it has too."""
        shared: list[list[str]] = [[] for _ in slots]
        places = np.array(slots, int)
        for word, terms in self._readable_words():
            for index in np.flatnonzero(self._corpus.having_all(terms)[places]):
                shared[index].append(word)
        return [tuple(words[:_MOST_SHARED_TERMS]) for words in shared]

    def _readable_words(self) -> list[tuple[str, tuple[str, ...]]]:
        by_terms: dict[tuple[str, ...], str] = {}
        for word in map(analysis.base_form, self._words):
            if len(word) > 1 and not word.isdigit():
                terms = analysis.terms_of_word(word)
                by_terms.setdefault(tuple(terms[1:] if analysis.is_korean(word) else terms), word)
        rarest = sorted(by_terms, key=lambda terms: min(map(self._corpus.frequency, terms)))
        return [(by_terms[terms], terms) for terms in rarest[:_MOST_WORDS]]
