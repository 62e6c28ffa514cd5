"""The command line. Commands import their services when they run, so that `--help` is instant."""

import sys

# Many containers set PYTHONDONTWRITEBYTECODE, and every start would then compile all the libraries again,
# which takes longer than the rest of it. numba keeps its cache in the same folders in any case.
sys.dont_write_bytecode = False
