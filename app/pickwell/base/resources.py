"""The folders that ship beside the code."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).parents[1]


def resource_folder(name: Literal["frontend", "migrations", "seed"]) -> Path:
    """Inside the package in a wheel, and at the root of a checkout."""
    packaged = _PACKAGE / name
    return packaged if packaged.is_dir() else _PACKAGE.parents[1] / name
