"""Moves the scores of single values by the budget, and towards the values of the best build."""

import numpy as np

from pickwell.catalog.index import Choices
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline
from pickwell.recommend.advice import LEADS, Advisor, as_advice, least_share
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
    def __init__(
        self,
        recommender: Recommender,
        configurator: Configurator,
        choices: Choices,
        attributes: Rows,
        budget: int | None,
        deadline: Deadline,
    ) -> None:
        self._recommender, self._configurator, self._budget = recommender, configurator, budget
        self._layout, self._shares = recommender.facts.layout, np.zeros(0)
        questions = Questions.about(choices, attributes)
        self._questions = list(zip(questions.selections, map(list, questions.targets), strict=True))
        self._advisors = [
            (Advisor(recommender, configurator, others, budget, deadline), asked)
            for others, asked in self._questions
            if configurator.goodness.judged
        ]

    def steer(self, scores: Floats, shares: Floats) -> tuple[Floats, Floats]:
        layout, attributes = self._layout, self._configurator.product.attributes
        if self._budget is not None:
            near = NearBudget(self._recommender, self._budget)
            for others, asked in self._questions:
                scores = np.where(np.isin(layout.attribute_of, asked), scores * near.lift(others), scores)
            scores = layout.shares(scores)
        if self._advisors:
            shares = self._shares = np.maximum(shares, least_share(self._recommender, self._budget))
        for advisor, asked in self._advisors:
            for attribute in asked:
                own, share = scores[layout.span(attribute)], shares[attribute]
                if not attributes[attribute].about_shopper and share:
                    own += ADVICE_SHARE * share * (self._ranked(advisor, attribute, own) - own)
                elif share >= LEADS and attribute not in self._configurator.goodness.facts[:1]:
                    first = self._harmless_answer(advisor, attribute, own)
                    own[first] = max(own[first], JUST_AHEAD * np.delete(own, first).max(initial=0))
                    own /= own.sum()
        return scores, shares

    def explain(self, found: dict[str, list[RecommendedValue]]) -> None:
        """After `steer`: gives each first value its sentence of why, if the best build has it."""
        attributes = self._configurator.product.attributes
        for advisor, asked in self._advisors:
            advised = [a for a in asked if self._shares[a] and not attributes[a].about_shopper]
            reasons = advisor.reasons(advisor.best, advised) if advised else {}
            for position in advised:
                attribute = attributes[position]
                first = found[attribute.id][0]
                if first.value == attribute.values[advisor.best[position]].id:
                    first.why = reasons[attribute.id]
                    if self._shares[position] >= LEADS:
                        first.evidence = as_advice(first.evidence)

    def _ranked(self, advisor: Advisor, attribute: int, scores: Floats) -> Floats:
        """Shares that fall by rank: the best build's value, and then the others by value for money."""
        needs, span = advisor.needs, self._layout.span(attribute)
        net = needs.gains[span] - (needs.rate + advisor.optimum.rate) * needs.prices[span]
        net[scores == 0] = -np.inf
        net[advisor.best[attribute]] = np.inf
        by_rank = np.zeros(len(net))
        by_rank[np.argsort(-net, kind="stable")] = NEXT_SHARE ** np.arange(len(net)).clip(max=RANKS)
        by_rank *= scores > 0
        shares: Floats = by_rank / by_rank.sum()
        return shares

    def _harmless_answer(self, advisor: Advisor, attribute: int, scores: Floats) -> int:
        """The likeliest that leaves the best build as it is. Only the shopper can say that more is needed."""
        configurator, best, answers = self._configurator, advisor.best, advisor.needs.answers
        purposes, notes = configurator.goodness.purposes, len(configurator.describe(best).notes)

        def is_harmless(value: int) -> bool:
            build, answered = best.copy(), answers.copy()
            build[attribute] = answered[attribute] = value
            return value == best[attribute] or (
                # Without a budget, every answer bears on the usual price.
                self._budget is not None
                and purposes(answered.tolist()) == purposes(answers.tolist())
                and configurator.is_valid(build, budget=self._budget)
                and len(configurator.describe(build).notes) <= notes
            )

        return int(next(filter(is_harmless, np.argsort(-scores, kind="stable").tolist())))
