"""Columns by what they mean, from a table with a header or from MovieLens's older files without one."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pickwell import limits
from pickwell.errors import FileError
from pickwell.movies.films import FIRST_YEAR, LAST_YEAR
from pickwell.tables.column import Column
from pickwell.tables.reader import Table, read_table
from pickwell.tables.text import Source, read_text

Columns = dict[str, Column]
Aliases = Mapping[str, Sequence[str]]
MILLISECONDS_FROM = 1e11


def table_with(source: Source, aliases: Aliases, name: str | None = None) -> Table:
    return read_table(source, [alias for names in aliases.values() for alias in names], name)


def named_columns(table: Table, aliases: Aliases, required: Sequence[str]) -> Columns:
    positions = {
        meaning: table.require(*names) if meaning in required else table.find(*names)
        for meaning, names in aliases.items()
    }
    found = {meaning: position for meaning, position in positions.items() if position is not None}
    return dict(zip(found, table.columns(*found.values()), strict=True))


def headerless_columns(path: Path, separator: str | None, meanings: Sequence[str]) -> Columns:
    lines: list[int] = []
    cells: list[list[str]] = [[] for _ in meanings]
    for line, text in enumerate(read_text(path, path.name, limits.FILE_BYTES).split("\n"), start=1):
        if not text.strip():
            continue
        row = text.split(separator)
        if len(row) != len(meanings):
            raise FileError(path.name, f"the row has {len(row)} fields, not {len(meanings)}.", line)
        if len(lines) == limits.TABLE_ROWS:
            raise FileError(path.name, f"the table has more than {limits.TABLE_ROWS:,} rows.")
        lines.append(line)
        for column, cell in zip(cells, row, strict=True):
            column.append(cell.strip())
    return {name: Column(path.name, name, lines, kept) for name, kept in zip(meanings, cells, strict=True)}


def ids(column: Column) -> Sequence[str]:
    for cell in dict.fromkeys(column.cells):
        if not 0 < len(cell) <= limits.ID_CHARACTERS:
            raise column.error(column.cells.index(cell), f"an id has 1 to {limits.ID_CHARACTERS} characters.")
    return column.cells


def numbers(column: Column, low: float = -np.inf, high: float = np.inf) -> NDArray[np.float64]:
    """NaN for an empty cell."""
    return _within(column, np.array(column.numbers(), float), low, high)


def counts(column: Column, low: float = 0, high: float = np.inf) -> list[int | None]:
    values = column.integers()
    _within(column, np.array(values, float), low, high)
    return values


def years(column: Column) -> list[int | None]:
    return counts(column, FIRST_YEAR, LAST_YEAR)


def seconds(column: Column) -> NDArray[np.float64]:
    """Since 1970; 0 for an empty cell."""
    if all(cell.isdecimal() and len(cell) <= 13 for cell in column.cells):
        stamps = np.array(column.cells, float)
        # Smaller numbers may be a spreadsheet's days.
        if stamps.max(initial=0) > 1e8:
            return np.where(stamps > MILLISECONDS_FROM, stamps / 1000, stamps)
    return np.array([max(moment.timestamp(), 0) if moment else 0 for moment in column.dates()], float)


def _within(column: Column, values: NDArray[np.float64], low: float, high: float) -> NDArray[np.float64]:
    for row in np.flatnonzero((values < low) | (values > high))[:1]:
        bounds = f"from {low:g} to {high:g}" if high < np.inf else f"at least {low:g}"
        raise column.error(int(row), f"{column.cells[row]!r} is not {bounds}.")
    return values
