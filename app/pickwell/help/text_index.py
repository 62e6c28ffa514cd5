"""BM25F ranking (Robertson and Zaragoza 2009), with every token's score in every document worked out once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pickwell.base.arrays import Mask
from pickwell.core.compiling import add_rows
from pickwell.core.ranking import rank
from pickwell.core.text.tfidf import count_terms, growing_vocabulary

Rows = NDArray[np.intp]
Scores = NDArray[np.float32]

NO_ROWS: Rows = np.empty(0, np.intp)
NO_SCORES: Scores = np.empty(0, np.float32)
SORTED_WHOLE = 300
SATURATION = 3.0


class Postings:
    """Sums a few rows of a sparse matrix: the one loop behind scores, clusters and topic counts.

    SciPy's product reads the whole matrix, and on a small one spends most of its time checking arguments.
    """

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


class Field(NamedTuple):
    tokens: Iterable[Iterable[str]] | csr_array
    """Each document's in turn, or their counts in the columns of the index's `vocabulary`."""
    weight: float
    length_penalty: float = 0.6


class TextIndex:
    def __init__(self, fields: Sequence[Field], vocabulary: defaultdict[str, int] | None = None) -> None:
        vocabulary = growing_vocabulary() if vocabulary is None else vocabulary
        counts = [_weighted(field, vocabulary) for field in fields]
        self._rows = dict(vocabulary)
        self._documents = counts[0].shape[0]
        for matrix in counts:
            matrix.resize(self._documents, len(vocabulary))
        postings = csr_array(sum(counts[1:], counts[0]).T)
        containing = np.diff(postings.indptr)
        rarity = np.log(1 + (self._documents - containing + 0.5) / (containing + 0.5)).astype(np.float32)
        postings.data *= np.repeat(rarity, containing) / (SATURATION + postings.data)
        self._postings = Postings(postings)

    def __contains__(self, token: str) -> bool:
        return token in self._rows

    def scores(self, query: Mapping[str, float]) -> Scores:
        rows = self._rows
        return self._postings.weighted_total({rows[token]: query[token] for token in query if token in rows})

    def having(self, token: str) -> Mask:
        row = self._rows.get(token)
        return np.zeros(self._documents, np.bool_) if row is None else self._postings.mask(row)


def _weighted(field: Field, vocabulary: defaultdict[str, int]) -> csr_array:
    counts = field.tokens if isinstance(field.tokens, csr_array) else count_terms(field.tokens, vocabulary)
    if counts.nnz:
        lengths = counts.sum(axis=1)
        norms = 1 - field.length_penalty + field.length_penalty * lengths / lengths.mean()
        counts.data *= np.repeat(field.weight / norms, np.diff(counts.indptr))
    return counts
