import json
from datetime import date

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import ndcg_score

from pickwell.base.errors import FileError
from pickwell.core import metrics
from pickwell.core.metrics import Estimate, estimate, welch_p_value
from pickwell.core.ranking import artificial_share, nearest, rank
from pickwell.evaluation.report import Chart, save_plot, to_json
from pickwell.recommend.batch import ConfigurationBatch


def test_neighbours_with_counts_equal_neighbours_among_the_repeated_rows():
    random = np.random.default_rng(0)
    for _ in range(200):
        similarity, counts = random.integers(0, 6, 12), random.integers(1, 5, 12)
        k = int(random.integers(1, 40))
        repeated = sorted(np.repeat(similarity, counts), reverse=True)
        expected = np.flatnonzero(similarity >= repeated[:k][-1])
        assert nearest(similarity, k, counts).tolist() == expected.tolist()


def test_neighbours_keep_ties_and_skip_the_unknown():
    assert nearest(np.array([0.5, np.nan, 0.9, 0.5, -np.inf, 0.1]), 2).tolist() == [0, 2, 3]


def test_ranking_excludes_and_breaks_ties_by_position():
    scores = np.array([1.0, 3.0, 3.0, np.nan, 5.0, 2.0])
    assert rank(scores).tolist() == [4, 1, 2, 5, 0]
    assert rank(scores, 2, exclude=[4], allowed=np.arange(6) != 1).tolist() == [2, 5]
    assert rank(scores, 0).tolist() == []
    assert scores[4] == 5


def test_artificial_profiles_fade():
    assert artificial_share(np.array([0.0, 5.0, 495.0]), 5).tolist() == [1, 0.5, 0.01]


def test_ndcg_equals_scikit_learn():
    scores = np.random.default_rng(1).random(30)
    relevant = np.arange(0, 30, 4)
    expected = ndcg_score([np.isin(np.arange(30), relevant)], [scores], k=10)
    assert metrics.ndcg(rank(scores), relevant) == pytest.approx(expected)


def test_worked_metrics():
    assert metrics.mean_absolute_error([1, 2], [2, 5]) == 2
    assert metrics.root_mean_squared_error([1, 2], [2, 9]) == 5
    assert metrics.half_life_utility([5, 1, 3, 2, 4]) == 2.5
    assert metrics.calibration_error([0.95, 0.95, 0.25, 0.25], [1, 1, 1, 0]) == pytest.approx(0.15)


def test_interval_and_welch():
    samples = [1.0, 2.0, 4.0, 7.0]
    low, high = stats.t.interval(0.95, 3, loc=3.5, scale=stats.sem(samples))
    assert estimate(samples).margin == pytest.approx((high - low) / 2)
    assert f"{Estimate(1.234, 0.5):.1f}" == "1.2 ± 0.5"
    # Both variances are 1, so t = 3 / sqrt(2/3) with 4 degrees of freedom.
    assert welch_p_value([1, 2, 3], [4, 5, 6]) == pytest.approx(2 * stats.t.sf(3 / (2 / 3) ** 0.5, 4))


def test_reports(tmp_path):
    assert json.loads(to_json({"a": estimate([2]), "b": np.float32(1)})) == {
        "a": {"mean": 2, "margin": None},
        "b": 1,
    }
    chart = Chart("Error", "Orders", "%", {"first line": {0: 3.0, 10: Estimate(2, 0.5)}}, log_x=True)
    save_plot(tmp_path / "plot.svg", chart)
    assert "first line" in (tmp_path / "plot.svg").read_text()
    with pytest.raises(FileError, match="not supported"):
        save_plot(tmp_path / "plot.doc", chart)


def test_batches_join_over_different_attributes_and_values():
    first = ConfigurationBatch.from_selections([{"a": "x", "b": "y"}, {"b": "z"}])
    second = ConfigurationBatch.from_selections([{"c": "q", "b": "z"}], [date(2024, 5, 1)])
    joined = ConfigurationBatch.concatenate([first, second])
    assert [joined.selections(row) for row in range(3)] == [
        {"a": "x", "b": "y"},
        {"b": "z"},
        {"b": "z", "c": "q"},
    ]
    assert joined.days().tolist() == [None, None, date(2024, 5, 1)]
