"""Recommends complete builds: stored profiles near the selections, made valid and kept apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pickwell import limits
from pickwell.catalog.index import OPEN, Choices
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline
from pickwell.recommend.candidates import Candidates
from pickwell.recommend.evidence import Evidence
from pickwell.recommend.fit import fit_factors
from pickwell.recommend.layout import Codes, Flags
from pickwell.recommend.questions import Algorithm
from pickwell.recommend.ranking import rank
from pickwell.recommend.recommender import Recommender

PRICE_APART = 0.25
"""Two builds are usefully different when parts worth this share of the open ones differ."""
ATTRIBUTES_APART = 3
"""Where parts have no prices: when this many attributes differ, or a quarter of the open ones."""
TRIES_PER_BUILD = 4


@dataclass(slots=True)
class RecommendedBuild:
    selections: dict[str, str]
    score: float
    price: int | None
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
        self._configurator, self._choices, self._budget, self._deadline = (
            configurator,
            choices,
            budget,
            deadline,
        )
        self._layout = layout = recommender.facts.layout
        self._open = np.flatnonzero(choices == OPEN)
        factors = fit_factors(configurator, layout, choices, self._open, budget, deadline)
        self.candidates = Candidates(recommender, choices, factors, algorithm, k, budget)

        undecided = layout.totals(np.sign(factors)) > 1
        spend = undecided * layout.totals(
            self.candidates.shares * np.nan_to_num(recommender.facts.prices[:-1])
        )
        if spend.any():
            self._weights, self._apart = spend, PRICE_APART * spend.sum()
        else:
            self._weights, self._apart = undecided.astype(float), min(ATTRIBUTES_APART, undecided.sum() / 4)

    def best(self, n: int) -> list[tuple[Choices, float]]:
        """Builds and their scores, best first. Fewer than `n` only if no more exist."""
        found: dict[bytes, tuple[Choices, float]] = {}
        drafts = self.candidates.drafts
        untried = np.ones(len(drafts), dtype=np.bool_)
        for must_differ in (True, False):
            usable = untried.copy()
            for _ in range(TRIES_PER_BUILD * n):
                if len(found) == n or not usable.any():
                    break
                position = int(usable.argmax())
                usable[position] = False
                build = self._made_valid(self.candidates.known[position])
                others = np.array([other for other, _ in found.values()]).reshape(-1, len(build))
                if not must_differ or self._far(others, build).all():
                    untried[position] = False
                    found.setdefault(build.tobytes(), (build, self.candidates.score(position, build)))
                    usable &= self._far(drafts, build) if must_differ else True
        unseen = (build for build in self._every_build(self._choices) if build.tobytes() not in found)
        for build in islice(unseen, n - len(found)):
            found[build.tobytes()] = build, self.candidates.score(None, build)
        return sorted(found.values(), key=lambda pair: -pair[1])

    def _far(self, builds: Codes, build: Choices) -> Flags:
        far: Flags = (builds != build) @ self._weights >= self._apart
        return far

    def _made_valid(self, known: Codes) -> Choices:
        """Keeps what it can of a profile's values, and fills the rest by score."""
        preferences = np.append(self.candidates.shares, 0)
        preferences[self._layout.flat(known)] += 1
        scores = {attribute: preferences[self._layout.span(attribute)] for attribute in self._open.tolist()}
        build = self._configurator.preferred(
            self._choices, scores, budget=self._budget, deadline=self._deadline
        )
        assert build is not None, "fit_factors has shown that a build exists"
        return build

    def _every_build(self, choices: Choices) -> Iterator[Choices]:
        """Depth first through the valid values, for when the profiles give too few."""
        waiting = [choices]
        while waiting:
            choices = waiting.pop()
            open_ = np.flatnonzero(choices == OPEN)[:1]
            if not len(open_):
                yield choices
                continue
            factors = fit_factors(
                self._configurator, self._layout, choices, open_, self._budget, self._deadline
            )
            shares = (factors * self.candidates.shares)[self._layout.span(open_[0])]
            for value in rank(shares, limits.CONFIGURATIONS, allowed=shares > 0)[::-1]:
                waiting.append(choices.copy())
                waiting[-1][open_] = value
