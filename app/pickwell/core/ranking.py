"""From evidence to an explained list: the steps that products, films and news share."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]
Positions = NDArray[np.integer]

Amount = TypeVar("Amount", float, NDArray[np.float64], NDArray[np.float32])
Query_contra = TypeVar("Query_contra", contravariant=True)


class Scorer(Protocol[Query_contra]):
    """Scores the candidates of one domain. Choosing among them is left to `rank`."""

    def score(self, query: Query_contra, /) -> Scores:
        """One score for each candidate, by position. Higher is better; NaN is no opinion."""
        ...


def artificial_share(real: Amount, worth: float) -> Amount:
    """The part of a blend that rests on artificial profiles, given the amount of `real` evidence.

    However many were sampled, together they count as `worth` (above 0) real observations: the share
    is 1 with no real evidence, a half at `worth`, and tends to 0.
    """
    return worth / (worth + real)


def blend(real: Scores, artificial: Scores, share: Scores) -> Scores:
    """Scores from the two kinds of profile, worked out apart, with `share` of the say for the artificial."""
    return real + share * (artificial - real)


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


def closest(likeness: Scores) -> list[tuple[int, float]]:
    """What explains each item of a list: the favourite that it is most like, and how much.

    `likeness` is favourites by items.
    """
    return list(zip(likeness.argmax(axis=0).tolist(), likeness.max(axis=0).tolist(), strict=True))
