"""Recommends values for single attributes."""

from dataclasses import dataclass

import numpy as np

from pickwell.catalog.index import OPEN, Choices
from pickwell.recommend.blend import Blend
from pickwell.recommend.evidence import Basis, Evidence, Support
from pickwell.recommend.fit import among_valid
from pickwell.recommend.kernels import Rows
from pickwell.recommend.layout import Floats
from pickwell.recommend.questions import Questions
from pickwell.recommend.ranking import rank_within
from pickwell.recommend.recommender import Recommender


@dataclass(slots=True)
class RecommendedValue:
    value: str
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

    scores = among_valid(layout, blended.scores[layout.spread(asked_in), np.arange(layout.values)], factors)
    order = rank_within(layout.attribute_of, scores, factors > 0, limit)
    shares = blended.artificial_share[asked_in, np.arange(len(asked_in))].tolist()
    all_orders, all_artificial = layout.totals(np.array([orders, artificial])).astype(int).tolist()
    others_selected = (np.count_nonzero(choices != OPEN) > (choices != OPEN)).tolist()
    has_orders = (recommender.orders.attribute_counts > 0).tolist()
    bases = {
        a: Basis(all_orders[a], all_artificial[a], shares[a], has_orders[a], others_selected[a], sampled)
        for a in attributes.tolist()
    }

    found: dict[int, list[RecommendedValue]] = {attribute: [] for attribute in bases}
    evidence: dict[tuple[Basis, int, int], Evidence] = {}
    owners = layout.attribute_of[order]
    columns = (
        owners,
        order - layout.starts[owners],
        scores[order],
        orders[order].astype(int),
        artificial[order].astype(int),
    )
    for attribute, value, score, ordered, sampled_with in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        key = bases[attribute], ordered, sampled_with
        if (shown := evidence.get(key)) is None:
            shown = evidence[key] = key[0].evidence(ordered, sampled_with)
        found[attribute].append(RecommendedValue(layout.value_ids[attribute][value], score, shown))
    return {layout.attribute_ids[attribute]: values for attribute, values in found.items()}
