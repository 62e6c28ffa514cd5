"""Which topic stands under which, and the clusters of documents that the topics give."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from pickwell.base.arrays import Mask
from pickwell.help.text_index import Postings, Rows, Scores, best_first

SUBSUMPTION_PERCENT = 80
LEAST_SHARED_ARTICLES = 5
LEAST_SIZE_RATIO = 2
NEIGHBOURS = 10
"""How many articles make up a cluster's polythetic neighbourhood."""

Tags = Sequence[Sequence[int]]
"""Each document's terms."""


def _matrix(tags: Tags, terms: int) -> csr_array:
    columns = np.fromiter(chain.from_iterable(tags), np.int32)
    row_ends = np.cumsum([0, *map(len, tags)], dtype=np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, row_ends), (len(tags), terms))


def subsuming(tags: Tags, terms: int) -> dict[int, list[int]]:
    """The terms above each term, by Sanderson and Croft (SIGIR 1999), where enough articles bear it out."""
    matrix = _matrix(tags, terms)
    counts, shared = matrix.sum(axis=0), (matrix.T @ matrix).tocoo()
    below, above = counts[shared.row], counts[shared.col]
    holds = 100 * shared.data >= SUBSUMPTION_PERCENT * below
    holds &= (shared.data >= LEAST_SHARED_ARTICLES) & (above >= LEAST_SIZE_RATIO * below)
    found = defaultdict(list)
    for term, other in zip(shared.row[holds].tolist(), shared.col[holds].tolist(), strict=True):
        found[term].append(other)
    return found


class Lineage:
    def __init__(
        self, terms: int, categories: Collection[int], known: Iterable[Mapping[int, list[int]]], tags: Tags
    ) -> None:
        """A term takes its parents from the first of `known` that has any, or else from the articles' tags.

        `categories` are the terms for kinds of part, none of which is above another by chance.
        """
        self._parents: list[list[int]] = [[] for _ in range(terms)]
        everywhere = set(range(terms)).intersection(*tags).difference(categories)
        has_root = len(everywhere) == 1 and len(tags) >= LEAST_SHARED_ARTICLES
        self.root = everywhere.pop() if has_root else None
        """The term of every article, which stands for the product itself."""
        subsumed = {term: above for term, above in subsuming(tags, terms).items() if term not in categories}
        rooted = {} if self.root is None else {term: [self.root] for term in range(terms)}
        for source in (*known, subsumed, rooted):
            for term, parents in source.items():
                if not self._parents[term]:
                    self._parents[term] = [p for p in parents if term not in self.with_ancestors([p])]
        self.ancestors = [self.with_ancestors(parents) for parents in self._parents]
        """Nearest first."""
        self.children: list[list[int]] = [[] for _ in range(terms)]
        for term, parents in enumerate(self._parents):
            for parent in self.lowest(parents):
                self.children[parent].append(term)
        self.top = [
            t for t, above in enumerate(self.ancestors) if t != self.root and above in ([], [self.root])
        ]
        self.homes = [{term, *above}.intersection(categories) for term, above in enumerate(self.ancestors)]
        """The categories that each term belongs to."""

    def with_ancestors(self, terms: Iterable[int]) -> list[int]:
        found = list(dict.fromkeys(terms))
        for term in found:
            found += [parent for parent in self._parents[term] if parent not in found]
        return found

    def lowest(self, terms: Collection[int]) -> list[int]:
        """Those that stand above none of the others."""
        above = set(chain.from_iterable(self.ancestors[term] for term in terms))
        return [term for term in terms if term not in above]

    def of_sheet(self, category: int | None, traits: Iterable[int]) -> tuple[int, ...]:
        """A part's tags, its category first. A board that takes DDR5 is not thereby memory."""
        own = [] if category is None else self.with_ancestors([category])

        def belongs(term: int) -> bool:
            is_category = term in self.homes[term]
            return (
                term in own if is_category else not self.homes[term] or not self.homes[term].isdisjoint(own)
            )

        return tuple(filter(belongs, self.with_ancestors([*own, *filter(belongs, traits)])))


class Clusters:
    def __init__(self, tags: Tags, terms: int, articles: int) -> None:
        """The first `articles` documents are articles, and the others sheets."""
        matrix = _matrix(tags, terms)
        self._documents = len(tags)
        self._tags, self._tagged = Postings(matrix), Postings(csr_array(matrix.T))
        self._tagged_articles = Postings(csr_array(matrix[:articles].T))
        self._every_article = np.arange(articles)
        self.sizes: list[int] = self._tagged.lengths.tolist()
        """How many documents each term tags."""
        counts = self._tagged_articles.lengths
        self.article_counts: list[int] = counts.tolist()
        self._rarity = np.log((1 + articles) / (1 + counts)).astype(np.float32)

    def terms_of(self, document: int) -> list[int]:
        return list(self._tags.columns(document).tolist())

    def having(self, terms: Sequence[int]) -> Mask:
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

    def counts(self, documents: Rows) -> Scores:
        """How many of these each term tags."""
        return self._tags.total(documents)

    def related(self, articles: Rows) -> list[int]:
        """The terms of the other articles that share the most terms with these, best first."""
        weights = self.counts(articles) * self._rarity
        terms = weights.nonzero()[0]
        likeness = self._tagged_articles.total(terms, weights[terms])
        likeness[articles] = 0
        nearest = best_first(self._every_article, likeness, NEIGHBOURS)
        scores = self._tags.total(nearest, likeness[nearest]) * self._rarity
        found = scores.nonzero()[0]
        return list(best_first(found, scores[found], len(found)).tolist())
