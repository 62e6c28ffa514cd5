"""`pickwell reseed`"""

from typing import Annotated

import typer

from pickwell.base.terminal import say
from pickwell.cli.groups import app


@app.command()
def reseed(
    target: Annotated[str, typer.Argument(help="A product's name, or 'movies'.")],
    profiles: Annotated[int | None, typer.Option(help="How many to sample; 2,000 for a product.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same profiles.")] = None,
) -> None:
    """Replace the artificial profiles. Real orders and ratings stay."""
    from pickwell.base.context import open_context
    from pickwell.base.progress import progress_bar
    from pickwell.shop.publishing import Publishing
    from pickwell.shop.reseeding import Genesis

    with progress_bar("Sampling profiles") as report, open_context(Publishing) as context:
        count = context.get(Genesis).reseed(target, profiles, seed, report)
    say(f"{target} now has {count:,} artificial profiles.")
