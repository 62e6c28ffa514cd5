"""Films that people rate at about the same time, which says more than that they rated both."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.movies.ratings import Floats, Indices, Ratings

WINDOW = 30
HALF_CLOSE_GAP = 5
PENALTY, PENALTY_PER_VIEWER = 80, 2.0
ANY_TIME_SHARE = 0.3


@dataclass(frozen=True)
class Sessions:
    common: Indices
    """The most seen films."""
    rows: Indices
    """Each film's place among them, or else their number."""
    regression: Floats
    """EASE among the common films, on closeness in time as well as co-occurrence."""

    @classmethod
    def fit(cls, ratings: Ratings, interest: Floats, user_weights: Floats, common: Indices) -> Self:
        rows = np.full(ratings.film_count, len(common))
        rows[common] = np.arange(len(common))
        # A user with many ratings says less about each pair of them.
        say = np.sqrt(user_weights * 100 / (np.diff(ratings.starts()) + 20))
        any_time = ratings.matrix(interest * say[ratings.users])[:, common]
        gram = ANY_TIME_SHARE * (any_time.T @ any_time).toarray()
        gram += _closeness(ratings, user_weights, rows, len(common))
        audience = ratings.per_film(user_weights[ratings.users])[common]
        gram[np.diag_indices_from(gram)] += (1 + PENALTY_PER_VIEWER) * audience + PENALTY
        inverse = np.linalg.inv(gram)
        return cls(common, rows, -inverse / np.diag(inverse))

    def rows_of(self, films: Indices) -> tuple[Indices, Mask]:
        """The rows of those that are common, and which of the films they are."""
        rows = self.rows[films]
        found = rows < len(self.common)
        return rows[found], found

    def pull(self, films: Indices, others: Indices) -> Floats:
        """Films by others: what each adds to the other's score."""
        size = len(self.common)
        rows, columns = self.rows[films][:, None], self.rows[others]
        return self.regression.take(rows * size + columns, mode="clip") * (np.maximum(rows, columns) < size)


def _closeness(ratings: Ratings, user_weights: Floats, row_of: Indices, count: int) -> Floats:
    """How often, and how closely, one common film follows or precedes another in a user's ratings."""
    # Ratings without a time, or of one moment, come in no order.
    shuffle = np.random.default_rng(0).random(len(ratings.users))
    starts = ratings.starts().tolist()
    order = np.arange(len(shuffle))
    for start, end in pairwise(starts):
        order[start:end] = start + np.lexsort((shuffle[start:end], ratings.times[start:end]))
    # All other films share one more row, which is cut off at the end.
    size = count + 1
    users, rows = ratings.users[order], row_of[ratings.films[order]]
    # A convex fall to zero keeps the matrix positive definite, once the audiences are on its diagonal.
    fall = 1 / (np.arange(WINDOW + 2) + HALF_CLOSE_GAP)
    fall = (fall - fall[-1]) / (fall[0] - fall[-1])
    following = np.zeros(size * size)
    first = np.flatnonzero(rows < count)
    cells, weights, ends = rows[first] * size, user_weights[users[first]], np.take(starts, users[first] + 1)
    for gap in range(1, WINDOW + 1):
        later = first + gap
        np.add.at(following, cells + rows.take(later, mode="clip"), weights * (later < ends) * fall[gap])
    table = following.reshape(size, size)[:-1, :-1].astype(np.float32)
    return np.asarray(table + table.T)
