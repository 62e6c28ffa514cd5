import json

import pytest

from harness.forks import forked_pickwell
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.evaluation.configurations.study import Entrant, Study, split_into_folds
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.sales import read_sales
from tests.recommend.shop import GAMES, OFFICE, desktop

VOTER = Entrant("weighted_majority_voter")
BASELINE = Entrant("best_sellers")


def folds_of(*folds):
    return [ConfigurationBatch.from_selections(fold) for fold in folds]


def test_a_fold_is_never_learned_from():
    result = Study(desktop(), folds_of([OFFICE] * 3, [GAMES] * 3), constrained=False).run([VOTER])[VOTER]
    assert (result.error.mean, result.clicks_saved, result.choices, result.sales) == (100, 0, 4, 6)


def test_constrained_replays_valid_sales_and_skips_forced_steps():
    valid, broken, gone = ({"cpu": cpu, "board": "a1"} for cpu in ("slow", "fast", "gone"))
    folds = folds_of(*[[valid] * 5 + [broken, gone]] * 2)
    result = Study(desktop(), folds, constrained=True).run([VOTER])[VOTER]
    # Whichever of the two comes first leaves one valid value for the other.
    assert (result.sales, result.choices, result.error_by_chosen) == (10, 1, {0: 0})
    unconstrained = Study(desktop(), folds, constrained=False).run([VOTER])[VOTER]
    assert (unconstrained.sales, unconstrained.error.mean) == (14, pytest.approx(100 * 4 / 28))


def test_ranks_of_the_best_sellers_worked_example():
    sales = [{"cpu": "middle"}] * 5 + [{"cpu": "slow"}] * 3 + [{"cpu": "fast"}] * 2
    result = Study(desktop(), folds_of(sales, sales), constrained=False).run([BASELINE])[BASELINE]
    assert result.mrr.mean == pytest.approx((5 + 3 / 2 + 2 / 3) / 10)
    assert (result.error.mean, result.top_five) == (50, 100)


def test_on_real_builds_auto_as_served_is_well_ahead_of_the_best_sellers(shared_data):
    product = read_product(shared_data / "builds" / "product")
    folds = split_into_folds([read_sales(product, shared_data / "builds" / "sales.csv")[0].batch], 2, seed=0)
    few, many = Entrant("auto", 20, genesis=True), Entrant("auto", genesis=True)
    entrants = [few, many, BASELINE._replace(orders=20), BASELINE, VOTER]
    results = Study(product, folds, constrained=False).run(entrants)
    assert results[few].mrr.mean > 1.1 * results[entrants[2]].mrr.mean
    assert results[many].mrr.mean > 1.25 * results[BASELINE].mrr.mean
    assert results[many].error.mean < results[VOTER].error.mean


def test_one_file_is_split_without_loss():
    (sales,) = folds_of([{"cpu": str(number)} for number in range(23)])
    folds = split_into_folds([sales], 10, seed=0)
    assert len(folds) == 10
    assert sorted(code for fold in folds for code in fold.codes[:, 0]) == list(range(23))


def test_on_renault_auto_beats_the_voters_which_are_near_the_published_errors(shared_data):
    folder = shared_data / "renault" / "medium"
    product = read_product(folder / "model.xml")
    files = [read_sales(product, path)[0].batch for path in sorted(folder.glob("sales-*.csv"))]
    folds = [ConfigurationBatch.concatenate(files[half::2]) for half in (0, 1)]
    auto = Entrant("auto")
    results = Study(product, folds, constrained=False).run([auto, VOTER], sales_per_fold=250)
    assert results[VOTER].error.mean == pytest.approx(6.58, abs=0.7)
    assert results[auto].error.mean < results[VOTER].error.mean - 0.2
    assert results[auto].calibration_error < 0.02


def test_command_gives_json_a_learning_curve_and_a_plot(tmp_path):
    sales = tmp_path / "sales.csv"
    sales.write_text("riding;height\n" + "road;190\n" * 15 + "touring;160\n" * 15)
    arguments = ["evaluate", "configurations", resource_folder("seed") / "bike", sales, "--folds", "2"]
    run = forked_pickwell(
        tmp_path, *arguments, "--algorithm", "auto", "--json", "--plot", tmp_path / "error.svg"
    )
    assert run.returncode == 0, run.stderr
    summary = json.loads(run.stdout)
    assert summary["protocols"]["constrained"]["auto"]["error_by_chosen"]["1"] == 0
    assert list(summary["learning_curve"]["auto with Genesis"]) == ["0", "5", "15"]
    assert list(summary["mrr_curve"]["best_sellers"]) == ["0", "5", "15"]
    assert summary["protocols"]["constrained"]["best_sellers"]["top_five"] == 100
    assert "Attributes chosen" in (tmp_path / "error.svg").read_text()

    mistyped = forked_pickwell(tmp_path, *arguments, "--algorithm", "naive_bayes")
    assert mistyped.returncode != 0
    assert "Did you mean 'naive_bayes_voter'?" in mistyped.stderr
