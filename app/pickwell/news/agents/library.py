"""Articles as vectors. A document, everywhere in this package, is a row of a `Library`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pickwell.core.text.tfidf import inverse_document_frequency, unit_rows
from pickwell.core.text.tokens import stems

Hashes = NDArray[np.int32]
Terms = NDArray[np.int32]
Documents = NDArray[np.int64]

# Words are hashed, so that workers and restarts agree on them without a stored vocabulary.
# Stored articles hold the hashes: changing them needs a migration.
COLUMNS = 2**18
TITLE_REPEATS = 3
LEADING_CHARACTERS = 4_000
# Added to each document frequency, or names and misprints would outweigh the subject.
RARITY_DAMPING = 10

_SIGNED_NAME = re.compile(r"\b[a-z]\w*+(?:\+\+?|#|&[a-z]\w*)|(?<![\w.])\.[a-z]\w+")


@lru_cache(maxsize=100_000)
def _hash(stem: str) -> int:
    """Negative for numbers and single letters, which a keyword may need but say nothing about the subject."""
    number = crc32(stem.encode()) % 2**31
    return number if len(stem) > 1 and not stem.isdigit() else ~number


def hashes_of(title: str, text: str) -> Hashes:
    """One for each word, with repeats, and a negative one for each name like C++, which keywords need."""
    found = stems(title) * TITLE_REPEATS + stems(text[:LEADING_CHARACTERS])
    names = _SIGNED_NAME.findall(f"{title} {text[:LEADING_CHARACTERS]}".lower())
    return np.array([*map(_hash, found), *(~_hash(name) for name in names)], np.int32)


def column_of(word: str) -> int | None:
    """`None` for a word that the models ignore."""
    return next(iter(terms_in(hashes_of("", word)).tolist()), None)


def terms_in(hashes: Hashes) -> Terms:
    """Columns for the models. A few words share each, so keywords are matched on the hashes instead."""
    return hashes[hashes >= 0] % np.int32(COLUMNS)


def terms_of(title: str, text: str) -> Terms:
    return terms_in(hashes_of(title, text))


class Library:
    """Append-only sparse rows. Each is weighted by what the library held when it came in."""

    def __init__(self, columns: int = COLUMNS) -> None:
        self.columns = columns
        self.size = 0
        self.containing = np.zeros(columns, np.int32)
        self.starts = np.zeros(1, np.int64)
        self.terms = np.zeros(0, np.int32)
        self.counts = np.zeros(0, np.float32)
        self.weights = np.zeros(0, np.float32)
        """Tf-idf, of length one in each row."""

    def add(self, documents: Sequence[Terms]) -> range:
        rows = range(self.size, self.size + len(documents))
        if not documents:
            return rows
        terms = np.concatenate(documents)
        ends = np.cumsum([0, *map(len, documents)])
        counts = csr_array((np.ones(len(terms), np.float32), terms, ends), (len(documents), self.columns))
        counts.sum_duplicates()
        np.add.at(self.containing, counts.indices, np.int32(1))
        weights = counts.copy()
        weights.data = (1 + np.log(counts.data)) * self._rarity(counts.indices, rows.stop)

        used = int(self.starts[self.size])
        self.terms = _written(self.terms, used, counts.indices)
        self.counts = _written(self.counts, used, counts.data)
        self.weights = _written(self.weights, used, unit_rows(weights).data)
        self.starts = _written(self.starts, self.size + 1, used + counts.indptr[1:].astype(np.int64))
        self.size = rows.stop
        return rows

    def span(self, document: int) -> slice:
        """Where the document lies in `terms`, `counts` and `weights`."""
        return slice(self.starts[document], self.starts[document + 1])

    def vectors(self, documents: Sequence[int] | Documents) -> csr_array:
        rows = np.asarray(documents, np.int64)
        lengths = self.starts[rows + 1] - self.starts[rows]
        ends = np.concatenate([[0], np.cumsum(lengths)])
        places = np.repeat(self.starts[rows] - ends[:-1], lengths) + np.arange(ends[-1])
        return csr_array((self.weights[places], self.terms[places], ends), (len(rows), self.columns))

    def _rarity(self, terms: Terms, documents: int) -> NDArray[np.float32]:
        damping = min(RARITY_DAMPING, documents // 100)
        # Without the usual floor of 1, so that words in nearly every article count for almost nothing.
        return inverse_document_frequency(self.containing[terms] + damping, documents + damping) - 0.99


def _written(array: NDArray[Any], start: int, values: NDArray[Any]) -> NDArray[Any]:
    """Grows by doubling. Earlier entries never move within an array, so other threads may go on reading."""
    stop = start + len(values)
    if stop > len(array):
        array = np.concatenate([array[:start], np.zeros(max(stop, 2 * start) - start, array.dtype)])
    array[start:stop] = values
    return array
