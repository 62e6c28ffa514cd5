"""Choosing the nearest neighbours, whatever the measure of similarity."""

import numpy as np
from numpy.typing import NDArray

from pickwell.core.scorer import Positions


def nearest(similarity: NDArray[np.number], k: int, counts: NDArray[np.number] | None = None) -> Positions:
    """Positions, ascending, of the `k` most similar profiles and of all that tie with the k-th.

    Keeping ties makes the result independent of storage order. `counts` says how many profiles, at
    least one, each position stands for. A similarity of NaN or minus infinity is never a neighbour.
    """
    if k <= 0:
        return np.empty(0, dtype=np.intp)
    # Array methods, as numpy's functions of the same names take longer than the work on a short list.
    known = similarity[similarity > -np.inf] if similarity.dtype.kind == "f" else similarity.copy()
    chosen: Positions
    if len(known) > k:
        known.partition(-k)
        chosen = (similarity >= known[-k]).nonzero()[0]
    else:
        chosen = (similarity > -np.inf).nonzero()[0]
    if counts is None or not len(chosen):
        return chosen
    close = similarity[chosen]
    order = np.argsort(close, kind="stable")[::-1]
    last = min(int(np.searchsorted(np.cumsum(counts[chosen[order]]), k)), len(order) - 1)
    return chosen[np.flatnonzero(close >= close[order[last]])]
