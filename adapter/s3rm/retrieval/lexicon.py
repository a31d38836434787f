"""The words that the Lessons spell out, which the index holds only as stems."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable
from itertools import filterfalse

_MOST_CONSIDERED = 200


class Lexicon:
    def __init__(self) -> None:
        self._lessons: Counter[str] = Counter()
        self._sorted: list[str] = []

    def __contains__(self, word: str) -> bool:
        return word in self._lessons

    def add(self, words: set[str]) -> None:
        for word in filterfalse(self._lessons.__contains__, words):
            insort(self._sorted, word)
        self._lessons.update(words)

    def remove(self, words: Iterable[str]) -> None:
        for word in words:
            self._lessons[word] -= 1
            if not self._lessons[word]:
                del self._lessons[word], self._sorted[bisect_left(self._sorted, word)]

    def completions(self, beginning: str) -> list[str]:
        """The longer words that start like this, commonest first. 2.3 starts 2.3.1, not 2.31."""
        start = f"{beginning}." if "." in beginning else beginning
        first, end = (bisect_left(self._sorted, start + edge) for edge in ("\0", "~"))
        found = self._sorted[first : min(end, first + _MOST_CONSIDERED)]
        return sorted(found, key=self._lessons.__getitem__, reverse=True)
