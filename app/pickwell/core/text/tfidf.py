"""Sparse term counts and tf-idf vectors.

scikit-learn has the same, and is the oracle in the tests, but takes a second to import.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def growing_vocabulary() -> defaultdict[str, int]:
    """Gives each term that is looked up a column, in order of first use."""
    return defaultdict(count().__next__)


def vocabulary_of(documents: Iterable[Sequence[str]]) -> dict[str, int]:
    """A column for each term, in order of first use."""
    return {term: column for column, term in enumerate(dict.fromkeys(chain.from_iterable(documents)))}


def count_terms(documents: Iterable[Iterable[str]], vocabulary: Mapping[str, int]) -> csr_array:
    """A row of counts for each document. Terms outside the vocabulary are dropped, unless it grows."""
    columns, row_ends = array("i"), array("i", [0])
    for document in documents:
        terms = document if isinstance(vocabulary, defaultdict) else filter(vocabulary.__contains__, document)
        columns.fromlist(list(map(vocabulary.__getitem__, terms)))
        row_ends.append(len(columns))
    counts = csr_array(
        (np.ones(len(columns), np.float32), np.array(columns, np.int32), np.array(row_ends, np.int32)),
        shape=(len(row_ends) - 1, len(vocabulary)),
    )
    counts.sum_duplicates()
    return counts


def inverse_document_frequency(containing: NDArray[Any], documents: int) -> NDArray[np.float32]:
    """Smoothed, so that it is positive for a term in every document and finite for one in none."""
    return np.asarray(np.log((1 + documents) / (1 + containing)) + 1, np.float32)


def unit_rows(matrix: csr_array) -> csr_array:
    """Scale each row to length one, so that dot products are cosines. Empty rows stay empty."""
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    scaled = matrix.copy()
    scaled.data /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(matrix.indptr))
    return scaled


@dataclass(frozen=True)
class TfIdf:
    vocabulary: Mapping[str, int]
    idf: NDArray[np.float32]

    @classmethod
    def fit(cls, documents: Sequence[Sequence[str]]) -> Self:
        vocabulary = vocabulary_of(documents)
        containing = np.bincount(count_terms(documents, vocabulary).indices, minlength=len(vocabulary))
        return cls(vocabulary, inverse_document_frequency(containing, len(documents)))

    def vectors(self, documents: Sequence[Sequence[str]]) -> csr_array:
        """Unit rows of (1 + log count) x idf."""
        weights = count_terms(documents, self.vocabulary)
        weights.data = (1 + np.log(weights.data)) * self.idf[weights.indices]
        return unit_rows(weights)
