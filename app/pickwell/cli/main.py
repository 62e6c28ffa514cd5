"""The `pickwell` command."""

import gc
import sys

from pickwell.cli import (  # noqa: F401  Importing a module adds its commands.
    backup,
    catalog,
    evaluate_configurations,
    movies,
    news,
    orders,
    products,
    reseed,
    serve,
)
from pickwell.cli.groups import app
from pickwell.errors import PickwellError

# With the default of 700, a tenth of every start goes on collections that find nothing.
OBJECTS_PER_COLLECTION = 20_000


def run() -> None:
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        app(prog_name="pickwell")
    except PickwellError as error:
        sys.exit(f"Error: {error.message}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}")
