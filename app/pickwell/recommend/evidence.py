"""What a recommendation rests on, in numbers and in words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pickwell.catalog.index import Choices
from pickwell.recommend.kernels import Rows, Weights
from pickwell.recommend.profiles import VOTING_ROWS, Profiles, thin

FEWEST_QUOTED = 5
"""A smaller number of orders is never quoted, nor one that can be had by subtraction."""


@dataclass(slots=True)
class Evidence:
    sentence: str
    real_share: float
    artificial_share: float
    matching_orders: int | None
    orders: int | None
    matching_artificial: int
    artificial: int


@dataclass(frozen=True, slots=True, eq=False)
class Support:
    """Plain counts, on the flat axis, among the profiles that share every selection."""

    counts: Weights
    sampled: bool

    @classmethod
    def of(cls, profiles: Profiles, selections: Choices, targets: Rows) -> "Support":
        rows = profiles.matching(selections)
        if len(rows) == len(profiles):
            asked = np.bincount(targets, minlength=len(selections))
            return cls(profiles.value_counts * profiles.layout.spread(asked), sampled=False)
        counts = profiles.tally(*thin(rows, profiles.counts), targets[profiles.attribute_counts[targets] > 0])
        return cls(np.rint(counts), sampled=len(rows) > VOTING_ROWS)


class Basis(NamedTuple):
    """What is common to the recommendations for one attribute, or to those of complete builds."""

    matching_orders: int
    matching_artificial: int
    artificial_share: float
    has_orders: bool
    has_selections: bool
    sampled: bool = False

    def evidence(self, orders: int, artificial: int, thing: str = "this") -> Evidence:
        """For something that so many of the matching orders and artificial profiles chose."""
        others = self.matching_orders - orders
        quoted = orders >= FEWEST_QUOTED and not 0 < others < FEWEST_QUOTED
        share = round(self.artificial_share, 2)
        return Evidence(
            sentence=f"{self._finding(orders, artificial, quoted, thing)} {self._sources(share)}".rstrip(),
            real_share=round(1 - share, 2) if self.has_orders else 0.0,
            artificial_share=share,
            matching_orders=self.matching_orders if self.matching_orders >= FEWEST_QUOTED else None,
            orders=orders if quoted else None,
            matching_artificial=self.matching_artificial,
            artificial=artificial,
        )

    def _finding(self, orders: int, artificial: int, quoted: bool, thing: str) -> str:
        among = " with your selections" if self.has_selections else ""
        if self.matching_orders >= FEWEST_QUOTED:
            if quoted:
                many = f"About {orders:,}" if self.sampled else f"{orders:,}"
            else:
                many = f"Fewer than {FEWEST_QUOTED}" if orders < FEWEST_QUOTED else "Most"
            return f"{many} of {self.matching_orders:,} real orders{among} chose {thing}."
        if artificial and self.matching_artificial > 1 and self.artificial_share >= 0.5:
            profiles = f"{self.matching_artificial:,} artificial profiles{among}"
            if artificial > 1:
                return f"{artificial:,} of {profiles} have {thing}."
            return f"One of {profiles} has this." if thing == "this" else f"Picked from {profiles}."
        if self.has_orders or self.artificial_share:
            return "Estimated from similar configurations."
        return "There are no orders or artificial profiles to go by yet."

    def _sources(self, share: float) -> str:
        if not self.has_orders:
            return "This rests on prior knowledge, not on real orders." if share else ""
        if not share:
            return "This rests on real orders alone."
        return f"This rests {1 - share:.0%} on real orders and {share:.0%} on artificial profiles."
