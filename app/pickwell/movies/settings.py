"""Settings of the film recommender."""

from typing import Any, Literal, cast

from pydantic import Field, Json, PositiveFloat

from pickwell.base.settings import EnvironmentSettings

Scheme = Literal[
    "informed",
    "random",
    "constant",
    "random_ranks",
    "constant_ranks",
    "random_clusters",
    "constant_clusters",
]


class MovieSettings(EnvironmentSettings):
    movie_retrain_seconds: float = Field(default=30, gt=0, le=7 * 24 * 3600)
    movie_knn_scheme: Scheme = "informed"
    movie_list_weights: Json[dict[str, PositiveFloat]] = Field(default_factory=lambda: cast(Any, "{}"))
