"""The `pickwell` command."""

import atexit
import gc
import io
import sys

from pickwell.base.errors import PickwellError
from pickwell.base.terminal import harmless
from pickwell.cli import (  # noqa: F401  Importing a module adds its commands.
    backup,
    catalog,
    evaluate_configurations,
    evaluate_news,
    genesis,
    movies,
    orders,
    peers,
    products,
    serve,
)
from pickwell.cli.groups import app

# With the default of 700, a third of a server's start goes on collections that find nothing.
OBJECTS_PER_COLLECTION = 20_000


def run() -> None:
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    # Python would otherwise end by taking every module apart.
    atexit.register(gc.freeze)
    # A terminal that cannot show a name is no reason to fail.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="pickwell")
    except PickwellError as error:
        sys.exit(harmless(f"Error: {error.message}"))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(harmless(f"Error: {place}{error.strerror or error}"))
    except MemoryError:
        sys.exit("Error: There is not enough memory for this.")
