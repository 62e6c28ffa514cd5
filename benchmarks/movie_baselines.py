"""What the film benchmarks' peers share, whether or not benchmarks/peers.txt is installed."""

import numpy as np

from pickwell.movies.scale import LIKED_STARS

INPUTS = {
    "seen": np.ones_like,
    "liked": lambda stars: (stars >= LIKED_STARS).astype(np.float32),
    "rated": lambda stars: stars / LIKED_STARS,
}
"""What a ranker may be told of a rating."""


def ease_scores(seen, given, penalty):
    """Exact EASE (Steck, 2019). The Woodbury identity makes the inverse users by users."""
    inverse = np.linalg.inv((seen @ seen.T).toarray() + penalty * np.eye(seen.shape[0]))
    projected = seen.T @ inverse.astype(np.float32)
    leverage = seen.T.multiply(projected).sum(axis=1)
    return (given @ projected) @ seen / (1 - leverage)
