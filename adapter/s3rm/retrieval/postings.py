"""Which Lessons have a term, and how often. A posting packs a Lesson's slot above that count."""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial

import numpy as np

COUNT_BITS = 8
HIGHEST_COUNT = (1 << COUNT_BITS) - 1


class PostingLists:
    """A list for each term, sorted by slot. Quick to change, but a new term takes 200 bytes."""

    def __init__(self) -> None:
        self._lists: defaultdict[str, array[int]] = defaultdict(partial(array, "I"))

    def add(self, slot: int, terms: Iterable[str]) -> int:
        """Adds a Lesson's terms and returns their number, repeats included."""
        counts = Counter(terms)
        for term, count in counts.items():
            postings = self._lists[term]
            posting = slot << COUNT_BITS | (count if count < HIGHEST_COUNT else HIGHEST_COUNT)
            if postings and postings[-1] > posting:
                insort(postings, posting)
            else:
                postings.append(posting)
        return counts.total()

    def remove(self, slot: int, terms: Iterable[str]) -> None:
        for term in set(terms):
            postings = self._lists[term]
            del postings[bisect_left(postings, slot << COUNT_BITS)]
            if not postings:
                del self._lists[term]

    def of(self, term: str) -> "array[int] | bytes":
        return self._lists.get(term, b"")


class PostingTable:
    """One table in the order of the terms' 64-bit hashes. Each change copies it, but a posting
    takes 12 bytes, which suits long Lessons: unspaced Chinese has a new term at each character.
    """

    def __init__(self) -> None:
        self._hashes = np.empty(0, np.int64)
        self._postings = np.empty(0, np.uint32)

    def add(self, slot: int, terms: Iterable[str]) -> int:
        """Adds a Lesson's terms and returns their number, repeats included."""
        hashes, counts = np.unique(np.fromiter(map(hash, terms), np.int64), return_counts=True)
        places = np.searchsorted(self._hashes, hashes)
        postings = slot << COUNT_BITS | np.minimum(counts, HIGHEST_COUNT)
        self._hashes = np.insert(self._hashes, places, hashes)
        self._postings = np.insert(self._postings, places, postings)
        return int(counts.sum())

    def remove(self, slot: int) -> None:
        others = self._postings >> COUNT_BITS != slot
        self._hashes, self._postings = self._hashes[others], self._postings[others]

    def of(self, term: str) -> memoryview | bytes:
        if not self._hashes.size:
            return b""
        hashes, key = self._hashes.data, hash(term)
        start = bisect_left(hashes, key)
        return self._postings.data[start : bisect_right(hashes, key, start)]
