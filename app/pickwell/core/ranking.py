"""From scores to an ordered list."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pickwell.core.neighbours import nearest
from pickwell.core.scorer import Positions, Scores


def rank(
    scores: Scores,
    n: int | None = None,
    *,
    exclude: Positions | Sequence[int] = (),
    allowed: NDArray[np.bool_] | None = None,
) -> Positions:
    """Positions of the best `n` candidates, best first, leaving out NaN and minus infinity.

    Ties go to the lower position, so a longer list always starts with the shorter one.
    """
    if allowed is not None or len(exclude):
        scores = scores.copy() if allowed is None else np.where(allowed, scores, -np.inf)
        scores[np.asarray(exclude, dtype=np.intp)] = -np.inf
    best = nearest(scores, len(scores) if n is None else n)
    return best[(-scores[best]).argsort(kind="stable")[:n]]


def rank_within(
    groups: Positions, scores: Scores, allowed: NDArray[np.bool_], n: int | None = None
) -> Positions:
    """`rank` for each group in turn, in one pass. `groups` gives each candidate's."""
    candidates = allowed.nonzero()[0]
    order = candidates[np.lexsort((-scores[candidates], groups[candidates]))]
    if n is None:
        return order
    owners = groups[order]
    # A candidate is beyond its group's first n if the one n places before it is of the same group.
    return np.concatenate([order[:n], order[n:][owners[n:] != owners[: max(len(owners) - n, 0)]]])
