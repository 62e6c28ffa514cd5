"""The survey's hybrid (Pagano, 2000): virtual users, each fond of one cluster of films, beside real ones."""

import warnings
from math import ceil

import numpy as np
from scipy.sparse import csr_array

from pickwell.core.ranking import artificial_share, blend, nearest
from pickwell.movies.algebra import TINY, unit_length
from pickwell.movies.content import Content
from pickwell.movies.ratings import Floats, History, Predictor, Selection, own_mean
from pickwell.movies.scorers.user_knn import KnnConfig, UserKnn

VIRTUAL_USERS = 40
CLUSTERED_FILMS = 20_000
VIRTUAL_NEIGHBOURS = 5
VIRTUAL_WORTH = 10
"""At this many real ratings of a film, the virtual users have half the say."""


class VirtualUsers(Predictor):
    def __init__(self, stars: csr_array, content: Content) -> None:
        """`stars` is real users by films."""
        self._real = UserKnn(stars, KnnConfig(default_voting=True))
        likeness = content.profile @ _cluster_centres(content).T
        # Each virtual user's ratings, as stars above their own mean.
        self._opinions = likeness - likeness.mean(axis=0)
        counts = np.bincount(stars.indices, minlength=stars.shape[1]).astype(np.float32)
        self.virtual_share = artificial_share(counts, VIRTUAL_WORTH)

    def predict(self, history: History, films: Selection) -> Floats:
        rated = history.rated()
        mean, theirs = own_mean(rated), self._opinions[rated.films]
        ours = rated.stars - mean
        correlations = ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs, axis=0) + TINY)
        chosen = nearest(np.where(correlations > 0, correlations, np.nan), VIRTUAL_NEIGHBOURS)
        weights = correlations[chosen]
        virtual = mean + self._opinions[films][:, chosen] @ weights / (weights.sum() + TINY)
        return np.asarray(
            blend(self._real.predict(rated, films), virtual, self.virtual_share[films]), np.float32
        )


def _cluster_centres(content: Content) -> Floats:
    from scipy.cluster.vq import kmeans2

    films = content.profile[:: ceil(len(content.profile) / CLUSTERED_FILMS)]
    seeds = np.random.default_rng(0).choice(len(films), min(VIRTUAL_USERS, len(films)), replace=False)
    with warnings.catch_warnings(action="ignore"):  # An empty cluster keeps its seed, which does no harm.
        return unit_length(kmeans2(films, films[seeds], minit="matrix")[0])
