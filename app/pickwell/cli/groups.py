"""The command groups, to which each feature adds its commands."""

from typing import Annotated, Literal

import typer

from pickwell.base.terminal import say

ProductName = Annotated[str, typer.Argument(help="The product's name in addresses and requests, such as pc.")]
Encoding = Annotated[
    str | None, typer.Option(help="The code page of a file that is not UTF-8. Default: windows-1252.")
]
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
