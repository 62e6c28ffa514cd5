"""Recommends complete builds: stored profiles near the selections, made valid and kept apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

import numpy as np

from pickwell.base import limits
from pickwell.base.arrays import Mask
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import Selection
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.notes import Note
from pickwell.core.ranking import rank
from pickwell.recommend.candidates import Candidates
from pickwell.recommend.evidence import Evidence
from pickwell.recommend.needs import fact_flags
from pickwell.recommend.questions import Algorithm
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.validity import fit_factors
from pickwell.recommend.value_layout import Codes, Floats

SPEND_APART = 0.25
"""Two builds are usefully different when parts worth this share of the open ones differ."""
ATTRIBUTES_APART = 3
"""Where parts have no prices: when this many attributes differ, or a quarter of the open ones."""
PRICE_STEP = 0.25
TRIES_PER_BUILD = 3
SURVEY_WORK = 500_000
"""Valid values only guide the choice of builds, so finding them must not use up the deadline."""


class Apart(Enum):
    """What is demanded of each further build, in the order in which the demands are given up."""

    IN_PRICE = auto()
    """As well as in parts. A build that has been chosen more than once need not differ in price."""
    IN_PARTS = auto()
    AT_ALL = auto()


@dataclass(slots=True)
class RecommendedBuild:
    selections: dict[str, Selection]
    assumed: dict[str, Selection]
    """Facts that the shopper has not given, with answers that fit."""
    labels: dict[str, str]
    """The label of each selected value, by attribute id."""
    why: dict[str, str]
    budget_note: str | None
    score: float
    price: int | None
    notes: list[Note]
    evidence: Evidence


class BuildFinder:
    def __init__(
        self,
        recommender: Recommender,
        configurator: Configurator,
        choices: Choices,
        algorithm: Algorithm,
        k: int,
        budget: int | None = None,
        deadline: Deadline | None = None,
    ) -> None:
        self._configurator, self._choices = configurator, choices
        self._budget, self._deadline = budget, deadline
        self._layout = layout = recommender.facts.layout
        self._open, self._is_part = np.flatnonzero(choices == OPEN), ~fact_flags(recommender)
        if not configurator.is_valid(choices, budget=budget, deadline=deadline):
            raise configurator.refusal(choices, budget, deadline)
        factors: Floats = np.zeros(layout.values)
        if len(self._open):
            survey = Deadline(SURVEY_WORK)
            factors = fit_factors(configurator, layout, choices, self._open, budget, survey, hopeful=True)
        self.candidates = Candidates(recommender, choices, factors, algorithm, k, budget)

        self._prices = np.nan_to_num(recommender.facts.prices)
        undecided = self._is_part & (layout.totals(np.sign(factors)) > 1)
        spend = undecided * layout.totals(self.candidates.shares * self._prices)
        if spend.any():
            self._weights, self._least_apart = spend, SPEND_APART * spend.sum()
        else:
            self._weights, self._least_apart = (
                undecided.astype(float),
                min(ATTRIBUTES_APART, undecided.sum() / 4),
            )

    def best(self, n: int) -> list[tuple[Choices, float]]:
        """Builds and their scores, best first. Fewer than `n` only if no more exist, or past the deadline."""
        found: dict[bytes, tuple[Choices, float]] = {}
        try:
            self._fill(found, n)
        except DeadlineError:
            if not found:
                raise
        # The first stays first, so that it does not depend on `n`.
        (first, top), *others = found.values()
        others.sort(key=lambda pair: -pair[1])
        return [(first, top), *((build, min(score, top)) for build, score in others)]

    def with_plain_facts(self, build: Choices) -> Choices:
        """A profile's own facts would bring warnings about needs that this shopper never had."""
        parts = np.where(self._is_part, build, self._choices).astype(np.int32)
        plain = self._configurator.cheapest(parts) if (parts == OPEN).any() else parts
        assert plain is not None, "a build is known to exist"
        return plain

    def _fill(self, found: dict[bytes, tuple[Choices, float]], n: int) -> None:
        candidates = self.candidates
        untried = np.ones(len(candidates.drafts), dtype=np.bool_)
        for demand in Apart:
            usable, compared = untried.copy(), 0
            for _ in range(TRIES_PER_BUILD * n):
                if len(found) == n:
                    break
                for build, _ in islice(found.values(), compared, None):
                    usable &= self._are_apart(candidates.drafts, build, demand, candidates.repeated)
                if not usable.any():
                    break
                position, compared = int(usable.argmax()), len(found)
                usable[position] = False
                build, repeated = self._made_valid(candidates.known[position]), candidates.repeated[position]
                if all(self._are_apart(other, build, demand, repeated) for other, _ in found.values()):
                    untried[position] = False
                    found[build[self._is_part].tobytes()] = build, candidates.score(position, build)
        builds = self._every_build(self._choices)
        unseen = (build for build in builds if build[self._is_part].tobytes() not in found)
        for build in islice(unseen, n - len(found)):
            found[build[self._is_part].tobytes()] = build, self.candidates.score(None, build)

    def _are_apart(self, builds: Codes, build: Choices, demand: Apart, repeated: Mask) -> Mask:
        differs = (builds != build) & self._is_part
        apart: Mask = np.asarray(differs.any(axis=-1))
        if demand is not Apart.AT_ALL:
            apart &= differs @ self._weights >= self._least_apart
        if demand is Apart.IN_PRICE:
            prices, price = (self._prices[self._layout.flat(codes)].sum(axis=-1) for codes in (builds, build))
            apart &= repeated | (np.abs(prices - price) >= PRICE_STEP * np.maximum(prices, price))
        return apart

    def _made_valid(self, known: Codes) -> Choices:
        """Keeps what it can of a profile's values, and fills the rest by score."""
        preferences = np.append(self.candidates.shares, 0)
        preferences[self._layout.flat(known)] += 1
        scores = {attribute: preferences[self._layout.span(attribute)] for attribute in self._open.tolist()}
        build = self._configurator.preferred(
            self._choices, scores, budget=self._budget, deadline=self._deadline
        )
        assert build is not None, "a build is known to exist"
        return build

    def _every_build(self, choices: Choices) -> Iterator[Choices]:
        """Depth first through the valid values, for when the profiles give too few."""
        waiting = [choices]
        while waiting:
            choices = waiting.pop()
            open_ = np.flatnonzero((choices == OPEN) & self._is_part)[:1]
            if not len(open_):
                yield self.with_plain_facts(choices)
                continue
            factors = fit_factors(
                self._configurator, self._layout, choices, open_, self._budget, self._deadline
            )
            shares = (factors * self.candidates.shares)[self._layout.span(open_[0])]
            for value in rank(shares, limits.CONFIGURATIONS, allowed=shares > 0)[::-1]:
                waiting.append(choices.copy())
                waiting[-1][open_] = value
