"""Finds the stored profiles that a set of selections rests on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pickwell.recommend import kernels
from pickwell.recommend.kernels import Rows
from pickwell.recommend.layout import Floats
from pickwell.recommend.profiles import Profiles, thin

NEAR_MISSES = 48


@dataclass(frozen=True, slots=True, eq=False)
class Matches:
    """The first axis of every array runs over the queries."""

    queries: NDArray[np.int32]
    exact: Floats
    """Votes, on the flat axis, of the profiles that share every selection: current ones, then outdated."""
    near: Rows
    """The closest other profiles, or -1."""


def find_matches(profiles: Profiles, queries: NDArray[np.int32], targets: Sequence[Rows]) -> Matches:
    """`targets` lists, for each query, the attributes whose votes are needed."""
    exact = np.zeros((len(queries), 2, profiles.layout.values))
    near = np.full((len(queries), NEAR_MISSES), -1)
    found = np.empty(len(profiles), dtype=np.int64)
    for position, (query, attributes) in enumerate(zip(queries, targets, strict=True)):
        count = kernels.split_matches(profiles.mismatches(query), found, near[position])
        rows, weights = thin(found[:count], profiles.weights)
        if profiles.any_outdated:
            outdated = profiles.outdated[rows]
            exact[position, 1] = profiles.tally(rows[outdated], weights[outdated], attributes)
            rows, weights = rows[~outdated], weights[~outdated]
        exact[position, 0] = profiles.tally(rows, weights, attributes)
    return Matches(queries, np.divide(exact, profiles.unit, out=exact), near)
