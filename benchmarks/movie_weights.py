"""Fits the default film ranker's weights: `python -m benchmarks.movie_weights FOLDER...`.

The weights maximise the softmax likelihood of withheld liked films among each user's leading
candidates. The seeds, and the periods of the split by time, are not those that the benchmarks report on.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from pickwell.core.ranking import rank
from pickwell.evaluation.movies.splits import five_fold, given_five
from pickwell.evaluation.movies.timeline import TUNING, by_time
from pickwell.evaluation.report import print_table
from pickwell.movies.model import Trainer
from pickwell.movies.readers.dataset import read_dataset
from pickwell.movies.scale import LIKED_STARS
from pickwell.movies.scorers.blend import NAMES, WEIGHTS
from pickwell.movies.settings import MovieSettings

TUNING_SEED = 100
CANDIDATES = 120
PENALTY = 1.0
DATED_CANDIDATES, DATED_PENALTY = 400, 10.0
"""There are few cases, so these weights are also held near the undated ones."""


def examples(trainer, splits):
    for split in splits:
        blend = trainer.train(split.training_ratings()).timeless().blend
        for case in split.cases:
            films = rank(blend.score(case.given), CANDIDATES, exclude=case.given.films)
            hits = np.isin(films, case.withheld.films[case.withheld.stars >= LIKED_STARS])
            if hits.any() and len(films) == CANDIDATES:
                signals, taste = blend.signals, blend.signals.predictor.taste(case.given)
                yield signals.of(case.given, taste, signals.all_films)[:, films].T, hits / hits.sum()


def dated_examples(blend, period, cases):
    signals = blend.signals
    for case in cases:
        # Not the dated weights' own leaders, which would make the fit depend on its last result.
        promise = blend.score(case.given) + 2 * signals.timing[0]
        films = rank(promise, DATED_CANDIDATES, exclude=case.given.films, allowed=period.offered)
        hits = np.isin(films, case.withheld.films)
        if hits.any() and len(films) == DATED_CANDIDATES:
            taste = signals.predictor.taste(case.given)
            yield signals.of(case.given, taste, signals.all_films)[:, films].T, hits / hits.sum()


def fit(found, penalty=PENALTY, start=0.0, held=()):
    """The signals named in `held` keep their weights in `start`."""
    signals, shares = (np.stack(column) for column in zip(*found, strict=True))
    signals = (signals - signals.mean(axis=1, keepdims=True)).reshape(-1, len(NAMES)).astype(float)
    spread = signals.std(axis=0) + 1e-9
    signals /= spread

    centre = start * spread

    def loss(weights):
        logs = log_softmax((signals @ weights).reshape(shares.shape), axis=1)
        slope = (np.exp(logs) - shares).ravel() @ signals + penalty * (weights - centre)
        return penalty * np.square(weights - centre).sum() / 2 - (shares * logs).sum(), slope

    bounds = [(at, at) if name in held else (None, None) for name, at in zip(NAMES, centre, strict=True)]
    return minimize(loss, centre, jac=True, method="L-BFGS-B", bounds=bounds).x / spread


def fit_dated(trainer, ratings):
    short, long = [], []
    for period in by_time(ratings, TUNING):
        blend = trainer.train(period.past).timeless().blend
        short += dated_examples(blend, period, period.new)
        long += dated_examples(blend, period, period.known)
    undated = np.array(list(WEIGHTS.values())).T
    return [
        fit(found, DATED_PENALTY, undated[at], ["disliked_words"]) for at, found in ((1, short), (2, long))
    ]


def main():
    short, long = [], []
    for folder in sys.argv[1:]:
        dataset = read_dataset(Path(folder))
        trainer, ratings = Trainer(dataset.films, dataset.scale, MovieSettings()), dataset.ratings()
        random = np.random.default_rng(TUNING_SEED)
        short += examples(trainer, (given_five(ratings, random) for _ in range(8)))
        long += examples(trainer, five_fold(ratings, random))
    # The last folder's timestamps serve for the dated weights.
    columns = [fit(short, held=NAMES[-3:]), fit(long, held=NAMES[-3:]), *fit_dated(trainer, ratings)]
    rows = [[name, *(f"{weight:.2f}" for weight in row)] for name, *row in zip(NAMES, *columns, strict=True)]
    print_table("Weights", ["Signal", "Short history", "Long history", "Short, dated", "Long, dated"], rows)


if __name__ == "__main__":
    main()
