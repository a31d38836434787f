"""Tells "the lab has met this" from "this is the nearest we have"."""

import re

import numpy as np

from s3rm.retrieval import analysis
from s3rm.retrieval.corpus import Corpus
from s3rm.retrieval.results import Scores

_LEAD_WEIGHT = 2.5
_ENOUGH = 1.5
_LEAST_WORDS = 4
_QUOTED_SHARE, _LONG_QUOTE = 0.6, 8
_MOST_LESSONS_QUOTING = 3
_MOST_CHARACTERS_READ = 30_000
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_LOG_LEVELS = frozenset(("debug", "info", "warn", "warning", "trace"))


def says_enough(text: str) -> bool:
    """Whether it can single out a problem. "Run the benchmark again" cannot."""
    return sum(not analysis.is_stop_word(word) for word in set(_words(text))) >= _LEAST_WORDS


def standing_out(evidence: Scores) -> int | None:
    """The slot that is both close and well ahead. In a crowded field many Lessons are close."""
    runner_up, best = np.partition(np.append(evidence, [0, 0]), -2)[-2:]
    if best + _LEAD_WEIGHT * (best - runner_up) < _ENOUGH:
        return None
    return int(evidence.argmax())


def quotes(corpus: Corpus, slot: int, lines: list[str]) -> bool:
    """Whether the Lesson repeats most of a line, figures aside, which few others could."""
    text = f" {' '.join(_words(corpus.document(slot).text()[:_MOST_CHARACTERS_READ]))} "
    for words in map(_words, lines):
        run = _longest_run(words, text)
        if len(run) >= min(_LONG_QUOTE, _QUOTED_SHARE * len(words)) and says_enough(" ".join(run)):
            terms = filter(corpus.frequency, analysis.distinct_terms(run))
            if corpus.having_all(terms).sum() <= _MOST_LESSONS_QUOTING:
                return True
    return False


def _words(text: str) -> list[str]:
    return [word for word in _LETTERS.findall(text.lower()) if word not in _LOG_LEVELS]


def _longest_run(words: list[str], text: str) -> list[str]:
    longest: list[str] = []
    for start in range(len(words)):
        for end in range(start + len(longest) + 1, len(words) + 1):
            if f" {' '.join(words[start:end])} " not in text:
                break
            longest = words[start:end]
    return longest
