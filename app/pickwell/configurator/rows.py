"""Compresses allowed combinations into few rows of sets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import prod

import numpy as np
from numpy.typing import NDArray

Row = tuple[int, ...]
"""A bit set for each column. The row allows every combination of their members."""


def from_grid(allowed: NDArray[np.bool_]) -> list[Row]:
    @cache
    def rows_of(bits: bytes, column: int) -> list[Row]:
        """For one slice of the grid. Most slices recur."""
        if column == allowed.ndim - 1:
            return [(last,)] if (last := int.from_bytes(bits, "little")) else []
        unions: dict[Row, int] = defaultdict(int)
        width = len(bits) // allowed.shape[column]
        for value in range(allowed.shape[column]):
            for row in rows_of(bits[value * width : (value + 1) * width], column + 1):
                unions[row] |= 1 << value
        return [(union, *row) for row, union in unions.items()]

    return _merged(rows_of(np.packbits(allowed, axis=-1, bitorder="little").tobytes(), 0), allowed.shape)


def from_allowed(tuples: Iterable[tuple[int, ...]], sizes: Sequence[int]) -> list[Row]:
    last_columns: dict[tuple[int, ...], int] = defaultdict(int)
    for values in tuples:
        last_columns[values[:-1]] |= 1 << values[-1]
    return _merged([(*[1 << value for value in key], last) for key, last in last_columns.items()], sizes)


def from_forbidden(tuples: Iterable[tuple[int, ...]], sizes: Sequence[int]) -> list[Row]:
    return _merged(list(_complement(list(tuples), [(1 << size) - 1 for size in sizes])), sizes)


def column_members(rows: Sequence[Row], column: int, size: int) -> NDArray[np.bool_]:
    """One column as a matrix of rows by members."""
    width = size // 8 + 1
    data = np.frombuffer(b"".join(row[column].to_bytes(width, "little") for row in rows), dtype=np.uint8)
    return np.unpackbits(data.reshape(-1, width), axis=1, count=size, bitorder="little").view(np.bool_)


def _complement(tuples: list[tuple[int, ...]], whole: list[int]) -> Iterator[Row]:
    """A combination is allowed from the first column in which it leaves all forbidden tuples."""
    branches: list[tuple[Row, list[tuple[int, ...]]]] = [((), tuples)]
    while branches:
        prefix, matching = branches.pop()
        column = len(prefix)
        by_value = defaultdict(list)
        for values in matching:
            by_value[1 << values[column]].append(values)
        if others := whole[column] & ~sum(by_value):
            yield (*prefix, others, *whole[column + 1 :])
        if column + 1 < len(whole):
            branches.extend(((*prefix, value), rest) for value, rest in by_value.items())


def _merged(rows: list[Row], sizes: Sequence[int]) -> list[Row]:
    """Joins rows that differ in one column, until there are none."""
    before = None
    while before != len(rows):
        before = len(rows)
        for column in reversed(range(len(sizes))):
            unions: dict[Row, int] = defaultdict(int)
            for row in rows:
                unions[row[:column] + row[column + 1 :]] |= row[column]
            if len(unions) < len(rows):
                rows = [(*key[:column], union, *key[column:]) for key, union in unions.items()]
    # Wide rows first, as propagation stops once every class has support.
    return sorted(rows, key=lambda row: -prod(members.bit_count() for members in row))
