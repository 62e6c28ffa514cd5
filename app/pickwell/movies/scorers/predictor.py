"""Scorers whose scores are ratings."""

from abc import ABC, abstractmethod

from pickwell.movies.ratings import Floats, History, Indices
from pickwell.movies.scale import MIDDLE_STARS

Selection = Indices | slice
EVERY_FILM = slice(None)


class Predictor(ABC):
    @abstractmethod
    def predict(self, history: History, films: Selection) -> Floats:
        """Predicted stars, which may lie outside the scale."""

    def score(self, history: History) -> Floats:
        return self.predict(history, EVERY_FILM)


def own_mean(rated: History) -> float:
    return float(rated.stars.mean()) if len(rated) else MIDDLE_STARS
