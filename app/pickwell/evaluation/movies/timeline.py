"""The split by time: a model learns from all ratings before a moment, and must find those that follow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.core.metrics import Estimate, estimate, ndcg
from pickwell.core.ranking import Scores, rank
from pickwell.evaluation.movies.splits import GIVEN, LIST_LENGTH, MOST_TEST_USERS, Case
from pickwell.movies.model import Trainer
from pickwell.movies.ratings import History, Ratings
from pickwell.movies.scale import LIKED_STARS

PERIODS = 20
TUNING, REPORTED = range(4, 13), range(13, PERIODS)


@dataclass(frozen=True)
class Period:
    past: Ratings
    offered: Mask
    """The films that had been rated by then. No others are ranked, or count as missed."""
    known: list[Case]
    """Users of the past who return. All their earlier ratings are given."""
    new: list[Case]
    """Users who arrive. Their first five ratings are given."""

    def gains(self, score: Callable[[History], Scores], cases: Sequence[Case]) -> list[float]:
        """Each case's nDCG@10."""
        gains = []
        for case in cases:
            best = rank(score(case.given), LIST_LENGTH, exclude=case.given.films, allowed=self.offered)
            gains.append(ndcg(best, case.withheld.films, LIST_LENGTH))
        return gains


def by_time(ratings: Ratings, numbers: Sequence[int] = REPORTED) -> Iterator[Period]:
    """Periods hold equally many ratings. What is withheld is the films that the user liked in the period."""
    edges = [*np.quantile(ratings.times, np.arange(PERIODS) / PERIODS), np.inf]
    # Ratings of one moment must not come in the catalogue's order.
    shuffle = np.random.default_rng(0).random(len(ratings.times))
    in_order = np.lexsort((shuffle, ratings.times, ratings.users))
    for number in numbers:
        start, end = edges[number], edges[number + 1]
        past = ratings.take(ratings.times < start)
        if not past.user_count:
            continue
        offered = past.per_film() > 0
        wanted = (ratings.times < end) & (ratings.stars >= LIKED_STARS) & offered[ratings.films]
        known: list[Case] = []
        new: list[Case] = []
        for user, (first, last) in enumerate(pairwise(ratings.starts())):
            rows = in_order[first:last]
            earlier = int(np.count_nonzero(ratings.times[rows] < start))
            given, later = np.split(rows, [earlier or GIVEN])
            if wanted[later].any():
                case = Case(user, ratings.history(given), ratings.history(later[wanted[later]]))
                (known if earlier else new).append(case)
        yield Period(past, offered, known[:MOST_TEST_USERS], new[:MOST_TEST_USERS])


@dataclass(frozen=True, slots=True)
class Outcome:
    users: str
    cases: int
    ndcg: Estimate


def outcomes(trainer: Trainer, ratings: Ratings, seed: int, advance: Callable[[int], None]) -> list[Outcome]:
    """How the default ranker does for known and new users. Empty if the ratings have no dates."""
    gains: dict[str, list[float]] = {"known": [], "new": []}
    for period in by_time(ratings):
        score = trainer.train(period.past, seed=seed).ranker().score
        gains["known"] += period.gains(score, period.known)
        gains["new"] += period.gains(score, period.new)
        advance(1)
    return [Outcome(users, len(found), estimate(found)) for users, found in gains.items() if found]
