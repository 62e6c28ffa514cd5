"""Films that are liked by the same people: the cosine between their audiences."""

import numpy as np
from scipy.sparse import csr_array

from pickwell.movies.algebra import sum_rows
from pickwell.movies.ratings import Floats, History, Indices
from pickwell.movies.scale import MIDDLE_STARS

FEW_FANS = 5
"""Added to each audience, or two films with one and the same fan would be a perfect match."""


class ItemToItem:
    def __init__(self, likes: csr_array) -> None:
        """`likes` is users by films, with a one for each like."""
        self._by_user, self._by_film = likes, likes.T.tocsr()
        self._scale: Floats = 1 / np.sqrt(np.diff(self._by_film.indptr).astype(np.float32) + FEW_FANS)

    def score(self, history: History) -> Floats:
        weights = (history.stars - MIDDLE_STARS) * self._scale[history.films]
        return self._scale * self._through_fans(history.films, weights)

    def with_film(self, film: int) -> tuple[Floats, Floats]:
        """For every film: how many of this one's fans like it too, and the cosine."""
        shared = self._through_fans(np.array([film]), np.ones(1, np.float32))
        return shared, shared * self._scale * self._scale[film]

    def _through_fans(self, films: Indices, weights: Floats) -> Floats:
        fans = sum_rows(self._by_film, films, weights)
        found = np.flatnonzero(fans)
        return sum_rows(self._by_user, found, fans[found])
