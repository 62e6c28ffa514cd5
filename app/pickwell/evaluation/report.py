"""Tables, JSON and plots for the `evaluate` commands and the benchmarks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pickwell.base.errors import FileError
from pickwell.base.terminal import harmless
from pickwell.core.metrics import Estimate

PIPED_WIDTH = 200


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table that is also valid Markdown. The caller formats the numbers."""
    table = Table(box=box.MARKDOWN)
    for position, column in enumerate(columns):
        table.add_column(Text(harmless(column)), justify="right" if position else "left")
    for row in rows:
        table.add_row(*(Text(harmless(str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    console.print(Text(harmless(title), style="bold"), table)


def to_json(result: object) -> str:
    """Encodes dataclasses and numpy values too. NaN becomes null."""
    return msgspec.json.encode(result, enc_hook=lambda value: value.tolist()).decode()


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, Mapping[float, float | Estimate] | Mapping[int, float | Estimate]]
    """For each line's name, y by x. An `Estimate` is drawn with its interval."""
    log_x: bool = False
    """Logarithmic above 1 and linear below, so that 0 still shows."""


def save_plot(path: Path, *charts: Chart) -> None:
    """Draws the charts side by side, in the format that the file's suffix names."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6 * len(charts), 4.2), layout="constrained")
    for axes, chart in zip(figure.subplots(1, len(charts), squeeze=False)[0], charts, strict=True):
        for name, points in chart.lines.items():
            ys = [y if isinstance(y, Estimate) else Estimate(y, 0) for y in points.values()]
            axes.plot(list(points), [y.mean for y in ys], marker=".", label=name)
            low, high = ([y.mean + side * y.margin for y in ys] for side in (-1, 1))
            axes.fill_between(list(points), low, high, alpha=0.15)
        axes.set(title=chart.title, xlabel=chart.x_label, ylabel=chart.y_label)
        if chart.log_x:
            axes.set_xscale("symlog", linthresh=1)
            axes.set_xlim(left=min(min(points, default=0) for points in chart.lines.values()))
        axes.grid(alpha=0.3)
        axes.legend()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=130)
    except (OSError, ValueError) as error:
        raise FileError(str(path), f"the plot cannot be saved: {error}") from error
