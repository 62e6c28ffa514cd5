"""Who sees which films, along the leading axes of the users-by-films matrix X. Two signals stand on it.

EASE (Steck, 2019) regresses each film on all the others. By the Woodbury identity, it scores an unseen
film j as x_j' M X q / (1 - x_j' M x_j), where M is the inverse of X X' + penalty. Taken along the axes,
that needs no films-by-films matrix, and it is exact when there are no more users than axes.

Look-alikes are the users from whose films a history could most likely have been drawn. They vote.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from pickwell.core.ranking import nearest
from pickwell.movies.algebra import principal_axes, sum_rows
from pickwell.movies.ratings import Floats, Indices, Ratings

MOST_AXES, FEWEST_AXES = 200, 32
AXIS_CELLS = 6_000_000
VOTERS = 100
SMOOTHING = 100
"""Each user counts as having also seen this many films, in proportion to their popularity."""
SHARPNESS = 0.65
FULL_EVIDENCE = 5
"""The films of one history are far from independent, so beyond this many each counts for less."""


@dataclass(frozen=True)
class Audiences:
    """Its methods give directions. A film's score is the dot product of its coordinates with one."""

    user_axes: Floats
    coordinates: Floats
    damping: Floats
    """Penalties by axes."""
    surprise: csr_array
    """Films by users: how much likelier the film is for a user who has seen it, as a logarithm."""
    log_sizes: Floats
    log_weights: Floats

    @classmethod
    def fit(
        cls,
        ratings: Ratings,
        interest: Floats,
        user_weights: Floats,
        shares: Floats,
        penalties: Sequence[float],
    ) -> Self:
        # A row's weight enters X'X squared.
        row_scales = np.sqrt(user_weights)
        by_user = ratings.matrix(interest * row_scales[ratings.users])
        axes, values = principal_axes(
            by_user, min(max(AXIS_CELLS // max(ratings.user_count, 1), FEWEST_AXES), MOST_AXES)
        )
        sizes = np.diff(by_user.indptr).astype(np.float32)
        surprise = np.log1p(1 / (SMOOTHING * shares + 1e-3))
        return cls(
            axes,
            by_user.T @ axes,
            1 / (values + np.array(penalties, np.float32)[:, None]),
            ratings.matrix(surprise[ratings.films]).T.tocsr(),
            np.log(sizes + SMOOTHING),
            np.log(row_scales) - 0.3 * np.log(sizes + SMOOTHING / 2),
        )

    def ease(self, films: Indices, weights: Floats) -> Floats:
        """A direction for each penalty. The scores are still to be multiplied by `ease_gains`."""
        return np.asarray(self.damping * (weights @ self.coordinates.take(films, 0)))

    def ease_gains(self) -> Floats:
        return np.asarray(1 / np.maximum(1 - self.damping @ np.square(self.coordinates).T, 0.05))

    def lookalikes(self, films: Indices, weights: Floats) -> Floats:
        amount = float(weights.sum())
        likelihood = sum_rows(self.surprise, films, weights) - amount * self.log_sizes
        evidence = self.log_weights + likelihood * (SHARPNESS / max(amount / FULL_EVIDENCE, 1) ** 0.75)
        voters = nearest(evidence, VOTERS)
        says = evidence[voters]
        return np.asarray(np.exp(says - says.max(initial=-np.inf)) @ self.user_axes.take(voters, 0))
