"""Topics derived from the tags, by the subsumption of Sanderson and Croft (SIGIR 1999).

A term subsumes another if it tags at least 80% of the other's articles, and more articles in all.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pickwell.base.arrays import Mask
from pickwell.help.postings import Postings, Rows, Scores, best_first

SUBSUMPTION_PERCENT = 80
NEIGHBOURS = 10
"""How many articles make up a cluster's polythetic neighbourhood."""
FEWEST_NARROWER = 8
"""Where a query has fewer subtopics, other terms of its documents make up the number."""


class Census(NamedTuple):
    """How often each term tags some documents. Their articles lead or, if there are none, their sheets."""

    articles: Rows
    total: int
    counts: Scores
    leading_counts: Scores


class Hierarchy:
    def __init__(self, tags: Sequence[Sequence[int]], terms: int, articles: int) -> None:
        """`tags` lists each document's terms. The first `articles` documents shape the hierarchy."""
        columns = np.fromiter(chain.from_iterable(tags), np.int32)
        row_ends = np.cumsum([0, *map(len, tags)], dtype=np.int32)
        matrix = csr_array((np.ones(len(columns), np.float32), columns, row_ends), (len(tags), terms))
        of_articles = matrix[:articles]
        self._documents = len(tags)
        self._tags, self._tagged = Postings(matrix), Postings(csr_array(matrix.T))
        self._tagged_articles = Postings(csr_array(of_articles.T))
        self._every_article = np.arange(articles)
        self.sizes: list[int] = self._tagged.lengths.tolist()
        """How many documents each term tags."""
        counts = self._tagged_articles.lengths
        self.article_counts: list[int] = counts.tolist()
        self._rarity = np.log((1 + articles) / (1 + counts)).astype(np.float32)
        self._broader: list[list[int]] = [[] for _ in range(terms)]
        shared = (of_articles.T @ of_articles).tocoo()
        below, above = counts[shared.row], counts[shared.col]
        holds = np.flatnonzero((100 * shared.data >= SUBSUMPTION_PERCENT * below) & (above > below))
        holds = holds[np.lexsort((shared.col[holds], above[holds]))]
        for term, other in zip(shared.row[holds].tolist(), shared.col[holds].tolist(), strict=True):
            self._broader[term].append(other)
        everything = self.census(self._every_article, np.arange(articles, len(tags)))
        self.top = [term for term, _ in self.narrower([], everything)]

    def terms_of(self, document: int) -> list[int]:
        return list(self._tags.columns(document).tolist())

    def broader(self, term: int) -> list[int]:
        """The terms that subsume this one, nearest first."""
        return self._broader[term]

    def cluster(self, terms: Sequence[int]) -> Mask:
        """The monothetic cluster: the documents that have all these terms."""
        members = self._tagged.mask(terms[0]) if terms else np.ones(self._documents, np.bool_)
        for term in terms[1:]:
            members &= self._tagged.mask(term)
        return members

    def overlap(self, subjects: Iterable[Sequence[int]]) -> Scores:
        """How much each article has in common with these lists of terms. Rare terms count for more.

        Each list has the same say, or a part with many specs would drown out an answer such as "games".
        """
        weights: dict[int, float] = {}
        for terms in subjects:
            for term in terms:
                weights[term] = weights.get(term, 0) + self._rarity.item(term) / len(terms)
        return self._tagged_articles.weighted_total(weights)

    def census(self, articles: Rows, sheets: Rows) -> Census:
        of_articles = self._tags.total(articles)
        counts = of_articles + self._tags.total(sheets) if len(sheets) else of_articles
        return Census(articles, len(articles) + len(sheets), counts, of_articles if len(articles) else counts)

    def narrower(self, terms: Sequence[int], census: Census) -> list[tuple[int, int]]:
        """Terms that keep some but not all of the documents, with how many they keep.

        Subtopics of the query come first. A term waits for the next step if a broader one is on offer.
        """
        broader, leaders = self._broader, len(census.articles) or census.total
        present = census.leading_counts.nonzero()[0]
        counts = dict(zip(present.tolist(), census.leading_counts[present].tolist(), strict=True))
        offered = {term for term, count in counts.items() if count < leaders}
        offered.difference_update(terms, *(broader[term] for term in terms))
        subtopics = set()
        if terms or census.total == self._documents:
            is_below = set(terms).issubset
            subtopics = {term for term in offered if is_below(broader[term])}
        first = [term for term in subtopics if subtopics.isdisjoint(broader[term])]
        others = [term for term in offered - subtopics if offered.isdisjoint(broader[term])]
        for group in (first, others):
            group.sort()
            group.sort(key=counts.__getitem__, reverse=True)
        shown = (first + others)[: max(len(first), FEWEST_NARROWER)]
        return [(term, int(census.counts.item(term))) for term in shown]

    def related(self, census: Census) -> list[int]:
        """The terms of the articles outside this cluster that share the most terms with it, best first."""
        weights = census.leading_counts * self._rarity
        terms = weights.nonzero()[0]
        likeness = self._tagged_articles.total(terms, weights[terms])
        likeness[census.articles] = 0
        nearest = best_first(self._every_article, likeness, NEIGHBOURS)
        scores = self._tags.total(nearest, likeness[nearest]) * self._rarity
        found = scores.nonzero()[0]
        return list(best_first(found, scores[found], len(found)).tolist())
