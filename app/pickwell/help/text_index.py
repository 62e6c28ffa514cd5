"""BM25F ranking (Robertson and Zaragoza 2009), with every token's score in every document worked out once."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pickwell.base.arrays import Mask
from pickwell.core.text.tfidf import count_terms, growing_vocabulary
from pickwell.help.postings import Postings, Scores

SATURATION = 3.0


class Field(NamedTuple):
    tokens: Iterable[Iterable[str]]
    """Each document's in turn. They are read once, and not kept."""
    weight: float
    length_penalty: float = 0.6


class TextIndex:
    def __init__(self, fields: Sequence[Field]) -> None:
        vocabulary = growing_vocabulary()
        counts = [_weighted(count_terms(field.tokens, vocabulary), field) for field in fields]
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


def _weighted(counts: csr_array, field: Field) -> csr_array:
    if counts.nnz:
        lengths = counts.sum(axis=1)
        norms = 1 - field.length_penalty + field.length_penalty * lengths / lengths.mean()
        counts.data *= np.repeat(field.weight / norms, np.diff(counts.indptr))
    return counts
