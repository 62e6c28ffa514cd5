"""The default film recommender against tuned peers, on the same splits of MovieLens.

    python -m benchmarks.movie_accuracy [cold] [ratings] [lists]

Needs benchmarks/peers.txt. Each peer's settings are chosen on a split of another seed.
"""

import sys

import numpy as np

from benchmarks import movie_peers as peers
from benchmarks.movie_weights import TUNING_SEED
from benchmarks.public_data import data
from pickwell.core.metrics import estimate
from pickwell.evaluation.movies import splits
from pickwell.evaluation.report import print_table
from pickwell.movies.model import Trainer
from pickwell.movies.readers.dataset import read_dataset
from pickwell.movies.settings import MovieSettings

SEED = 0
NEW_USER_RUNS = 10


class Contest:
    def __init__(self, dataset):
        self.scale, self.ratings = dataset.scale, dataset.ratings()
        self.trainer = Trainer(dataset.films, dataset.scale, MovieSettings())

    def folds(self, seed):
        return list(splits.five_fold(self.ratings, np.random.default_rng(seed)))

    def newcomers(self, seed, runs, real_users=None):
        random = np.random.default_rng(seed)
        found = [splits.given_five(self.ratings, random) for _ in range(runs)]
        return found if real_users is None else [next(split.nested([real_users], random)) for split in found]

    def own_predictions(self, split):
        return splits.predictions_of(self.trainer.train(split.training_ratings()).predictor(), split.cases)

    def own_quality(self, split, as_served=True):
        model = self.trainer.train(split.training_ratings())
        return splits.list_quality((model if as_served else model.timeless()).ranker(), split.cases)

    def accuracies(self, predict, tested, **settings):
        return [splits.accuracy(predict(split, **settings), split.cases, self.scale) for split in tested]

    def cold(self):
        svd, choices = peers.COLD_SVD
        tuning = self.newcomers(TUNING_SEED, 3, 100)
        tried = [(each, self.accuracies(svd, tuning, **each)) for each in choices]
        entries = [
            (f"Pickwell, {users} real users", self.own_predictions, users, {}) for users in (0, 100)
        ] + [
            (f"Surprise SVD, 100 real users, tuned for {goal}", svd, 100, min(tried, key=key)[0])
            for goal, key in (
                ("MAE", lambda pair: sum(run.mae for run in pair[1])),
                ("Rank Score", lambda pair: -sum(run.rank_score for run in pair[1])),
            )
        ]
        rows = []
        for name, predict, users, settings in entries:
            runs = self.accuracies(predict, self.newcomers(SEED, NEW_USER_RUNS, users), **settings)
            mae, score = estimate([run.mae for run in runs]), estimate([run.rank_score for run in runs])
            rows.append([name, f"{mae:.3f}", f"{score:.1f}", _shown(settings)])
        untaught = [self.own_quality(split) for split in self.newcomers(SEED, NEW_USER_RUNS, 0)]
        print_table(
            f"Given 5. With 0 real users, nDCG@10 is {estimate(untaught):.3f}",
            ["System", "MAE", "Rank Score", "Settings"],
            rows,
        )

    def rating_errors(self):
        tuning, folds = self.folds(TUNING_SEED)[:1], self.folds(SEED)
        rows = []
        for name, (predict, choices) in (
            {"Pickwell": (self.own_predictions, [{}])} | peers.PREDICTORS
        ).items():
            best = min(choices, key=lambda each: self.accuracies(predict, tuning, **each)[0].rmse)
            errors = estimate([fold.rmse for fold in self.accuracies(predict, folds, **best)])
            rows.append([name, f"{errors:.3f}", _shown(best)])
        print_table("Five folds", ["System", "RMSE", "Settings"], rows)

    def lists(self):
        known, new = self.folds(SEED), self.newcomers(SEED, NEW_USER_RUNS)
        known_tuning, new_tuning = self.folds(TUNING_SEED)[:1], self.newcomers(TUNING_SEED, 2)
        rows = []
        for name, as_served in (("Pickwell, as served", True), ("Pickwell, undated weights", False)):
            own = [
                estimate([self.own_quality(each, as_served) for each in tested]) for tested in (known, new)
            ]
            rows.append([name, *(f"{result:.3f}" for result in own), "", "", ""])
        for name, (ranker, choices) in peers.RANKERS.items():
            warm, retuned = (
                max(choices, key=lambda each, on=tuning: _quality(ranker, on, each).mean)
                for tuning in (known_tuning, new_tuning)
            )
            results = [_quality(ranker, *test) for test in ((known, warm), (new, warm), (new, retuned))]
            rows.append([name, *(f"{result:.3f}" for result in results), _shown(warm), _shown(retuned)])
        columns = ["Five folds", "New users, same settings", "New users, retuned", "Settings", "Retuned"]
        print_table("nDCG@10", ["System", *columns], rows)


def _quality(ranker, tested, settings):
    return estimate([splits.quality_of(ranker(split, **settings), split.cases) for split in tested])


def _shown(settings):
    return ", ".join(f"{name} {value}" for name, value in settings.items())


def main():
    contest = Contest(read_dataset(data("movies/ml-latest-small")))
    parts = {"cold": contest.cold, "ratings": contest.rating_errors, "lists": contest.lists}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
