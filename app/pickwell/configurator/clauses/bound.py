"""A floor for the cost of builds, from the linear relaxation of the clauses.

Every clause is a core. The relaxation's dual solution tells how much weight each should take, which the
search for cores could only guess at. Any weights restate the costs exactly, so neither rounding nor the
choices for which they were found can make an answer wrong.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pickwell.configurator.kernels.native import Ints

MOST_ITERATIONS = 10_000


class Bound(NamedTuple):
    floor: int
    weights: Ints
    """By variable: what is left of its price."""
    cores: Ints
    """One after another: a weight, a size, how many of its literals the floor has paid for, and those."""


class Relaxation:
    def __init__(self, literals: Ints, sizes: Ints, prices: Ints) -> None:
        """For clauses of these sizes, whose literals stand one after another."""
        owners, is_negative = np.repeat(np.arange(len(sizes)), sizes), literals & 1
        self._literals, self._sizes, self._prices = literals, sizes, prices
        self._signs = csr_array((1 - 2 * is_negative, (owners, literals >> 1)), (len(sizes), len(prices)))
        self._needed = 1 - np.bincount(owners, is_negative, len(sizes)).astype(np.int64)

    def bound(self, facts: Ints) -> Bound | None:
        """At its best where these literals are true. `None` without prices, or without an optimum."""
        prices, sizes = self._prices, self._sizes
        if not prices.any() or not len(sizes):
            return None
        from scipy.optimize import linprog

        scale, ranges = float(np.median(prices[prices > 0])), np.tile([0, 1], (len(prices), 1))
        ranges[facts >> 1] = 1 - (facts[:, None] & 1)
        options = {"maxiter": MOST_ITERATIONS}
        result = linprog(
            prices / scale, -self._signs, -self._needed, bounds=ranges, method="highs-ds", options=options
        )
        if result.status != 0:
            return None
        duals = np.rint(np.clip(-result.ineqlin.marginals * scale, 0, prices.sum())).astype(np.int64)
        weights, ends = prices - self._signs.T @ duals, np.cumsum(sizes)
        cores = [
            [duals[clause], sizes[clause], 1, *self._literals[ends[clause] - sizes[clause] : ends[clause]]]
            for clause in np.flatnonzero((duals > 0) & (sizes > 1))
        ]
        # A negative weight is paid in advance, and then falls on the variable's being false.
        cores += [[-weights[variable], 1, 0, 2 * variable + 1] for variable in np.flatnonzero(weights < 0)]
        floor = int(duals @ self._needed + weights[weights < 0].sum())
        return Bound(
            floor, np.maximum(weights, 0), np.array([word for core in cores for word in core], np.int64)
        )
