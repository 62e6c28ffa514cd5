"""Pickwell helps people choose. `load` opens a product, with no database or server; see docs/python.md."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pickwell.base.errors import ConflictError, FileError, InvalidInputError, PickwellError, UnavailableError

if TYPE_CHECKING:
    from pickwell.recommend.standalone import StandaloneEngine

__all__ = ["ConflictError", "FileError", "InvalidInputError", "PickwellError", "UnavailableError", "load"]


def load(path: str | PathLike[str], *, template: str | PathLike[str] | None = None) -> "StandaloneEngine":
    """Opens a product in any format. A workbook without rules takes those of `template`, or the demo PC's."""
    # Every command imports this package, and most need no engine.
    from pickwell.recommend.standalone import open_product

    return open_product(Path(path), None if template is None else Path(template))
