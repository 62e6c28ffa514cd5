"""The learners' inner loops, over the arrays of a `Library`. Compiled on first use."""

from typing import cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from pickwell.core.compiling import Function, compiled

Floats = NDArray[np.float32]
Integers = NDArray[np.int32]
Rows = NDArray[np.int64]

SMALLEST_STEP = 0.01


def _summing(function: Function) -> Function:
    """Compiled with leave to add in any order, and so several at a time."""
    return cast(Function, njit(cache=True, nogil=True, fastmath=True)(function))


@_summing
def _dot(starts: Rows, terms: Integers, values: Floats, row: int, vector: Floats) -> np.float32:
    total = np.float32(0)
    # Unsigned, which spares numba its test for negative indexes.
    for place in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        total += values[place] * vector[np.uint32(terms[place])]
    return total


@compiled
def dot_rows(starts: Rows, terms: Integers, values: Floats, rows: Rows, vector: Floats) -> Floats:
    products = np.empty(len(rows), np.float32)
    for position in range(len(rows)):
        products[position] = _dot(starts, terms, values, rows[position], vector)
    return products


@compiled
def descend(
    starts: Rows,
    terms: Integers,
    values: Floats,
    rows: Rows,
    targets: Floats,
    multipliers: Floats,
    vector: Floats,
    slack: float,
    only_support: bool,
) -> float:
    """One sweep of dual coordinate descent on a squared hinge loss. Returns the largest step.

    A row with a positive target is held at or above it, and any other at or below zero. The newest rows
    go first, since the older ones must then adjust to them.
    """
    largest = 0.0
    for position in range(len(rows) - 1, -1, -1):
        row, old = rows[position], multipliers[position]
        if only_support and old == 0:
            continue
        new = old + (targets[position] - _dot(starts, terms, values, row, vector) - slack * old) / (1 + slack)
        if (new > 0) != (targets[position] > 0):
            new = 0.0
        step = np.float32(new - old)
        if abs(step) > SMALLEST_STEP:
            multipliers[position] = new
            largest = max(largest, abs(float(step)))
            for place in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                vector[np.uint32(terms[place])] += step * values[place]
    return largest


@_summing
def weighted_projections(
    starts: Rows,
    terms: Integers,
    counts: Floats,
    rows: Rows,
    summed: Floats,
    containing: Integers,
    idf_by_frequency: Floats,
) -> Floats:
    """The length of `summed` along each row, with both weighted by idf."""
    projections = np.zeros(len(rows), np.float32)
    for position in range(len(rows)):
        product = squares = 0.0
        for place in range(starts[rows[position]], starts[rows[position] + 1]):
            idf = idf_by_frequency[containing[terms[place]]]
            product += counts[place] * idf * summed[terms[place]] * idf
            squares += (counts[place] * idf) ** 2
        if squares > 0:
            projections[position] = product / squares**0.5
    return projections
