"""Shows the results of the film evaluations."""

from collections.abc import Sequence
from pathlib import Path

from pickwell.base.terminal import say
from pickwell.core.metrics import Estimate
from pickwell.evaluation.movies.cold import PLAIN_KNN, Point
from pickwell.evaluation.movies.timeline import Outcome
from pickwell.evaluation.movies.warm import Standing
from pickwell.evaluation.report import Chart, print_table, save_plot

SIGNIFICANCE = 0.05
MEASURES = {"mae": ("MAE", ".3f"), "rank_score": ("Rank Score", ".1f")}


def print_cold(points: Sequence[Point]) -> None:
    sizes = list(dict.fromkeys(point.real_users for point in points))
    for measure, (label, spec) in MEASURES.items():
        rows: dict[str, list[str]] = {}
        for point in points:
            mark = "*" if getattr(point, f"{measure}_p") < SIGNIFICANCE else ""
            rows.setdefault(point.system, [point.system]).append(f"{getattr(point, measure):{spec}}{mark}")
        print_table(f"Given 5: {label} by the number of real users", ["", *map(str, sizes)], rows.values())
    say(f"± is the 95% confidence interval. * differs from {PLAIN_KNN} (Welch's test, p < {SIGNIFICANCE}).\n")


def plot_cold(points: Sequence[Point], path: Path) -> None:
    charts = []
    for measure, (label, _) in MEASURES.items():
        lines: dict[str, dict[int, Estimate]] = {}
        for point in points:
            lines.setdefault(point.system, {})[point.real_users] = getattr(point, measure)
        charts.append(Chart(f"Given 5: {label}", "Real users", label, lines, log_x=True))
    save_plot(path, *charts)


def print_warm(standings: Sequence[Standing]) -> None:
    columns = ["Algorithm", "RMSE", "nDCG@10", "nDCG@10, new users with five ratings"]
    rows = [
        [row.algorithm, f"{row.rmse:.3f}" if row.rmse else "", f"{row.ndcg:.3f}", f"{row.new_user_ndcg:.3f}"]
        for row in standings
    ]
    title = "All the data, five folds. Folds ignore dates, so auto ranks with its weights for undated ratings"
    print_table(title, columns, rows)


def print_timeline(outcomes: Sequence[Outcome]) -> None:
    rows = [[row.users, f"{row.cases:,}", f"{row.ndcg:.3f}"] for row in outcomes]
    print_table("The default ranker, split by time", ["Users", "Cases", "nDCG@10"], rows)
