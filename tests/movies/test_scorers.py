"""One contract for every algorithm, and what is particular to each."""

from typing import get_args

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from pickwell.core.ranking import rank
from pickwell.movies.algebra import project_on_three, ridge, sum_rows
from pickwell.movies.model import PredictorName, RankerName, Trainer
from pickwell.movies.ratings import History, Ratings
from pickwell.movies.scale import WHOLE_STARS
from pickwell.movies.scorers.audiences import Audiences
from pickwell.movies.scorers.content_based import StatedProfile, Taste
from pickwell.movies.scorers.rating_model import RatingModel
from pickwell.movies.scorers.sessions import Sessions
from pickwell.movies.settings import MovieSettings
from tests.movies import samples
from tests.movies.samples import HALF, LOVE, SPACE

NEW_FILM = HALF - 1
SPACE_FAN = History.of([0, 1, 2, HALF, HALF + 1], [5, 4, 5, 1, 2])
LOVE_FAN = History.of(SPACE_FAN.films, 6 - SPACE_FAN.stars)


def trainer_of(films):
    return Trainer(films, WHOLE_STARS, MovieSettings())


@pytest.fixture(scope="module")
def trainer():
    return trainer_of(samples.films())


@pytest.fixture(scope="module")
def model(trainer):
    return trainer.train(samples.ratings(200, unrated=[NEW_FILM]), 200)


@pytest.fixture(scope="module")
def cold_model(trainer):
    return trainer.train(samples.ratings(0), 200)


def top(scorer, history, n=8):
    return set(rank(scorer.score(history), n, exclude=history.films).tolist())


@pytest.mark.parametrize("name", get_args(RankerName))
def test_each_fan_gets_their_own_kind(model, name):
    assert top(model.ranker(name), SPACE_FAN) <= set(SPACE)
    assert top(model.ranker(name), LOVE_FAN) <= set(LOVE)


@pytest.mark.parametrize("name", get_args(RankerName))
@pytest.mark.parametrize(
    "history", [History.of([], []), History.of([3], [4.5], False), History.of(range(40), [3] * 40)]
)
def test_any_history_gets_a_finite_score_for_every_film(model, cold_model, name, history):
    for trained in (model, cold_model):
        scores = trained.ranker(name).score(history)
        assert scores.shape == (2 * HALF,)
        assert np.isfinite(scores).all()


@pytest.mark.parametrize("name", get_args(RankerName))
@pytest.mark.parametrize(("users", "profiles"), [(0, 0), (0, 1), (1, 0), (3, 5)])
def test_a_catalogue_of_one_bare_film_can_be_trained_on(name, users, profiles):
    ratings = Ratings.of(range(users), [0] * users, [4] * users, 1)
    trained = trainer_of([samples.film(1, "Up")]).train(ratings, profiles)
    assert np.isfinite(trained.ranker(name).score(History.of([0], [5]))).all()


@pytest.mark.parametrize("name", get_args(PredictorName))
def test_predictions_of_some_films_are_those_of_all(model, name):
    predictor, films = model.predictor(name), np.array([30, 7], np.int32)
    predicted = predictor.predict(SPACE_FAN, films)
    assert predicted == pytest.approx(predictor.score(SPACE_FAN)[films], abs=1e-4)
    assert predicted[0] < 3 < predicted[1]


def test_the_default_is_personal_without_any_real_user(cold_model):
    assert top(cold_model.ranker(), SPACE_FAN) <= set(SPACE)
    assert top(cold_model.ranker(), LOVE_FAN) <= set(LOVE)


def test_dislikes_alone_lead_away_from_their_kind(model):
    assert top(model.ranker(), History.of([0, 1, 2], [1, 1, 1])) <= set(LOVE)


def test_of_two_equally_liked_films_the_one_liked_lately_leads():
    users = np.arange(200).repeat(2)
    bare = trainer_of([samples.film(at, "Film") for at in range(3)])
    for early, late in ((1, 2), (2, 1)):
        films = np.where(np.arange(400) % 2, np.where(users < 100, early, late), 0)
        ranker = bare.train(Ratings.of(users, films, [5] * 400, 3, 1e9 + users), 0).ranker()
        scores = ranker.score(History.of([0], [5]))
        assert scores[late] > scores[early] + 0.5


def test_real_ratings_overrule_a_wrong_prior():
    films = [samples.film(at, average=9 if at == 0 else 5, votes=10_000) for at in range(10)]
    prior = trainer_of(films).prior
    users, rated = np.indices((200, 10)).reshape(2, -1)
    ratings = Ratings.of(users, rated, np.where(rated == 0, 1, 4), 10)
    assert prior.stars.argmax() == RatingModel.informed(ratings, prior).means.argmin() == 0


def test_tastes_far_stronger_than_the_prior_expects_are_learned():
    random = np.random.default_rng(0)
    truth = np.clip(3 + 0.6 * random.normal(size=(300, 3)) @ random.normal(size=(3, 200)), 1, 5)
    seen = random.random(truth.shape) < 0.2
    prior = trainer_of([samples.film(at) for at in range(200)]).prior
    predictor = RatingModel.informed(Ratings.of(*np.nonzero(seen), truth[seen], 200), prior)
    predicted = [
        predictor.score(History.of(np.flatnonzero(row), stars[row]))
        for row, stars in zip(seen, truth, strict=True)
    ]
    assert (predicted - truth)[~seen].std() < truth.std() / 3


def test_events_do_not_count_as_ratings(model):
    with_event = History.of([*SPACE_FAN.films, 30], [*SPACE_FAN.stars, 4.5], [True] * 5 + [False])
    assert model.predictor().score(with_event) == pytest.approx(model.predictor().score(SPACE_FAN))


def test_virtual_users_speak_for_a_new_film_and_fade_for_a_rated_one(model):
    hybrid = model.predictor("virtual_users")
    assert hybrid.score(SPACE_FAN)[NEW_FILM] > SPACE_FAN.stars.mean()
    assert hybrid.score(LOVE_FAN)[NEW_FILM] < LOVE_FAN.stars.mean()
    assert hybrid.virtual_share[NEW_FILM] == 1
    assert hybrid.virtual_share[0] < 0.2


def test_a_stated_profile_matches_genres_and_words_and_avoids_genres(trainer):
    scores = StatedProfile(trainer.content).score(Taste(("Sci-Fi",), ("Romance",), "robots"))
    assert set(rank(scores).tolist()) == set(SPACE)
    assert "robot" in samples.films()[rank(scores)[0]].plot


def test_scoring_only_some_films_changes_no_score(monkeypatch, trainer):
    monkeypatch.setattr("pickwell.movies.scorers.blend.COMMON_FILMS", 25)
    blend = trainer.train(samples.ratings(), 20).blend
    signals, whole = blend.signals, blend.score(SPACE_FAN)
    rare = np.setdiff1d(np.arange(2 * HALF), signals.sessions.common)
    for pool, left_out in ((signals.common_films, rare), (signals.pool_with(rare[5:]), rare[:5])):
        quick = blend.score_pool(SPACE_FAN, signals.predictor.taste(SPACE_FAN), pool)
        assert np.flatnonzero(np.isnan(quick)).tolist() == left_out.tolist()
        assert quick[pool.films] == pytest.approx(whole[pool.films], abs=1e-3)


def test_ease_equals_the_closed_form():
    ratings = samples.ratings(30)
    table = ratings.matrix(ratings.stars).toarray().astype(float)
    inverse = np.linalg.inv(table.T @ table + 50 * np.eye(2 * HALF))
    expected = SPACE_FAN.stars @ (-inverse / np.diag(inverse))[SPACE_FAN.films]
    audiences = Audiences.fit(ratings, ratings.stars, np.ones(30, np.float32), np.full(2 * HALF, 0.1), [50])
    [direction] = audiences.ease(SPACE_FAN.films, SPACE_FAN.stars)
    scores = audiences.coordinates @ direction * audiences.ease_gains()[0]
    assert np.delete(scores - expected, SPACE_FAN.films) == pytest.approx(0, abs=1e-3)


def test_films_rated_close_in_time_pull_harder():
    users, films = np.indices((20, 80)).reshape(2, -1)
    ratings = Ratings.of(users, films, np.full(1600, 4), 80, times=films)
    sessions = Sessions.fit(ratings, np.ones(1600), np.ones(20, np.float32), np.arange(80, dtype=np.int32))
    next_door, far = sessions.pull(np.array([0]), np.array([1, 70]))[0]
    assert next_door > 3 * abs(far)


@pytest.mark.parametrize("samples_count", [3, 30])
def test_ridge_agrees_with_scikit_learn(samples_count):
    random = np.random.default_rng(0)
    features, targets = random.normal(size=(samples_count, 8)), random.normal(size=samples_count)
    assert ridge(features, targets, 2.0) == pytest.approx(
        Ridge(2.0, fit_intercept=False).fit(features, targets).coef_
    )


def test_the_projection_agrees_with_the_dense_product():
    points, directions = np.split(np.random.default_rng(0).random((23, 37), np.float32), [20])
    out = np.empty((3, 20), np.float32)
    project_on_three(points, directions, out)
    assert out == pytest.approx(directions @ points.T, rel=1e-4)


@pytest.mark.parametrize("count", [0, 3, 2000])
def test_sum_rows_agrees_with_the_dense_product(count):
    random = np.random.default_rng(0)
    matrix, rows, weights = (
        samples.ratings().matrix(2.0),
        random.integers(60, size=count),
        random.random(count),
    )
    assert sum_rows(matrix, rows, weights) == pytest.approx(weights @ matrix.toarray()[rows], rel=1e-4)
