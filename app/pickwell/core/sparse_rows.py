"""The loop that adds up a few rows of a sparse matrix, for help and for films."""

import numpy as np
from numpy.typing import NDArray

from pickwell.core.compiling import compiled

Indices = NDArray[np.integer]
Singles = NDArray[np.float32]


@compiled
def add_rows(
    starts: Indices, columns: Indices, cells: Singles, rows: Indices, weights: Singles, out: Singles
) -> None:
    """With no weights, each row counts once."""
    for place in range(len(rows)):
        row, weight = rows[place], weights[place] if len(weights) else np.float32(1)
        for cell in range(starts[row], starts[row + 1]):
            out[columns[cell]] += weight * cells[cell]
