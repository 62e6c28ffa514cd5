"""The budget as evidence: what the profiles that cost about that much chose."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN, Choices
from pickwell.recommend.profiles import Profiles, thin
from pickwell.recommend.recommender import ProductFacts, Recommender
from pickwell.recommend.value_layout import Floats

USUALLY_SPENT = 0.92
SPREAD = 0.15
"""Of the logarithm of what shoppers with one budget spend."""
FAR = 1e-3
"""The least closeness, so that no profile is ruled out."""
PRICE_BANDS = 6
SMOOTHING = 3.0
"""In profiles. A value with fewer follows its price band, and a band with fewer stays as it is."""
FEWEST_ORDERS = 10


@dataclass(frozen=True, eq=False)
class _Priced:
    values: NDArray[np.int32]
    """The flat values of each profile, or of a sample."""
    counts: Floats
    totals: Floats
    bands: NDArray[np.int64]
    """By flat value: a number that it shares with its attribute's values of like price."""
    spend: Floats
    """By attribute, on average."""


_priced: WeakKeyDictionary[Profiles, _Priced] = WeakKeyDictionary()


def _price(profiles: Profiles, facts: ProductFacts) -> _Priced:
    """A part that is not recorded, or has no price, counts at its attribute's mean."""
    layout, prices = profiles.layout, facts.prices
    known = profiles.value_counts * ~np.isnan(prices)
    spend = layout.totals(layout.shares(known) * np.nan_to_num(prices))
    prices = np.where(np.isnan(prices), layout.spread(spend), prices)
    rows, counts = thin(np.arange(len(profiles)), profiles.counts)
    values = profiles.flat(rows)
    amounts = facts.facets.amounts(codes := profiles.codes(rows))
    totals = np.where(values == layout.values, spend, amounts * prices.take(values, mode="clip")).sum(axis=1)
    totals += facts.charges(codes)
    bands = layout.attribute_of * (PRICE_BANDS + 1)
    for span in map(layout.span, np.flatnonzero(layout.totals(np.abs(prices))).tolist()):
        order = np.argsort(prices[span])
        below = np.append(0, np.cumsum(known[span][order]))
        cheaper = below[np.searchsorted(prices[span][order], prices[span])]
        bands[span] += (PRICE_BANDS * cheaper / max(below[-1], 1)).astype(np.int64).clip(max=PRICE_BANDS - 1)
    return _Priced(values, counts, np.maximum(totals, 1), bands, spend)


def _closeness(totals: Floats, target: float) -> Floats:
    closeness: Floats = np.exp(-0.5 * (np.log(np.maximum(totals, 1) / max(target, 1)) / SPREAD) ** 2)
    return closeness


class NearBudget:
    """Goes by the orders, or by the artificial profiles while there are few."""

    def __init__(self, recommender: Recommender, budget: int) -> None:
        self._recommender, self._spent = recommender, USUALLY_SPENT * budget
        has_orders = recommender.orders.total >= FEWEST_ORDERS or not recommender.artificial.total
        self._profiles = recommender.orders if has_orders else recommender.artificial

    @cached_property
    def orders(self) -> float:
        """About how many orders are near the budget."""
        priced = self._of(self._recommender.orders)
        return float(priced.counts @ _closeness(priced.totals, self._spent))

    def closeness(self, totals: Floats) -> Floats:
        """From 1 down, for builds of these prices. A budget beyond all profiles is near the dearest."""
        known = self._of(self._profiles).totals
        target = np.clip(self._spent, *np.quantile(known, [0.02, 0.98])) if len(known) else self._spent
        return np.maximum(_closeness(totals, float(target)), FAR)

    def lift(self, choices: Choices) -> Floats:
        """By flat value: how many times as often it is chosen near the budget as overall."""
        # The parts that are chosen have told some of this already.
        spend = self._of(self._profiles).spend
        return self._whole_lift ** float(np.clip(spend[choices == OPEN].sum() / max(spend.sum(), 1), 0, 1))

    @cached_property
    def _whole_lift(self) -> Floats:
        priced, size = self._of(self._profiles), self._profiles.layout.values
        if not len(priced.totals):
            return np.ones(size)
        weights = priced.counts * self.closeness(priced.totals)
        near, expected = (
            np.bincount(priced.values.ravel(), np.repeat(amounts, len(priced.spend)), size + 1)[:size]
            for amounts in (weights, priced.counts * weights.sum() / priced.counts.sum())
        )
        by_band = (np.bincount(priced.bands, near) + SMOOTHING) / (
            np.bincount(priced.bands, expected) + SMOOTHING
        )
        lift: Floats = (near + SMOOTHING * by_band[priced.bands]) / (expected + SMOOTHING)
        return lift

    def _of(self, profiles: Profiles) -> _Priced:
        if (priced := _priced.get(profiles)) is None:
            priced = _priced[profiles] = _price(profiles, self._recommender.facts)
        return priced
