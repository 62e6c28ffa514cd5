"""The command groups, to which each feature adds its commands, and what several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from pickwell.base.errors import FileError
from pickwell.base.terminal import say

if TYPE_CHECKING:
    from pickwell.base.context import Context
    from pickwell.catalog.model import Product

ProductName = Annotated[str, typer.Argument(help="The product's name in addresses and requests, such as pc.")]
Encoding = Annotated[
    str | None, typer.Option(help="The code page of a file that is not UTF-8. Default: windows-1252.")
]
Force = Annotated[bool, typer.Option("--force", help="Overwrite an existing file.")]
Preview = Annotated[bool, typer.Option("--preview", help="Show the changes, and store nothing.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object in place of tables.")]
Dates = Annotated[
    Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="The order of day, month and year in 03/04/26.")
]

app = typer.Typer(
    help="Pickwell helps people choose: a product configurator, and film and news recommenders.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
import_app = typer.Typer(help="Load products, prices, past orders or films.", no_args_is_help=True)
export_app = typer.Typer(help="Write stored data to a file.", no_args_is_help=True)
evaluate_app = typer.Typer(help="Measure the recommenders on your data.", no_args_is_help=True)

app.add_typer(import_app, name="import")
app.add_typer(export_app, name="export")
app.add_typer(evaluate_app, name="evaluate")


@contextmanager
def open_shop(demo: str = "", rehearse: Callable[["Product"], object] | None = None) -> Iterator["Context"]:
    """The database, with the demo products if it is new.

    Those need the solver compiled, so `rehearse` first gets the `demo`, if it is one, to refuse a bad file.
    """
    from pickwell.base.context import open_context, seeded_services
    from pickwell.base.resources import resource_folder
    from pickwell.shop.publishing import Publishing
    from pickwell.shop.storefront import DEMO_PRODUCTS

    with open_context() as context:
        with context.database.read() as connection:
            is_new = Publishing.seeded_as not in seeded_services(connection)
        if is_new and rehearse and demo in DEMO_PRODUCTS:
            from pickwell.catalog.formats import read_product

            rehearse(read_product(resource_folder("seed") / demo))
        context.seed(Publishing)
        yield context


def refuse_to_overwrite(path: Path, force: bool) -> None:
    if path.exists() and not force:
        raise FileError(str(path), "the file exists. Add --force to overwrite it.")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"Pickwell {version('pickwell')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass
