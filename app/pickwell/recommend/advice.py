"""The best build for a shopper's needs, and its alternatives."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count, islice
from math import exp

import numpy as np
from msgspec.structs import replace

from pickwell.base.arrays import Mask
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.surcharges import Surcharges
from pickwell.configurator.asked import Asked
from pickwell.configurator.deadline import DeadlineError
from pickwell.configurator.faceted import Faceted
from pickwell.configurator.flags import WARNING_LOSS
from pickwell.configurator.optimiser import Optimum
from pickwell.core.ranking import artificial_share
from pickwell.recommend.blend import GENESIS_WORTH
from pickwell.recommend.evidence import Basis, Evidence
from pickwell.recommend.near_budget import NearBudget
from pickwell.recommend.needs import Needs
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import Questions
from pickwell.recommend.reasons import NOT_NEEDED, PartReason, unspent_note
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.validity import misfit_chances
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
STEPPED = 12
BOXES_EXPLAINED = 3
UNSPENT_SHARE = 0.05
FEW_PERCENT = 0.08


class Advisor:
    """For one request about a product that has merits. Its builds are the solver's."""

    def __init__(self, recommender: Recommender, asked: Asked, *, more_boxes: bool = False) -> None:
        self._recommender, self._configurator = recommender, asked.configurator
        self._budget, self._deadline = asked.budget, asked.deadline
        self._menu = menu = recommender.facts.menu
        self._solver = Faceted(asked.configurator, menu.facets, asked.budget, asked.deadline)
        self._choices = self._solver.settled(asked.choices, more_boxes=more_boxes)
        self._codes = menu.facets.read(asked.choices)
        self._layout, self._picks = menu.layout, menu.picks(self._choices)
        self._is_fact = menu.facets.is_fact[: menu.facets.leading]
        self._is_advised = (self._picks == OPEN) & ~self._is_fact
        self._worth, self._owns = worth_of(asked), bool(asked.owned_worth)
        self.needs = Needs(recommender, asked.whole.goodness, self._picks, self._worth)
        for variable, chances in misfit_chances(asked.configurator, asked.choices):
            for facet in np.flatnonzero((menu.facets.variables == variable) & ~menu.facets.is_box).tolist():
                self.needs.gains[menu.layout.span(facet)] -= WARNING_LOSS * chances
        self._guesses = np.where(np.isnan(menu.prices), self.needs.list_prices, 0)
        self._urgency = np.zeros(len(self._choices))
        self._urgency[menu.facets.variables] = self.needs.weights

    @cached_property
    def optimum(self) -> Optimum:
        return self._found(self.needs.rate)

    @property
    def best(self) -> Choices:
        return self.optimum.build

    @cached_property
    def best_picks(self) -> Choices:
        return self._menu.picks(self.best)

    @cached_property
    def fastest(self) -> Choices:
        return self._found(FASTEST_RATE * self.needs.rate).build

    @cached_property
    def share(self) -> float:
        """How much of a recommended build rests on advice, as against real orders."""
        recommender, codes = self._recommender, self._codes
        if not recommender.orders.total:
            return 1.0
        judged = np.array(self._configurator.goodness.judged)
        asked = judged[codes[judged] == OPEN]
        if not len(asked):
            asked = np.flatnonzero(self._picks == OPEN)
        if not len(asked):
            return 1.0
        shares = recommender.scorer().blended(Questions(codes[None], [asked])).artificial_share[0, asked]
        return max(float(shares.mean()), least_share(recommender, self._worth))

    def builds(self, n: int) -> list[tuple[Choices, float]]:
        """The best, and then the best for less money, another emphasis or another part, scored against it."""
        apart, alike = [self.best], list[Choices]()
        most_notes, seen = len(self._configurator.describe(self.best).notes), [self.best_picks]

        def admit(build: Choices | None) -> None:
            if build is None or any(((self._menu.picks(build) == old) | self._is_fact).all() for old in seen):
                return
            seen.append(self._menu.picks(build))
            if len(self._configurator.describe(build).notes) <= most_notes:
                (apart if all(self._are_apart(build, other) for other in apart) else alike).append(build)

        with suppress(DeadlineError):
            for build in islice(self._variants(), TRIES_PER_BUILD * n if n > 1 else 0):
                admit(build)
                if len(apart) == n:
                    break
            for build in self._steps(seen) if len(apart) + len(alike) < n else ():
                admit(build)
                if len(apart) + len(alike) == n:
                    break
        net = self.needs.gains - self.needs.rate * self.needs.prices
        first, *others = (
            (build, exp(min(self._total(net, build) - self._total(net, self.best), 0)))
            for build in [*apart, *alike][:n]
        )
        return [first, *sorted(others, key=lambda pair: -pair[1])]

    def polished(self, build: Choices) -> Choices:
        """With cheaper parts that are no worse, and without the warnings that a little more money avoids."""
        needs, layout, menu, picks = self.needs, self._layout, self._menu, self._menu.picks(build)
        own = np.isin(np.arange(layout.values), layout.flat(picks))
        allowed = own | layout.spread((needs.weights > 0) | self._is_fact) & ~needs.is_avoided
        for _, valued in needs.merits:
            allowed[layout.span(valued.facet)] &= valued.gains >= valued.gains[picks[valued.facet]]
        choices, offered = self._choices.copy(), menu.facets.placed(menu.facet_codes(picks))
        for main, bundle in menu.facets.bundles.items():
            allowed[layout.span(main)] &= (
                menu.counts[layout.span(main)] <= menu.counts[layout.flat(picks)[main]]
            )
            if (offered != build)[bundle.variables].any():
                choices[bundle.variables] = build[bundle.variables]
        rate = WARNING_LOSS / FEW_PERCENT / max(self._total(needs.prices, build), 1)
        with suppress(DeadlineError):
            if found := self._search(np.where(allowed, 1e-7 * own, -np.inf), rate, self._budget, choices):
                return found.build
        return build

    def why(self, build: Choices) -> dict[str, str]:
        """By attribute id, but not for facts or the shopper's own choices."""
        facets, reasons, why = (
            self._menu.facets,
            self.reasons(build, range(len(self._picks))),
            dict[str, str](),
        )
        for attribute in facets.written.attributes:
            own = facets.of[attribute.id]
            if not attribute.quantity or own[0] in facets.bundles:
                why.update((attribute.id, reasons[facet]) for facet in own if facet in reasons)
            elif self._is_advised[own].any():
                boxes = [
                    f"{v.label}: {reasons[f]}"
                    for f, v in zip(own, attribute.values, strict=True)
                    if f in reasons
                ]
                why[attribute.id] = " ".join(boxes[:BOXES_EXPLAINED]) or NOT_NEEDED
        return why

    def reasons(self, build: Choices, wanted: Iterable[int]) -> dict[int, str]:
        """By facet. A box that is not ticked needs none, and a guessed number has none."""
        menu, facets, picks = self._menu, self._menu.facets, self._menu.picks(build)
        is_guess = self._recommender.guessed[menu.values[self._layout.flat(picks)]] & (
            self.needs.weights == 0
        )
        is_idle = is_guess | (facets.is_box & (picks == 0))
        has_units = menu.counts[self._layout.flat(picks)] > 0
        asked = [facet for facet in wanted if self._is_advised[facet] and not is_idle[facet]]
        swappable = self._swappable(build, [f for f in asked if has_units[f] or self.needs.weights[f]])
        spans = {facet: self._layout.span(facet) for facet in asked}
        # A default that no merit judges is compared with nothing.
        is_compared = (self.needs.weights > 0) | (menu.facet_codes(picks) != facets.defaults)[: len(picks)]
        charges = {
            facet: self._charged.within(build, facet, *menu.of(facet))
            for facet in asked
            if is_compared[facet] and self._charged
        }
        return {
            facet: PartReason(menu, self.needs, facet, picks[facet], charges.get(facet)).sentence(
                swappable[span], self._valid[span]
            )
            for facet, span in spans.items()
        }

    def budget_note(self, build: Choices) -> str | None:
        price, budget = self._configurator.price(build), self._budget
        if budget is None or price is None or budget - price <= UNSPENT_SHARE * budget:
            return None
        if self._deadline.has_passed or not self._is_advised.any():
            return None
        with suppress(DeadlineError):
            gain = self._total(self.needs.goodness, self.fastest) - self._total(self.needs.goodness, build)
            return unspent_note(self._configurator.product, budget - price, gain)
        return None

    def evidence(self, build: Choices) -> Evidence:
        orders, artificial, facets = self._recommender.orders, self._recommender.artificial, self._menu.facets
        codes, parts = self._codes, np.where(facets.is_fact, self._codes, facets.read(build)).astype(np.int32)
        has_selections = bool((codes != OPEN).any())
        basis = Basis(
            _count(orders, codes), _count(artificial, codes), self.share, orders.total > 0, has_selections
        )
        return as_advice(basis.evidence(_count(orders, parts), _count(artificial, parts), thing="this build"))

    @cached_property
    def _charged(self) -> Surcharges | None:
        """Parts that the shopper owns earn no discount, so with those the request has its own charges."""
        usual = self._recommender.facts.charged
        return Surcharges(self._menu.facets, self._configurator.rulebook) if usual and self._owns else usual

    @cached_property
    def _valid(self) -> Mask:
        """By offer of the judged facets: whether its value fits the shopper's choices, whatever the price."""
        solver = Faceted(self._configurator, self._menu.facets, deadline=self._deadline)
        judged = [facet for facet in self._configurator.goodness.judged if self._is_advised[facet]]
        valid: Mask = solver.fits(self._choices, judged).valid[self._menu.values]
        return valid

    def _swappable(self, build: Choices, wanted: Sequence[int]) -> Mask:
        """By offer of these facets: whether it could take the place of the build's, without a new note."""
        facets, offers, swaps = self._menu.facets, self._menu.offers, self._configurator.quiet_swaps
        counted = [f for f in wanted if f in facets.bundles and not facets.bundles[f].in_slots]
        found = swaps(
            build, facets.variables[[f for f in wanted if f not in counted]].tolist(), self._deadline
        )
        fits = found.verdicts == found.verdict
        for own in (facets.bundles[facet].variables.tolist() for facet in counted):
            fits |= swaps(build, own, self._deadline, without=own).verdicts == found.verdict
        by_offer: Mask = fits.take(np.take(found.starts, offers.variables) + offers.values)
        return by_offer

    def _found(self, rate: float) -> Optimum:
        found = self._best_for(self.needs.gains, rate, self._budget)
        if found is None and (bundles := self._menu.facets.bundles.values()):
            # No one value of some quantity will do, as when the stock is short.
            self._choices = self._solver.with_cheapest(self._choices, list(bundles))
            found = self._best_for(self.needs.gains, rate, self._budget)
        if found is None:
            raise self._configurator.refusal(self._choices, self._budget, self._deadline)
        return found

    def _best_for(
        self, gains: Floats, rate: float, budget: int | None, is_needed: bool = True
    ) -> Optimum | None:
        """The search judges each facet alone, so it runs again if that gave the build too much credit."""
        if (found := self._search(gains, rate, budget, is_needed=is_needed)) is None:
            return None
        hidden = self._configurator.rulebook.hidden(found.build.tolist())
        if (surplus := self.needs.surplus(self._menu.picks(found.build), self._is_advised, hidden)).any():
            return self._search(gains - surplus, rate, budget, is_needed=is_needed) or found
        return found

    def _search(
        self,
        gains: Floats,
        rate: float,
        budget: int | None,
        choices: Choices | None = None,
        is_needed: bool = True,
    ) -> Optimum | None:
        return self._configurator.best(
            self._choices if choices is None else choices,
            gains - rate * self._guesses,
            self._urgency,
            offers=self._menu.offers,
            rate=rate,
            is_needed=is_needed,
            budget=budget,
            deadline=self._deadline,
        )

    def _alternative(self, gains: Floats, rate: float, budget: int | None) -> Choices | None:
        found = self._best_for(gains, rate, budget, is_needed=False)
        return None if found is None else found.build

    def _total(self, numbers: Floats, build: Choices) -> float:
        return float(numbers[self._layout.flat(self._menu.picks(build))].sum())

    def _are_apart(self, build: Choices, other: Choices) -> bool:
        picks = self._menu.picks(build)
        prices = self.needs.prices[self._layout.flat(picks)]
        return bool(
            prices[picks != self._menu.picks(other)].sum() >= SPEND_APART * prices[self._picks == OPEN].sum()
        )

    def _by_weight(self) -> list[int]:
        weights = self.needs.weights * self._is_advised
        return [facet for facet in np.argsort(-weights).tolist() if weights[facet]]

    def _variants(self) -> Iterator[Choices | None]:
        """Each is the best for some shopper, so none has a dominated part."""
        needs, budget, leading = self.needs, self._budget, self._by_weight()[:EMPHASISED]
        emphases = [
            needs.gains + EMPHASIS * needs.goodness * (self._layout.attribute_of == attribute)
            for attribute in (*leading[1:2], *leading[:1], *leading[2:])
        ]
        price = self._configurator.price(self.best)
        free = needs.prices[self._layout.flat(self.best_picks)][self._picks == OPEN].sum()

        def scaled(gains: Floats, steps: int) -> Choices | None:
            if steps > 0 and price is not None:
                return self._alternative(gains, needs.rate, int(price - free + free * PRICE_STEP**steps))
            return self._alternative(gains, needs.rate / PRICE_STEP ** (RATE_PER_PRICE * steps), budget)

        for steps in count(1):
            yield scaled(needs.gains, steps)
            if budget is None:
                yield scaled(needs.gains, -steps)
            yield from (scaled(gains, steps - 1) for gains in emphases)

    def _steps(self, seen: list[Choices]) -> Iterator[Choices | None]:
        """The best with a part that is better, or cheaper, than any `seen` so far. Nothing dominates that."""
        needs = self.needs
        merits = (needs.goodness, -needs.prices)
        ways = deque((facet, merit) for facet in self._by_weight()[:STEPPED] for merit in merits)
        while ways:
            facet, merit = way = ways.popleft()
            span, gains, before = self._layout.span(facet), needs.gains.copy(), len(seen)
            gains[span][merit[span] <= merit[span][[picks[facet] for picks in seen]].max()] = -np.inf
            if (gains[span] > -np.inf).any():
                yield self._alternative(gains, needs.rate, self._budget)
                ways.extend([way] * (len(seen) > before))


def worth_of(asked: Asked) -> int | None:
    """The budget as evidence of a build's class: with the parts that the shopper has already."""
    return None if asked.budget is None else asked.budget + asked.owned_worth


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
    sentence = f"Picked for your needs by specs and prices. This rests {sources}."
    return replace(evidence, sentence=sentence, advice=True)


def _count(profiles: Profiles, choices: Choices) -> int:
    if not profiles.total or (choices == OPEN).all():
        return profiles.total
    return int(profiles.counts[profiles.matching(choices)].sum())
