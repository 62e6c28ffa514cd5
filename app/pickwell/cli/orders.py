"""`pickwell import orders` and `pickwell export orders`"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from pickwell.base.errors import FileError
from pickwell.base.progress import progress_bar
from pickwell.base.terminal import say
from pickwell.cli.groups import (
    Dates,
    Encoding,
    Force,
    Preview,
    ProductName,
    export_app,
    import_app,
    open_shop,
    refuse_to_overwrite,
)


@import_app.command("orders")
def import_orders(
    name: ProductName,
    files: Annotated[list[Path], typer.Argument(help="CSV or xlsx: a column per attribute, or order lines.")],
    preview: Preview = False,
    dates: Dates = None,
    encoding: Encoding = None,
) -> None:
    """Teach the recommender with past sales. Orders that it already has are not counted again."""
    from pickwell.recommend.sales import read_sales
    from pickwell.shop.orders.past_sales import PastSales
    from pickwell.shop.recommendations.service import Recommendations
    from pickwell.tables.text import Stated

    stated = Stated(encoding, dates)
    with ExitStack() as stack:
        with progress_bar("Reading orders") as progress:
            context = stack.enter_context(
                open_shop(name, lambda demo: [read_sales(demo, path, stated=stated) for path in files])
            )
            report = context.get(PastSales).import_files(
                name, files, apply=not preview, progress=progress, stated=stated
            )
        for line in (*report.notes, *report.summary()):
            say(line)
        if preview or not report.new:
            say("Nothing was written.")
            return
        say(f"Imported into {name}.")
        with progress_bar("Learning from them"):
            context.get(Recommendations).learn(name)


@export_app.command("orders")
def export_orders(
    name: ProductName,
    file: Annotated[Path, typer.Argument(help="The CSV file to write.")],
    force: Force = False,
) -> None:
    """Write the orders that were placed here, with their prices and customers."""
    from pickwell.shop.orders.export import order_rows
    from pickwell.shop.orders.storage import OrderFilter
    from pickwell.shop.products.service import Products
    from pickwell.tables.writer import csv_chunks, whole_or_not

    if file.suffix.lower() != ".csv":
        raise FileError(str(file), "give a name that ends in .csv.")
    refuse_to_overwrite(file, force)
    with progress_bar("Exporting orders") as progress, open_shop() as context:
        context.get(Products).require(name)
        with whole_or_not(file) as draft, draft.open("wb") as output:
            output.writelines(csv_chunks(order_rows(context.database, OrderFilter(product=name), progress)))
    say(f"Wrote {file}.")
