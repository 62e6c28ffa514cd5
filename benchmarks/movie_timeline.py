"""Film lists on the split by time, against tuned peers: `python -m benchmarks.movie_timeline`.

Each peer is tuned on the earlier periods, apart for known and for new users, by coordinate ascent on nDCG@10.
"""

from functools import lru_cache

import numpy as np

from benchmarks.movie_baselines import INPUTS, ease_scores
from benchmarks.public_data import data
from pickwell.core.metrics import estimate
from pickwell.evaluation.movies.timeline import REPORTED, TUNING, by_time
from pickwell.evaluation.report import print_table
from pickwell.movies.model import Trainer
from pickwell.movies.readers.dataset import read_dataset
from pickwell.movies.scorers.trend import freshness, present_year, recent_likes
from pickwell.movies.settings import MovieSettings

KINDS = ("known", "new")
KNN_FILMS = 2000
SWEEPS = 3

# The first choice of each setting is where the search starts.
TOLD = {"told": ["rated", "liked", "seen"]}
EASE = {"penalty": [400, 3, 10, 30, 100, 1500, 5000, 20000, 100000]} | TOLD
KNN = {"neighbours": [200, 20, 60, 600, KNN_FILMS], "shrink": [10, 1, 100, 1000]} | TOLD
TREND = {"trend": [0.5, 0, 0.1, 0.25, 1, 2, 4], "trend_half_life": [0.1, 0.01, 0.02, 0.04, 0.3]}
TIMED = TREND | {"half_life": [0.3, 0.02, 0.05, 0.1, 1, np.inf]}
CONTENT = {
    "likeness": [0, 1, 2, 4, 8, 16],
    "words": [0, 0.25, 0.5, 1, 2, 4],
    "quality": [0, 0.5, 1, 2, 4, 8],
    "age": [0, 0.2, 0.5, 1, 2],
}


def training(period, told, half_life):
    return period.past.matrix(INPUTS[told](period.past.stars) * freshness(period.past, half_life) ** 0.5)


def given(period, kind, told):
    table = np.zeros((len(getattr(period, kind)), period.past.film_count), np.float32)
    for row, case in zip(table, getattr(period, kind), strict=True):
        row[case.given.films] = INPUTS[told](case.given.stars)
    return table


def ease(period, kind, told, penalty, half_life=np.inf):
    return ease_scores(training(period, told, half_life), given(period, kind, told), penalty)


def item_knn(period, kind, told, neighbours, shrink, half_life=np.inf):
    """The shrunk cosine, among the most seen films."""
    seen, histories = training(period, told, half_life), given(period, kind, told)
    common = np.argsort(-seen.sum(axis=0))[:KNN_FILMS]
    seen = seen[:, common].toarray()
    lengths = np.linalg.norm(seen, axis=0)
    cosines = seen.T @ seen / (np.outer(lengths, lengths) + shrink)
    np.fill_diagonal(cosines, 0)
    cosines *= cosines >= np.partition(cosines, -neighbours)[:, -neighbours, None]
    scores = np.zeros_like(histories)
    scores[:, common] = histories[:, common] @ cosines.T
    return scores


def flat(period, kind):
    return np.ones_like(given(period, kind, "seen"))


PEERS = {
    "EASE": (ease, EASE),
    "Item kNN": (item_knn, KNN),
    "Most liked lately": (flat, TREND),
    "EASE with time": (ease, TIMED | EASE),
    "Item kNN with time": (item_knn, TIMED | KNN),
    "EASE with time and content": (ease, TIMED | CONTENT | EASE),
}


def relative(scores):
    return np.maximum(scores, 0) / (np.partition(scores, -30)[:, -30:].mean(axis=1, keepdims=True) + 1e-9)


class Arena:
    """One kind of user in some periods. A peer scores by its model's logarithm, plus weighted extras."""

    def __init__(self, trainer, periods, kind):
        self.periods, self.kind = periods, kind
        self.extras = [self._content(trainer, period) for period in periods]
        self._base, self._trend = lru_cache(3)(self._base), lru_cache(self._trend)

    def _content(self, trainer, period):
        content, liked = trainer.content, given(period, self.kind, "liked")
        liked /= liked.sum(axis=1, keepdims=True) + 1
        year = present_year(period.past)
        return {
            "likeness": liked @ content.profile @ content.profile.T,
            "words": np.minimum(relative(liked @ content.terms @ content.postings * (liked == 0)), 2),
            "quality": trainer.prior.stars,
            "age": -np.log1p(np.maximum(year - content.years, 0), dtype=np.float32),
        }

    def _base(self, model, **settings):
        return [np.log(relative(model(period, self.kind, **settings)) + 0.02) for period in self.periods]

    def _trend(self, half_life):
        return [np.log(recent_likes(period.past, half_life) + 0.5) for period in self.periods]

    def gains(self, model, trend=0, trend_half_life=1, **settings):
        weights = {name: settings.pop(name) for name in CONTENT if name in settings}
        found = []
        parts = (self.periods, self._base(model, **settings), self._trend(trend_half_life), self.extras)
        for period, base, lately, extras in zip(*parts, strict=True):
            scores = base + trend * lately + sum(weight * extras[name] for name, weight in weights.items())
            found += map(period.gain, scores, getattr(period, self.kind))
        return np.array(found)

    def tuned(self, model, choices):
        best, tried = {name: values[0] for name, values in choices.items()}, {}

        def quality(settings):
            key = tuple(settings.values())
            if key not in tried:
                tried[key] = self.gains(model, **settings).mean()
            return tried[key]

        for name in [*choices] * SWEEPS:
            best = max((best | {name: value} for value in choices[name]), key=quality)
        return best


def peer_gains(trainer, ratings, reported):
    tuning = list(by_time(ratings, TUNING))
    for kind in KINDS:
        earlier, later = Arena(trainer, tuning, kind), Arena(trainer, reported, kind)
        for name, (model, choices) in PEERS.items():
            settings = earlier.tuned(model, choices)
            yield kind, name, settings, later.gains(model, **settings)


def main():
    dataset = read_dataset(data("movies/ml-latest-small"))
    trainer, ratings = Trainer(dataset.films, dataset.scale, MovieSettings()), dataset.ratings()
    reported, own = list(by_time(ratings, REPORTED)), {kind: [] for kind in KINDS}
    for period in reported:
        ranker = trainer.train(period.past).ranker()
        for kind in KINDS:
            own[kind] += period.gains(ranker.score, getattr(period, kind))
    rows = [[f"{len(own[kind])} {kind}", "Pickwell", f"{estimate(own[kind]):.3f}", "", ""] for kind in KINDS]
    for kind, name, settings, gains in peer_gains(trainer, ratings, reported):
        lead = estimate((100 * (own[kind] - gains) / gains.mean()).tolist())
        shown = ", ".join(f"{setting} {value}" for setting, value in settings.items())
        rows.append([kind, name, f"{gains.mean():.3f}", f"{lead:.0f}", shown])
    print_table("Split by time", ["Users", "System", "nDCG@10", "Pickwell's lead, %", "Settings"], rows)


if __name__ == "__main__":
    main()
