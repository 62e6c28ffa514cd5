"""What people like lately."""

import numpy as np

from pickwell.movies.ratings import Floats, Ratings
from pickwell.movies.scale import LIKED_STARS

YEAR_SECONDS = 365.25 * 24 * 3600


def freshness(ratings: Ratings, half_life: float) -> Floats:
    """A weight for each rating, halved whenever `half_life` of all ratings have followed it.

    Counting ratings, not days, keeps an old import from vanishing when the first visitor arrives.
    """
    _, moments, counts = np.unique(ratings.times, return_inverse=True, return_counts=True)
    later = 1 - counts.cumsum() / max(len(moments), 1)
    return np.asarray(0.5 ** (later / half_life), np.float32)[moments]


def recent_likes(ratings: Ratings, half_life: float) -> Floats:
    """For each film. A user with many ratings says less with each."""
    say = 10 / np.sqrt(np.diff(ratings.starts()) + 20)
    return ratings.per_film(
        freshness(ratings, half_life) * say[ratings.users] * (ratings.stars >= LIKED_STARS)
    )


def present_year(ratings: Ratings) -> float:
    """When the latest ratings were given, whatever a few mistyped dates say."""
    return 1970 + float(np.quantile(ratings.times, 0.99)) / YEAR_SECONDS if len(ratings.times) else 1970
