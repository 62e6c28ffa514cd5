"""Opinions as arrays: one user's, which is every scorer's query, and everybody's."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from pickwell.base.arrays import Mask
from pickwell.core.ranking import rank_within
from pickwell.movies.scale import MIDDLE_STARS

Floats = NDArray[np.float32]
Indices = NDArray[np.integer]
Selection = Indices | slice
EVERY_FILM = slice(None)

VOTES_PER_SOURCE = 3
"""Cookies cost nothing, so all the visitors at one address count as this many for each film."""
VIEWERS_PER_SOURCE = 20
"""Only this many viewers at one address are learned from, or a crowd of them would make the prior fade."""


@dataclass(frozen=True, slots=True)
class History:
    films: Indices
    """Positions in the catalogue, each at most once."""
    stars: Floats
    explicit: Mask
    """False where the stars were inferred from events."""

    @classmethod
    def of(cls, films: ArrayLike, stars: ArrayLike, explicit: ArrayLike = True) -> Self:
        positions = np.asarray(films, np.intp)
        return cls(positions, np.asarray(stars, np.float32), np.full(len(positions), explicit, bool))

    def rated(self) -> "History":
        if self.explicit.all():
            return self
        return History(self.films[self.explicit], self.stars[self.explicit], self.explicit[self.explicit])

    def __len__(self) -> int:
        return len(self.films)


@dataclass(frozen=True)
class Ratings:
    """Sorted by user, then film. Users are numbered from 0 without gaps."""

    users: Indices
    films: Indices
    stars: Floats
    explicit: Mask
    times: NDArray[np.float64]
    """Seconds since 1970, or 0 where unknown."""
    film_count: int

    @classmethod
    def of(
        cls,
        users: ArrayLike,
        films: ArrayLike,
        stars: ArrayLike,
        film_count: int,
        times: ArrayLike = 0.0,
        explicit: ArrayLike = True,
    ) -> Self:
        """From any order and any numbering of the users. A user has at most one opinion of a film."""
        numbered = np.unique(np.asarray(users), return_inverse=True)[1].astype(np.int32)
        positions = np.asarray(films, np.int32)
        order = np.argsort(numbered.astype(np.int64) * film_count + positions, kind="stable")
        return cls(
            numbered[order],
            positions[order],
            np.asarray(stars, np.float32)[order],
            np.full(len(order), explicit, bool)[order],
            np.full(len(order), times, np.float64)[order],
            film_count,
        )

    @property
    def user_count(self) -> int:
        return int(self.users[-1]) + 1 if len(self.users) else 0

    def starts(self) -> Indices:
        """Where each user's ratings start, and where the last one's end."""
        return np.searchsorted(self.users, np.arange(self.user_count + 1, dtype=np.int32)).astype(np.int32)

    def take(self, chosen: Mask) -> "Ratings":
        """Users who are left without a rating drop out, and the rest are numbered anew."""
        users = self.users[chosen]
        numbered = (np.diff(users, prepend=users[:1]) > 0).cumsum(dtype=np.int32)
        kept = (self.films[chosen], self.stars[chosen], self.explicit[chosen], self.times[chosen])
        return Ratings(numbered, *kept, self.film_count)

    def sample(self, count: int) -> "Ratings":
        """About this many ratings, as those of random users."""
        if len(self.users) <= count:
            return self
        shuffled = np.random.default_rng(0).permutation(self.user_count)
        return self.take((shuffled < self.user_count * count / len(self.users))[self.users])

    def rated(self) -> "Ratings":
        return self if self.explicit.all() else self.take(self.explicit)

    def followed_by(self, other: "Ratings") -> "Ratings":
        return Ratings(
            np.concatenate([self.users, other.users + self.user_count]),
            np.concatenate([self.films, other.films]),
            np.concatenate([self.stars, other.stars]),
            np.concatenate([self.explicit, other.explicit]),
            np.concatenate([self.times, other.times]),
            self.film_count,
        )

    def matrix(self, values: ArrayLike = 1.0) -> csr_array:
        """Users by films, holding one of `values` for each rating."""
        data = np.full(len(self.films), values, np.float32)
        return csr_array((data, self.films, self.starts()), shape=(self.user_count, self.film_count))

    def per_film(self, weights: NDArray[np.floating] | Mask | None = None) -> Floats:
        """The number of ratings of each film, or the sum of their weights."""
        return np.bincount(self.films, weights, self.film_count).astype(np.float32)

    def history(self, rows: NDArray[np.integer]) -> History:
        """From rows of one user."""
        return History(self.films[rows], self.stars[rows], self.explicit[rows])


def counted(users: Indices, films: Indices, source_of: Mapping[int, int]) -> Mask:
    """Which opinions are learned from. At each source, the viewers who have given most go first."""
    rows = np.isin(users, list(source_of)).nonzero()[0]
    viewers, viewer_at, sizes = np.unique(users[rows], return_inverse=True, return_counts=True)
    sources = np.array([source_of[viewer] for viewer in viewers.tolist()], np.int64)
    standing = sizes - np.linspace(0, 0.5, len(sizes))  # Of equals, the earliest, for every film alike.
    chosen = np.isin(viewer_at, rank_within(sources, standing, np.ones(len(sizes), bool), VIEWERS_PER_SOURCE))
    votes = rank_within(sources[viewer_at] << 32 | films[rows], standing[viewer_at], chosen, VOTES_PER_SOURCE)
    kept = np.ones(len(users), bool)
    kept[np.delete(rows, votes)] = False
    return kept


class Predictor(ABC):
    """A scorer whose scores are ratings."""

    @abstractmethod
    def predict(self, history: History, films: Selection) -> Floats:
        """Predicted stars, which may lie outside the scale."""

    def score(self, history: History) -> Floats:
        return self.predict(history, EVERY_FILM)


def own_mean(rated: History) -> float:
    return float(rated.stars.mean()) if len(rated) else MIDDLE_STARS
