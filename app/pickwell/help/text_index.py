"""BM25F ranking (Robertson and Zaragoza 2009), with every token's score in every document worked out once."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pickwell.text.tfidf import count_terms, vocabulary_of

SATURATION = 3.0

Scores = NDArray[np.float32]


class Field(NamedTuple):
    tokens: Sequence[Sequence[str]]
    """One list for each document."""
    weight: float
    length_penalty: float = 0.6


class TextIndex:
    def __init__(self, fields: Sequence[Field]) -> None:
        self._columns = vocabulary_of(chain.from_iterable(field.tokens for field in fields))
        self._documents = len(fields[0].tokens)
        frequencies = csr_array((self._documents, len(self._columns)), dtype=np.float32)
        for field in fields:
            frequencies += self._weighted_counts(field)
        self._postings = csr_array(frequencies.T)
        containing = np.diff(self._postings.indptr)
        rarity = np.log(1 + (self._documents - containing + 0.5) / (containing + 0.5))
        self._postings.data *= np.repeat(rarity, containing) / (SATURATION + self._postings.data)

    def __contains__(self, token: str) -> bool:
        return token in self._columns

    def scores(self, query: Mapping[str, float]) -> Scores:
        scores = np.zeros(self._documents, np.float32)
        for token, weight in query.items():
            span = self._span(token)
            scores[self._postings.indices[span]] += weight * self._postings.data[span]
        return scores

    def having_all(self, tokens: Iterable[str]) -> NDArray[np.bool_]:
        distinct = set(tokens)
        found = np.zeros(self._documents, np.int32)
        for token in distinct:
            found[self._postings.indices[self._span(token)]] += 1
        return np.equal(found, len(distinct))

    def _span(self, token: str) -> slice:
        column = self._columns.get(token)
        return slice(0) if column is None else slice(*self._postings.indptr[column : column + 2])

    def _weighted_counts(self, field: Field) -> csr_array:
        counts = count_terms(field.tokens, self._columns)
        if counts.nnz:
            lengths = np.fromiter(map(len, field.tokens), np.float32)
            norms = 1 - field.length_penalty + field.length_penalty * lengths / lengths.mean()
            counts.data *= field.weight / np.repeat(norms, np.diff(counts.indptr))
        return counts
