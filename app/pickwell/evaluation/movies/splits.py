"""The protocols: which ratings train a model, which it is given about a user, and which it must find."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.base.errors import InvalidInputError
from pickwell.core.metrics import half_life_utility, mean_absolute_error, ndcg, root_mean_squared_error
from pickwell.core.ranking import Scorer, rank
from pickwell.movies.ratings import History, Predictor, Ratings
from pickwell.movies.scale import LIKED_STARS, Scale

GIVEN = 5
FOLDS = 5
LIST_LENGTH = 10
MOST_TEST_USERS = 1000


@dataclass(frozen=True, slots=True)
class Case:
    user: int
    """As numbered in the whole of the ratings."""
    given: History
    withheld: History
    """In random order, so that a tie in the predictions gains nothing from the catalogue's order."""


@dataclass(frozen=True)
class Split:
    ratings: Ratings
    training: Mask
    cases: list[Case]

    def training_ratings(self) -> Ratings:
        return self.ratings.take(self.training)

    def nested(self, sizes: Sequence[int], random: np.random.Generator) -> Iterator["Split"]:
        """The same cases with ever more training users, each set holding the one before."""
        users = random.permutation(np.unique(self.ratings.users[self.training]))
        for size in sizes:
            yield Split(self.ratings, np.isin(self.ratings.users, users[:size]), self.cases)


@dataclass(frozen=True, slots=True)
class Accuracy:
    mae: float
    """Averaged per user."""
    rmse: float
    """Over all withheld ratings."""
    rank_score: float


def given_five(ratings: Ratings, random: np.random.Generator) -> Split:
    """A third of the users are new: the model has not met them, and is given five of their ratings."""
    starts = ratings.starts()
    held_out = random.permutation(ratings.user_count)[: ratings.user_count // 3]
    tested = [user for user in held_out.tolist() if starts[user + 1] - starts[user] > GIVEN][:MOST_TEST_USERS]
    if not tested:
        raise InvalidInputError(f"There are too few users with more than {GIVEN} ratings to evaluate on.")
    cases = []
    for user in tested:
        rows = random.permutation(np.arange(starts[user], starts[user + 1]))
        cases.append(Case(user, ratings.history(rows[:GIVEN]), ratings.history(rows[GIVEN:])))
    return Split(ratings, ~np.isin(ratings.users, held_out), cases)


def five_fold(ratings: Ratings, random: np.random.Generator) -> Iterator[Split]:
    """Each rating is withheld once. The model knows the user's other ratings."""
    fold_of = random.permutation(len(ratings.users)) % FOLDS
    own_rows = [random.permutation(np.arange(*ends)) for ends in pairwise(ratings.starts())]
    for fold in range(FOLDS):
        withheld = fold_of == fold
        cases = [
            Case(user, ratings.history(rows[~withheld[rows]]), ratings.history(rows[withheld[rows]]))
            for user, rows in enumerate(own_rows)
            if withheld[rows].any()
        ]
        yield Split(ratings, ~withheld, cases)


def predictions_of(predictor: Predictor, cases: Sequence[Case]) -> list[np.ndarray]:
    return [predictor.predict(case.given, case.withheld.films) for case in cases]


def accuracy(predicted_stars: Sequence[np.ndarray], cases: Sequence[Case], scale: Scale) -> Accuracy:
    """On the data's own scale. Rank Score is pooled over users, with the scale's middle as neutral."""
    neutral = ceil((scale.low + scale.high) / 2) if scale.high - scale.low > 1 else scale.low
    predicted = [scale.rating(stars) for stars in predicted_stars]
    actual = [scale.rating(case.withheld.stars) for case in cases]
    reached = sum(
        half_life_utility(truth[rank(stars)], neutral)
        for stars, truth in zip(predicted_stars, actual, strict=True)
    )
    best = sum(half_life_utility(np.sort(truth)[::-1], neutral) for truth in actual)
    return Accuracy(
        float(np.mean([mean_absolute_error(*pair) for pair in zip(predicted, actual, strict=True)])),
        root_mean_squared_error(np.concatenate(predicted), np.concatenate(actual)),
        100 * reached / best if best else np.nan,
    )


def list_quality(scorer: Scorer[History], cases: Sequence[Case]) -> float:
    """Mean nDCG@10 among all unseen films, over the users who have a withheld liked film."""
    return quality_of(
        [rank(scorer.score(case.given), LIST_LENGTH, exclude=case.given.films) for case in cases], cases
    )


def quality_of(lists: Sequence[np.ndarray], cases: Sequence[Case]) -> float:
    liked = [case.withheld.films[case.withheld.stars >= LIKED_STARS] for case in cases]
    gains = [
        ndcg(listed, films, LIST_LENGTH) for listed, films in zip(lists, liked, strict=True) if len(films)
    ]
    return float(np.mean(gains)) if gains else np.nan
