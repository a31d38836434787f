"""The passages of every facet in one exact FAISS index."""

from array import array
from typing import NamedTuple

import faiss
import numpy as np

from s3rm.retrieval.embedding.provider import Vectors
from s3rm.retrieval.facets import FACETS
from s3rm.retrieval.results import Scores

NO_VECTOR = -2.0
"""Stands for the cosine of a facet that is empty or not embedded yet."""
COLUMNS = {facet: column for column, facet in enumerate(FACETS)}
_UNUSED = -1
# Otherwise a long Lesson would win by having more chances.
_WINDOW_DISCOUNT = 0.95

# One query over a flat index is bound by memory, and idle OpenMP threads spin.
faiss.omp_set_num_threads(1)


class Cosines(NamedTuple):
    facets: Scores
    """A row for each slot and a column for each facet: its closest passage."""
    whole: Scores
    """With the centre of all the Lesson's passages, each weighted by its length."""


class VectorIndex:
    """Rows are reused in place, because FAISS removes one by shifting all the rest."""

    def __init__(self) -> None:
        self._index = faiss.IndexFlatIP(1)
        self._rows: dict[tuple[int, str], list[int]] = {}
        self._free_rows: list[int] = []
        self._cells = array("q")
        self._lengths = array("d")
        self._shares = array("d")

    def __len__(self) -> int:
        return len(self._cells) - len(self._free_rows)

    def put(self, slot: int, facet: str, vectors: Vectors, length: int, windows: int) -> None:
        """Takes the vectors of a text of this length, of which the last are its windows."""
        self.remove(slot, facet)
        if not self._cells:
            self._index = faiss.IndexFlatIP(vectors.shape[1])
        while len(self._free_rows) < len(vectors):
            self._free_rows.append(len(self._cells))
            self._index.add(vectors[:1])
            for column in (self._cells, self._lengths, self._shares):
                column.append(_UNUSED)
        rows = self._rows[slot, facet] = [self._free_rows.pop() for _ in vectors]
        passages = len(rows) - windows
        self._matrix()[rows] = vectors
        self._matrix()[rows[passages:]] *= _WINDOW_DISCOUNT
        for place, row in enumerate(rows):
            self._cells[row] = slot * len(FACETS) + COLUMNS[facet]
            self._lengths[row] = length / passages if place < passages else 0
        self._reweigh(slot)

    def remove(self, slot: int, facet: str) -> None:
        rows = self._rows.pop((slot, facet), [])
        for row in rows:
            self._cells[row] = _UNUSED
        if rows:
            self._free_rows += rows
            self._reweigh(slot)

    def get(self, slot: int, facet: str) -> Vectors | None:
        """The facet's passages, without its windows."""
        rows = [row for row in self._rows.get((slot, facet), ()) if self._lengths[row]]
        return self._matrix()[rows] if rows else None

    def compare(self, vector: Vectors, slots: int) -> Cosines:
        facets, whole = np.full(slots * len(FACETS), NO_VECTOR), np.zeros(slots)
        if len(self):
            # Every row is wanted: filters and fusion come before any cut.
            _, cosines, rows = self._index.range_search(vector[None], NO_VECTOR)
            cells = np.array(self._cells)[rows]
            used = cells != _UNUSED
            cells, cosines = cells[used], cosines[used].astype(np.float64)
            np.maximum.at(facets, cells, cosines)
            np.add.at(whole, cells // len(FACETS), cosines * np.array(self._shares)[rows[used]])
        return Cosines(facets.reshape(slots, len(FACETS)), whole)

    def _reweigh(self, slot: int) -> None:
        rows = [row for facet in FACETS for row in self._rows.get((slot, facet), ())]
        lengths = np.array([self._lengths[row] for row in rows])
        size = float(np.linalg.norm(lengths @ self._matrix()[rows])) or 1.0
        for row in rows:
            self._shares[row] = self._lengths[row] / size

    def _matrix(self) -> Vectors:
        """A view of the index's own memory, good until the next `add`."""
        index = self._index
        flat: Vectors = faiss.rev_swig_ptr(index.get_xb(), index.ntotal * index.d)
        return flat.reshape(index.ntotal, index.d)
