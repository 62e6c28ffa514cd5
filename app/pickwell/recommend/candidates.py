"""The stored profiles that a complete build may start from, in order of promise."""

from dataclasses import dataclass

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.catalog.index import OPEN, Choices
from pickwell.core.ranking import nearest, rank, rank_within
from pickwell.recommend.evidence import Basis, Evidence
from pickwell.recommend.near_budget import NearBudget
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import Algorithm, Questions
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.validity import among_valid
from pickwell.recommend.value_layout import Codes, Floats
from pickwell.recommend.voters import MostPopularChoice

FEWEST, MOST = 200, 2_000
"""Candidates from each kind of profile."""
MOST_CELLS = 600_000
"""A very wide product gets fewer."""
DISCOUNT = 0.75
"""Taken off each build's count, since one that sold once will rarely sell again."""
INVALID_SHARE = 1e-9


@dataclass(frozen=True, slots=True, eq=False)
class _Pool:
    codes: Codes
    counts: Floats
    """Zero for a profile that does not share every selection."""
    matching: int
    chances: Floats
    """That the shopper wants exactly this profile, by this kind of profile alone."""

    @classmethod
    def of(cls, profiles: Profiles, choices: Choices, algorithm: Algorithm, k: int) -> "_Pool":
        mismatches = profiles.mismatches(choices)
        exact, most = mismatches == 0, int(np.clip(MOST_CELLS // max(len(choices), 1), FEWEST // 2, MOST))
        if algorithm == "most_popular_choice" and len(profiles):
            rows, logs = MostPopularChoice(profiles, k).configurations(choices)
            odds = np.exp(logs - logs.max())
            best = rank(odds, most)
            rows, chances = rows[best], odds[best] / odds.sum()
        else:
            near = nearest(-mismatches, FEWEST)
            weights = profiles.weights[near] / profiles.unit
            # Exact matches go first, and then the best sellers among the others.
            rows = near[rank(weights / (1 + weights) - mismatches[near], most)]
            repeats = exact[rows] * profiles.weights[rows] * (1 - DISCOUNT / profiles.counts[rows])
            chances = repeats / (profiles.weights[exact].sum() + profiles.unit) * (algorithm == "auto")
        counts = profiles.counts[rows] * exact[rows] * ~profiles.discontinued[rows]
        return cls(profiles.codes(rows), counts, int(profiles.counts[exact].sum()), chances)

    def count(self, build: Choices) -> int:
        return int(self.counts[_agree(self.codes, build)].sum())


def _agree(known: Codes, build: Choices) -> Mask:
    agree: Mask = ((known == build) | (known == OPEN)).all(axis=-1)
    return agree


class Candidates:
    """A build's score is its chance as a repeat of a stored profile, plus that as a new combination."""

    def __init__(
        self,
        recommender: Recommender,
        choices: Choices,
        factors: Floats,
        algorithm: Algorithm,
        k: int,
        budget: int | None,
        owned_worth: int,
    ) -> None:
        self._layout = layout = recommender.facts.layout
        self._open = is_open = choices == OPEN
        blended = recommender.scorer(algorithm, k).blended(
            Questions(choices[None], [np.flatnonzero(is_open)])
        )
        # Profiles have paid for what this shopper has already.
        budget = None if budget is None else budget + owned_worth
        near = NearBudget(recommender, budget) if budget is not None and algorithm == "auto" else None
        self.shares = among_valid(layout, blended.scores[0] * (near.lift(choices) if near else 1), factors)
        self._logs = np.log(np.maximum(self.shares, INVALID_SHARE))
        self._repairs_keep_score = algorithm == "most_popular_choice"

        recorded = recommender.orders.recorded & (recommender.orders.attribute_counts > 0)
        judged = next(flags for flags in (is_open & recorded, is_open, ~is_open) if flags.any())
        share = float(blended.artificial_share[0, judged].mean())
        self._pools = real, artificial = [
            _Pool.of(profiles, choices, algorithm, k)
            for profiles in (recommender.orders, recommender.artificial)
        ]
        has_orders, has_selections = bool(recommender.orders.total), not is_open.all()
        self._basis = Basis(real.matching, artificial.matching, share, has_orders, has_selections)

        # The last candidate names no value, and so becomes the best value of each attribute.
        known = np.concatenate([real.codes, artificial.codes, np.full((1, len(choices)), OPEN)])
        known[:, ~is_open] = OPEN
        if recommender.facts.facets.numbers:
            known[np.append(recommender.guessed, False)[layout.flat(known)]] = OPEN
        chances = np.concatenate([(1 - share) * real.chances, share * artificial.chances, [0]])
        self._unstored = max(1 - chances.sum(), INVALID_SHARE)
        fallback = choices.copy()
        fallback[is_open] = (
            rank_within(layout.attribute_of, self.shares, factors > 0, 1) - layout.starts[is_open]
        )
        drafts = np.where(known == OPEN, fallback, known)
        values = layout.flat(drafts)
        prices = (recommender.facts.prices[values] * recommender.facts.facets.amounts(drafts)).sum(axis=1)
        prices += recommender.facts.charges(drafts)
        affordable = np.ones(len(drafts)) if budget is None else prices <= budget
        if near and (chances * affordable).any():
            closeness = near.closeness(np.nan_to_num(prices))
            chances *= closeness / closeness[chances * affordable > 0].max()
        if not self._repairs_keep_score:
            best_factors = layout.spread(
                np.maximum(np.maximum.reduceat(factors, layout.starts), INVALID_SHARE)
            )
            chances *= affordable * np.append(factors / best_factors, 1)[layout.flat(known)].min(axis=1)
        logs = self._logs[values[:, is_open]].sum(axis=1)
        order = np.lexsort(
            (-logs, -1.0 * affordable, -(chances + affordable * self._unstored * np.exp(logs)))
        )
        self.known, self.drafts, self._chances = known[order], drafts[order], chances[order]
        self.repeated = (np.concatenate([real.counts, artificial.counts, [0]]) > 1)[order]

    def score(self, position: int | None, build: Choices) -> float:
        """Of the build that came from the candidate at this position, if any."""
        score = self._unstored * np.exp(self._logs[self._layout.flat(build)[self._open]].sum())
        if position is not None and (self._repairs_keep_score or _agree(self.known[position], build)):
            score += self._chances[position]
        return min(float(score), 1.0)

    def was_ordered_again(self, build: Choices) -> bool:
        return self._pools[0].count(build) > 1

    def evidence(self, build: Choices) -> Evidence:
        real, artificial = self._pools
        return self._basis.evidence(real.count(build), artificial.count(build), thing="this build")
