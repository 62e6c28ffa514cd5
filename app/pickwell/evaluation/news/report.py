"""The results of experiments as JSON, tables and plots."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from pickwell.core.metrics import Estimate, estimate
from pickwell.evaluation.news.experiments import MEASURES, SIGNIFICANCE, Experiment, compare, curve
from pickwell.evaluation.news.simulator import Run, Setup
from pickwell.evaluation.report import Chart, print_table, save_plot

Runs = dict[Setup, list[Run]]
FORMATS = {
    "precision": ".3f",
    "recall": ".3f",
    "utility": ".1f",
    "messages_per_like": ".1f",
    "common_interests": ".2f",
    "cpu_seconds": ".1f",
}


def final_figures(runs: Sequence[Run]) -> dict[str, Estimate]:
    samples = {measure: [getattr(run, measure)[-1] for run in runs] for measure in MEASURES}
    samples["messages_per_like"] = [run.messages / max(run.likes, 1) for run in runs]
    samples["cpu_seconds"] = [run.seconds for run in runs]
    return {name: estimate(samples[name], 1 - SIGNIFICANCE) for name in FORMATS}


def as_object(experiments: Mapping[str, Experiment], runs: Runs) -> dict[str, object]:
    """The first set-up's means at the top, and every experiment in full below."""
    first = final_figures(next(iter(runs.values())))
    return {
        **{name: figure.mean for name, figure in first.items()},
        "experiments": {
            title: {
                "setups": {name: final_figures(runs[setup]) for name, setup in experiment.setups.items()},
                "comparisons": list(compare(experiment, runs)),
            }
            for title, experiment in experiments.items()
        },
    }


def print_experiment(title: str, experiment: Experiment, runs: Runs) -> None:
    rows = []
    for name, setup in experiment.setups.items():
        figures = final_figures(runs[setup]).items()
        rows.append([name, *(format(figure, FORMATS[key]).replace("nan", "") for key, figure in figures)])
    print_table(f"{title}: on the last day, with 99% intervals", ["set-up", *map(_words, FORMATS)], rows)
    comparisons = list(compare(experiment, runs))
    if not comparisons:
        return
    rows = []
    for (first, second), found in groupby(comparisons, lambda each: (each.first, each.second)):
        cells = {
            each.measure: f"{each.verdict} p={each.p_value:.3f}"
            + (f" (paper: {each.paper})" if each.paper not in (None, each.verdict) else "")
            for each in found
        }
        rows.append([f"{first} / {second}", *(cells.get(measure, "") for measure in MEASURES)])
    heading = f"{title}: Welch's test on the areas under the curves"
    if agree := [each.verdict == each.paper for each in comparisons if each.paper]:
        heading += f"; {sum(agree)} of the paper's {len(agree)} verdicts reproduce"
    print_table(heading, ["first / second", *map(_words, MEASURES)], rows)


def plot_experiment(path: Path, experiment: Experiment, runs: Runs) -> None:
    charts = [
        Chart(
            measure.capitalize(),
            "Simulated day",
            f"Mean {measure}",
            {name: curve(runs[setup], measure) for name, setup in experiment.setups.items()},
        )
        for measure in ("precision", "recall", "utility")
    ]
    save_plot(path, *charts)


def _words(name: str) -> str:
    return name.replace("_", " ")
