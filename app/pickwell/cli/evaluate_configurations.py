"""`pickwell evaluate configurations`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pickwell.base import limits
from pickwell.base.errors import unknown
from pickwell.base.progress import progress_bar
from pickwell.base.terminal import say
from pickwell.cli.groups import AsJson, evaluate_app, open_shop

if TYPE_CHECKING:
    from pickwell.catalog.model import Product

Protocol = Literal["unconstrained", "constrained", "both"]


@evaluate_app.command()
def configurations(
    product: Annotated[
        str, typer.Argument(help="A product's folder or file, or the name of an imported one.")
    ],
    sales: Annotated[list[Path], typer.Argument(help="Past sales. Each of several files is a fold.")],
    algorithm: Annotated[
        list[str] | None, typer.Option(help="Repeat it for several; by default all five.")
    ] = None,
    protocol: Annotated[Protocol, typer.Option(help="Whether the product's rules apply.")] = "both",
    folds: Annotated[int, typer.Option(min=2, max=100, help="How many to split a single file into.")] = 10,
    sample: Annotated[int | None, typer.Option(min=1, help="Replay only so many sales of each fold.")] = None,
    k: Annotated[int, typer.Option(min=1, max=limits.NEIGHBOURS, help="Neighbours, for the voters.")] = 20,
    seed: Annotated[int, typer.Option(min=0, help="For the folds and the order of attributes.")] = 0,
    curve: Annotated[bool, typer.Option(help="Add a learning curve, with and without Genesis.")] = True,
    plot: Annotated[Path | None, typer.Option(help="Save the charts as .png, .svg or .pdf.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how high past shoppers' choices are ranked, beside the best sellers. Nothing is stored."""
    from pickwell.evaluation.configurations.study import split_into_folds
    from pickwell.evaluation.configurations.summary import evaluate
    from pickwell.evaluation.report import to_json
    from pickwell.recommend.questions import ALGORITHMS
    from pickwell.recommend.sales import read_sales

    for name in algorithm or ():
        if name not in ALGORITHMS:
            raise unknown("algorithm", "algorithm", name, ALGORITHMS)
    with progress_bar("Reading"):
        model = _find_product(product)
        files = [file.batch for path in sales for file in read_sales(model, path)]
    summary = evaluate(
        model,
        split_into_folds(files, folds, seed),
        [name for name in ALGORITHMS if not algorithm or name in algorithm],
        ["unconstrained", "constrained"] if protocol == "both" else [protocol],
        k=k,
        seed=seed,
        sales_per_fold=sample,
        curve=curve,
    )
    if as_json:
        say(to_json(summary))
    else:
        summary.print()
    if plot is not None:
        summary.plot(plot)


def _find_product(name_or_path: str) -> "Product":
    from pickwell.catalog.formats import read_product
    from pickwell.shop.products.service import Products

    path = Path(name_or_path)
    if path.exists() or path.name != name_or_path:
        return read_product(path)
    with open_shop() as context:
        return context.get(Products).get(name_or_path).product
