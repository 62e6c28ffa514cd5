"""The k nearest users by Pearson correlation (Olsson and Rudström, 2003, equations 1 and 2)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from pickwell.base.arrays import Doubles
from pickwell.core.ranking import nearest
from pickwell.movies.ratings import EVERY_FILM, Floats, History, Predictor, Selection, own_mean
from pickwell.movies.scale import LOWEST_STARS, STAR_SPAN

ROUNDING = 1e-8
# Correlations that differ only by rounding must tie.
DIGITS = 9


@dataclass(frozen=True, slots=True)
class KnnConfig:
    k: int = 50
    default_voting: bool = False
    """Breese, Heckerman and Kadie (1998): unrated films, and many imagined ones, get a default vote."""
    default_stars: float = LOWEST_STARS + STAR_SPAN * 2 / 5
    imagined_films: int = 10_000


class UserKnn(Predictor):
    def __init__(self, stars: csr_array, config: KnnConfig | None = None) -> None:
        """`stars` is users by films."""
        self._config = config or KnnConfig()
        self._by_film = stars.T.tocsr()
        self._counts = np.diff(stars.indptr)
        users = np.repeat(np.arange(stars.shape[0]), self._counts)
        self._means = np.bincount(users, stars.data, stars.shape[0]) / np.maximum(self._counts, 1)
        above_default = stars.data.astype(float) - self._config.default_stars
        self._sums = np.bincount(users, above_default, stars.shape[0])
        self._squares = np.bincount(users, np.square(above_default), stars.shape[0])

    def predict(self, history: History, films: Selection) -> Floats:
        rated = history.rated()
        similarity = self.correlations(rated)
        neighbours = nearest(similarity, self._config.k)
        weights = np.zeros(len(similarity))
        weights[neighbours] = similarity[neighbours]
        opinions = self._by_film if films is EVERY_FILM else self._by_film[films]
        raters = csr_array((np.ones_like(opinions.data), opinions.indices, opinions.indptr), opinions.shape)
        shift = opinions @ weights - raters @ (weights * self._means)
        return np.asarray(own_mean(rated) + _ratio(shift, raters @ np.abs(weights)), np.float32)

    def correlations(self, rated: History) -> Doubles:
        """With each stored user; NaN for one who has no film in common."""
        common = self._by_film[rated.films]
        users, theirs = common.indices, common.data.astype(float)
        own = rated.stars.astype(float)
        ours = np.repeat(own, np.diff(common.indptr))

        def per_user(values: Doubles) -> Doubles:
            return np.bincount(users, values, len(self._means)).astype(float)

        overlap = per_user(np.ones(len(users)))
        if self._config.default_voting:
            default = self._config.default_stars
            films = len(rated) + self._counts - overlap + self._config.imagined_films
            total, squares = (own - default).sum(), np.square(own - default).sum()
            covariance = per_user((ours - default) * (theirs - default)) - total * self._sums / films
            variances = (squares - total**2 / films) * (self._squares - np.square(self._sums) / films)
        else:
            ours, theirs = ours - own.sum() / max(len(own), 1), theirs - self._means[users]
            covariance = per_user(ours * theirs)
            variances = per_user(np.square(ours)) * per_user(np.square(theirs))
        spread = np.sqrt(np.where(variances > ROUNDING, variances, 0))
        return np.where(overlap > 0, _ratio(covariance, spread).round(DIGITS), np.nan)


class ContentKnn(UserKnn):
    """The paper's content-weighted correlation, which also relates users who have no film in common.

    Two films count as alike by the dot product of their features. The double sums over films then come
    down to the cosine between two users' features, each summed over their deviations from their mean.
    """

    def __init__(self, stars: csr_array, features: Floats) -> None:
        super().__init__(stars)
        self._features = features
        deviations = stars.data - self._means.repeat(self._counts)
        self._leanings = csr_array((deviations, stars.indices, stars.indptr), stars.shape) @ features
        self._leaning_squares = np.square(self._leanings).sum(axis=1)

    def correlations(self, rated: History) -> Doubles:
        own = (rated.stars.astype(float) - own_mean(rated)) @ self._features[rated.films]
        variances = self._leaning_squares * (own @ own)
        spread = np.sqrt(np.where(variances > ROUNDING, variances, 0))
        return _ratio(self._leanings @ own, spread).round(DIGITS)


def _ratio(numerator: Doubles, denominator: Doubles) -> Doubles:
    return np.asarray(np.divide(numerator, denominator, out=np.zeros(len(numerator)), where=denominator > 0))
