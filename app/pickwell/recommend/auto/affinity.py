"""What a sample of orders says of kinds of part, and so of every part, sold or not."""

from collections import Counter
from collections.abc import Mapping
from itertools import combinations, pairwise

import numpy as np
from scipy.sparse import csr_array

from pickwell.catalog.index import OPEN
from pickwell.core.ranking import rank
from pickwell.core.text.tfidf import count_terms
from pickwell.recommend.auto.features import Features
from pickwell.recommend.value_layout import Codes, Floats, ValueLayout

BEST_SELLERS = 400
"""Of each attribute, so many values define its directions and are compared with the others."""
DIRECTIONS = 48
LEAST_VARIANCE = 0.02
"""Added to a direction's variance before scaling by it, so that rare traits are not blown up."""
NOISE = 0.4
"""A correlation of this size is halved, and smaller ones shrink more."""
SHARPNESS = 4
KEPT = 0.3
"""When a part's sales are spread over the parts like it, this much likeness gets none of them."""
TWIN_LIKENESS = 0.6


def shared_words(layout: ValueLayout, features: Mapping[int, Features]) -> csr_array:
    """For each flat value, "no value" included: the words of its name that another attribute has too."""
    attributes = Counter(
        w for own in features.values() for w in dict.fromkeys(w for n in own.names for w in n)
    )
    shared = [word for word, count in attributes.items() if count > 1 and not word[0].isdigit()]
    names = (features[a].names if a in features else [()] * size for a, size in enumerate(layout.sizes))
    return count_terms(
        [*(name for own in names for name in own), ()], {w: n for n, w in enumerate(shared)}
    ).sign()


class Affinities:
    """Arrays run along the flat axis. Attributes without `features` get zeros."""

    def __init__(
        self, layout: ValueLayout, features: Mapping[int, Features], words: csr_array, sample: Codes
    ) -> None:
        self.layout, self._words = layout, words
        self.counts = np.bincount(layout.flat(sample).ravel(), minlength=layout.values + 1)[:-1].astype(float)
        self.similar_sales = np.zeros(layout.values)
        """The sales of other parts, spread by likeness."""
        self.twins = np.arange(layout.values)
        """For a part that the sample lacks, the sold one that is much like it, if any."""
        self._prices = np.zeros(layout.values + 1, np.float32)
        self._usual_words = np.zeros((len(layout.sizes), words.shape[1]), np.float32)
        self._places: dict[int, Floats] = {}
        shares = layout.shares(self.counts)
        for attribute, own in features.items():
            span = layout.span(attribute)
            if self.counts[span].any():
                self._compare(attribute, own.rows)
                self._prices[span] = own.price_ranks - shares[span] @ own.price_ranks
                self._usual_words[attribute] = shares[span] @ words[span]
        self._correlate(sample)

    def _compare(self, attribute: int, rows: csr_array) -> None:
        """Places each value on the directions in which sold ones vary most: whitened principal components."""
        span = self.layout.span(attribute)
        counts = self.counts[span]
        sold = rank(counts, BEST_SELLERS, allowed=counts > 0)
        likeness = rows @ rows[sold].T.toarray()
        shares = (counts[sold] / counts[sold].sum()).astype(np.float32)
        centred = likeness - (likeness @ shares)[:, None]
        centred = (centred - shares @ centred[sold]) * np.sqrt(shares)
        variances, directions = np.linalg.eigh(np.sqrt(shares)[:, None] * centred[sold])
        kept = rank(variances, DIRECTIONS, allowed=variances > 1e-5)
        places = centred @ (
            directions[:, kept] / np.sqrt(variances[kept] * (variances[kept] + LEAST_VARIANCE))
        )
        self._places[attribute] = np.pad(places, ((0, 1), (0, 0)))  # OPEN finds the last row.

        has_twin = np.flatnonzero((counts == 0) & (likeness.max(axis=1) >= TWIN_LIKENESS))
        self.twins[span][has_twin] = span.start + sold[likeness[has_twin].argmax(axis=1)]
        likeness[sold, np.arange(len(sold))] = 0
        likeness **= SHARPNESS
        self.similar_sales[span] = likeness @ (counts[sold] / (likeness.sum(axis=0) + KEPT))

    def _correlate(self, sample: Codes) -> None:
        """Relates each two attributes' directions, as canonical correlation analysis does."""
        bounds = np.cumsum([0, *(places.shape[1] for places in self._places.values())]).tolist()
        self._spans = {a: slice(*ends) for a, ends in zip(self._places, pairwise(bounds), strict=True)}
        placed = self._placed(sample)
        together = placed.T @ placed / max(len(sample), 1)
        self._links = np.zeros_like(together)
        for first, second in combinations(self._spans.values(), 2):
            left, strengths, right = np.linalg.svd(together[first, second], full_matrices=False)
            self._links[first, second] = left * (strengths**2 / (strengths + NOISE)) @ right
        self._links += self._links.T
        self.choosiness = np.zeros(self.layout.values, np.float32)
        """The variance of a value's affinity. One that suits some selections well must suit the rest less."""
        for attribute, span in self._spans.items():
            places, links = self._places[attribute][:-1], self._links[span]
            spread = links @ links.T / max(len(self._spans) - 1, 1)
            self.choosiness[self.layout.span(attribute)] = (places @ spread * places).sum(axis=1)

    def _placed(self, rows: Codes) -> Floats:
        none = np.empty((len(rows), 0), np.float32)
        return np.hstack([none, *(places[rows[:, a]] for a, places in self._places.items())])

    def with_selections(self, queries: Codes) -> tuple[Floats, Floats, Floats]:
        """How well each value goes with each query: by past orders, by price level, and by shared words."""
        layout, selected = self.layout, (queries != OPEN).astype(np.float32)
        damping = np.maximum(selected.sum(axis=1, keepdims=True), 1) ** -0.5
        wanted = damping * self._placed(queries) @ self._links
        affinity = np.zeros((len(queries), layout.values), np.float32)
        for attribute, span in self._spans.items():
            affinity[:, layout.span(attribute)] = wanted[:, span] @ self._places[attribute][:-1].T
        flat = layout.flat(queries)
        level = damping * self._prices[flat].sum(axis=1, keepdims=True)
        chosen = np.zeros((layout.values + 1, len(queries)), np.float32)
        chosen[flat.T, np.arange(len(queries))] = 1
        unusual = damping.T * (self._words.T @ chosen - (selected @ self._usual_words).T)
        return affinity, level * self._prices[:-1], (self._words @ unusual)[:-1].T
