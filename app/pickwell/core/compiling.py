"""How inner loops are compiled, and the one that help and films share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.integer]
Singles = NDArray[np.float32]
Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@compiled
def add_rows(
    starts: Indices, columns: Indices, cells: Singles, rows: Indices, weights: Singles, out: Singles
) -> None:
    """Adds up some rows of a sparse matrix. With no weights, each counts once."""
    for place in range(len(rows)):
        row, weight = rows[place], weights[place] if len(weights) else np.float32(1)
        for cell in range(starts[row], starts[row + 1]):
            out[columns[cell]] += weight * cells[cell]
