"""Columns by what they mean, from a table with a header or from MovieLens's older files without one."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.movies.films import FIRST_YEAR, LAST_YEAR
from pickwell.tables.column import Column
from pickwell.tables.delimited import Row
from pickwell.tables.reader import Table, read_table
from pickwell.tables.text import Source, encoding_of, open_source, tidy

Columns = dict[str, Column]
Aliases = Mapping[str, Sequence[str]]
STAMPS_FROM, MILLISECONDS_FROM = 1e8, 1e11


def table_with(source: Source, aliases: Aliases, most_rows: int, name: str | None = None) -> Table:
    return read_table(source, [alias for names in aliases.values() for alias in names], name, most_rows)


def headerless_table(path: Path, separator: str | None, header: Sequence[str], most_rows: int) -> Table:
    """These files have no quoting, so a title may start with a quotation mark."""

    def rows() -> Iterator[Row]:
        yield 0, list(header)
        with open_source(path, path.name) as file:
            encoding = encoding_of(file)
            file.seek(0)
            text = io.TextIOWrapper(file, encoding)
            try:
                for line, row in enumerate(iter(lambda: text.readline(limits.TABLE_LINE_CHARACTERS), ""), 1):
                    if line > 2 * most_rows:
                        raise FileError(path.name, f"the file has more than {2 * most_rows:,} lines.")
                    cells = list(map(str.strip, tidy(row).split(separator)))
                    if any(cells) and len(cells) != len(header):
                        raise FileError(
                            path.name, f"the row has {len(cells)} fields, not {len(header)}.", line
                        )
                    yield line, cells
            except UnicodeError as error:
                raise FileError(path.name, f"the file is not {encoding} text. Save it as UTF-8.") from error

    return Table(
        path.name,
        None,
        tuple(header),
        0,
        len(header),
        lambda after: islice(rows(), after + 1, None),
        most_rows,
    )


def positions(table: Table, aliases: Aliases, required: Sequence[str]) -> dict[str, int]:
    found = {
        meaning: table.require(*names) if meaning in required else table.find(*names)
        for meaning, names in aliases.items()
    }
    return {meaning: position for meaning, position in found.items() if position is not None}


def named_columns(table: Table, aliases: Aliases, required: Sequence[str]) -> Columns:
    found = positions(table, aliases, required)
    return dict(zip(found, table.columns(*found.values()), strict=True))


def ids(column: Column) -> Sequence[str]:
    for cell in dict.fromkeys(column.cells):
        if not 0 < len(cell) <= limits.ID_CHARACTERS:
            raise column.error(column.cells.index(cell), f"an id has 1 to {limits.ID_CHARACTERS} characters.")
    return without_points(column.cells)


def without_points(cells: Sequence[str]) -> Sequence[str]:
    """Data frames save a column of whole numbers as 1.0, 2.0 and so on."""
    pointed = all(cell.endswith(".0") and cell[:-2].isdecimal() for cell in cells if cell)
    return [cell[:-2] for cell in cells] if pointed else cells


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
    if "".join(column.cells).replace(".", "").isdecimal():
        with suppress(ValueError):
            stamps = np.array([float(cell or 0) for cell in column.cells])
            # Smaller numbers may be a spreadsheet's days, or dates without dashes.
            if STAMPS_FROM < stamps.max() < 1000 * MILLISECONDS_FROM:
                return np.where(stamps > MILLISECONDS_FROM, stamps / 1000, stamps)
    return np.array([max(moment.timestamp(), 0) if moment else 0 for moment in column.dates()], float)


def _within(column: Column, values: NDArray[np.float64], low: float, high: float) -> NDArray[np.float64]:
    for row in np.flatnonzero((values < low) | (values > high))[:1]:
        bounds = f"from {low:g} to {high:g}" if high < np.inf else f"at least {low:g}"
        raise column.error(int(row), f"{column.cells[row]!r} is not {bounds}.")
    return values
