"""Commands for price lists and for exporting a product."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pickwell.base.progress import progress_bar
from pickwell.base.terminal import say
from pickwell.cli.groups import Dates, Encoding, Force, ProductName, export_app, import_app, open_shop

SHOWN_CHANGES = 100


@import_app.command("prices")
def import_prices(
    name: ProductName,
    file: Annotated[Path, typer.Argument(help="CSV or xlsx, with a SKU column and prices, stock or both.")],
    apply: Annotated[bool, typer.Option("--apply", help="Write the changes.")] = False,
    show_all: Annotated[bool, typer.Option("--all", help=f"List all changes, not {SHOWN_CHANGES}.")] = False,
    dates: Dates = None,
    encoding: Encoding = None,
) -> None:
    """Show how a price or stock list would change a product; write that with --apply."""
    from pickwell.catalog.diff import diff_products
    from pickwell.catalog.formats.prices import read_price_list
    from pickwell.shop.products.service import Products
    from pickwell.shop.publishing import Publishing
    from pickwell.tables.text import Stated

    read = partial(read_price_list, file, stated=Stated(encoding, dates))
    with ExitStack() as stack:
        with progress_bar("Reading prices"):
            context = stack.enter_context(open_shop(name, read))
            live = context.get(Products).get(name)
            imported = read(live.product)
            diff = diff_products(live.product, imported.product)
        for line in (*diff.lines(None if show_all else SHOWN_CHANGES), *imported.notes, *diff.summary()):
            say(line)
        if diff and apply:
            note = f"Price list {typer.format_filename(file.name)}"
            with progress_bar("Applying them"):
                published = context.get(Publishing).revise(live, imported.product, note)
            say(f"Applied: {name} is at version {published.version}.")
        elif diff:
            say("Nothing was written. Repeat with --apply to make these changes.")


@export_app.command("product")
def export_product(
    name: ProductName,
    path: Annotated[Path, typer.Argument(help="A file ending in .xlsx, or a new folder.")],
    version: Annotated[int | None, typer.Option(help="An earlier version, instead of the live one.")] = None,
    force: Force = False,
) -> None:
    """Write a product as a workbook or a folder, to edit and import again."""
    from pickwell.base.context import open_context
    from pickwell.catalog.formats import export
    from pickwell.catalog.images import stored_files
    from pickwell.shop.pictures import Pictures
    from pickwell.shop.products.service import Products

    with progress_bar(f"Exporting {name}"), open_context() as context:
        products = context.get(Products)
        if name not in products.names():
            # It may be a demo yet to be seeded. Only that needs the solver, which is slow to import.
            from pickwell.shop.publishing import Publishing

            context.seed(Publishing)
        live = products.get(name) if version is None else products.at_version(name, version)
        product, read_picture = live.product, context.get(Pictures).read
        export.export_product(product, path, force, read_picture)
        if path.is_file():
            products.remember_export(live)
        if path.is_file() and stored_files(product) and not export.carried_pictures(product, read_picture):
            say("The pictures are too large for a workbook, which only names them. A folder holds them all.")
    say(f"Wrote {path}.")
