"""Every algorithm with all the data: five-fold RMSE and nDCG@10, and nDCG@10 for new users."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

import numpy as np

from pickwell.core.metrics import Estimate, estimate
from pickwell.evaluation.movies import splits
from pickwell.movies.model import RankerName, Trainer
from pickwell.movies.ratings import Predictor, Ratings
from pickwell.movies.scale import Scale

ALGORITHMS: tuple[RankerName, ...] = get_args(RankerName)


@dataclass(frozen=True, slots=True)
class Standing:
    algorithm: str
    rmse: Estimate | None
    """`None` for an algorithm that only ranks."""
    ndcg: Estimate
    new_user_ndcg: Estimate


def warm_standings(
    trainer: Trainer, ratings: Ratings, scale: Scale, seed: int, advance: Callable[[int], None]
) -> list[Standing]:
    """Lists are measured on at most `MOST_TEST_USERS` users of each fold."""
    errors: dict[str, list[float]] = defaultdict(list)
    known: dict[str, list[float]] = defaultdict(list)
    new: dict[str, list[float]] = defaultdict(list)
    random = np.random.default_rng(seed)
    for fold in splits.five_fold(ratings, random):
        newcomers = splits.given_five(ratings, random)
        model, unmet = (
            trainer.train(split.training_ratings(), seed=seed).timeless() for split in (fold, newcomers)
        )
        listed = [fold.cases[at] for at in random.permutation(len(fold.cases))[: splits.MOST_TEST_USERS]]
        for name in ALGORITHMS:
            predictor = model.predictor() if name == "auto" else model.ranker(name)
            if isinstance(predictor, Predictor):
                predicted = splits.predictions_of(predictor, fold.cases)
                errors[name].append(splits.accuracy(predicted, fold.cases, scale).rmse)
            known[name].append(splits.list_quality(model.ranker(name), listed))
            new[name].append(splits.list_quality(unmet.ranker(name), newcomers.cases))
            advance(1)
    return [
        Standing(
            name, estimate(errors[name]) if errors[name] else None, estimate(known[name]), estimate(new[name])
        )
        for name in ALGORITHMS
    ]
