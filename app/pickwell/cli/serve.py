"""`pickwell serve`"""

from contextlib import closing
from typing import Annotated

import typer

from pickwell.cli.groups import app


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Processes that answer requests.")] = 1,
) -> None:
    """Migrate, seed an empty database and serve."""
    from pickwell.web.starting import StartingPage

    with closing(StartingPage(host, port)) as starting:
        from pickwell.web.server import serve

        serve(host, starting, workers)
