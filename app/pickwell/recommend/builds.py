"""Recommends complete builds: stored profiles near the selections, made valid and kept apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

import numpy as np

from pickwell.base import limits
from pickwell.base.arrays import Mask
from pickwell.catalog.facets import Bundle
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import Selection
from pickwell.configurator.asked import Asked
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.faceted import Faceted
from pickwell.configurator.notes import Note
from pickwell.core.ranking import rank
from pickwell.recommend.candidates import Candidates
from pickwell.recommend.evidence import Evidence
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
VALUES_TRIED = 64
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
    """Facts and measures that the shopper has not given, with answers that fit."""
    labels: dict[str, str]
    """The label of each selected value, by attribute id."""
    why: dict[str, str]
    budget_note: str | None
    score: float
    price: int | None
    notes: list[Note]
    evidence: Evidence


class BuildFinder:
    """It works on codes of the facets, and its builds are the solver's."""

    def __init__(self, recommender: Recommender, asked: Asked, algorithm: Algorithm, k: int) -> None:
        self._recommender, self._facets = recommender, recommender.facts.facets
        facets, configurator, budget = self._facets, asked.configurator, asked.budget
        self._solver = solver = Faceted(configurator, facets, budget, asked.deadline)
        self._layout = layout = recommender.facts.layout
        if not solver.is_valid(asked.choices):
            raise configurator.refusal(asked.choices, budget, asked.deadline)
        self._choices = solver.settled(asked.choices)
        codes = facets.read(self._choices)
        self._open, self._is_part = np.flatnonzero(codes[: facets.leading] == OPEN), ~facets.is_fact
        factors: Floats = np.zeros(layout.values)
        if len(self._open):
            survey = Faceted(configurator, facets, budget, Deadline(SURVEY_WORK))
            factors = fit_factors(survey, layout, self._choices, self._open, hopeful=True)
        factors[facets.starts[facets.leading] :] = layout.spread(codes == OPEN)[
            facets.starts[facets.leading] :
        ]
        self.candidates = Candidates(recommender, codes, factors, algorithm, k, budget, asked.owned_worth)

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
        """A profile's own facts would bring warnings about needs that this shopper never had.

        It goes on past the deadline, as only facts are open.
        """
        facets, configurator = self._facets, self._solver.configurator
        is_fact = [variable.about_shopper for variable in facets.lowered.attributes]
        parts, defaults = (
            np.where(is_fact, self._choices, build).astype(np.int32),
            facets.placed(facets.defaults),
        )
        for variable in np.flatnonzero((parts == OPEN) & (defaults > 0)).tolist():
            parts[variable] = defaults[variable]
            if not configurator.is_valid(parts, budget=self._solver.budget):
                parts[variable] = OPEN
        plain = configurator.cheapest(parts) if (parts == OPEN).any() else parts
        assert plain is not None, "a build is known to exist"
        return plain

    def _fill(self, found: dict[bytes, tuple[Choices, float]], n: int) -> None:
        candidates, read = self.candidates, self._facets.read
        untried = np.ones(len(candidates.drafts), dtype=np.bool_)
        for demand in Apart:
            usable, compared = untried.copy(), 0
            for _ in range(TRIES_PER_BUILD * n):
                if len(found) == n:
                    break
                for build, _ in islice(found.values(), compared, None):
                    usable &= self._are_apart(candidates.drafts, read(build), demand, candidates.repeated)
                if not usable.any():
                    break
                position, compared = int(usable.argmax()), len(found)
                usable[position] = False
                build, repeated = self._made_valid(candidates.known[position]), candidates.repeated[position]
                codes = read(build)
                if all(self._are_apart(read(other), codes, demand, repeated) for other, _ in found.values()):
                    untried[position] = False
                    found[codes[self._is_part].tobytes()] = build, candidates.score(position, codes)
        builds = self._every_build(self._choices)
        unseen = (build for build in builds if read(build)[self._is_part].tobytes() not in found)
        for build in islice(unseen, n - len(found)):
            found[read(build)[self._is_part].tobytes()] = build, candidates.score(None, read(build))

    def _are_apart(self, builds: Codes, build: Choices, demand: Apart, repeated: Mask) -> Mask:
        differs = (builds != build) & self._is_part
        apart: Mask = np.asarray(differs.any(axis=-1))
        if demand is not Apart.AT_ALL:
            apart &= differs @ self._weights >= self._least_apart
        if demand is Apart.IN_PRICE:
            prices, price = (
                (self._prices[self._layout.flat(codes)] * self._facets.amounts(codes)).sum(axis=-1)
                for codes in (builds, build)
            )
            apart &= repeated | (np.abs(prices - price) >= PRICE_STEP * np.maximum(prices, price))
        return apart

    def _made_valid(self, known: Codes) -> Choices:
        """Keeps what it can of a profile's values, and fills the rest by score."""
        facets, layout, solver, choices = self._facets, self._layout, self._solver, self._choices
        preferences = np.append(self.candidates.shares, 0)
        preferences[layout.flat(known)] += 1
        for facet in facets.numbers:
            # A measure is not given up for a dearer part, and is never guessed.
            own = preferences[layout.span(facet)]
            own[:] = (own + 2) * (own > 0) * ~self._recommender.guessed[layout.span(facet)]
        recorded, unplaced = facets.placed(known.astype(np.int32)), list[Bundle]()
        for bundle in (bundle for main, bundle in facets.bundles.items() if main in self._open):
            tried = self._with(choices, bundle, recorded[bundle.variables])
            if tried is None and bundle.is_large:
                # While many units are open, each other pick is a knapsack problem.
                tried = next(self._bundled(choices, bundle, preferences[layout.span(bundle.kinds[0])]), None)
            if tried is None:
                unplaced.append(bundle)
            else:
                choices = tried
        scores = {
            int(facets.variables[facet]): preferences[layout.span(facet)]
            for facet in self._open.tolist()
            if facet not in facets.bundles
        }
        build = solver.configurator.preferred(choices, scores, budget=solver.budget, deadline=solver.deadline)
        assert build is not None, "a build is known to exist"
        for bundle in unplaced:
            choices = build.copy()
            choices[bundle.variables] = self._choices[bundle.variables]
            build = next(self._bundled(choices, bundle, preferences[layout.span(bundle.kinds[0])]), build)
        return build

    def _with(self, choices: Choices, bundle: Bundle, held: Choices) -> Choices | None:
        if (held == OPEN).any():
            return None
        tried, fits = self._solver.holding(bundle, choices[None], held[None])
        return tried[0] if fits[0] else None

    def _bundled(self, choices: Choices, bundle: Bundle, scores: Floats) -> Iterator[Choices]:
        """The choices with each of a bundle's likelier values that does alone, in its likeliest count."""
        parts = rank(scores, VALUES_TRIED, allowed=scores > 0) - bundle.first_part
        counts = self._recommender.likely_counts(bundle, parts.clip(0)) * (parts >= 0)[:, None]
        for some in np.array_split(np.arange(len(parts)), [2, 8]):
            found = self._solver.first_fitting(
                bundle, np.tile(choices, (len(some), 1)), parts[some], counts[some]
            )
            for held in bundle.placed(parts[some, None], found[:, None])[found != OPEN]:
                tried = choices.copy()
                tried[bundle.variables] = held
                yield tried

    def _every_build(self, choices: Choices) -> Iterator[Choices]:
        """Depth first through the valid values, for when the profiles give too few. Numbers do not vary."""
        facets, layout, solver = self._facets, self._layout, self._solver
        varied = [
            facet for facet in self._open.tolist() if self._is_part[facet] and facet not in facets.numbers
        ]
        varied.sort(key=lambda facet: not (facet in facets.bundles and facets.bundles[facet].is_large))
        if facets.numbers:
            choices, numbers = choices.copy(), facets.variables[facets.numbers]
            choices[numbers] = self._made_valid(np.full(len(layout.sizes), OPEN))[numbers]
        waiting = [(choices, 0)]
        while waiting:
            choices, depth = waiting.pop()
            if depth == len(varied):
                yield self.with_plain_facts(choices)
                continue
            facet = varied[depth]
            shares = self.candidates.shares[layout.span(facet)]
            if bundle := facets.bundles.get(facet):
                further = [*self._bundled(choices, bundle, shares)] or [
                    solver.with_cheapest(choices, [bundle])
                ]
            else:
                shares = shares * fit_factors(solver, layout, choices, np.array([facet]))[layout.span(facet)]
                is_own = np.arange(len(choices)) == facets.variables[facet]
                values = rank(shares, limits.CONFIGURATIONS, allowed=shares > 0).astype(np.int32)
                further = [np.where(is_own, value, choices) for value in values]
            waiting += [(choices, depth + 1) for choices in reversed(further)]
