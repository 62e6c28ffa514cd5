"""Sparse term counts and tf-idf vectors.

scikit-learn has the same, and is the oracle in the tests, but takes a second to import.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def vocabulary_of(documents: Iterable[Sequence[str]]) -> dict[str, int]:
    """A column for each term, in order of first use."""
    terms = dict.fromkeys(term for document in documents for term in document)
    return {term: column for column, term in enumerate(terms)}


def count_terms(documents: Sequence[Sequence[str]], vocabulary: Mapping[str, int]) -> csr_array:
    """A row of counts for each document. Terms outside the vocabulary are dropped."""
    columns: list[int] = []
    row_ends = [0]
    for document in documents:
        columns += [vocabulary[term] for term in document if term in vocabulary]
        row_ends.append(len(columns))
    counts = csr_array(
        (np.ones(len(columns), np.float32), np.array(columns, np.int32), np.array(row_ends, np.int32)),
        shape=(len(documents), len(vocabulary)),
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
