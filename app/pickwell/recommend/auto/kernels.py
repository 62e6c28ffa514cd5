"""The model's two inner loops. The first axis of an array runs over the queries."""

import numpy as np
from numpy.typing import NDArray

from pickwell.core.compiling import compiled

Singles = NDArray[np.float32]
Positions = NDArray[np.int32]


@compiled
def vote_near(
    values: Positions, selected: Positions, own: Singles, costs: Singles, weights: Singles, votes: Singles
) -> None:
    """For each open attribute, gives the near misses weights that sum to one, and adds those to their values.

    `values` and `weights` run by near miss and attribute. The last place in `votes` is for "no value".
    """
    absent, (queries, misses, attributes) = votes.shape[1] - 1, values.shape
    for query in range(queries):
        held, logits = values[query], weights[query]
        for miss in range(misses):
            line = logits[miss]
            for target in range(attributes):
                line[target] = own[query, miss]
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
def sum_rows(table: Singles, rows: Positions, sums: Singles) -> None:
    """Adds up each query's rows of the table. Negative is no row."""
    for query in range(len(rows)):
        total = sums[query]
        for position in range(rows.shape[1]):
            if rows[query, position] >= 0:
                line = table[rows[query, position]]
                for column in range(len(total)):
                    total[column] += line[column]
