"""Rating scales. The algorithms work in stars: any scale stretched to run from 1 to 5."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pickwell.base.errors import InvalidInputError

LOWEST_STARS, MIDDLE_STARS, LIKED_STARS, HIGHEST_STARS = 1.0, 3.0, 4.0, 5.0
STAR_SPAN = HIGHEST_STARS - LOWEST_STARS

Value = TypeVar("Value", float, NDArray[Any])


@dataclass(frozen=True, slots=True)
class Scale:
    low: float
    high: float

    @property
    def step(self) -> float:
        """The usual gap between two ratings. Values in between are accepted too."""
        return 1.0 if self.low % 1 == self.high % 1 == 0 else 0.5

    def stars(self, rating: Value) -> Value:
        stars: Value = LOWEST_STARS + STAR_SPAN * (rating - self.low) / (self.high - self.low)
        return stars

    def rating(self, stars: NDArray[Any]) -> NDArray[np.float64]:
        within = np.minimum(np.maximum(stars, LOWEST_STARS, dtype=np.float64), HIGHEST_STARS)
        return np.asarray(self.low + (within - LOWEST_STARS) * ((self.high - self.low) / STAR_SPAN))

    def convert(self, rating: float, source: "Scale") -> float:
        """A rating given on another scale. 8 out of 10 is 4 out of 5, wherever the scales start."""
        if source == self:
            return rating
        if min(source.low, self.low) >= 0:
            return max(rating * self.high / source.high, self.low)
        return self.low + (rating - source.low) / (source.high - source.low) * (self.high - self.low)

    def check(self, rating: float, field: str) -> None:
        if not self.low <= rating <= self.high:
            raise InvalidInputError(f"Ratings run from {self}, not {rating:g}.", field=field, value=rating)

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"


HALF_STARS = Scale(0.5, 5)
WHOLE_STARS = Scale(1, 5)
OUT_OF_TEN = Scale(1, 10)
_USUAL = (HALF_STARS, Scale(0, 5), OUT_OF_TEN, Scale(0, 10), Scale(0, 100))
RARE_SHARE, FEW = 0.01, 3
ENOUGH_TO_REACH_THE_TOP = 100


def stray(ratings: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Ratings that look mistyped, as 45 for 4.5: beyond the scale of the rest, and rare, or few and far."""
    filled = np.count_nonzero(~np.isnan(ratings))
    for top in sorted({scale.high for scale in _USUAL}):
        beyond = (ratings < 0) | (ratings > top)
        count = np.count_nonzero(beyond)
        if count <= RARE_SHARE * filled or (
            count <= min(FEW, filled / 2) and ratings[beyond].min() > 2 * top
        ):
            return beyond
    return np.zeros(len(ratings), bool)


def scale_of(ratings: NDArray[np.float64]) -> Scale:
    """The narrowest usual scale that holds the ratings, since a small file may not reach both ends."""
    if not len(ratings):
        return HALF_STARS
    low, high = float(ratings.min()), float(ratings.max())
    whole = (Scale(0, 1), WHOLE_STARS) if not (ratings % 1).any() else ()
    holding = (scale for scale in (*whole, *_USUAL) if scale.low <= low and high <= scale.high)
    scale = next(holding, Scale(min(low, 0), max(high, 0)))
    # Among so many, somebody liked a film: ratings that end at 7 are not out of 10.
    if len(ratings) >= ENOUGH_TO_REACH_THE_TOP and low < high and scale.stars(high) < LIKED_STARS:
        return Scale(scale.low, float(np.ceil(high)))
    return scale
