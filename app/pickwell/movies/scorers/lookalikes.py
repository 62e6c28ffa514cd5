"""Votes of the users from whose films a history could most likely have been drawn."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from pickwell.movies.algebra import sum_rows
from pickwell.movies.ratings import Floats, Indices, Ratings
from pickwell.recommend.neighbours import nearest

VOTERS = 100
SMOOTHING = 100
"""Each user counts as having also seen this many films, in proportion to their popularity."""
SHARPNESS = 0.65
FULL_EVIDENCE = 5
"""Films of one history are far from independent, so beyond this many each counts for less."""


@dataclass(frozen=True)
class Lookalikes:
    seen: csr_array
    surprise: csr_array
    """Films by users: how much likelier the film is for a user who has seen it, as a logarithm."""
    log_sizes: Floats
    log_weights: Floats

    @classmethod
    def fit(cls, ratings: Ratings, user_weights: Floats, shares: Floats) -> Self:
        sizes = np.diff(ratings.starts()).astype(np.float32)
        surprise = np.log1p(1 / (SMOOTHING * shares + 1e-3))
        return cls(
            ratings.matrix(),
            ratings.matrix(surprise[ratings.films]).T.tocsr(),
            np.log(sizes + SMOOTHING),
            np.log(user_weights) - 0.3 * np.log(sizes + SMOOTHING / 2),
        )

    def votes(self, films: Indices, weights: Floats) -> Floats:
        amount = float(weights.sum())
        likelihood = sum_rows(self.surprise, films, weights) - amount * self.log_sizes
        evidence = self.log_weights + SHARPNESS * likelihood / max(amount / FULL_EVIDENCE, 1) ** 0.75
        voters = nearest(evidence, VOTERS)
        return sum_rows(self.seen, voters, np.exp(evidence[voters] - evidence.max(initial=-np.inf)))
