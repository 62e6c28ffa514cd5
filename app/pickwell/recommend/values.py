"""Recommends values for single attributes."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pickwell.catalog.index import OPEN, Choices
from pickwell.core.ranking import rank_within
from pickwell.recommend.blend import Blend
from pickwell.recommend.evidence import Basis, Evidence, Support, pooled_remainders
from pickwell.recommend.kernels import Rows
from pickwell.recommend.questions import Questions
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.validity import among_valid, with_trust
from pickwell.recommend.value_layout import Floats


@dataclass(slots=True)
class RecommendedValue:
    value: str
    label: str
    score: float
    evidence: Evidence


def recommend_values(
    recommender: Recommender,
    scorer: Blend,
    choices: Choices,
    attributes: Rows,
    factors: Floats,
    limit: int | None = None,
) -> dict[str, list[RecommendedValue]]:
    """Each attribute's valid values, best first. `factors` comes from `fit_factors`."""
    if not len(attributes):
        return {}
    layout = recommender.facts.layout
    questions = Questions.about(choices, attributes)
    blended = scorer.blended(questions)
    asked_in = np.zeros(len(layout.sizes), dtype=np.int64)
    orders, artificial = np.zeros((2, layout.values))
    sampled = False
    for question, (selections, targets) in enumerate(
        zip(questions.selections, questions.targets, strict=True)
    ):
        asked_in[targets] = question
        real = Support.of(recommender.orders, selections, targets)
        orders += real.counts
        artificial += Support.of(recommender.artificial, selections, targets).counts
        sampled |= real.sampled

    factors = with_trust(factors, recommender.orders)
    scores = among_valid(layout, blended.scores[layout.spread(asked_in), np.arange(layout.values)], factors)
    order = rank_within(layout.attribute_of, scores, factors > 0, limit)
    all_orders, all_artificial = layout.totals(np.array([orders, artificial])).astype(int).tolist()
    facts = list(
        zip(
            all_orders,
            all_artificial,
            blended.artificial_share[asked_in, np.arange(len(asked_in))].tolist(),
            (recommender.orders.attribute_counts > 0).tolist(),
            (np.count_nonzero(choices != OPEN) > (choices != OPEN)).tolist(),
            strict=True,
        )
    )
    owners = layout.attribute_of[order]
    bounds = np.searchsorted(owners, np.arange(len(facts) + 1)).tolist()
    counts = np.array([orders, artificial, pooled_remainders(layout, orders)])[:, order].astype(int).tolist()
    ranked = list(zip((order - layout.starts[owners]).tolist(), scores[order].tolist(), *counts, strict=True))

    # Most attributes share a basis, and most values their counts, so each sentence is worded once.
    wording = cache(lambda *basis: cache(Basis(*basis).evidence))
    found = {}
    for attribute in attributes.tolist():
        values, evidence = (
            recommender.facts.product.attributes[attribute].values,
            wording(*facts[attribute], sampled),
        )
        found[layout.attribute_ids[attribute]] = [
            RecommendedValue(
                values[value].id, values[value].label, score, evidence(ordered, sampled_with, remainder)
            )
            for value, score, ordered, sampled_with, remainder in ranked[
                bounds[attribute] : bounds[attribute + 1]
            ]
        ]
    return found
