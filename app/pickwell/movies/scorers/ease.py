"""EASE (Steck, 2019), without its films-by-films matrix.

By the Woodbury identity, an unseen film j scores x_j' M X q / (1 - x_j' M x_j), where M is the inverse
of X X' + penalty. M is kept as the leading eigenvectors of X X', with one value for all the others,
so it is exact when there are no more users than axes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from pickwell.movies.algebra import principal_axes, sum_rows
from pickwell.movies.ratings import Floats, Indices

MOST_AXES, FEWEST_AXES = 200, 32
AXIS_CELLS = 2_000_000


@dataclass(frozen=True)
class Ease:
    """Several models at once, one for each penalty."""

    by_film: csr_array
    axes: Floats
    on_axes: Floats
    off_axes: Floats
    gains: Floats

    @classmethod
    def fit(cls, by_user: csr_array, penalties: Sequence[float]) -> Self:
        users = by_user.shape[0]
        axes, values = principal_axes(by_user, min(max(AXIS_CELLS // max(users, 1), FEWEST_AXES), MOST_AXES))
        by_film = by_user.T.tocsr()
        lengths = by_film.power(2).sum(axis=1)
        rest = max(lengths.sum() - values.sum(), 0) / max(users - len(values), 1)
        penalty = np.array(penalties, np.float32)[:, None]
        off_axes = 1 / (penalty + np.float32(rest))
        on_axes = 1 / (penalty + values) - off_axes
        leverage = on_axes @ np.square(by_film @ axes).T + off_axes * lengths
        return cls(by_film, axes, on_axes, off_axes, 1 / np.maximum(1 - leverage, 0.05))

    def scores(self, films: Indices, weights: Floats) -> Floats:
        """A row for each penalty. Only the scores of other films than `films` mean anything."""
        overlap = sum_rows(self.by_film, films, weights)
        votes = (self.on_axes * (overlap @ self.axes)) @ self.axes.T + self.off_axes * overlap
        return np.asarray(np.stack([self.by_film @ row for row in votes]) * self.gains)
