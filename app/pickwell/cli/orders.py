"""`pickwell import orders` and `pickwell export orders`"""

from pathlib import Path
from typing import Annotated

import typer

from pickwell.cli.groups import ProductName, export_app, import_app


@import_app.command("orders")
def import_orders(
    name: ProductName,
    files: Annotated[list[Path], typer.Argument(help="CSV or xlsx: a column per attribute, or order lines.")],
    preview: Annotated[
        bool, typer.Option("--preview", "--dry-run", help="Report, and write nothing.")
    ] = False,
) -> None:
    """Teach the recommender with past sales. Orders that it already has are not counted again."""
    from pickwell.context import open_context
    from pickwell.orders.sales.service import PastSales
    from pickwell.progress import progress_bar
    from pickwell.publishing import Publishing
    from pickwell.recommend.service import Recommendations

    with open_context(Publishing) as context:
        with progress_bar("Reading orders") as progress:
            report = context.get(PastSales).import_files(name, files, apply=not preview, progress=progress)
        for line in (*report.notes, *report.summary()):
            # A cell must not steer the terminal.
            typer.echo("".join(character if character.isprintable() else " " for character in line))
        if preview or not report.new:
            typer.echo("Nothing was written.")
            return
        typer.echo(f"Imported into {name}.")
        with progress_bar("Learning from them"):
            context.get(Recommendations).learn(name)


@export_app.command("orders")
def export_orders(
    name: ProductName,
    file: Annotated[Path, typer.Argument(help="The CSV file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Overwrite an existing file.")] = False,
) -> None:
    """Write the orders that were placed here, with their prices and customers."""
    from pickwell.catalog.service import Products
    from pickwell.context import open_context
    from pickwell.errors import FileError
    from pickwell.orders.export import order_rows
    from pickwell.publishing import Publishing
    from pickwell.storage.orders import OrderFilter
    from pickwell.tables.writer import csv_bytes

    if file.suffix.lower() != ".csv":
        raise FileError(str(file), "give a name that ends in .csv.")
    if file.exists() and not force:
        raise FileError(str(file), "the file exists. Add --force to overwrite it.")
    with open_context(Publishing) as context:
        context.get(Products).get(name)
        file.write_bytes(csv_bytes(order_rows(context.database, OrderFilter(product=name))))
    typer.echo(f"Wrote {file}.")
