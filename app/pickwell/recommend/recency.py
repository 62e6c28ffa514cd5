"""Recent orders count for more than old ones."""

from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from pickwell.recommend.kernels import Weights

HALF_LIFE_DAYS = 180
LASTING_WEIGHT = 0.02
"""What is left of the oldest order, so that a few new ones cannot erase a long history."""
STEP_DAYS = 30


def known_days(days: NDArray[np.datetime64], today: date) -> NDArray[np.datetime64]:
    """A sale with no date, or one in the future, counts from the day on which it was stored."""
    return np.fmin(days, np.datetime64(today, "D"))


def present_for(newest: date) -> np.datetime64:
    """The day from which ages are counted. It moves in steps, so most orders change no other's weight."""
    return np.datetime64(newest + timedelta(-newest.toordinal() % STEP_DAYS), "D")


def aged(weights: Weights, counts: Weights, since: np.datetime64, present: np.datetime64) -> Weights:
    """What the summed weights of so many sales have become."""
    lasting = LASTING_WEIGHT * counts
    return lasting + (weights - lasting) * (recency_weights(np.array([since]), present) - LASTING_WEIGHT)


def recency_weights(
    days: NDArray[np.datetime64], present: np.datetime64, worth: Weights | float = 1.0
) -> Weights:
    """`worth` scales only the part that fades, which keeps `aged` exact."""
    return LASTING_WEIGHT + worth * 0.5 ** ((present - days).astype(np.float64) / HALF_LIFE_DAYS)
