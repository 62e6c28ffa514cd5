"""Topics derived from the tags, by the subsumption of Sanderson and Croft (SIGIR 1999).

A term subsumes another if it tags at least 80% of the other's articles, and more articles in all.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

SUBSUMPTION_PERCENT = 80
NEIGHBOURS = 10
"""How many articles make up a cluster's polythetic neighbourhood."""
FEWEST_NARROWER = 8
"""Where a query has fewer subtopics, other terms of its documents make up the number."""

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]


class Hierarchy:
    def __init__(self, tags: Sequence[Sequence[int]], terms: int, articles: int) -> None:
        """`tags` lists each document's terms. The first `articles` documents shape the hierarchy."""
        columns = np.array([term for document in tags for term in document], np.int32)
        row_ends = np.cumsum([0, *map(len, tags)], dtype=np.int32)
        self._tags = csr_array((np.ones(len(columns), np.float32), columns, row_ends), (len(tags), terms))
        self._tagged = csr_array(self._tags.T)
        self._articles = articles
        self._article_tags = self._tags[:articles]
        self.sizes = np.diff(self._tagged.indptr)
        """How many documents each term tags."""
        self.article_counts = np.bincount(self._article_tags.indices, minlength=terms)
        self._rarity = np.log((1 + articles) / (1 + self.article_counts)).astype(np.float32)
        shared = (self._article_tags.T @ self._article_tags).tocoo()
        below, above = self.article_counts[shared.row], self.article_counts[shared.col]
        holds = (100 * shared.data >= SUBSUMPTION_PERCENT * below) & (above > below)
        self._broader = csr_array(
            (np.ones(holds.sum(), np.float32), (shared.row[holds], shared.col[holds])), (terms, terms)
        )

    def __len__(self) -> int:
        return int(self._tags.shape[0])

    def terms_of(self, document: int) -> list[int]:
        return _row(self._tags, document)

    def broader(self, term: int) -> list[int]:
        """The terms that subsume this one, nearest first."""
        return sorted(_row(self._broader, term), key=lambda other: (self.article_counts[other], other))

    def cluster(self, terms: Sequence[int]) -> Mask:
        """The monothetic cluster: the documents that have all these terms."""
        members = np.ones(len(self), np.bool_)
        for term in terms:
            tagged = np.zeros_like(members)
            tagged[self._tagged.indices[self._tagged.indptr[term] : self._tagged.indptr[term + 1]]] = True
            members &= tagged
        return members

    def overlap(self, terms: Sequence[int]) -> NDArray[np.float32]:
        """How much each article has in common with these terms; rare terms count for more."""
        return np.asarray(self._article_tags @ (self._marked(terms) * self._rarity), np.float32)

    def narrower(self, terms: Sequence[int], documents: Rows) -> list[tuple[int, int]]:
        """Terms that keep some but not all of the documents, with how many they keep.

        Subtopics of the query come first. A term waits for the next step if a broader one is on offer.
        """
        counts = self._count(documents)
        articles = documents[documents < self._articles]
        article_counts = self._count(articles) if len(articles) else counts
        offered = (article_counts > 0) & (article_counts < (len(articles) or len(documents)))
        offered[[*terms, *(other for term in terms for other in self.broader(term))]] = False
        subtopics = offered & (self._broader @ self._marked(terms) >= len(set(terms)))
        subtopics &= bool(terms) or len(documents) == len(self)
        waiting = np.where(subtopics, self._broader @ subtopics, self._broader @ offered) > 0
        shown = np.flatnonzero(offered & ~waiting)
        order = np.lexsort((-article_counts[shown], ~subtopics[shown]))
        order = order[: max(subtopics[shown].sum(), FEWEST_NARROWER)]
        return [(term, int(counts[term])) for term in shown[order].tolist()]

    def related(self, documents: Rows) -> list[int]:
        """The terms of the articles outside this cluster that share the most terms with it, best first."""
        articles = documents[documents < self._articles]
        likeness = self._article_tags @ (self._count(articles if len(articles) else documents) * self._rarity)
        likeness[articles] = 0
        nearest = np.argsort(-likeness, kind="stable")[:NEIGHBOURS]
        weights = np.zeros(len(self), np.float32)
        weights[nearest] = likeness[nearest]
        scores = (self._tagged @ weights) * self._rarity
        found = np.flatnonzero(scores > 0)
        return list(found[np.argsort(-scores[found], kind="stable")].tolist())

    def _count(self, documents: Rows) -> NDArray[np.float32]:
        members = np.zeros(len(self), np.float32)
        members[documents] = 1
        return np.asarray(self._tagged @ members, np.float32)

    def _marked(self, terms: Sequence[int]) -> NDArray[np.float32]:
        marks = np.zeros(self._tags.shape[1], np.float32)
        marks[list(terms)] = 1
        return marks


def _row(matrix: csr_array, row: int) -> list[int]:
    return list(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist())
