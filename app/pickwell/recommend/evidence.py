"""What a recommendation rests on, in numbers and in words."""

import numpy as np

from pickwell.base.results import Result
from pickwell.catalog.index import Choices
from pickwell.core.compiling import compiled
from pickwell.recommend.kernels import Rows, Weights
from pickwell.recommend.profiles import VOTING_ROWS, Profiles, thin
from pickwell.recommend.value_layout import ValueLayout

FEWEST_QUOTED = 5
"""A smaller number of orders is never quoted, nor left over when an attribute's quoted counts are added."""


class Evidence(Result, frozen=True, gc=False):  # type: ignore[misc]  # msgspec allows this.
    """Frozen, as replies share it."""

    sentence: str
    real_share: float
    artificial_share: float
    matching_orders: int | None
    orders: int | None
    matching_artificial: int
    artificial: int
    advice: bool
    """Whether it was picked by specs and prices, and not from the profiles."""


def add_support(counts: Weights, profiles: Profiles, selections: Choices, targets: Rows) -> bool:
    """Adds the targets' plain counts among the profiles that share every selection. True if sampled."""
    rows = profiles.matching(selections)
    if len(rows) == len(profiles):
        counts += profiles.value_counts * profiles.layout.spread(
            np.bincount(targets, minlength=len(selections))
        )
        return False
    if len(rows):
        counts += profiles.tally(
            *thin(rows, profiles.counts), targets[profiles.attribute_counts[targets] > 0]
        ).round()
    return len(rows) > VOTING_ROWS


def pooled_remainders(layout: ValueLayout, orders: Weights) -> Weights:
    """For the least chosen value with a count worth quoting: the few orders that it would give away."""
    remainders = np.zeros(len(orders))
    _pool(layout.bounds, orders, remainders)
    return remainders


@compiled
def _pool(bounds: Rows, orders: Weights, remainders: Weights) -> None:
    for attribute in range(len(bounds) - 1):
        own, least, few = range(bounds[attribute], bounds[attribute + 1]), np.inf, 0.0
        for value in own:
            if orders[value] < FEWEST_QUOTED:
                few += orders[value]
            else:
                least = min(least, orders[value])
        for value in own:
            if orders[value] == least and few < FEWEST_QUOTED:
                remainders[value] = few


class Basis:
    """What is common to the recommendations for one attribute, or to those of complete builds."""

    def __init__(
        self,
        matching_orders: int,
        matching_artificial: int,
        artificial_share: float,
        has_orders: bool,
        has_selections: bool,
        sampled: bool = False,
    ) -> None:
        self._orders = matching_orders if matching_orders >= FEWEST_QUOTED else None
        self._artificial, self._share = matching_artificial, round(artificial_share, 2)
        self._real_share = round(1 - self._share, 2) if has_orders else 0.0
        self._about = "About " if sampled else ""
        among = " with your selections" if has_selections else ""
        self._all_orders = f"{matching_orders:,} real orders{among}"
        self._all_artificial = f"{matching_artificial:,} artificial profiles{among}"
        if not has_orders:
            self._sources = " This rests on prior knowledge, not on real orders." if self._share else ""
        elif not self._share:
            self._sources = " This rests on real orders alone."
        else:
            real, artificial = f"{1 - self._share:.0%}", f"{self._share:.0%}"
            self._sources = f" This rests {real} on real orders and {artificial} on artificial profiles."

    def evidence(self, orders: int, artificial: int, remainder: int = 0, thing: str = "this") -> Evidence:
        """For something that so many of the matching orders and artificial profiles chose.

        With a `remainder` from `pooled_remainders`, only a lower bound is given.
        """
        quoted = None
        if self._orders is None:
            finding = self._artificial_finding(artificial, thing)
        else:
            if orders < FEWEST_QUOTED:
                many = f"Fewer than {FEWEST_QUOTED}"
            elif 0 < self._orders - orders < FEWEST_QUOTED:
                many = "Most"
            elif remainder:
                least = orders + remainder - (FEWEST_QUOTED - 1)
                many = f"At least {least:,}" if least >= FEWEST_QUOTED else "Several"
            else:
                many, quoted = f"{self._about}{orders:,}", orders
            finding = f"{many} of {self._all_orders} chose {thing}."
        return Evidence(
            finding + self._sources,
            self._real_share,
            self._share,
            self._orders,
            quoted,
            self._artificial,
            artificial,
            advice=False,
        )

    def _artificial_finding(self, artificial: int, thing: str) -> str:
        if artificial and self._artificial > 1 and self._share >= 0.5:
            if artificial > 1:
                return f"{artificial:,} of {self._all_artificial} have {thing}."
            if thing == "this":
                return f"One of {self._all_artificial} has this."
            return f"Picked from {self._all_artificial}."
        if self._sources:
            return "Estimated from similar configurations."
        return "There are no orders or artificial profiles to go by yet."
