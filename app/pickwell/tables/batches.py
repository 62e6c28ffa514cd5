"""Streams a long table by column, as codes, so that each distinct cell of a batch is looked at once."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.tables.column import Column
from pickwell.tables.delimited import Delimited, Row, cleaned
from pickwell.tables.text import open_source

if TYPE_CHECKING:
    from pickwell.tables.reader import Table

BATCH_CELLS = 1 << 20
CHUNK_BYTES = 1 << 21
SPLIT_FROM_BYTES = 1 << 22
"""A smaller file is read before numba has loaded."""
SPLIT_ENCODINGS = ("utf-8", "windows-1252")

Mask = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Coded:
    """One column of a batch of rows."""

    distinct: Column
    """Its different cells, each with the line on which it first stands."""
    codes: NDArray[np.int32]
    """For each row, the position of its cell in `distinct`."""
    lines: NDArray[np.int32]

    def spread(self, meanings: Sequence[object], dtype: DTypeLike) -> NDArray[Any]:
        """From a meaning for each distinct cell to one for each row."""
        return np.array(meanings, dtype).take(self.codes)

    def map(self, meaning: Callable[[str], object], dtype: DTypeLike) -> NDArray[Any]:
        """An `InvalidInputError` from `meaning` is given the cell's place."""
        meanings: list[object] = []
        try:
            meanings.extend(map(meaning, self.distinct.cells))
        except InvalidInputError as error:
            raise self.distinct.error(len(meanings), error.message) from None
        return self.spread(meanings, dtype)

    def take(self, rows: Mask) -> "Coded":
        if rows.all():
            return self
        codes, lines, unused = self.codes[rows], self.lines[rows], self.lines[-1] + 1
        first = np.full(len(self.distinct.cells), unused)
        np.minimum.at(first, codes, lines)
        used = first != unused
        cells = list(compress(self.distinct.cells, used.tolist()))
        distinct = replace(self.distinct, cells=cells, lines=first[used].tolist())
        return Coded(distinct, (used.cumsum(dtype=np.int32) - 1).take(codes), lines)


def read_batches(table: "Table", positions: Sequence[int]) -> Iterator[list[Coded]]:
    return table.rehearsed(lambda: _filled_batches(table, positions), table.most_rows)


def _filled_batches(table: "Table", positions: Sequence[int]) -> Iterator[list[Coded]]:
    count = 0
    for batch in _batches(table, positions):
        kept = ~(rows_of(batch, [""] * len(batch)) | rows_of(batch, [table.header[at] for at in positions]))
        if (count := count + int(kept.sum())) > table.most_rows:
            raise table.too_long()
        if kept.any():
            yield [column.take(kept) for column in batch]


def rows_of(batch: Sequence[Coded], cells: Sequence[str]) -> Mask:
    """Which rows hold just these cells."""
    matching = np.ones(len(batch[0].codes), np.bool_)
    for column, cell in zip(batch, cells, strict=True):
        matching &= cell in column.distinct.cells and column.map(cell.__eq__, np.bool_)
        if not matching.any():
            break
    return matching


def _batches(table: "Table", positions: Sequence[int]) -> Iterator[list[Coded]]:
    after: int | None = None
    file = table.delimited
    if (
        file
        and file.encoding in SPLIT_ENCODINGS
        and file.size >= SPLIT_FROM_BYTES
        and file.width <= limits.TABLE_COLUMNS
    ):
        first_line, _ = next(table.rows(), (table.header_line, None))
        if first_line > table.header_line:
            after = yield from _split(table, file, positions, first_line - 1)
            if after is None:
                return
    rows = table.rows(after)
    while some := list(islice(rows, max(1, BATCH_CELLS // 4 // len(table.header)))):
        yield list(_coded(table, positions, some))


def _coded(table: "Table", positions: Iterable[int], rows: list[Row]) -> Iterator[Coded]:
    lines = np.array([line for line, _ in rows], np.int32)
    for position in positions:
        cells = [cells[position] for _, cells in rows]
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
        # Codes are given in order of appearance, so each first one raises the running maximum.
        first = np.maximum.accumulate(codes).searchsorted(np.arange(len(code_of)))
        yield Coded(table.column(position, lines[first].tolist(), list(code_of)), codes, lines)


def _split(
    table: "Table", file: Delimited, positions: Sequence[int], after: int
) -> Generator[list[Coded], None, int | None]:
    """Returns the line after which the rows became irregular, if they did."""
    from pickwell.tables.splitting import COLUMN, END_OF_CELL, LINE, joined, split

    wanted = list(dict.fromkeys(positions))
    columns = np.full(file.width, -1, np.int32)
    columns[wanted] = range(len(wanted))
    most = max(1, BATCH_CELLS // len(wanted))
    with open_source(file.source, file.name) as stream:
        if any(b"\r" in stream.readline().removesuffix(b"\r\n") for _ in range(after)):
            return after
        rest = b""
        while chunk := stream.read(CHUNK_BYTES) + stream.readline(CHUNK_BYTES // 4):
            if not chunk.endswith(b"\n") and stream.read(1):
                return after
            chunk = rest + (chunk if chunk.endswith(b"\n") else chunk + b"\n")
            chunk = chunk.replace(b"\r\n", b"\n") if b"\r" in chunk else chunk
            if b"\r" in chunk or b"\0" in chunk or len(chunk) > limits.TABLE_LINE_CHARACTERS:
                return after
            data, at, rows = np.frombuffer(chunk, np.uint8), 0, 1
            while rows and at < len(data):
                codes, lines = np.empty((len(wanted), most), np.int32), np.empty(most, np.int32)
                rows, read, at, irregular, distinct = split(
                    data, at, ord(file.delimiter), columns, codes, lines
                )
                distinct = distinct[np.argsort(distinct[:, COLUMN].astype(np.int16), kind="stable")]
                try:
                    text = joined(data, distinct).tobytes().decode(file.encoding)
                except UnicodeError:
                    return after
                if after + read > file.most_lines:
                    return after
                cells, first = cleaned(text, chr(END_OF_CELL)), (distinct[:, LINE] + after + 1).tolist()
                spans = pairwise(distinct[:, COLUMN].searchsorted(range(len(wanted) + 1)).tolist())
                lines = lines[:rows] + after + 1
                batch = {
                    position: Coded(table.column(position, first[a:b], cells[a:b]), column[:rows], lines)
                    for position, (a, b), column in zip(wanted, spans, codes, strict=True)
                }
                yield [batch[position] for position in positions]
                after += read
                if irregular:
                    return after
            rest = chunk[at:]
    return after if rest else None
