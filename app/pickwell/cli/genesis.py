"""Commands for Genesis: reseeding, and a product's belief net in and out."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pickwell.base.progress import progress_bar
from pickwell.base.terminal import say
from pickwell.cli.groups import (
    Force,
    Preview,
    ProductName,
    app,
    export_app,
    import_app,
    open_shop,
    refuse_to_overwrite,
)


@app.command()
def reseed(
    target: Annotated[str, typer.Argument(help="A product's name, or 'movies'.")],
    profiles: Annotated[int | None, typer.Option(help="How many to sample; 2,000 for a product.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same profiles.")] = None,
    scheme: Annotated[str | None, typer.Option(help="For movies, such as informed or random_ranks.")] = None,
) -> None:
    """Replace the artificial profiles. Real orders and ratings stay."""
    from pickwell.shop.reseeding import Genesis

    with progress_bar("Sampling profiles") as report, open_shop() as context:
        count = context.get(Genesis).reseed(target, profiles, seed, report, scheme)
    say(f"{target} now has {count:,} artificial profiles.")


@export_app.command("beliefs")
def export_beliefs(
    name: ProductName,
    path: Annotated[Path, typer.Argument(help="The XMLBIF file to write.")],
    force: Force = False,
) -> None:
    """Write a product's belief net as XMLBIF, to edit in another program."""
    from pickwell.genesis.xmlbif import write_xmlbif
    from pickwell.shop.products.service import Products
    from pickwell.tables.writer import whole_or_not

    refuse_to_overwrite(path, force)
    with progress_bar(f"Exporting the beliefs of {name}"), open_shop() as context:
        content = write_xmlbif(context.get(Products).get(name).product)
    with whole_or_not(path) as draft:
        draft.write_bytes(content)
    say(f"Wrote {path}.")


@import_app.command("beliefs")
def import_beliefs(
    name: ProductName,
    path: Annotated[Path, typer.Argument(help="An XMLBIF file.")],
    preview: Preview = False,
) -> None:
    """Replace a product's belief net, as a new version with new artificial profiles."""
    from pickwell.genesis.xmlbif import read_xmlbif
    from pickwell.shop.admin.beliefs import compare_nets, edited_nodes
    from pickwell.shop.products.service import Products
    from pickwell.shop.publishing import Publishing

    read = partial(read_xmlbif, path)
    with progress_bar(f"Importing the beliefs of {name}"), open_shop(name, read) as context:
        live = context.get(Products).get(name)
        product = read(live.product)
        lines, changes = compare_nets(live.product, product)
        if changes and preview:
            lines.append("This was a preview; nothing was stored.")
        elif changes:
            note = f"Beliefs from {typer.format_filename(path.name)}"
            live = context.get(Publishing).revise(live, product, note, edited_nodes(changes))
            lines.append(f"{name} is at version {live.version}.")
    say("\n".join(lines))
