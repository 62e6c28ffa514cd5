"""What people like lately."""

import numpy as np

from pickwell.movies.ratings import Floats, Ratings
from pickwell.movies.scale import LIKED_STARS

YEAR_SECONDS = 365.25 * 24 * 3600


def freshness(ratings: Ratings, half_life: float) -> Floats:
    """A weight for each rating, halved whenever `half_life` of all ratings have followed it.

    Counting ratings, not days, keeps an old import from vanishing when the first visitor arrives.
    """
    _, moment_of, counts = np.unique(ratings.times, return_inverse=True, return_counts=True)
    later = 1 - counts.cumsum() / max(len(ratings.times), 1)
    return np.asarray(0.5 ** (later / half_life), np.float32)[moment_of]


def recent_likes(ratings: Ratings, half_life: float) -> Floats:
    """Each film's likes, weighted by freshness. Those of a user with many ratings count for less."""
    say = 10 / np.sqrt(np.diff(ratings.starts()) + 20)
    return ratings.per_film(
        freshness(ratings, half_life) * say[ratings.users] * (ratings.stars >= LIKED_STARS)
    )


def present_year(ratings: Ratings) -> float:
    """When the latest ratings were given, whatever a few mistyped dates say."""
    return 1970 + float(np.quantile(ratings.times, 0.99)) / YEAR_SECONDS if len(ratings.times) else 1970
