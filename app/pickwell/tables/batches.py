"""Streams a long table by column, as codes, so that each distinct cell of a batch is looked at once."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, islice
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.tables.column import Column
from pickwell.tables.delimited import Delimited, Row, cleaned, delimited_rows
from pickwell.tables.text import open_source

if TYPE_CHECKING:
    from pickwell.tables.reader import Table

BATCH_CELLS = 1 << 18
CHUNK_BYTES = 1 << 22
ARROW_FROM_BYTES = 1 << 19
"""A smaller file is read before Arrow has loaded."""
LONGEST_ROW_BYTES = 100_000
"""Below the csv module's limit for a cell."""
NEWLINE, QUOTE = b'\n"'

Mask = NDArray[np.bool_]
Ints = NDArray[np.int32]


@dataclass(frozen=True)
class Coded:
    """One column of a batch of rows."""

    table: "Table"
    position: int
    cells: Sequence[str]
    """Its different cells."""
    codes: Ints
    """For each row, the position of its cell in `cells`."""
    lines: Ints

    @cached_property
    def distinct(self) -> Column:
        """`cells`, each with the line on which it first stands."""
        first = np.full(len(self.cells), np.iinfo(np.int32).max, np.int32)
        np.minimum.at(first, self.codes, self.lines)
        return self.table.column(self.position, first.tolist(), self.cells)

    def spread(self, meanings: Sequence[object], dtype: DTypeLike) -> NDArray[Any]:
        """From a meaning for each distinct cell to one for each row."""
        return np.array(meanings, dtype).take(self.codes)

    def map(self, meaning: Callable[[str], object], dtype: DTypeLike) -> NDArray[Any]:
        """An `InvalidInputError` from `meaning` is given the cell's place."""
        meanings: list[object] = []
        try:
            meanings.extend(map(meaning, self.cells))
        except InvalidInputError as error:
            raise self.distinct.error(len(meanings), error.message) from None
        return self.spread(meanings, dtype)

    def take(self, rows: Mask) -> "Coded":
        if rows.all():
            return self
        codes, used = self.codes[rows], np.zeros(len(self.cells), np.bool_)
        used[codes] = True
        cells, renumbered = list(compress(self.cells, used.tolist())), used.cumsum(dtype=np.int32) - 1
        return replace(self, cells=cells, codes=renumbered.take(codes), lines=self.lines[rows])


class DistinctCells:
    """Those of a column whose spelling, such as 4,5 or 01/02/2024, is settled by all its batches together."""

    def __init__(self, table: "Table", position: int | None) -> None:
        self._table, self._position = table, position or 0
        self._codes = {"": 0}
        self._lines = [table.header_line]

    def codes(self, column: Coded, cells: Iterable[str] | None = None) -> Ints:
        """For each row of a batch; 0 for an empty cell. `cells` stand in for the column's distinct ones."""
        cells = list(cells or column.cells)
        if not self._codes.keys() >= set(cells):
            for line, cell in zip(column.distinct.lines, cells, strict=True):
                if self._codes.setdefault(cell, len(self._lines)) == len(self._lines):
                    self._lines.append(line)
        return column.spread(list(map(self._codes.__getitem__, cells)), np.int32)

    def column(self) -> Column:
        """By code."""
        return self._table.column(self._position, self._lines, list(self._codes))


def read_batches(table: "Table", positions: Sequence[int]) -> Iterator[list[Coded]]:
    count = 0
    for batch in _batches(table, positions):
        kept = ~(rows_of(batch, [""] * len(batch)) | rows_of(batch, [table.header[at] for at in positions]))
        if (count := count + int(kept.sum())) > table.most_rows:
            raise table.too_long()
        if kept.any():
            yield batch if kept.all() else [column.take(kept) for column in batch]


def rows_of(batch: Sequence[Coded], cells: Sequence[str]) -> Mask:
    """Which rows hold just these cells."""
    matching = np.ones(len(batch[0].codes), np.bool_)
    for column, cell in zip(batch, cells, strict=True):
        matching &= cell in column.cells and column.map(cell.__eq__, np.bool_)
        if not matching.any():
            break
    return matching


def _batches(table: "Table", positions: Sequence[int]) -> Iterator[list[Coded]]:
    after: int | None = None
    file = table.delimited
    if file and file.size >= ARROW_FROM_BYTES and "\n".encode(file.encoding) == b"\n":
        first_line, _ = next(table.rows(), (table.header_line, None))
        if first_line > table.header_line:
            after = yield from _by_arrow(table, file, positions, first_line - 1)
            if after is None:
                return
    rows = table.rows(after)
    while some := list(islice(rows, max(1, BATCH_CELLS // len(table.header)))):
        yield list(_coded(table, positions, some))


def _coded(table: "Table", positions: Iterable[int], rows: list[Row]) -> Iterator[Coded]:
    lines = np.array([line for line, _ in rows], np.int32)
    for position in positions:
        cells = [cells[position] for _, cells in rows]
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
        yield Coded(table, position, list(code_of), codes, lines)


def _by_arrow(
    table: "Table", file: Delimited, positions: Sequence[int], after: int
) -> Generator[list[Coded], None, int | None]:
    """Reads regular rows. Returns the line from below which `Table.rows` has to judge them, if any."""
    import pyarrow
    from pyarrow import csv

    width = len(next(delimited_rows(file, after))[1])
    if not len(table.header) <= width <= limits.TABLE_COLUMNS:
        return after
    names, beyond = list(map(str, range(width))), range(file.width, width)
    coded = dict.fromkeys(
        map(str, (*positions, *beyond)), pyarrow.dictionary(pyarrow.int32(), pyarrow.string())
    )
    parsing = csv.ParseOptions(delimiter=file.delimiter, newlines_in_values=True)
    converting = csv.ConvertOptions(column_types=coded, include_columns=list(coded))
    with open_source(file.source, file.name) as stream:
        if any(b"\r" in stream.readline().removesuffix(b"\r\n") for _ in range(after)):
            return after
        while chunk := stream.read(CHUNK_BYTES) + stream.readline(LONGEST_ROW_BYTES):
            chunk += _rest_of_quoted_cell(chunk, stream)
            if not chunk.endswith(b"\n") and stream.read(1):
                return after
            chunk = chunk.replace(b"\r\n", b"\n") if b"\r" in chunk else chunk
            try:
                chunk = chunk if file.encoding == "utf-8" else chunk.decode(file.encoding).encode()
                lines, count = _row_lines(chunk, file.delimiter)
                reading = csv.ReadOptions(use_threads=False, block_size=len(chunk) + 1, column_names=names)
                (read,) = csv.read_csv(pyarrow.py_buffer(chunk), reading, parsing, converting).to_batches()
            except ValueError:
                return after
            if after + count > file.most_lines or len(lines) != len(read):
                return after
            lines += after + 1
            batch = {
                int(name): Coded(
                    table,
                    int(name),
                    cleaned(cells.dictionary.to_pylist()),
                    np.asarray(np.from_dlpack(cells.indices), np.int32),
                    lines,
                )
                for name, cells in zip(coded, read.columns, strict=True)
            }
            if any(any(batch[position].cells) for position in beyond):
                return after
            yield [batch[position] for position in positions]
            after += count
    return None


def _rest_of_quoted_cell(chunk: bytes, stream: BinaryIO) -> bytes:
    rest, is_open = b"", QUOTE in chunk and chunk.count(QUOTE) % 2
    while is_open and len(rest) < LONGEST_ROW_BYTES and (line := stream.readline(LONGEST_ROW_BYTES)):
        rest, is_open = rest + line, not line.count(QUOTE) % 2
    return rest


def _row_lines(chunk: bytes, delimiter: str) -> tuple[Ints, int]:
    """The line, from 0, on which each row starts, which Arrow does not tell, and the number of lines.

    Raises `ValueError` for text that Arrow might read otherwise than the csv module.
    """
    data = np.frombuffer(chunk if chunk.endswith(b"\n") else chunk + b"\n", np.uint8)
    breaks = np.flatnonzero(data == NEWLINE)
    last_lines = np.arange(len(breaks))
    quotes = np.flatnonzero(data == QUOTE) if QUOTE in chunk else breaks[:0]
    before, edges = data[quotes - 1], [NEWLINE, QUOTE, ord(delimiter)]
    # Where no cell is quoted, a quotation mark is an inch mark.
    if ((before <= ord(" ")) | (before > ord("~")) | (before == ord(delimiter))).any():
        opens, closes = np.isin(before[::2], [*edges, ord("=")]), np.isin(data[quotes[1::2] + 1], edges)
        if len(quotes) % 2 or not (opens.all() and closes.all()):
            raise ValueError("A quotation mark stands within a cell.")
        last_lines = last_lines[quotes.searchsorted(breaks) % 2 == 0]
    sizes = np.diff(breaks[last_lines], prepend=-1)
    if sizes.max() > LONGEST_ROW_BYTES or b"\r" in chunk or b"\0" in chunk:
        raise ValueError("A row is very long, or holds a control character.")
    return np.append(0, last_lines[:-1] + 1)[sizes > 1].astype(np.int32), len(breaks)
