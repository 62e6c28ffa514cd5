"""The default ranker: a weighted sum of signals. It orders films; it does not predict ratings."""

from dataclasses import dataclass

import numpy as np

from pickwell.movies.ratings import Floats, History
from pickwell.movies.scale import MIDDLE_STARS
from pickwell.movies.scorers.signals import NAMES, Pool, Signals

# The weight of each signal when nothing is liked, for a short history, for a long one, and in addition
# while there are few real users. `python -m benchmarks.movie_weights` fits the middle two.
WEIGHTS = {
    "sharp_ease": (0, -0.2, 0.39, 0),
    "smooth_ease": (0, 0.52, 0.03, 0),
    "lookalikes": (0, 0.66, -0.04, 0),
    "session_ease": (0, 0.26, 2.07, 0),
    "words": (0, 0.15, 0.53, 0.2),
    "genres": (0, 1.55, 2.01, 1.0),
    "era": (0, 0.13, 0.17, 0.6),
    "too_recent": (0, -0.09, -1.34, -0.15),
    "taste": (4, 0.62, 0.54, 0.5),
    "mainstream": (0, 0.08, 0.21, 0),
    "generosity": (0, -0.25, -0.17, 0),
    # Not fitted. It costs no accuracy, and keeps the sequel of a hated film off the list.
    "disliked_words": (-2, -2, 0, 0),
    "popularity": (1, -0.01, -0.53, 0),
    "mean_rating": (1.5, 0.22, 0.06, 0),
    "quality": (0, 0.21, 0.16, 0),
}
_SETS = np.array([WEIGHTS[name] for name in NAMES], np.float32)
SHORT_HISTORY = 5
HALF_LONG = 5
"""This many films beyond a short history, the weights are halfway to those of a long one."""


@dataclass(frozen=True)
class Blend:
    signals: Signals
    artificial_share: float

    def score(self, history: History) -> Floats:
        """The logarithm, up to a constant, of the chance that a film is the next one to be liked."""
        return self.score_pool(history, self.signals.predictor.taste(history), self.signals.all_films)

    def score_pool(self, history: History, taste: Floats, pool: Pool) -> Floats:
        """As `score`, with NaN for the films outside the pool."""
        scores = np.full(len(self.signals.quality), np.nan, np.float32)
        scores[pool.films] = self._weights(history) @ self.signals.of(history, taste, pool)
        return scores

    def _weights(self, history: History) -> Floats:
        # Someone who has only disliked films must not be offered more of their kind.
        fond = min(max(float(history.stars.max(initial=0)) - MIDDLE_STARS + 1, 0), 1)
        beyond = max(len(history) - SHORT_HISTORY, 0)
        long = beyond / (beyond + HALF_LONG)
        mix = np.array([1 - fond, fond * (1 - long), fond * long, fond * self.artificial_share], np.float32)
        return np.asarray(_SETS @ mix)
