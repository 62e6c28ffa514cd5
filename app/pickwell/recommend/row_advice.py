"""Moves the scores of single values by the budget, and towards the values of the best build."""

import numpy as np

from pickwell.catalog.facets import Bundle
from pickwell.catalog.index import OPEN
from pickwell.configurator.asked import Asked
from pickwell.recommend.advice import LEADS, Advisor, as_advice, least_share, worth_of
from pickwell.recommend.kernels import Rows
from pickwell.recommend.near_budget import NearBudget
from pickwell.recommend.questions import Questions
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.value_layout import Floats
from pickwell.recommend.values import RecommendedValue

ADVICE_SHARE, NEXT_SHARE = 0.8, 0.45
"""Of a value's score, the rest being the profiles'; and each rank's of the one before. So the first wins."""
RANKS = 100
JUST_AHEAD = 1.05


class RowAdvice:
    def __init__(self, recommender: Recommender, asked: Asked, wanted: Rows) -> None:
        """Of the `wanted` facets, no bundle may have units yet."""
        self._recommender, self._asked, self._worth = recommender, asked, worth_of(asked)
        self._layout, self._facets, self._shares = (
            recommender.facts.layout,
            recommender.facts.facets,
            np.zeros(0),
        )
        questions = Questions.about(codes := self._facets.read(asked.choices), wanted)
        self._questions = list(zip(questions.selections, map(list, questions.targets), strict=True))
        self._advisors = [
            (
                Advisor(
                    recommender,
                    asked.without(*self._facets.variables[own][codes[own] != OPEN].tolist()),
                    more_boxes=True,
                ),
                own,
            )
            for _, own in self._questions
            if asked.whole.goodness.judged
        ]

    def steer(self, scores: Floats, shares: Floats) -> tuple[Floats, Floats]:
        layout, is_fact = self._layout, self._facets.is_fact
        if self._worth is not None:
            near = NearBudget(self._recommender, self._worth)
            for others, asked in self._questions:
                scores = np.where(np.isin(layout.attribute_of, asked), scores * near.lift(others), scores)
            scores = layout.shares(scores)
        if self._advisors:
            shares = self._shares = np.maximum(shares, least_share(self._recommender, self._worth))
        for advisor, asked in self._advisors:
            for attribute in asked:
                own, share = scores[layout.span(attribute)], shares[attribute]
                if not is_fact[attribute] and share:
                    own += ADVICE_SHARE * share * (self._ranked(advisor, attribute, own) - own)
                elif share >= LEADS and attribute not in (
                    *self._asked.whole.goodness.facts[:1],
                    *self._facets.bundles,
                ):
                    first = self._harmless_answer(advisor, attribute, own)
                    own[first] = max(own[first], JUST_AHEAD * np.delete(own, first).max(initial=0))
                    own /= own.sum()
        return scores, shares

    def explain(self, found: dict[str, list[RecommendedValue]]) -> None:
        """After `steer`: gives each first value its sentence of why, if the best build has it."""
        attributes = self._facets.product.attributes
        for advisor, asked in self._advisors:
            advised = [a for a in asked if self._shares[a] and not self._facets.is_fact[a]]
            for position, reason in advisor.reasons(advisor.best, advised).items() if advised else ():
                first = found[attributes[position].id][0]
                if first.value == attributes[position].values[self._code(advisor, position)].id:
                    first.why = reason
                    if self._shares[position] >= LEADS:
                        first.evidence = as_advice(first.evidence)

    def units(self, bundle: Bundle) -> tuple[int, int] | None:
        """After `steer`: the bundle's main value in the best build, and its count, if advice leads."""
        for advisor, asked in self._advisors:
            if bundle.kinds[0] in asked and self._shares[bundle.kinds[0]] >= LEADS:
                return next(iter(bundle.units(advisor.best[bundle.variables].tolist())), None)
        return None

    def _code(self, advisor: Advisor, attribute: int) -> int:
        menu = self._recommender.facts.menu
        return int(menu.codes[menu.layout.starts[attribute] + advisor.best_picks[attribute]])

    def _ranked(self, advisor: Advisor, attribute: int, scores: Floats) -> Floats:
        """Shares that fall by rank: the best build's value, and then the others by value for money."""
        needs, menu = advisor.needs, self._recommender.facts.menu
        span, net = menu.layout.span(attribute), np.full(len(scores), -np.inf)
        np.maximum.at(
            net,
            menu.codes[span],
            needs.gains[span] - (needs.rate + advisor.optimum.rate) * needs.prices[span],
        )
        net[scores == 0] = -np.inf
        net[self._code(advisor, attribute)] = np.inf
        by_rank = np.zeros(len(net))
        by_rank[np.argsort(-net, kind="stable")] = NEXT_SHARE ** np.arange(len(net)).clip(max=RANKS)
        by_rank *= scores > 0
        shares: Floats = by_rank / by_rank.sum()
        return shares

    def _harmless_answer(self, advisor: Advisor, attribute: int, scores: Floats) -> int:
        """The likeliest that leaves the best build as it is. Only the shopper can say that more is needed."""
        configurator, budget, best, needs = (
            self._asked.configurator,
            self._asked.budget,
            advisor.best,
            advisor.needs,
        )
        variable, notes = self._facets.variables[attribute], len(configurator.describe(best).notes)

        def is_harmless(value: int) -> bool:
            build, answered = best.copy(), needs.answers.copy()
            build[variable] = answered[attribute] = value
            return value == best[variable] or (
                # Without a budget, every answer bears on the usual price.
                budget is not None
                and scores[value] > 0
                and needs.purposes(answered) == needs.purposes(needs.answers)
                and configurator.is_valid(build, budget=budget)
                and len(configurator.describe(build).notes) <= notes
            )

        return int(next(filter(is_harmless, np.argsort(-scores, kind="stable").tolist())))
