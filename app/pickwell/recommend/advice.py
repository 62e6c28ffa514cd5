"""The best build for a shopper's needs, and its alternatives."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, islice
from math import exp

import numpy as np
from msgspec.structs import replace

from pickwell.catalog.index import OPEN, Choices
from pickwell.configurator.configurator import WARNING_LOSS, Configurator, Masks
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.optimiser import Optimum
from pickwell.core.ranking import artificial_share
from pickwell.recommend.blend import GENESIS_WORTH
from pickwell.recommend.evidence import Basis, Evidence
from pickwell.recommend.near_budget import NearBudget
from pickwell.recommend.needs import Needs, fact_flags
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import Questions
from pickwell.recommend.reasons import PartReason, unspent_note
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.value_layout import Floats

LEADS = 0.5
"""Advice picks the builds while its share is at least this. Then real orders do."""
FASTEST_RATE = 0.01
"""The goal `fastest` minds money this much less."""
PRICE_STEP, EMPHASIS, EMPHASISED = 0.8, 2.0, 3
RATE_PER_PRICE = 3
"""To move the price by a step, money must be minded about this many steps more."""
SPEND_APART = 0.15
"""An alternative differs in parts worth this share of the price, where one does."""
TRIES_PER_BUILD = 3
UNSPENT_SHARE = 0.05
FEW_PERCENT = 0.08


class Advisor:
    """For one request about a product that has merits."""

    def __init__(
        self,
        recommender: Recommender,
        configurator: Configurator,
        choices: Choices,
        budget: int | None,
        deadline: Deadline,
    ) -> None:
        self._recommender, self._configurator = recommender, configurator
        self._choices, self._budget, self._deadline = choices, budget, deadline
        self._layout, self._is_fact = recommender.facts.layout, fact_flags(recommender)
        self.needs = Needs(recommender, configurator.goodness, choices, budget)

    @cached_property
    def optimum(self) -> Optimum:
        return self._found(self.needs.rate)

    @property
    def best(self) -> Choices:
        return self.optimum.build

    @cached_property
    def fastest(self) -> Choices:
        return self._found(FASTEST_RATE * self.needs.rate).build

    @cached_property
    def share(self) -> float:
        """How much of a recommended build rests on advice, as against real orders."""
        recommender, choices = self._recommender, self._choices
        if not recommender.orders.total:
            return 1.0
        judged = np.array(self._configurator.goodness.judged)
        asked = judged[choices[judged] == OPEN]
        if not len(asked):
            asked = np.flatnonzero(choices == OPEN)
        if not len(asked):
            return 1.0
        shares = recommender.scorer().blended(Questions(choices[None], [asked])).artificial_share[0, asked]
        return max(float(shares.mean()), least_share(recommender, self._budget))

    def builds(self, n: int) -> list[tuple[Choices, float]]:
        """The best, and then the best for less money or another emphasis, scored against the first."""
        apart, alike = [self.best], list[Choices]()
        most_notes = len(self._configurator.describe(self.best).notes)
        try:
            for build in islice(self._variants(), TRIES_PER_BUILD * n if n > 1 else 0):
                if build is not None and len(self._configurator.describe(build).notes) <= most_notes:
                    if any(((build == other) | self._is_fact).all() for other in (*apart, *alike)):
                        continue
                    (apart if all(self._are_apart(build, other) for other in apart) else alike).append(build)
                if len(apart) == n:
                    break
        except DeadlineError:
            pass
        net = self.needs.gains - self.needs.rate * self.needs.prices
        first, *others = (
            (build, exp(min(self._total(net, build) - self._total(net, self.best), 0)))
            for build in [*apart, *alike][:n]
        )
        return [first, *sorted(others, key=lambda pair: -pair[1])]

    def polished(self, build: Choices) -> Choices:
        """With cheaper parts that are no worse, and without the warnings that a little more money avoids."""
        needs, layout = self.needs, self._layout
        own = np.isin(np.arange(layout.values), layout.flat(build))
        allowed = own | layout.spread((needs.weights > 0) | self._is_fact) & ~needs.is_avoided
        for _, valued in needs.merits:
            attribute = valued.measured.attribute
            allowed[layout.span(attribute)] &= valued.gains >= valued.gains[build[attribute]]
        rate = WARNING_LOSS / FEW_PERCENT / max(self._total(needs.prices, build), 1)
        found = self._search(np.where(allowed, 1e-7 * own, -np.inf), rate, self._budget)
        return build if found is None else found.build

    def reasons(self, build: Choices, attributes: Sequence[int] | None = None) -> dict[str, str]:
        """By attribute id, for these attributes or all, but not for facts or the shopper's own choices."""
        product, is_advised = self._configurator.product, (self._choices == OPEN) & ~self._is_fact
        asked = [a for a in (range(len(build)) if attributes is None else attributes) if is_advised[a]]
        swappable = self._configurator.quiet_swaps(build, asked, self._deadline)
        return {
            product.attributes[a].id: PartReason(product, self._layout, self.needs, a, build[a]).sentence(
                swappable[a], self._valid[a]
            )
            for a in asked
        }

    def budget_note(self, build: Choices) -> str | None:
        price, budget = self._configurator.price(build), self._budget
        if budget is None or price is None or budget - price <= UNSPENT_SHARE * budget:
            return None
        if self._deadline.has_passed or not ((self._choices == OPEN) & ~self._is_fact).any():
            return None
        gain = self._total(self.needs.goodness, self.fastest) - self._total(self.needs.goodness, build)
        return unspent_note(self._configurator.product, budget - price, gain)

    def evidence(self, build: Choices) -> Evidence:
        orders, artificial = self._recommender.orders, self._recommender.artificial
        choices, parts = self._choices, np.where(self._is_fact, self._choices, build).astype(np.int32)
        has_selections = bool((choices != OPEN).any())
        basis = Basis(
            _count(orders, choices), _count(artificial, choices), self.share, orders.total > 0, has_selections
        )
        return as_advice(basis.evidence(_count(orders, parts), _count(artificial, parts), thing="this build"))

    @cached_property
    def _valid(self) -> Masks:
        judged = self._configurator.goodness.judged
        return self._configurator.valid_values(
            self._choices, judged, switch=False, deadline=self._deadline
        ).valid

    def _found(self, rate: float) -> Optimum:
        if (found := self._search(self.needs.gains, rate, self._budget)) is None:
            raise self._configurator.refusal(self._choices, self._budget, self._deadline)
        return found

    def _search(self, gains: Floats, rate: float, budget: int | None) -> Optimum | None:
        net, weights = gains - rate * self.needs.prices, self.needs.weights
        return self._configurator.best(self._choices, net, weights, budget=budget, deadline=self._deadline)

    def _total(self, numbers: Floats, build: Choices) -> float:
        return float(numbers[self._layout.flat(build)].sum())

    def _are_apart(self, build: Choices, other: Choices) -> bool:
        prices = self.needs.prices[self._layout.flat(build)]
        return bool(prices[build != other].sum() >= SPEND_APART * prices[self._choices == OPEN].sum())

    def _variants(self) -> Iterator[Choices | None]:
        """Each is the best for some shopper, so none has a dominated part."""
        needs, budget = self.needs, self._budget
        weights = needs.weights * (self._choices == OPEN)
        leading = [a for a in np.argsort(-weights)[:EMPHASISED].tolist() if weights[a]]
        emphases = [
            needs.gains + EMPHASIS * needs.goodness * (self._layout.attribute_of == attribute)
            for attribute in (*leading[1:2], *leading[:1], *leading[2:])
        ]
        prices = needs.prices[self._layout.flat(self.best)]
        fixed, free = prices[self._choices != OPEN].sum(), prices[self._choices == OPEN].sum()
        is_priced = self._configurator.price(self.best) is not None

        def scaled(gains: Floats, steps: int) -> Choices | None:
            if steps > 0 and is_priced:
                found = self._search(gains, needs.rate, int(fixed + free * PRICE_STEP**steps))
            else:
                found = self._search(gains, needs.rate / PRICE_STEP ** (RATE_PER_PRICE * steps), budget)
            return None if found is None else found.build

        for steps in count(1):
            yield scaled(needs.gains, steps)
            if budget is None:
                yield scaled(needs.gains, -steps)
            yield from (scaled(gains, steps - 1) for gains in emphases)


def least_share(recommender: Recommender, budget: int | None) -> float:
    """Orders at other prices say little about this budget, however many they are."""
    if not recommender.orders.total:
        return 1.0
    if budget is None:
        return 0.0
    return round(artificial_share(NearBudget(recommender, budget).orders, GENESIS_WORTH), 2)


def as_advice(evidence: Evidence) -> Evidence:
    """Counts of artificial profiles are not why it was picked."""
    if evidence.real_share:
        sources = f"{evidence.real_share:.0%} on real orders and otherwise on prior knowledge"
    else:
        sources = "on prior knowledge, not on real orders"
    return replace(evidence, sentence=f"Picked for your needs by specs and prices. This rests {sources}.")


def _count(profiles: Profiles, choices: Choices) -> int:
    if not profiles.total or (choices == OPEN).all():
        return profiles.total
    return int(profiles.counts[profiles.matching(choices)].sum())
