"""What one shopper is after, as a gain for each offer of the menu. Beliefs fill in what is not said.

Nothing here moves when a shopper takes the advice that follows from it, so each row leads to the same build.
"""

from collections.abc import Container

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.catalog.goodness import Goodness, Valued
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import Attribute
from pickwell.core.ranking import rank
from pickwell.recommend.near_budget import NearBudget
from pickwell.recommend.questions import Questions
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.value_layout import Floats

# Gains are logarithms of goodness, so 0.01 is one percent.
USUAL_RETURN = 0.45
"""What the last money gains, per usual price of a build, for a shopper who names no budget."""
HABIT = 0.03
"""The weight of the beliefs in attributes that no merit judges."""
DEAR_EXTRA = 0.05
"""The share of the budget above which a belief alone adds no optional part, such as a monitor."""
GRANTED, GRANTED_GAIN = 0.8, 0.2
"""An answer believed in this firmly is assumed, unless it costs more than that."""
TIE = 1e-5
UNPRICED = 1.0
"""The loss for a part that would leave the build's price unknown."""
KEPT_MEASURE = 1.0
"""The gain for a number's default: nobody wants a smaller blind in a better cloth."""
MOST_CASES = 8
LEADING_WEIGHT = 0.12
WASTE_DOUBT = 5.0
"""How strongly a chosen part speaks against a purpose that a cheaper one would serve as well."""
CLASS_STEP, CLASS_STEPS = 1.25, 8
SAME_CLASS = 0.15
"""A part this much above the usual one may have been advised for the sake of the other parts."""


class Needs:
    def __init__(
        self, recommender: Recommender, goodness: Goodness, choices: Choices, budget: int | None
    ) -> None:
        """`choices` are picks of the menu. `budget` includes what the shopper's own parts would cost."""
        self._recommender, self._goodness = recommender, goodness
        self._menu = menu = recommender.facts.menu
        self._layout = layout = menu.layout
        self._is_fact = is_fact = menu.facets.is_fact[: len(choices)]
        defaults = menu.defaults
        usual_answers = np.maximum(defaults, 0)
        self._main = np.isin(np.arange(len(choices)), goodness.facts[:1])
        is_judged = np.isin(np.arange(len(choices)), goodness.judged)
        decides = np.isin(np.arange(len(choices)), goodness.facts)

        # A default or first answer, such as "no minimum", says no more than an open one.
        said = np.where(self._main | (is_fact & (choices != usual_answers)), choices, OPEN)
        by_facts, by_purposes, by_parts = self._beliefs(
            said, np.where(decides, said, OPEN), np.where(is_judged, choices, said)
        )
        granted = layout.spread(is_fact & ~self._main & (choices == OPEN)) & (by_purposes >= GRANTED)
        self.answers = choices.copy()
        """The choices, with the answers that are taken for granted."""
        owners = layout.attribute_of[granted]
        self.answers[owners] = np.flatnonzero(granted) - layout.starts[owners]

        self.list_prices, self.is_avoided = self._prices()
        self.prices: Floats = self.list_prices + recommender.facts.surcharges
        mixture = self._mixture(by_parts, budget)
        self.merits = [(chance, valued) for chance, answers in mixture for valued in self._valued(answers)]
        """Each with the chance that the shopper's purposes value it so."""
        self.goodness: Floats = np.zeros(layout.values)
        self.weights: Floats = np.zeros(len(choices))
        for chance, valued in self.merits:
            self.goodness[layout.span(valued.facet)] += chance * valued.gains
            self.weights[valued.facet] += chance * valued.weight

        _, likeliest = max(mixture, key=lambda pair: pair[0])
        likeliest = np.where(likeliest == OPEN, usual_answers, likeliest)
        (habits,) = self._beliefs(np.where(decides, likeliest, OPEN))
        likings = HABIT * layout.spread(~is_judged & ~is_fact) * np.log(np.maximum(habits, 1e-12))
        if budget is not None:
            self._drop_dear_extras(likings, budget)
        likings += HABIT * layout.spread(is_judged & menu.has_stated_counts) * np.log(menu.count_shares)
        kept = [facet for facet in menu.facets.numbers if defaults[facet] != OPEN and not is_judged[facet]]
        likings[layout.starts[kept] + defaults[kept]] += KEPT_MEASURE
        self.hidden_gains = self._hidden_gains(likings)
        """By attribute: the part of the gains for "none" that holds only while it is hidden."""
        self.gains: Floats = self.goodness - UNPRICED * self.is_avoided + GRANTED_GAIN * granted + likings
        self.gains[layout.starts[is_fact] + likeliest[is_fact]] += TIE
        for offer, gain in (entry for own in self.hidden_gains.values() for entry in own.items()):
            self.gains[offer] += gain

        if budget is None:
            usual = layout.totals(by_facts * self.prices)
            rate = USUAL_RETURN / max(float(usual[is_judged].sum()), 1)
            self.rate = min(self._in_class(rate, picks) for picks in (choices, self._priced_near(usual)))
        else:
            self.rate = recommender.facts.product.least_gain_percent / 10 / max(budget, 1)
        """What a minor unit must gain to be spent."""

    def _beliefs(self, *cases: Choices) -> Floats:
        menu, everything = self._menu, [np.arange(len(self._is_fact))] * len(cases)
        questions = Questions(menu.facet_codes(np.array(cases, np.int32)), everything)
        scores = self._recommender.facts.prior_scorer.score(questions)
        beliefs: Floats = scores.take(menu.values, 1) * menu.count_shares
        return beliefs

    def _drop_dear_extras(self, likings: Floats, budget: int) -> None:
        """In a short list, one part gathers the belief that a long list spreads, and would outdo "none"."""
        facets = self._menu.facets
        for attribute in facets.written.attributes:
            if attribute.category is not None and _may_be_empty(attribute):
                for span in map(self._layout.span, facets.of[attribute.id]):
                    own, is_dear = likings[span], self.prices[span] > DEAR_EXTRA * budget
                    own[is_dear] = np.minimum(own[is_dear], own[0])

    def _hidden_gains(self, likings: Floats) -> dict[str, dict[int, float]]:
        """A hidden question is as good as its best answer, or paint would be bought for its usual colour."""
        facets, layout = self._menu.facets, self._layout
        return {
            attribute.id: {
                int(layout.starts[facet]): float(own[1 - _may_be_empty(attribute) :].max() - own[0])
                for facet in facets.of[attribute.id]
                if len(own := likings[layout.span(facet)]) > 1
            }
            for attribute in facets.written.attributes
            if attribute.show_if is not None and not attribute.about_shopper
        }

    def purposes(self, answers: Choices) -> tuple[int, ...]:
        return self._goodness.purposes(self._menu.facet_codes(answers))

    def surplus(self, picks: Choices, is_advised: Mask, hidden: Container[str]) -> Floats:
        """Gains that these picks do not earn: of boxes beyond what is enough, and of a shown "none"."""
        layout, surplus, sums = (
            self._layout,
            np.zeros(len(self.gains)),
            dict[tuple[float, str, float], list[Valued]](),
        )
        for chance, valued in self.merits:
            if self._menu.facets.is_box[valued.facet] and valued.facet not in self._menu.facets.bundles:
                sums.setdefault((chance, valued.merit.id, valued.enough), []).append(valued)
        prices = self.prices[layout.flat(picks)]
        for (chance, _, enough), boxes in sums.items():
            amounts = {box.facet: float(box.measured.numbers[picks[box.facet]]) for box in boxes}
            spare = sum(amounts.values()) - enough
            for box in sorted(boxes, key=lambda box: -prices[box.facet] / (amounts[box.facet] or 1)):
                if is_advised[box.facet] and amounts[box.facet] <= spare:
                    spare -= amounts[box.facet]
                    surplus[layout.span(box.facet)] += chance * box.gains
        for offer, gain in (
            e for id_, own in self.hidden_gains.items() if id_ not in hidden for e in own.items()
        ):
            surplus[offer] += gain * (picks[layout.attribute_of[offer]] == 0)
        return surplus

    def _valued(self, answers: Choices) -> list[Valued]:
        return self._goodness.valued(self.purposes(answers))

    def _mixture(self, beliefs: Floats, budget: int | None) -> list[tuple[float, Choices]]:
        """The main answers that the shopper may have, with their chances, unless a purpose is stated."""
        answers, nothing = self.answers, np.full_like(self.answers, OPEN)
        if not (answers[self._main] == OPEN).any() or self.purposes(answers) != self.purposes(nothing):
            return [(1.0, answers)]
        if budget is not None:
            lift = NearBudget(self._recommender, budget).lift(self._menu.facet_codes(nothing))
            beliefs = beliefs * lift[self._menu.values]
        chances = beliefs[self._layout.span(self._goodness.facts[0])]
        values = np.sort(rank(chances, MOST_CASES))
        cases = [np.where(self._main, value, answers).astype(np.int32) for value in values]
        chances = chances[values] * np.exp(-WASTE_DOUBT * self._waste(cases))
        return list(zip((chances / chances.sum()).tolist(), cases, strict=True))

    def _waste(self, cases: list[Choices]) -> Floats:
        """For each case, the shares of the chosen leading parts' prices that buy that shopper nothing."""
        waste, merits = np.zeros(len(cases)), list(map(self._valued, cases))
        leading = {v.facet for valued in merits for v in valued if v.weight >= LEADING_WEIGHT}
        for attribute in leading:
            prices, value = self.prices[self._layout.span(attribute)], self.answers[attribute]
            if value != OPEN and prices[value] > 0:
                for case, valued in enumerate(merits):
                    own = (v.gains for v in valued if v.facet == attribute)
                    gains = sum(own, np.zeros(len(prices)))
                    waste[case] += 1 - max(prices[gains >= gains[value]].min(), 0) / prices[value]
        return waste

    def _prices(self) -> tuple[Floats, Mask]:
        """Usual prices stand in for unknown ones, which are avoided wherever the list has known ones."""
        layout, prices = self._layout, self._menu.prices
        usual, unknown = np.zeros(layout.values), np.isnan(prices)
        for attribute, guesses in self._goodness.usual_prices.items():
            usual[layout.span(attribute)] = guesses
        is_never_known = (layout.totals(unknown * 1.0) == layout.sizes).any()
        has_prices = layout.spread(layout.totals((prices > 0) * 1.0) > 0)
        return np.where(unknown, usual, prices), unknown & (has_prices | ~is_never_known)

    def _priced_near(self, usual: Floats) -> Choices:
        """The parts that the shopper is expected to pay for. A short list may leap far beyond the rate."""
        layout = self._layout
        gaps = np.abs(np.log(np.maximum(self.prices, 1) / layout.spread(np.maximum(usual, 1))))
        return np.array([gaps[layout.span(facet)].argmin() for facet in range(len(usual))], np.int32)

    def _in_class(self, rate: float, choices: Choices) -> float:
        """Whoever picks a leading part above the usual class minds money less, for the other parts too."""
        lowest = rate / CLASS_STEP**CLASS_STEPS
        for attribute in np.flatnonzero((choices != OPEN) & (self.weights >= LEADING_WEIGHT)).tolist():
            gains, prices = (numbers[self._layout.span(attribute)] for numbers in (self.gains, self.prices))
            wanted = gains[choices[attribute]] - SAME_CLASS * self.weights[attribute]
            while rate > lowest and gains[np.argmax(gains - rate * prices)] < wanted:
                rate /= CLASS_STEP
        return rate


def _may_be_empty(attribute: Attribute) -> bool:
    """While it is shown."""
    return not attribute.quantity.least if attribute.quantity else attribute.optional
