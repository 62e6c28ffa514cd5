"""The protocols, the commands, and accuracy on MovieLens."""

import json

import numpy as np
import pytest

from harness.forks import forked_pickwell
from pickwell.core.ranking import rank
from pickwell.evaluation.movies import splits, timeline
from pickwell.evaluation.movies.cold import DEFAULT, OWN_MEAN, PLAIN_KNN, cold_start
from pickwell.movies.model import Trainer
from pickwell.movies.ratings import History, Ratings
from pickwell.movies.readers.dataset import read_dataset
from pickwell.movies.readers.films import read_films
from pickwell.movies.scale import WHOLE_STARS
from pickwell.movies.settings import MovieSettings
from tests.movies import samples


def test_given_five_keeps_test_users_out_of_training():
    ratings, random = samples.ratings(), np.random.default_rng(0)
    split = splits.given_five(ratings, random)
    assert len(split.cases) == 20
    assert not {case.user for case in split.cases} & set(ratings.users[split.training])
    assert {
        (len(case.given), len(set(case.withheld.films) - set(case.given.films))) for case in split.cases
    } == {(5, 11)}
    few, more = split.nested([2, 10], random)
    assert (few.training_ratings().user_count, more.training_ratings().user_count) == (2, 10)
    assert (few.training <= more.training).all()
    assert (more.training <= split.training).all()


def test_five_folds_withhold_each_rating_once():
    ratings = samples.ratings()
    folds = list(splits.five_fold(ratings, np.random.default_rng(0)))
    assert (sum(~fold.training for fold in folds) == 1).all()
    for case in folds[0].cases:
        assert set(case.given.films) == set(ratings.films[folds[0].training & (ratings.users == case.user)])


def test_the_split_by_time_learns_only_from_the_past(monkeypatch):
    monkeypatch.setattr(timeline, "PERIODS", 2)
    # User 0 rates films 0 to 7, and user 1 film 0. Then user 1 returns, and user 2 arrives.
    users, films = [0] * 8 + [1] * 3 + [2] * 7, [*range(8), 0, 1, 8, *range(7, 0, -1)]
    [period] = timeline.by_time(Ratings.of(users, films, [5] * 17 + [2], 9, range(1, 19)), [1])
    assert period.past.times.max() == 9
    assert [
        (case.user, case.given.films.tolist(), case.withheld.films.tolist())
        for case in (*period.known, *period.new)
    ] == [(1, [0], [1]), (2, [7, 6, 5, 4, 3], [2])]
    assert list(timeline.by_time(samples.ratings(), [1])) == []


def test_worked_example_of_the_measures():
    nothing = History.of([], [])
    cases = [
        splits.Case(0, nothing, History.of([0, 1], [5, 3])),
        splits.Case(1, nothing, History.of([0], [4])),
    ]
    found = splits.accuracy([np.array([3.0, 4]), np.array([9.0])], cases, WHOLE_STARS)
    assert found.mae == pytest.approx((1.5 + 1) / 2)
    assert found.rmse == pytest.approx(2**0.5)
    assert found.rank_score == pytest.approx(100 * (2 / 2**0.25 + 1) / 3)
    assert splits.quality_of([np.array([1, 0]), np.array([0])], cases) == pytest.approx(
        (1 / np.log2(3) + 1) / 2
    )


def test_the_evaluate_command_reports_and_plots(tmp_path):
    folder, plot = samples.write_folder(tmp_path / "world"), tmp_path / "cold.svg"
    run = forked_pickwell(
        tmp_path / "data",
        "evaluate",
        "movies",
        folder,
        "--runs",
        2,
        "--json",
        "--plot",
        plot,
        "--scheme",
        "random",
    )
    result = json.loads(run.stdout)
    assert {point["real_users"] for point in result["given_5"]} == {0, 1, 2, 5, 10, 20}
    assert result["five_fold"][0]["rmse"]["mean"] < 0.8
    assert "<svg" in plot.read_text()


def test_the_import_command_reports_what_it_did_or_one_clear_fault(tmp_path):
    done = forked_pickwell(tmp_path / "data", "import", "movies", samples.write_folder(tmp_path / "world"))
    assert "40 films (0 with an outside average) and 960 ratings by 60 users" in done.stdout
    failed = forked_pickwell(tmp_path / "data", "import", "movies", tmp_path)
    assert failed.returncode == 1
    assert "the folder has no movies.csv" in failed.stderr


@pytest.fixture(scope="module")
def movielens(shared_data):
    dataset = read_dataset(shared_data / "movies" / "ml-latest-small")
    return Trainer(dataset.films, dataset.scale, MovieSettings()), dataset.ratings(), dataset.scale


def test_on_movielens_the_prior_beats_the_own_mean_and_random_profiles_undo_knns_damage(movielens):
    points = cold_start(*movielens, ["random"], runs=1, seed=7)
    mae = {(point.system, point.real_users): point.mae.mean for point in points}
    assert all(mae[DEFAULT, size] < mae[OWN_MEAN, size] - 0.04 for _, size in mae)
    assert mae["kNN + random", 10] < mae[PLAIN_KNN, 10] > mae[OWN_MEAN, 10]


def test_on_movielens_warm_accuracy_holds_and_the_quick_list_is_the_full_one(movielens, shared_data):
    trainer, ratings, scale = movielens
    fold = next(splits.five_fold(ratings, np.random.default_rng(7)))
    model = trainer.train(fold.training_ratings())
    assert (
        splits.accuracy(splits.predictions_of(model.predictor(), fold.cases), fold.cases, scale).rmse < 0.81
    )
    assert splits.list_quality(model.timeless().ranker(), fold.cases) > 0.34
    assert splits.list_quality(model.ranker(), fold.cases) > 0.29
    blend, signals, same = model.blend, model.blend.signals, []
    for given in (case.given for case in splits.given_five(ratings, np.random.default_rng(7)).cases):
        quick = blend.score_pool(given, signals.predictor.taste(given), signals.common_films)
        same.append(np.array_equal(*(rank(s, 10, exclude=given.films) for s in (blend.score(given), quick))))
    assert np.mean(same) > 0.95
    # The Godfather, Airplane! and My Neighbor Totoro, but not The Matrix or Star Wars.
    ids = [film.id for film in read_films(shared_data / "movies" / "ml-latest-small" / "movies.csv")]
    picky = History.of([ids.index(film) for film in ("858", "2791", "5971", "2571", "260")], [5, 5, 5, 1, 1])
    # Casablanca, Vertigo, Citizen Kane, Rear Window and The Third Man lead to their like, not to the 1990s.
    classic = History.of([ids.index(film) for film in ("912", "903", "923", "904", "1212")], [4.5] * 5)
    assert np.median(trainer.content.years[rank(blend.score(classic), 10, exclude=classic.films)]) < 1976
    assert ids.index("1196") not in rank(blend.score(picky), 10, exclude=picky.films)


def test_on_movielens_the_served_ranker_finds_what_comes_next_and_more_of_it_than_undated(movielens):
    trainer, ratings, _ = movielens
    [period] = timeline.by_time(ratings, [timeline.PERIODS - 1])
    model, cases = trainer.train(period.past), period.known + period.new
    dated, timeless = (
        np.mean(period.gains(each.ranker().score, cases)) for each in (model, model.timeless())
    )
    assert dated > 1.1 * timeless
    assert np.mean(period.gains(model.ranker().score, period.known)) > 0.17
    assert np.mean(period.gains(model.ranker().score, period.new)) > 0.35
