"""Other libraries' film recommenders, each with the settings that it is tuned over.

A predictor gives the stars of each case's withheld films, and a ranker each case's top ten.
"""

import warnings
from itertools import product

import implicit
import lenskit
import numpy as np
import pandas as pd
import surprise
from lenskit.als import BiasedMFScorer, ImplicitMFScorer
from lenskit.data import ItemList, RecQuery, from_interactions_df
from lenskit.knn import ItemKNNScorer
from scipy.sparse import csr_array, csr_matrix

from benchmarks.movie_baselines import INPUTS, ease_scores
from pickwell.core.ranking import rank
from pickwell.evaluation.movies.splits import LIST_LENGTH

warnings.simplefilter("ignore")


def grid(**choices):
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def training_frame(split, with_given=False):
    ratings, rows = split.ratings, split.training
    frames = [{"user_id": ratings.users[rows], "item_id": ratings.films[rows], "rating": ratings.stars[rows]}]
    known = set(ratings.users[rows].tolist())
    if with_given:
        frames += [
            {"user_id": case.user, "item_id": case.given.films, "rating": case.given.stars}
            for case in split.cases
            if case.user not in known
        ]
    return pd.concat(map(pd.DataFrame, frames), ignore_index=True)


def by_surprise(kind):
    def predict(split, **settings):
        # Surprise cannot fold a user in, so it also trains on the five ratings of every new user.
        frame = training_frame(split, with_given=True)
        data = surprise.Dataset.load_from_df(frame, surprise.Reader(rating_scale=(1, 5)))
        model = kind(random_state=0, **settings).fit(data.build_full_trainset())
        return [
            np.array(
                [model.predict(case.user, film, clip=False).est for film in case.withheld.films.tolist()]
            )
            for case in split.cases
        ]

    return predict


def lenskit_query(history):
    return RecQuery(history_items=ItemList(item_ids=history.films, rating=history.stars))


def lenskit_pipeline(scorer, frame, **options):
    pipeline = lenskit.topn_pipeline(scorer, **options)
    pipeline.train(from_interactions_df(frame), lenskit.training.TrainingOptions(rng=0))
    return pipeline


def lenskit_predictor(kind):
    def predict(split, **settings):
        # With `predicts_ratings`, a bias model fills in what the scorer cannot predict.
        pipeline = lenskit_pipeline(kind(**settings), training_frame(split), predicts_ratings=True)
        return [
            lenskit.predict(pipeline, case.user, ItemList(item_ids=case.withheld.films)).scores()
            for case in split.cases
        ]

    return predict


def lenskit_ranker(kind, **fixed):
    def lists(split, told, **settings):
        frame = training_frame(split)
        frame = frame[INPUTS[told](frame.rating.to_numpy()) > 0]
        pipeline = lenskit_pipeline(kind(**fixed, **settings), frame)
        known, found = frame.item_id.unique(), []
        for case in split.cases:
            # LensKit's item kNN fails on a history with a film that it was not trained on.
            given = np.intersect1d(case.given.films[INPUTS[told](case.given.stars) > 0], known)
            query = RecQuery(history_items=ItemList(item_ids=given))
            unseen = ItemList(item_ids=np.setdiff1d(known, case.given.films))
            found.append(lenskit.recommend(pipeline, query, LIST_LENGTH, unseen).ids())
        return found

    return lists


def matrices(split, told):
    """The training users by films, and the cases by films."""
    real = split.training_ratings()
    training = real.matrix(INPUTS[told](real.stars)).copy()
    training.eliminate_zeros()
    given = np.zeros((len(split.cases), real.film_count), np.float32)
    for row, case in zip(given, split.cases, strict=True):
        row[case.given.films] = INPUTS[told](case.given.stars)
    return training, csr_array(given)


def top_tens(scores, split):
    return [
        rank(row, LIST_LENGTH, exclude=case.given.films)
        for row, case in zip(scores, split.cases, strict=True)
    ]


def ease(split, told, penalty):
    return top_tens(ease_scores(*matrices(split, told), penalty), split)


def implicit_als(split, told, **settings):
    training, given = map(csr_matrix, matrices(split, told))
    model = implicit.als.AlternatingLeastSquares(random_state=0, num_threads=1, **settings)
    model.fit(training, show_progress=False)
    return top_tens(model.recalculate_user(np.arange(given.shape[0]), given) @ model.item_factors.T, split)


COLD_SVD = (
    by_surprise(surprise.SVD),
    grid(n_factors=[5, 50], n_epochs=[20, 40, 80], reg_all=[0.02, 0.1, 0.3], init_std_dev=[0.02]),
)
PREDICTORS = {
    "Surprise SVD": (
        by_surprise(surprise.SVD),
        grid(
            n_factors=[100],
            n_epochs=[50, 100],
            lr_all=[0.005, 0.01],
            reg_all=[0.05, 0.1],
            init_std_dev=[0.03],
        ),
    ),
    "Surprise SVD++": (
        by_surprise(surprise.SVDpp),
        grid(n_epochs=[20, 40], reg_all=[0.02, 0.07], init_std_dev=[0.03], cache_ratings=[True]),
    ),
    "LensKit item kNN": (lenskit_predictor(ItemKNNScorer), grid(max_nbrs=[20, 60], min_nbrs=[1, 3, 8])),
    "LensKit biased MF": (
        lenskit_predictor(BiasedMFScorer),
        grid(embedding_size=[64], regularization=[0.07, 0.1, 0.14], damping=[5, 15]),
    ),
}
RANKERS = {
    "EASE on 0/1": (
        ease,
        grid(told=["seen", "liked"], penalty=[50, 100, 200, 400, 1000, 5000, 15000, 50000]),
    ),
    "EASE on ratings": (ease, grid(told=["rated"], penalty=[50, 100, 200, 400, 1000, 5000, 15000, 50000])),
    "implicit ALS": (
        implicit_als,
        grid(told=["liked", "rated"], factors=[16, 64], regularization=[10, 30, 80], alpha=[2, 6]),
    ),
    "LensKit item kNN": (
        lenskit_ranker(ItemKNNScorer, feedback="implicit"),
        grid(told=["seen", "liked"], max_nbrs=[20, 200]),
    ),
    "LensKit implicit MF": (
        lenskit_ranker(ImplicitMFScorer),
        grid(told=["seen", "liked"], embedding_size=[32], regularization=[10, 30], weight=[3]),
    ),
}
