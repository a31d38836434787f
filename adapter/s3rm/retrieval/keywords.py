"""Full-text search: how well each Lesson's words answer a query."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from s3rm.retrieval import analysis
from s3rm.retrieval.corpus import Corpus
from s3rm.retrieval.results import Allowed, Mask, Scores, best_slots

_QUOTED = re.compile(r'["“”]([^"“”]+)["“”]')
_PAGE_PREFIX = re.compile(r"^(?:\S*[/=])?lesson(?::|%3a)")
_PHRASE_CHECKS = 500
_STOP_WORD_WEIGHT = 0.1
_LEAST_COVERAGE = 0.2


class KeywordMatch(NamedTuple):
    strength: Scores
    """BM25, where 1 is a Lesson of usual length that has each term once."""
    coverage: Scores
    """The share of the query's weight that each Lesson has."""
    exactness: Scores
    """How many of the query's IDs, identifiers and phrases each Lesson has; outranks the rest."""
    relevant: bool


def match_keywords(corpus: Corpus, query: str, allowed: Allowed) -> KeywordMatch:
    words = analysis.words(query)
    subject = [word for word in words if not analysis.is_stop_word(word)] or words
    subject_terms = _terms(subject)
    weights = {
        term: corpus.rarity(term) * (1 if term in subject_terms else _STOP_WORD_WEIGHT)
        for term in sorted(_terms(words) | set(analysis.count_terms(query)))
    }
    match = corpus.match(weights)
    total = sum(weights.values()) or 1
    exactness = np.zeros(len(corpus.ids))
    for word in set(filter(analysis.is_identifier, words)):
        exactness += corpus.having_all(analysis.terms_of_word(word)[:1])
    for phrase in set(_QUOTED.findall(query)):
        exactness += _having_phrase(corpus, phrase, match.bm25, allowed)
    named = corpus.slots.get(_as_lesson_id(query))
    if named is not None:
        exactness[named] = exactness.max() + 1
    on_subject = corpus.match(dict.fromkeys(_telling(subject_terms, subject), 1)).coverage > 0
    strength, coverage = match.bm25 / total * on_subject, match.coverage / total * on_subject
    relevant = bool(exactness.any() or (coverage >= _LEAST_COVERAGE).any())
    return KeywordMatch(strength, coverage, exactness, relevant)


def keyword_scores(match: KeywordMatch) -> Scores:
    return exact_first(match.strength / (1 + match.strength) * match.relevant, match.exactness)


def exact_first(scores: Scores, exactness: Scores) -> Scores:
    """Gives each degree of exactness its own band of the range 0 to 1."""
    return (exactness + scores) / float(exactness.max(initial=0) + 1)


def _terms(words: Iterable[str]) -> set[str]:
    return {term for word in words for term in analysis.terms_of_word(word)}


def _telling(terms: set[str], words: list[str]) -> list[str]:
    """A shared first syllable helps to rank, but makes no match unless it is the word."""
    short = {
        word[0] for word in words if len(word) <= 2 and analysis.is_stop_word(word[1:] or "은")
    }
    return [t for t in terms if len(t) > 1 or not analysis.is_korean(t) or t in short]


def _as_lesson_id(query: str) -> str:
    return "_".join(_PAGE_PREFIX.sub("", analysis.normalise(query).strip().lower()).split())


def _having_phrase(corpus: Corpus, phrase: str, bm25: Scores, allowed: Allowed) -> Mask:
    found = np.zeros(len(corpus.ids), bool)
    words = analysis.words(phrase)
    if not words:
        return found
    ending = "" if analysis.is_korean(words[-1]) else r"(?![a-z\d])"
    pattern = re.compile(r"(?<![a-z\d])" + r"[\W_]*".join(map(re.escape, words)) + ending)
    possible = bm25 * corpus.having_all(_terms(words))
    for slot in best_slots(possible, corpus.ids, allowed, _PHRASE_CHECKS):
        found[slot] = bool(
            pattern.search(analysis.normalise(corpus.documents[slot].text()).lower())
        )
    return found
