"""The paper's experiment: accuracy for new users, as real users arrive."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pickwell.core.metrics import Estimate, estimate, welch_p_value
from pickwell.evaluation.movies.splits import Accuracy, accuracy, given_five, predictions_of
from pickwell.movies.genesis.schemes import PROFILES
from pickwell.movies.model import Trainer, with_raters
from pickwell.movies.ratings import Floats, History, Predictor, Ratings, Selection, own_mean
from pickwell.movies.scale import Scale
from pickwell.movies.scorers.rating_model import RatingModel
from pickwell.movies.scorers.user_knn import KnnConfig, UserKnn
from pickwell.movies.settings import Scheme

SIZES = (0, 1, 2, 5, 10, 20, 50, 100)
DEFAULT, OWN_MEAN, PLAIN_KNN = "default", "own mean", "kNN"


@dataclass(frozen=True, slots=True)
class Point:
    system: str
    real_users: int
    mae: Estimate
    rank_score: Estimate
    mae_p: float
    """By Welch's test against plain kNN with as many real users."""
    rank_score_p: float


class OwnMean(Predictor):
    def __init__(self, film_count: int) -> None:
        self._ones = np.ones(film_count, np.float32)

    def predict(self, history: History, films: Selection) -> Floats:
        return self._ones[films] * own_mean(history)


def cold_start(
    trainer: Trainer,
    ratings: Ratings,
    scale: Scale,
    schemes: Sequence[Scheme],
    *,
    runs: int,
    seed: int,
    profiles: int = PROFILES,
    default_voting: bool = False,
    advance: Callable[[int], None] = lambda _: None,
) -> list[Point]:
    """Each run draws other test users, training users and artificial profiles."""
    config = KnnConfig(default_voting=default_voting)
    sizes = [size for size in SIZES if size <= ratings.user_count - ratings.user_count // 3]
    results: dict[tuple[str, int], list[Accuracy]] = defaultdict(list)
    for run in range(runs):
        random = np.random.default_rng([seed, run])
        splits = list(given_five(ratings, random).nested(sizes, random))
        sampled = {scheme: trainer.raters.sample(scheme, profiles, random) for scheme in schemes}
        for size, split in zip(sizes, splits, strict=True):
            real = split.training_ratings()
            stars = real.matrix(real.stars)
            systems: dict[str, Predictor] = {
                DEFAULT: RatingModel.informed(real, trainer.prior),
                OWN_MEAN: OwnMean(ratings.film_count),
                PLAIN_KNN: UserKnn(stars, config),
            }
            systems |= {
                f"kNN + {name}": UserKnn(with_raters(stars, sampled[name]), config) for name in schemes
            }
            for name, system in systems.items():
                results[name, size].append(accuracy(predictions_of(system, split.cases), split.cases, scale))
            advance(1)
    return [_point(name, size, found, results[PLAIN_KNN, size]) for (name, size), found in results.items()]


def _point(system: str, size: int, runs: Sequence[Accuracy], plain: Sequence[Accuracy]) -> Point:
    errors, scores = [run.mae for run in runs], [run.rank_score for run in runs]
    return Point(
        system,
        size,
        estimate(errors),
        estimate(scores),
        welch_p_value(errors, [run.mae for run in plain]),
        welch_p_value(scores, [run.rank_score for run in plain]),
    )
