"""Shows the results of the film evaluations."""

from collections.abc import Sequence
from pathlib import Path

from pickwell.base.terminal import say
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
    systems = dict.fromkeys(point.system for point in points)
    charts = [
        Chart(
            f"Given 5: {label}",
            "Real users",
            label,
            {
                system: {
                    point.real_users: getattr(point, measure) for point in points if point.system == system
                }
                for system in systems
            },
            log_x=True,
        )
        for measure, (label, _) in MEASURES.items()
    ]
    save_plot(path, *charts)


def print_warm(standings: Sequence[Standing]) -> None:
    print_table(
        "All the data, five folds. These have no present, so auto ranks with its weights for undated ratings",
        ["Algorithm", "RMSE", "nDCG@10", "nDCG@10, new users with five ratings"],
        [
            [
                row.algorithm,
                f"{row.rmse:.3f}" if row.rmse else "",
                f"{row.ndcg:.3f}",
                f"{row.new_user_ndcg:.3f}",
            ]
            for row in standings
        ],
    )


def print_timeline(outcomes: Sequence[Outcome]) -> None:
    rows = [[row.users, f"{row.cases:,}", f"{row.ndcg:.3f}"] for row in outcomes]
    print_table("The default ranker, split by time", ["Users", "Cases", "nDCG@10"], rows)
