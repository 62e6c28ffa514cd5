"""Linear algebra that the film models share.

scikit-learn has much of it, but takes a second to import, and the first start trains a model.
"""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr
from scipy.linalg.lapack import dposv, sposv
from scipy.sparse import csr_array

from pickwell.core.compiling import add_rows
from pickwell.movies.ratings import Floats, Indices

POWER_ITERATIONS = 3
SPARE_AXES = 16
TINY = 1e-9


def principal_axes(matrix: csr_array, rank: int) -> tuple[Floats, Floats]:
    """The leading eigenvectors (columns) and eigenvalues of `matrix @ matrix.T`, largest first.

    By subspace iteration from a fixed random start (Halko, Martinsson and Tropp, 2011).
    """
    rows = matrix.shape[0]
    basis = np.random.default_rng(0).standard_normal((rows, min(rank + SPARE_AXES, rows)), np.float32)
    for _ in range(POWER_ITERATIONS):
        basis = qr(matrix @ (matrix.T @ basis), mode="economic")[0]
    projected = matrix.T @ basis
    values, vectors = np.linalg.eigh(projected.T @ projected)
    leading = np.ascontiguousarray(vectors[:, ::-1][:, :rank])
    return basis @ leading, np.maximum(values[::-1][:rank], 0)


def ridge(features: NDArray[Any], targets: NDArray[Any], penalty: NDArray[Any] | float) -> NDArray[Any]:
    """Least squares with a penalty on each squared weight. Leading axes are separate problems."""
    samples, width = features.shape[-2:]
    penalties, transposed = np.asarray(penalty, features.dtype), features.swapaxes(-1, -2)
    if 0 < samples < width:
        scaled = transposed / penalties[..., None]
        return np.asarray(np.matvec(scaled, solve_with_diagonal(features @ scaled, 1, targets)))
    return solve_with_diagonal(transposed @ features, penalties, np.matvec(transposed, targets))


def solve_with_diagonal(
    squares: NDArray[Any], diagonal: NDArray[Any] | float, right: NDArray[Any]
) -> NDArray[Any]:
    """Solves a stack of symmetric systems that `diagonal` makes positive definite. Overwrites `squares`.

    numpy would solve them in double precision and without their symmetry, which takes twice as long.
    """
    size = squares.shape[-1]
    squares.reshape(*squares.shape[:-2], -1)[..., :: size + 1] += diagonal
    solve = sposv if squares.dtype == np.float32 else dposv
    solutions = right.astype(squares.dtype).reshape(-1, size)
    for at, square in enumerate(squares.reshape(-1, size, size)):
        _, solutions[at], failed = solve(square.T, solutions[at], lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("The system is not positive definite.")
    return solutions.reshape(right.shape)


def unit_length(rows: NDArray[np.floating]) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), TINY), np.float32)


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
