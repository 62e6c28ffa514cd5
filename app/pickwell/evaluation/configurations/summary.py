"""Runs the whole evaluation of one product, and presents it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pickwell.base.progress import progress, progress_bar
from pickwell.base.terminal import say
from pickwell.catalog.model import Product
from pickwell.core.metrics import Estimate
from pickwell.evaluation.configurations.protocol import Result
from pickwell.evaluation.configurations.study import BEST_SELLERS, Entrant, Method, Study
from pickwell.evaluation.report import Chart, print_table, save_plot
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.questions import Algorithm

CURVE_ORDERS = (0, 5, 20, 200, 1_000)
CURVE_SALES_PER_FOLD = 50


@dataclass
class Summary:
    product: str
    sales: int
    folds: int
    protocols: dict[str, dict[Method, Result]] = field(default_factory=dict)
    learning_curve: dict[str, dict[int, Estimate]] = field(default_factory=dict)
    """Error by number of real orders, for the first algorithm with and without Genesis."""
    mrr_curve: dict[str, dict[int, Estimate]] = field(default_factory=dict)
    curve_protocol: str | None = None

    def print(self) -> None:
        say(f"{self.product}: {self.sales:,} sales in {self.folds} folds. 95% intervals, over the folds.\n")
        for protocol, results in self.protocols.items():
            if not results:
                say(f"{protocol.capitalize()}: no valid sale leaves a choice between values.\n")
                continue
            first = next(iter(results.values()))
            print_table(
                f"{protocol.capitalize()}: {first.sales:,} sales, {first.choices:.1f} choices in each",
                ["Algorithm", "Error %", "Top five %", "MRR", "Calibration error", "Clicks saved"],
                [
                    (
                        algorithm,
                        f"{result.error:.2f}",
                        f"{result.top_five:.1f}",
                        f"{result.mrr:.3f}",
                        f"{result.calibration_error:.3f}",
                        f"{result.clicks_saved:.1f}",
                    )
                    for algorithm, result in results.items()
                ],
            )
        for figure, lines, form in (("error %", self.learning_curve, ".2f"), ("MRR", self.mrr_curve, ".3f")):
            if lines:
                print_table(
                    f"Learning curve: {self.curve_protocol} {figure}",
                    ["Real orders", *lines],
                    [
                        (f"{orders:,}", *(format(line[orders], form) for line in lines.values()))
                        for orders in next(iter(lines.values()))
                    ],
                )

    def plot(self, path: Path) -> None:
        charts = []
        for protocol, results in self.protocols.items():
            if lines := {str(method): result.error_by_chosen for method, result in results.items()}:
                charts.append(Chart(protocol.capitalize(), "Attributes chosen", "Error %", lines))
        if self.learning_curve:
            title = f"Learning curve, {self.curve_protocol}"
            charts.append(Chart(title, "Real orders", "Error %", self.learning_curve, log_x=True))
        if charts:
            save_plot(path, *charts)


def evaluate(
    product: Product,
    folds: Sequence[ConfigurationBatch],
    algorithms: Sequence[Algorithm],
    protocols: Sequence[str],
    *,
    k: int,
    seed: int,
    sales_per_fold: int | None,
    curve: bool,
) -> Summary:
    summary = Summary(product.label, sum(map(len, folds)), len(folds))
    last = None
    methods: list[Method] = [*algorithms, BEST_SELLERS]
    for protocol in protocols:
        study = Study(product, folds, protocol == "constrained", k, seed)
        with progress_bar("Choosing the sales to replay"):
            replayed = study.replayed(sales_per_fold)
        with progress(protocol.capitalize(), replayed) as advance:
            results = study.run([Entrant(method) for method in methods], sales_per_fold, advance)
        summary.protocols[protocol] = {entrant.algorithm: result for entrant, result in results.items()}
        if results:
            last = protocol, study
    if curve and last is not None:
        summary.curve_protocol, study = last
        training = summary.sales - max(map(len, folds))
        sizes = [*(size for size in CURVE_ORDERS if size < training), training]
        entrants = [Entrant(algorithms[0], size, genesis) for genesis in (True, False) for size in sizes]
        entrants += [Entrant(BEST_SELLERS, size) for size in sizes]
        sample = min(sales_per_fold or CURVE_SALES_PER_FOLD, CURVE_SALES_PER_FOLD)
        with progress("Learning curve", study.replayed(sample)) as advance:
            for entrant, result in study.run(entrants, sample, advance).items():
                name: str = entrant.algorithm
                if name != BEST_SELLERS:
                    name += " with Genesis" if entrant.genesis else " without Genesis"
                summary.learning_curve.setdefault(name, {})[entrant.orders or 0] = result.error
                summary.mrr_curve.setdefault(name, {})[entrant.orders or 0] = result.mrr
    return summary
