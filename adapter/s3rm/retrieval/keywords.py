"""Full-text search: how well each Lesson's words answer a query."""

import re
from typing import NamedTuple

import numpy as np

from s3rm.retrieval import analysis
from s3rm.retrieval.corpus import Corpus
from s3rm.retrieval.results import Allowed, Mask, Scores, best_slots

_QUOTED = re.compile(r'["“”]([^"“”]+)["“”]')
_ACRONYM = re.compile(r"\b[A-Z]{2,}\b")
_PAGE_PREFIX = re.compile(r"^(?:\S*[/=])?lesson(?::|%3a)")
_MOST_PHRASES = 4
_PHRASE_CHECKS = 500
# At worst a check takes a step for each character and word, and some more to prepare the text.
_PHRASE_STEPS = 40_000_000
_STEPS_TO_PREPARE = 8
_LETTERS = re.compile(r"[^\W_]+")
_STOP_WORD_WEIGHT = 0.1
_FEW_LESSONS = 5
_RARE_SHARE = 0.02
_TITLE_CHECKS = 10
_LEAST_STRENGTH = 0.25
_ENOUGH_COVERAGE = 0.45


class KeywordMatch(NamedTuple):
    strength: Scores
    """BM25, where 1 is a Lesson of usual length that has each term once."""
    coverage: Scores
    """The share of the query's weight that each Lesson has."""
    exactness: Scores
    """How many of the query's IDs, identifiers and phrases each Lesson has; outranks the rest."""
    relevant: bool
    """False when even the best match looks like chance."""
    only_identifiers: bool


def match_keywords(corpus: Corpus, query: str, allowed: Allowed) -> KeywordMatch:
    words = analysis.words(query)
    subject = [word for word in words if not analysis.is_stop_word(word)] or words
    minor = analysis.distinct_terms(words) - analysis.distinct_terms(subject)
    weights = {
        term: corpus.rarity(term) * (_STOP_WORD_WEIGHT if term in minor else 1)
        for term in sorted(analysis.count_terms(query))
    }
    match, total = corpus.match(weights), sum(weights.values()) or 1
    on_subject = corpus.having_any(analysis.telling_terms(subject))
    strength, coverage = match.bm25 / total * on_subject, match.coverage / total * on_subject
    exactness = _exactness(corpus, query, strength, allowed)
    relevant = bool(
        exactness.any()
        or coverage.max(initial=0) >= _ENOUGH_COVERAGE
        or _beyond_chance(corpus, subject, strength, coverage)
        or _terms_of_art_match(corpus, query, subject)
    )
    only_identifiers = all(map(analysis.is_identifier, subject))
    return KeywordMatch(strength, coverage, exactness, relevant, only_identifiers)


def keyword_scores(match: KeywordMatch) -> Scores:
    return exact_first(match.strength / (1 + match.strength) * match.relevant, match.exactness)


def exact_first(scores: Scores, exactness: Scores) -> Scores:
    """Gives each degree of exactness its own band of the range 0 to 1."""
    return (exactness + scores) / float(exactness.max(initial=0) + 1)


def _beyond_chance(corpus: Corpus, subject: list[str], strength: Scores, coverage: Scores) -> bool:
    """A partial match needs two of the query's terms, or one that is in the title."""
    terms = analysis.telling_terms(subject)
    strong = strength * (strength >= _LEAST_STRENGTH)
    if (strong * (corpus.match(dict.fromkeys(terms, 1)).coverage > 1)).any():
        return True
    slots = best_slots(strong * (coverage >= _LEAST_STRENGTH), corpus.ids, None, _TITLE_CHECKS)
    titles = " ".join(corpus.documents[slot].fields.get("title", "") for slot in slots)
    return not terms.isdisjoint(analysis.count_terms(titles))


def _terms_of_art_match(corpus: Corpus, query: str, subject: list[str]) -> bool:
    """An acronym, or English inside a Korean question, may be all that a good answer shares."""
    if any(map(analysis.is_korean, subject)):
        terms = [word for word in subject if word[0].isalpha() and not analysis.is_korean(word)]
    else:
        terms = [word for word in map(str.lower, _ACRONYM.findall(query)) if word in subject]
    weights = {term: corpus.rarity(term) for term in sorted(analysis.distinct_terms(terms))}
    best = corpus.match(weights).coverage.max(initial=0)
    return bool(best and best >= _ENOUGH_COVERAGE * sum(weights.values()))


def _exactness(corpus: Corpus, query: str, strength: Scores, allowed: Allowed) -> Scores:
    exactness = np.zeros(len(corpus.ids))
    words = analysis.words(query)
    identifiers = [analysis.terms_of_word(w)[0] for w in words if analysis.is_identifier(w)]
    # Among other words, a name as common as p99 or fp16 is vocabulary and identifies nothing.
    rare = max(_FEW_LESSONS, _RARE_SHARE * len(corpus.slots))
    for term in set(identifiers):
        if len(identifiers) == len(words) or corpus.frequency(term) <= rare:
            exactness += corpus.having_any([term])
    for phrase in list(dict.fromkeys(_QUOTED.findall(query)))[:_MOST_PHRASES]:
        exactness += _having_phrase(corpus, phrase, strength, allowed)
    name = _as_lesson_id(query)
    if name in corpus.slots:
        exactness[corpus.slots[name]] = exactness.max() + 1
    return exactness


def _as_lesson_id(query: str) -> str:
    return "_".join(_PAGE_PREFIX.sub("", analysis.normalise(query).strip().lower()).split())


def _having_phrase(corpus: Corpus, phrase: str, strength: Scores, allowed: Allowed) -> Mask:
    found = np.zeros(len(corpus.ids), bool)
    words = analysis.words(phrase)
    # A word of kana may hold punctuation. Left in, it would match in many ways, each tried in turn.
    parts = [p for w in words for p in (_LETTERS.findall(w) if analysis.is_korean(w) else [w])]
    if not parts:
        return found
    ending = "" if analysis.is_korean(words[-1]) else r"(?![a-z\d])"
    pattern = re.compile(r"(?<![a-z\d])" + r"[\W_]*+".join(map(re.escape, parts)) + ending)
    possible = strength * corpus.having_all(analysis.distinct_terms(words))
    characters_left = _PHRASE_STEPS // (len(parts) + _STEPS_TO_PREPARE)
    for slot in best_slots(possible, corpus.ids, allowed, _PHRASE_CHECKS):
        text = corpus.documents[slot].text()
        if len(text) <= characters_left:
            text = analysis.normalise(text).lower()
            characters_left -= len(text)
            found[slot] = bool(pattern.search(text))
    return found
