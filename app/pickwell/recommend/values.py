"""Recommends values for single attributes."""

from collections.abc import Callable
from functools import lru_cache
from itertools import repeat

import numpy as np

from pickwell.base.results import Result
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import Selection
from pickwell.core.ranking import rank_within
from pickwell.recommend.blend import Blend
from pickwell.recommend.evidence import Basis, Evidence, add_support, pooled_remainders
from pickwell.recommend.kernels import Rows
from pickwell.recommend.questions import Questions
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.validity import among_valid, with_trust
from pickwell.recommend.value_layout import Floats

# Most attributes share a basis, and most values their counts, so few sentences need wording.
_basis, _evidence = lru_cache(1_000)(Basis), lru_cache(10_000)(Basis.evidence)


class RecommendedValue(Result, gc=False):
    value: str
    label: str
    score: float
    evidence: Evidence
    why: str = ""
    """For the value in the best build: what it buys."""
    selection: Selection | None = None
    """For a quantity or a number: the attribute's whole selection with this value."""


Steering = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""Changes the flat scores, and each attribute's share of what does not rest on orders."""


def recommend_values(
    recommender: Recommender,
    scorer: Blend,
    choices: Choices,
    attributes: Rows,
    factors: Floats,
    limit: int | None = None,
    steer: Steering | None = None,
) -> dict[str, list[RecommendedValue]]:
    """Each attribute's valid values, best first. `factors` comes from `fit_factors`."""
    if not len(attributes):
        return {}
    facts, layout = recommender.facts, recommender.facts.layout
    questions = Questions.about(choices, attributes)
    blended = scorer.blended(questions)
    scores, shares = blended.scores[-1], blended.artificial_share[-1]
    counts, sampled = np.zeros((3, layout.values)), False
    for question, targets in enumerate(questions.targets):
        # The last question may be about many attributes, and each other one is about one.
        if question + 1 < len(questions.targets):
            scores[layout.span(targets[0])] = blended.scores[question, layout.span(targets[0])]
            shares[targets] = blended.artificial_share[question, targets]
        sampled |= add_support(counts[0], recommender.orders, questions.selections[question], targets)
        add_support(counts[1], recommender.artificial, questions.selections[question], targets)
    counts[2] = pooled_remainders(layout, counts[0])
    counts = counts.astype(np.int64)

    factors = with_trust(factors, recommender.orders)
    scores = among_valid(layout, scores, factors)
    if steer:
        scores, shares = steer(scores, shares)
    order = rank_within(layout.attribute_of, scores, factors > 0, limit)
    owners, selected = layout.attribute_of.take(order), choices != OPEN
    bases = np.empty(len(choices), object)
    bases[attributes] = list(
        map(
            _basis,
            *np.add.reduceat(counts[:2], layout.starts, axis=1).take(attributes, axis=1).tolist(),
            shares[attributes].tolist(),
            (recommender.orders.attribute_counts[attributes] > 0).tolist(),
            (np.count_nonzero(selected) > selected[attributes]).tolist(),
            repeat(sampled),
        )
    )
    evidence = map(_evidence, bases.take(owners).tolist(), *counts.take(order, axis=1).tolist())
    ids, labels = facts.names.take(order, axis=1).tolist()
    ranked = list(map(RecommendedValue, ids, labels, scores.take(order).tolist(), evidence))
    ends = [0, *np.bincount(owners, minlength=len(choices)).cumsum().tolist()]
    return {layout.attribute_ids[a]: ranked[ends[a] : ends[a + 1]] for a in attributes.tolist()}
