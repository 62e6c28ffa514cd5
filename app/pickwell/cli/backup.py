"""`pickwell backup` and `pickwell restore`"""

from pathlib import Path
from typing import Annotated

import typer

from pickwell.base.progress import progress_bar
from pickwell.base.terminal import say
from pickwell.cli.groups import app


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The file to write.")]) -> None:
    """Copy the whole database to one file, also while serving."""
    from pickwell.base.context import open_context
    from pickwell.shop.backup import write_backup

    with progress_bar("Backing up") as progress, open_context() as context:
        rows = write_backup(context.database, file, progress)
    say(f"Wrote {rows:,} rows to {file}.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup, made from SQLite or PostgreSQL.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a database that holds data.")] = False,
) -> None:
    """Load a backup into the database. Stop the servers first."""
    from pickwell.base.context import open_context
    from pickwell.shop.backup import restore_backup

    with progress_bar("Restoring") as progress, open_context() as context:
        rows = restore_backup(context.database, file, replace=replace, progress=progress)
    say(f"Restored {rows:,} rows from {file}.")
