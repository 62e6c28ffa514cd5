"""Everything that is learned from the films and ratings, and the algorithms that stand on it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Literal

import numpy as np
from scipy.sparse import csr_array, vstack

from pickwell.core.ranking import Scorer, artificial_share
from pickwell.movies.content import Content
from pickwell.movies.films import Film
from pickwell.movies.genesis import schemes
from pickwell.movies.genesis.informed import Prior
from pickwell.movies.ratings import Floats, History, Predictor, Ratings
from pickwell.movies.scale import LIKED_STARS, Scale
from pickwell.movies.scorers.blend import PRIOR_WORTH, SignalBlend, Signals
from pickwell.movies.scorers.content_based import LearnedProfile
from pickwell.movies.scorers.item_to_item import ItemToItem
from pickwell.movies.scorers.rating_model import RatingModel
from pickwell.movies.scorers.user_knn import ContentKnn, KnnConfig, UserKnn
from pickwell.movies.scorers.virtual_users import VirtualUsers
from pickwell.movies.settings import MovieSettings, Scheme

PredictorName = Literal[
    "auto", "user_knn", "user_knn_default_voting", "user_knn_content", "latent_factors", "virtual_users"
]
RankerName = Literal[PredictorName, "content", "item_to_item"]

DEFAULT_PROFILES = 2000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    blend: SignalBlend
    latent: RatingModel
    stars: csr_array
    """Real users by films."""
    raters: Floats
    """The artificial neighbours of user kNN, by films."""
    scheme: Scheme
    """How they were drawn."""
    real_likes: csr_array
    artificial_likes: csr_array

    @property
    def content(self) -> Content:
        return self.blend.signals.content

    def timeless(self) -> "Model":
        """Ranks with the weights for undated ratings, for random splits, where nothing is recent."""
        return replace(self, blend=replace(self.blend, dated_share=0))

    def predictor(self, name: PredictorName = "auto") -> Predictor:
        match name:
            case "auto":
                return self.blend.signals.predictor
            case "latent_factors":
                return self.latent
            case "user_knn":
                return self._pearson
            case "user_knn_default_voting":
                return self._default_voting
            case "user_knn_content":
                return self._content_weighted
            case "virtual_users":
                return self._virtual_users

    def ranker(self, name: RankerName = "auto") -> Scorer[History]:
        match name:
            case "auto":
                return self.blend
            case "content":
                return LearnedProfile(self.content)
            case "item_to_item":
                return self._item_to_item
            case _:
                return self.predictor(name)

    @cached_property
    def real_fans(self) -> ItemToItem:
        return ItemToItem(self.real_likes)

    @cached_property
    def _item_to_item(self) -> ItemToItem:
        return ItemToItem(vstack([self.real_likes, self.artificial_likes], format="csr"))

    @cached_property
    def _pearson(self) -> UserKnn:
        return UserKnn(with_raters(self.stars, self.raters))

    @cached_property
    def _default_voting(self) -> UserKnn:
        return UserKnn(with_raters(self.stars, self.raters), KnnConfig(default_voting=True))

    @cached_property
    def _content_weighted(self) -> UserKnn:
        return ContentKnn(with_raters(self.stars, self.raters), self.content.profile)

    @cached_property
    def _virtual_users(self) -> VirtualUsers:
        return VirtualUsers(self.stars, self.content)


class Trainer:
    """Trains models of one catalogue, whose content and prior are worked out once."""

    def __init__(
        self, films: Sequence[Film], scale: Scale, settings: MovieSettings, clusters: int = schemes.CLUSTERS
    ) -> None:
        self.content = Content.of(films)
        self.prior = Prior.of(films, self.content)
        self.raters = schemes.Raters(films, scale, self.prior, settings.movie_list_weights, clusters)
        self._scheme = settings.movie_knn_scheme

    def train(
        self, real: Ratings, profiles: int = DEFAULT_PROFILES, seed: int = 0, scheme: Scheme | None = None
    ) -> Model:
        scheme = scheme or self._scheme
        if lack := self.raters.lack_of(scheme):
            # An import may take away what the scheme stood on, and must not fail for that.
            logger.warning("The scheme %s needs %s. Until then, informed is used.", scheme, lack)
            scheme = "informed"
        random = np.random.default_rng(seed)
        share = artificial_share(float(real.user_count), PRIOR_WORTH)
        # As their weight fades, fewer of the profiles are needed to carry it.
        artificial = self.prior.sample(self.content, ceil(profiles * share), random)
        rated, dated_share = real.rated(), float(np.count_nonzero(real.times) / max(len(real.times), 1))
        return Model(
            SignalBlend(Signals.fit(real, artificial, self.content, self.prior), share, dated_share),
            RatingModel.latent(real.followed_by(artificial)),
            rated.matrix(rated.stars),
            self.raters.sample(scheme, min(profiles, schemes.PROFILES), random),
            scheme,
            real.take(real.stars >= LIKED_STARS).matrix(),
            artificial.take(artificial.stars >= LIKED_STARS).matrix(),
        )


def with_raters(stars: csr_array, raters: Floats) -> csr_array:
    # scipy would search them for zeros, by way of several large copies.
    count, width = raters.shape
    columns, starts = np.tile(np.arange(width, dtype=np.int32), count), np.arange(count + 1) * width
    full = csr_array((raters.ravel(), columns, starts.astype(np.int32)), shape=raters.shape)
    return vstack([stars, full], format="csr")
