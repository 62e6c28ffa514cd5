"""The second stage of `auto`, for products with parts: it weighs the first stage's scores, which know
only ids, against what specs, prices and names say. docs/recommendations.md describes each signal.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pickwell.catalog.index import OPEN
from pickwell.catalog.model import Attribute
from pickwell.core.ranking import rank
from pickwell.recommend.auto.affinity import Affinities, shared_words
from pickwell.recommend.auto.features import Features
from pickwell.recommend.auto.fitting import MOST_ROWS, partly_hidden
from pickwell.recommend.auto.model import IdScorer, Settings
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.profiles import Profiles, thin
from pickwell.recommend.questions import Questions
from pickwell.recommend.value_layout import Codes, Floats, ValueLayout

SIGNALS = {
    # name: (the weight that a fit starts from, and the standard deviation of its prior)
    "ids": (0.2, 0.3),
    "sales": (0.8, 0.3),
    "neighbours": (0.6, 0.3),
    "similar_sales": (0.3, 0.2),
    "affinity": (2.0, 1.5),
    "choosiness": (-3.0, 3.0),
    "price_level": (3.0, 1.5),
    "shared_words": (0.7, 0.3),
}
OWN_SPREAD = 0.4
"""One attribute's weights stray from the shared ones by this part of those deviations."""
DESCRIBED_ATTRIBUTES = 32
"""Only so many, the longest lists, get this stage, whose cost grows with their square."""
SAMPLE = 5_000
NEIGHBOUR_ROWS = 4_000
RARITY_POWER = 0.3
UNSOLD = 0.5
"""Added to every count of sales."""
LOAN = 0.6
"""The most that a part lends to its unsold twins, as a multiple of its own score."""
EXPECTED_SALES = 50
"""An unsold part is as likely new as unwanted when the parts like it promise so many sales."""
FOLDS = 5
MOST_QUERIES = 2_400
FIT_CELLS = 20_000_000
"""Queries times values: a large catalogue gets fewer queries, not more time."""
CONTENDERS = 30
TAIL_WEIGHT = 0.1
BATCH_CELLS = 200_000
TINY = 1e-12


@dataclass(frozen=True, eq=False)
class PartFit:
    """What is learned slowly. It names ids only, so it serves any version of the product."""

    sample: ConfigurationBatch
    weights: Mapping[str, Mapping[str, float]]
    """By attribute and signal. An attribute that is not named keeps the first stage's scores."""


class Descriptions:
    """The features of one product version, worked out when first needed."""

    def __init__(self, attributes: Sequence[Attribute], layout: ValueLayout) -> None:
        """`attributes` are the first of the layout's."""
        self._attributes, self.layout = attributes, layout

    @cached_property
    def features(self) -> dict[int, Features]:
        if not any(a.category or any(value.properties for value in a.values) for a in self._attributes):
            return {}
        sizes = self.layout.sizes[: len(self._attributes)]
        longest = rank(sizes.astype(float), DESCRIBED_ATTRIBUTES, allowed=sizes > 1)
        return {a: Features.of(self._attributes[a]) for a in sorted(longest.tolist())}

    @cached_property
    def _words(self) -> csr_array:
        return shared_words(self.layout, self.features)

    def affinities(self, sample: Codes) -> Affinities:
        return Affinities(self.layout, self.features, self._words, sample)

    def model(self, fit: PartFit) -> "PartModel | None":
        ids = self.layout.attribute_ids
        if not any(id_ in fit.weights for id_ in ids):
            return None
        weights = [[fit.weights.get(id_, {"ids": 1}).get(name, 0) for id_ in ids] for name in SIGNALS]
        affinities = self.affinities(fit.sample.recode(ids, self.layout.value_positions))
        return PartModel(affinities, self.layout.spread(np.array(weights, np.float32)))


@dataclass(frozen=True, eq=False)
class PartModel:
    affinities: Affinities
    weights: Floats
    """By signal and flat value."""


class PartScorer:
    def __init__(self, orders: Profiles, settings: Settings, model: PartModel) -> None:
        self._layout, self._weights = orders.layout, model.weights
        self._signals = Signals(orders, settings, model.affinities)
        twins, expected = model.affinities.twins, model.affinities.similar_sales
        self._new = new = np.flatnonzero(twins != np.arange(len(twins)))
        self._lenders = twins[new]
        # Orders cannot teach this: held-out sales hardly ever hold a part that was listed yesterday.
        newness = expected[new] / (expected[new] + EXPECTED_SALES) / (1 + orders.value_counts[new])
        self._rates = LOAN * newness / np.maximum(np.bincount(self._lenders, newness)[self._lenders], 1)
        self._stand_ins = np.zeros(len(twins) + 1, np.int32)
        self._stand_ins[new] = (self._lenders - new) * (newness > 0.5)

    def score(self, questions: Questions) -> Floats:
        layout, selections = self._layout, questions.selections
        standing_in = selections + self._stand_ins[layout.flat(selections)]
        signals = self._signals(Questions(standing_in, questions.targets))
        weighted = [weight * signal for weight, signal in zip(self._weights, signals, strict=True)]
        scores = layout.softmax(np.add.reduce(weighted, dtype=float))
        scores[:, self._new] += self._rates * scores[:, self._lenders]
        return layout.shares(scores)


class Signals:
    """The opinions that are weighed, in the order of `SIGNALS`. The first three follow every order."""

    def __init__(self, orders: Profiles, settings: Settings, affinities: Affinities) -> None:
        self._ids, self._affinities = IdScorer(orders, settings), affinities
        layout = orders.layout
        sales = orders.value_weights / orders.unit
        self._sales = np.log(sales + UNSOLD, dtype=np.float32)
        usual = layout.spread(layout.totals(affinities.counts) / layout.sizes)
        self._similar_sales = np.log(affinities.similar_sales + 0.1 * usual + TINY, dtype=np.float32)
        self._rarity = RARITY_POWER * np.log(
            layout.spread(layout.totals(sales) + 1) / (sales + 1), dtype=np.float32
        )

        rows, weights = thin(np.arange(len(orders)), orders.weights / orders.unit, NEIGHBOUR_ROWS)
        weights *= min(1, NEIGHBOUR_ROWS / weights.sum())  # A sample is no surer than its size.
        flat = orders.flat(rows)
        held = flat < layout.values
        ends = np.append(0, held.sum(axis=1).cumsum())
        self._rows = csr_array((np.ones(ends[-1], np.float32), flat[held], ends), (len(rows), layout.values))
        self._columns, self._row_weights = self._rows.T, weights.astype(np.float32)[:, None]
        self._plain_votes = (self._columns @ self._row_weights).T + UNSOLD

    def __call__(self, questions: Questions) -> Sequence[Floats]:
        ids = np.log(self._ids.score(questions) + TINY, dtype=np.float32)
        affinity, price_level, words = self._affinities.with_selections(questions.selections)
        any_selected = (questions.selections != OPEN).any(axis=1, keepdims=True)
        return np.broadcast_arrays(
            ids,
            self._sales,
            self._neighbours(questions.selections),
            self._similar_sales,
            affinity,
            self._affinities.choosiness * any_selected,
            price_level,
            words,
        )

    def _neighbours(self, queries: Codes) -> Floats:
        """How a value's sales change when each order weighs more for every selection that it shares."""
        chosen = np.zeros((len(self._rarity) + 1, len(queries)), np.float32)
        chosen[self._affinities.layout.flat(queries).T, np.arange(len(queries))] = 1
        closeness = self._rows @ (chosen[:-1] * self._rarity[:, None])
        weights = self._row_weights * np.exp(np.maximum(closeness - closeness.max(axis=0), -40))
        weights *= self._row_weights.sum() / weights.sum(axis=0)
        lifts: Floats = np.log(((self._columns @ weights).T + UNSOLD) / self._plain_votes)
        return lifts


def fit_parts(descriptions: Descriptions, orders: Profiles, settings: Settings) -> PartFit:
    """Chooses the weights under which held-out orders are most likely."""
    layout = orders.layout
    described = [attribute for attribute in descriptions.features if orders.attribute_counts[attribute]]
    if not described:
        return PartFit(ConfigurationBatch.from_selections([]), {})
    random, (start, spreads) = np.random.default_rng(0), np.array(list(SIGNALS.values())).T
    cases: dict[int, list[_Cases]] = {attribute: [] for attribute in described}
    for signals, truth, importance in _held_out(descriptions, orders, settings, random):
        for attribute, found in cases.items():
            asked = np.flatnonzero(importance[:, attribute])
            own = np.stack([signal[asked, layout.span(attribute)] for signal in signals], axis=1)
            held_out = _Cases(own, truth[asked, attribute], importance[asked, attribute])
            found += _contests(held_out, start, random)
    joined = [_Cases(*map(np.concatenate, zip(*found, strict=True))) for found in cases.values()]
    shared = _likeliest(joined, start, spreads)
    weights = {
        layout.attribute_ids[attribute]: dict(
            zip(SIGNALS, _likeliest([found], shared, OWN_SPREAD * spreads).tolist(), strict=True)
        )
        for attribute, found in zip(described, joined, strict=True)
    }
    return PartFit(ConfigurationBatch(layout.attribute_ids, layout.value_ids, _sample(orders)), weights)


def _sample(orders: Profiles) -> Codes:
    """Orders at even steps through their total weight: all of them, if they are few and of one age."""
    size, ends = min(orders.total, SAMPLE), orders.weights.cumsum()
    return orders.codes(np.searchsorted(ends, (np.arange(size) + 0.5) * ends[-1] / size))


def _held_out(
    descriptions: Descriptions, orders: Profiles, settings: Settings, random: np.random.Generator
) -> Iterator[tuple[Sequence[Floats], Codes, Floats]]:
    """Signals for partly hidden sales, from the other sales alone, with the true values and their weights."""
    values = orders.layout.values
    orders = orders.keeping(np.arange(len(orders)) < MOST_ROWS)
    queries = int(np.clip(FIT_CELLS // values, 100, min(MOST_QUERIES, max(8 * orders.total, 100))))
    sales = random.permutation(np.repeat(np.arange(len(orders)), orders.counts.astype(int)))[:queries]
    repeats = queries // len(sales)
    for fold in np.array_split(sales, FOLDS):
        others = orders.without(fold)
        if not len(others.present):
            continue
        signals = Signals(others, settings, descriptions.affinities(_sample(others)))
        asked = np.tile(fold, repeats)
        for rows in np.array_split(asked, min(len(asked) * values // BATCH_CELLS + 1, len(asked))):
            truth = orders.codes(rows)
            questions, importance = partly_hidden(orders, truth, random)
            recency = orders.weights[rows] / orders.counts[rows] / orders.unit
            yield signals(questions), truth, importance * recency[:, None] / repeats


class _Cases(NamedTuple):
    """Held-out choices for one attribute."""

    signals: Floats
    """By case, signal and value."""
    truth: Codes
    importance: Floats


def _contests(cases: _Cases, weights: Floats, random: np.random.Generator) -> list[_Cases]:
    """In a long list, the true value meets the leading ones, and for less weight some drawn at random.

    Against all values at once, the long tail would decide the order of the few that shoppers see.
    """
    signals, truth, importance = cases
    size = signals.shape[2]
    if size <= CONTENDERS:
        return [cases]
    leading = np.argsort(-weights @ signals, axis=1)[:, :CONTENDERS]
    rows, places = np.nonzero(leading == truth[:, None])
    steps = random.integers(1, size, (len(truth), CONTENDERS)) * (np.arange(CONTENDERS) > 0)
    drawn = (truth[:, None] + steps) % size
    return [
        _Cases(np.take_along_axis(signals[rows], leading[rows, None], axis=2), places, importance[rows]),
        _Cases(np.take_along_axis(signals, drawn[:, None], axis=2), 0 * truth, TAIL_WEIGHT * importance),
    ]


def _likeliest(cases: Sequence[_Cases], start: Floats, spreads: Floats) -> Floats:
    """Newton's method on a softmax's likelihood, with a normal prior around `start`."""

    def judged(weights: Floats) -> tuple[float, Floats, Floats]:
        """The log-posterior, its slope, and its curvature negated."""
        away = (weights - start) / spreads
        height, slope, curvature = -away @ away / 2, -away / spreads, np.diag(spreads**-2)
        for signals, truth, importance in cases:
            true = signals[np.arange(len(truth)), :, truth]
            logits = weights.astype(np.float32) @ signals
            highest = logits.max(axis=1, keepdims=True)
            odds = np.exp(np.maximum(logits - highest, -40))
            totals = odds.sum(axis=1, keepdims=True)
            weighted = signals * (odds / totals)[:, None]
            means = weighted.sum(axis=2)
            height += importance @ (true @ weights - (highest + np.log(totals))[:, 0])
            slope += importance @ (true - means)
            curvature += np.tensordot(
                importance, weighted @ signals.mT - means[..., None] * means[:, None], 1
            )
        return float(height), slope, curvature

    weights, (height, slope, curvature) = start, judged(start)
    step = np.linalg.solve(curvature, slope)
    while step @ slope > 0.05:
        tried = judged(weights + step)
        if tried[0] > height:
            weights, (height, slope, curvature) = weights + step, tried
            step = np.linalg.solve(curvature, slope)
        else:
            step /= 2
    return weights
