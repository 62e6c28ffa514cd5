"""The steps of a prediction from ids. The first axis of an array runs over the queries."""

import numpy as np
from numpy.typing import NDArray

from pickwell.core.compiling import compiled
from pickwell.recommend.kernels import Rows, Weights

Singles = NDArray[np.float32]
Positions = NDArray[np.int32]


@compiled
def vote_near(
    near: Rows,
    values: Positions,
    selected: Positions,
    own: Singles,
    costs: Singles,
    weights: Singles,
    votes: Singles,
) -> None:
    """For each open attribute, gives the near misses weights that sum to one, and adds those to their values.

    `values` and `weights` run by near miss and attribute, and `own` by profile.
    The last place in `votes` is for "no value".
    """
    absent, (queries, misses, attributes) = votes.shape[1] - 1, values.shape
    for query in range(queries):
        held, logits = values[query], weights[query]
        for miss in range(misses):
            line, start = logits[miss], own[near[query, miss]]
            for target in range(attributes):
                line[target] = start
            for attribute in range(attributes):
                if held[miss, attribute] != selected[query, attribute] != absent:
                    for target in range(attributes):
                        line[target] -= costs[attribute, target]
        for target in range(attributes):
            if selected[query, target] == absent:
                highest, total = logits[0, target], np.float32(0)
                for miss in range(misses):
                    highest = max(highest, logits[miss, target])
                for miss in range(misses):
                    # The bound keeps exp() away from subnormal numbers, which are slow.
                    logits[miss, target] = np.exp(max(logits[miss, target] - highest, np.float32(-40)))
                    total += logits[miss, target]
                for miss in range(misses):
                    logits[miss, target] /= total
                    votes[query, np.uint32(held[miss, target])] += logits[miss, target]


@compiled
def make_guess(
    starts: Rows,
    slots: Positions,
    selected: Positions,
    pair_terms: Singles,
    dampings: Singles,
    pair_logits: Singles,
    guess: Singles,
) -> None:
    """Adds the selections' rows of `pair_terms` to the logits in `guess`, and makes shares of those."""
    for query in range(len(guess)):
        sums, logits, count = pair_logits[query], guess[query], 0
        for value in selected[query]:
            if slots[value] >= 0:
                line, count = pair_terms[slots[value]], count + 1
                for column in range(len(sums)):
                    sums[column] += line[column]
        for column in range(len(sums)):
            sums[column] *= dampings[count]
        for attribute in range(len(starts) - 1):
            own, highest, total = range(starts[attribute], starts[attribute + 1]), -np.inf, 0.0
            for value in own:
                if slots[value] >= 0:
                    logits[value] += sums[slots[value]]
                highest = max(highest, logits[value])
            for value in own:
                logits[value] = np.exp(np.float32(max(logits[value] - highest, -60)))
                total += logits[value]
            for value in own:
                logits[value] /= total


@compiled
def add_votes(
    starts: Rows,
    exact: Weights,
    outdated_weight: float,
    guess: Singles,
    least_guess_votes: Singles,
    growth: float,
    probabilities: Weights,
) -> None:
    """The exact matches vote, and the guess counts for a few votes more."""
    for query in range(len(guess)):
        votes = probabilities[query]
        for attribute in range(len(starts) - 1):
            own, voters = range(starts[attribute], starts[attribute + 1]), 0.0
            for value in own:
                votes[value] = exact[query, 0, value] + outdated_weight * exact[query, 1, value]
                voters += votes[value]
            worth = least_guess_votes[attribute] * ((1 + voters) ** growth if voters else 1.0)
            for value in own:
                votes[value] = (votes[value] + worth * guess[query, value]) / (voters + worth)
