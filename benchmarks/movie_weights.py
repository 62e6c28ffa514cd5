"""Fits the default film ranker's weights: `python -m benchmarks.movie_weights FOLDER...`.

The weights maximise the softmax likelihood of withheld liked films among each user's leading
candidates. The seeds are not those that the benchmarks report on.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from pickwell.core.ranking import rank
from pickwell.evaluation.movies.splits import five_fold, given_five
from pickwell.evaluation.report import print_table
from pickwell.movies.model import Trainer
from pickwell.movies.readers.dataset import read_dataset
from pickwell.movies.scale import LIKED_STARS
from pickwell.movies.scorers.blend import NAMES
from pickwell.movies.settings import MovieSettings

TUNING_SEED = 100
CANDIDATES = 120
PENALTY = 1.0


def examples(trainer, splits):
    for split in splits:
        blend = trainer.train(split.training_ratings()).blend
        for case in split.cases:
            films = rank(blend.score(case.given), CANDIDATES, exclude=case.given.films)
            hits = np.isin(films, case.withheld.films[case.withheld.stars >= LIKED_STARS])
            if hits.any() and len(films) == CANDIDATES:
                signals, taste = blend.signals, blend.signals.predictor.taste(case.given)
                yield signals.of(case.given, taste, signals.all_films)[:, films].T, hits / hits.sum()


def fit(found):
    signals, shares = (np.stack(column) for column in zip(*found, strict=True))
    signals = (signals - signals.mean(axis=1, keepdims=True)).reshape(-1, len(NAMES)).astype(float)
    spread = signals.std(axis=0) + 1e-9
    signals /= spread

    def loss(weights):
        logs = log_softmax((signals @ weights).reshape(shares.shape), axis=1)
        slope = (np.exp(logs) - shares).ravel() @ signals + PENALTY * weights
        return PENALTY * weights @ weights / 2 - (shares * logs).sum(), slope

    return minimize(loss, np.zeros(len(NAMES)), jac=True, method="L-BFGS-B").x / spread


def main():
    short, long = [], []
    for folder in sys.argv[1:]:
        dataset = read_dataset(Path(folder))
        trainer, ratings = Trainer(dataset.films, dataset.scale, MovieSettings()), dataset.ratings()
        random = np.random.default_rng(TUNING_SEED)
        short += examples(trainer, (given_five(ratings, random) for _ in range(8)))
        long += examples(trainer, five_fold(ratings, random))
    rows = [[name, f"{a:.2f}", f"{b:.2f}"] for name, a, b in zip(NAMES, fit(short), fit(long), strict=True)]
    print_table("Weights", ["Signal", "Short history", "Long history"], rows)


if __name__ == "__main__":
    main()
