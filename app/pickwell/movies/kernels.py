"""The two compiled loops of scoring. Callers allocate the results, which keeps compilation short."""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pickwell.core.sparse_rows import add_rows
from pickwell.movies.ratings import Floats, Indices


def sum_rows(matrix: csr_array, rows: Indices, weights: NDArray[np.floating]) -> Floats:
    """The weighted sum of some rows, in time proportional to their entries."""
    total = np.zeros(matrix.shape[1], np.float32)
    add_rows(
        matrix.indptr, matrix.indices, matrix.data, rows.astype(np.intp), weights.astype(np.float32), total
    )
    return total


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})  # type: ignore[untyped-decorator]
def project_on_three(points: Floats, directions: Floats, out: Floats) -> None:
    """`directions @ points.T`, reading `points` once. BLAS is slower for so few directions."""
    for point in range(len(points)):
        first = second = third = np.float32(0)
        for axis in range(points.shape[1]):
            first += points[point, axis] * directions[0, axis]
            second += points[point, axis] * directions[1, axis]
            third += points[point, axis] * directions[2, axis]
        out[0, point], out[1, point], out[2, point] = first, second, third
