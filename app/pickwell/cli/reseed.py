"""`pickwell reseed`"""

from typing import Annotated

import typer

from pickwell.cli.groups import app
from pickwell.terminal import say


@app.command()
def reseed(
    target: Annotated[str, typer.Argument(help="A product's name, or 'movies'.")],
    profiles: Annotated[int | None, typer.Option(help="How many to sample; 2,000 for a product.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same profiles.")] = None,
) -> None:
    """Replace the artificial profiles. Real orders and ratings stay."""
    from pickwell.context import open_context
    from pickwell.genesis.service import Genesis
    from pickwell.progress import progress_bar
    from pickwell.publishing import Publishing

    with progress_bar("Sampling profiles") as report, open_context(Publishing) as context:
        count = context.get(Genesis).reseed(target, profiles, seed, report)
    say(f"{target} now has {count:,} artificial profiles.")
