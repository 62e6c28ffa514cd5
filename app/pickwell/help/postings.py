"""Sums of a few rows of a sparse matrix: the one loop behind scores, clusters and topic counts.

SciPy's product reads the whole matrix, and on a small one spends most of its time checking arguments.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pickwell.base.arrays import Mask
from pickwell.core.compiling import add_rows
from pickwell.core.ranking import rank

Rows = NDArray[np.intp]
Scores = NDArray[np.float32]

NO_ROWS: Rows = np.empty(0, np.intp)
NO_SCORES: Scores = np.empty(0, np.float32)
SORTED_WHOLE = 300


class Postings:
    def __init__(self, matrix: csr_array) -> None:
        self._starts = np.asarray(matrix.indptr, np.int32)
        self._columns = np.asarray(matrix.indices, np.int32)
        self._cells = np.asarray(matrix.data, np.float32)
        self._width = int(matrix.shape[1])
        self.lengths = np.diff(self._starts)

    def columns(self, row: int) -> NDArray[np.int32]:
        return self._columns[self._starts[row] : self._starts[row + 1]]

    def mask(self, row: int) -> Mask:
        mask = np.zeros(self._width, np.bool_)
        mask[self.columns(row)] = True
        return mask

    def total(self, rows: Rows, weights: Scores = NO_SCORES) -> Scores:
        """Without `weights`, each row counts once."""
        out = np.zeros(self._width, np.float32)
        add_rows(self._starts, self._columns, self._cells, rows, weights, out)
        return out

    def weighted_total(self, weights: dict[int, float]) -> Scores:
        count = len(weights)
        return self.total(
            np.fromiter(weights, np.intp, count), np.fromiter(weights.values(), np.float32, count)
        )


def best_first(rows: Rows, scores: Scores, count: int) -> Rows:
    """The `count` best of `rows`, which have these `scores`. Ties keep their order."""
    order = (-scores).argsort(kind="stable")[:count] if len(rows) <= SORTED_WHOLE else rank(scores, count)
    return rows[order]


def warm_up() -> None:
    Postings(csr_array((1, 1))).total(NO_ROWS)
