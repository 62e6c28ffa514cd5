"""Films that people rate at about the same time, which says more than that they rated both."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pickwell.movies.algebra import largest
from pickwell.movies.ratings import Floats, Indices, Ratings

WINDOW = 30
HALF_CLOSE_GAP = 5
COMMON_FILMS = 1600
PENALTY, PENALTY_PER_VIEWER = 60, 1.5


@dataclass(frozen=True)
class Sessions:
    film_count: int
    common: Indices
    """The most seen films, ascending."""
    regression: Floats
    """EASE among the common films, with closeness in place of co-occurrence."""

    @classmethod
    def fit(cls, ratings: Ratings, user_weights: Floats) -> Self:
        audience = ratings.per_film(user_weights[ratings.users])
        common = np.sort(largest(audience, COMMON_FILMS)).astype(np.int32)
        gram = _closeness(ratings, user_weights, common)
        np.fill_diagonal(gram, (1 + PENALTY_PER_VIEWER) * audience[common] + PENALTY)
        inverse = np.linalg.inv(gram)
        return cls(ratings.film_count, common, -inverse / np.diag(inverse))

    def regress(self, films: Indices, weights: Floats) -> Floats:
        scores = np.zeros(self.film_count, np.float32)
        rows, found = self._rows_of(films)
        scores[self.common] = weights[found] @ self.regression[rows]
        return scores

    def pull(self, films: Indices, others: Indices) -> Floats:
        """Films by others: what each adds to the other's score in `regress`."""
        (rows, films_found), (columns, others_found) = self._rows_of(films), self._rows_of(others)
        pulls = np.zeros((len(films), len(others)), np.float32)
        pulls[films_found[:, None], others_found] = self.regression[rows[:, None], columns]
        return pulls

    def _rows_of(self, films: Indices) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows of those that are common, and which of the films they are."""
        rows = np.searchsorted(self.common, films)
        found = np.flatnonzero(np.searchsorted(self.common, films, side="right") > rows)
        return rows[found], found


def _closeness(ratings: Ratings, user_weights: Floats, common: Indices) -> Floats:
    """How often, and how closely, one common film follows or precedes another in a user's ratings."""
    # Ratings without a time, or of one moment, come in no order.
    shuffle = np.random.default_rng(0).random(len(ratings.users))
    order = np.lexsort((shuffle, ratings.times, ratings.users))
    # All other films share one more row, which is cut off at the end.
    size = len(common) + 1
    row_of = np.full(ratings.film_count, len(common))
    row_of[common] = np.arange(len(common))
    users, rows = ratings.users[order], row_of[ratings.films[order]]
    # A convex fall to zero keeps the matrix positive definite, once the audiences are on its diagonal.
    fall = 1 / (np.arange(WINDOW + 2) + HALF_CLOSE_GAP)
    fall = (fall - fall[-1]) / (fall[0] - fall[-1])
    following = np.zeros(size * size)
    for gap in range(1, WINDOW + 1):
        weights = (users[gap:] == users[:-gap]) * user_weights[users[gap:]] * fall[gap]
        np.add.at(following, rows[:-gap] * size + rows[gap:], weights)
    table = following.reshape(size, size)[:-1, :-1].astype(np.float32)
    return table + table.T
