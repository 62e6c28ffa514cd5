"""Finds the table in a CSV file or workbook, whatever its separator and whatever stands above it."""

from collections import deque
from collections.abc import Callable, Container, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, takewhile, zip_longest
from typing import TYPE_CHECKING, TypeVar

from pickwell.base import limits
from pickwell.base.errors import SHOWN_CHARACTERS, FileError
from pickwell.tables.column import Column
from pickwell.tables.delimited import DELIMITERS, Delimited, Row, delimited_rows
from pickwell.tables.text import Source, Stated, code_page_notes, encoding_of, name_key, open_source

if TYPE_CHECKING:
    from pickwell.tables.batches import Coded

HEADER_ROWS, HEADER_LINES = 50, 10_000
"""How many filled rows, within how many lines, are searched for the header."""
SHOWN_COLUMNS = 12
ZIP, OLD_OFFICE, PDF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF"

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Table:
    file: str
    """For errors: "prices.csv" or "shop.xlsx, sheet CPU"."""
    sheet: str | None
    header: tuple[str, ...]
    """As written; empty above a column that has no name."""
    header_line: int
    recognised: int
    """How many of the known names the header holds."""
    _below: Callable[[int], Iterator[Row]]
    """The rows below a line."""
    most_rows: int
    delimited: Delimited | None = None
    stated: Stated | None = None

    def find(self, *names: str) -> int | None:
        """The position of the first of these names that heads a column; case and punctuation aside."""
        positions: dict[str, list[int]] = {}
        for position, heading in enumerate(self.header):
            if key := name_key(heading):
                positions.setdefault(key, []).append(position)
        for name in names:
            found = positions.get(name_key(name), [])
            if len(found) > 1:
                found = [position for position in found if self.header[position] == name] or found
            if len(found) > 1:
                raise self.error("two columns have this name.", self.header_line, found[1])
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> int:
        position = self.find(*names)
        if position is None:
            shown = [name[:SHOWN_CHARACTERS] for name in self.header if name][:SHOWN_COLUMNS]
            cause = (
                f"there is no column {names[0]!r}. The header has: {', '.join(shown)}. Rename one, or add it."
            )
            raise self.error(cause, self.header_line)
        return position

    def without(self, positions: Container[int | None]) -> "Table":
        """For `find`: the same table, with the headings at these positions blanked."""
        return replace(
            self, header=tuple("" if at in positions else name for at, name in enumerate(self.header))
        )

    def error(self, cause: str, line: int | None = None, position: int | None = None) -> FileError:
        column = None if position is None else self.header[position][:SHOWN_CHARACTERS] or str(position + 1)
        return FileError(self.file, cause, line, column)

    def too_long(self) -> FileError:
        return self.error(f"the table has more than {self.most_rows:,} rows.")

    def titles(self) -> list[str]:
        """The text of each filled row above the header."""
        # A title may use quotation marks as it likes.
        rows = delimited_rows(self.delimited, strict=False) if self.delimited else self._below(0)
        above = takewhile(lambda row: row[0] < self.header_line, rows)
        return [" ".join(filter(None, cells)) for _, cells in above if any(cells)]

    def assumptions(self) -> list[str]:
        """A note on the code page, if nobody stated it and it matters."""
        file, code_page = self.delimited, self.stated.encoding if self.stated else None
        return code_page_notes(self.file, file.encoding, code_page, file.rough_cells()) if file else []

    def rehearsed(self, read: Callable[[], Iterator[T]], most_rows: int) -> Iterator[T]:
        """`read()`, after a dry run if the file looks too long: a refusal should come before memory fills."""
        if self.delimited and self.delimited.has_more_lines(most_rows + self.header_line):
            deque(read(), maxlen=0)
        return read()

    def derived(self, header: Sequence[str], rows: Callable[[], Iterator[Row]]) -> "Table":
        """A table of other columns, whose rows are made from this one's."""
        top = (self.header_line, list(header))
        return replace(self, header=tuple(header), _below=lambda _: chain([top], rows()), delimited=None)

    def part(self, title: str, rows: Sequence[Row]) -> "Table":
        """Some of the rows, as a sheet of their own below the same titles."""
        above = [] if self.delimited else takewhile(lambda row: row[0] < self.header_line, self._below(0))
        kept = [*above, (self.header_line, list(self.header)), *rows]
        return replace(self, sheet=title, _below=lambda line: (row for row in kept if row[0] > line))

    def rows(self, after: int | None = None, matters: Callable[[list[str]], bool] = bool) -> Iterator[Row]:
        """Streams (line, cells) for each filled row; as many stripped cells as the header has.

        May be called again, to read the file once more or from below the line `after`. A row with too many
        cells is refused if it `matters`.
        """
        width, header, count = len(self.header), list(self.header), 0
        body = islice(self._below(self.header_line - 1), 1, None) if after is None else self._below(after)
        for line, cells in body:
            if len(cells) != width:
                if self.delimited and any(cells[self.delimited.width :]) and matters(cells):
                    cause = f"the row has {len(cells)} cells, but the header has {width}."
                    raise self.error(f"{cause} Put quotes around a cell that holds the separator.", line)
                cells = cells[:width] + [""] * (width - len(cells))
            # Joined exports and printed lists repeat the header.
            if any(cells) and cells != header:
                if (count := count + 1) > self.most_rows:
                    raise self.too_long()
                yield line, cells

    def batches(self, *positions: int) -> "Iterator[list[Coded]]":
        """Streams these columns, thousands of rows at a time. Rows that leave them all empty are skipped."""
        from pickwell.tables.batches import read_batches

        return self.rehearsed(partial(read_batches, self, positions), self.most_rows)

    def columns(self, *positions: int, rows: Iterable[Row] | None = None) -> list[Column]:
        """Reads these columns whole, in one pass over all rows or the ones given."""
        lines: list[int] = []
        kept: list[list[str]] = [[] for _ in positions]
        for line, cells in self.rows() if rows is None else rows:
            lines.append(line)
            for position, column in zip(positions, kept, strict=True):
                column.append(cells[position])
        return [self.column(position, lines, cells) for position, cells in zip(positions, kept, strict=True)]

    def column(self, position: int, lines: Sequence[int], cells: Sequence[str]) -> Column:
        """Cells that the caller gathered from `rows`, ready to be read as numbers or dates."""
        return Column(self.file, self.header[position] or str(position + 1), lines, cells, self.stated)


def read_table(
    source: Source,
    known: Iterable[str],
    name: str | None = None,
    most_rows: int | None = None,
    stated: Stated | None = None,
) -> Table:
    """The table whose header holds most of the `known` column names; of equal sheets, the first.

    `name` is what errors call the file.
    """
    tables = read_tables(source, known, name, most_rows=most_rows, stated=stated)
    return max(tables, key=lambda table: table.recognised)


def read_tables(
    source: Source,
    known: Iterable[str],
    name: str | None = None,
    verbatim: str | None = None,
    most_rows: int | None = None,
    stated: Stated | None = None,
) -> list[Table]:
    """One table for a CSV file, or one for each visible sheet that is not empty.

    The cells of the sheet named `verbatim` keep their spaces.
    """
    name = name or ("the file" if isinstance(source, bytes) else source.name)
    most_rows = most_rows or limits.TABLE_ROWS
    keys = frozenset(map(name_key, known)) - {""}
    with open_source(source, name) as file:
        signature = file.read(len(ZIP))
        file.seek(0)
        if signature in (OLD_OFFICE, PDF):
            kind = "a PDF" if signature == PDF else "an old or password-protected Excel file"
            raise FileError(name, f"this is {kind}. Save the table as xlsx or CSV.")
        if signature == ZIP:
            from pickwell.tables.xlsx import read_sheets

            found = [
                _sheet_table(
                    f"{name}, sheet {sheet.name}",
                    sheet.name,
                    partial(sheet.rows, sheet.name == verbatim),
                    keys,
                    most_rows,
                )
                for sheet in read_sheets(file, name)
            ]
        else:
            encoding = encoding_of(file, stated.encoding if stated else None)
            found = [_delimited_table(source, name, encoding, stated is not None, keys, most_rows)]
    tables = [replace(table, stated=stated) for table in found if table]
    if not tables:
        raise FileError(name, f"the file is empty, or its first {HEADER_LINES:,} lines are.")
    for table in tables:
        if len(table.header) > limits.TABLE_COLUMNS:
            raise table.error(f"the table has more than {limits.TABLE_COLUMNS:,} columns.", table.header_line)
    return tables


@dataclass(frozen=True, slots=True)
class _Candidate:
    line: int
    cells: list[str]
    recognised: int

    @property
    def rank(self) -> tuple[int, int]:
        # Where no name is known, the fullest row is the likeliest header, to be quoted in the error.
        return self.recognised, 0 if self.recognised > 1 else sum(map(bool, self.cells))

    @property
    def header(self) -> tuple[str, ...]:
        width = max(position for position, cell in enumerate(self.cells) if cell) + 1
        return tuple(" ".join(cell.split()) for cell in self.cells[:width])


def _candidates(rows: Generator[Row, None, None], keys: frozenset[str]) -> Iterator[_Candidate]:
    with closing(rows):
        for line, cells in islice((row for row in islice(rows, HEADER_LINES) if any(row[1])), HEADER_ROWS):
            names = {name_key(cell[: limits.ID_CHARACTERS]) for cell in cells[: limits.TABLE_COLUMNS]}
            yield _Candidate(line, cells, len(keys & names))
            if len(cells) - cells.count("") > limits.TABLE_COLUMNS:
                return


def _sheet_table(
    file: str,
    sheet: str,
    below: Callable[[int], Generator[Row, None, None]],
    keys: frozenset[str],
    most_rows: int,
) -> Table | None:
    best = max(_candidates(below(0), keys), key=lambda candidate: candidate.rank, default=None)
    if best is None:
        return None
    with closing(below(best.line)) as rows:
        best = _with_lower_row(best, next(rows, (0, []))[1], keys)
    return Table(file, sheet, best.header, best.line, best.recognised, below, most_rows)


def _with_lower_row(upper: _Candidate, cells: list[str], keys: frozenset[str]) -> _Candidate:
    """A header of two rows has names that are merged over both, and others that head several columns."""
    pairs = list(zip_longest(upper.cells, cells, fillvalue=""))
    if sum(above == below and name_key(above) in keys for above, below in pairs) < 2:
        return upper
    header, group = [], ""
    for above, below in pairs:
        group = "" if above == below else above or group
        # "Price" over "excl. VAT" is one name; "Size" over "Length" is a mere heading.
        is_one_name = below and name_key(group) in keys and name_key(below) not in keys
        header.append(f"{group} {below}" if is_one_name else below or above)
    return _Candidate(upper.line + 1, header, upper.recognised)


def _delimited_table(
    source: Source, name: str, encoding: str, can_state: bool, keys: frozenset[str], most_rows: int
) -> Table | None:
    """The separator is the one that reveals the header, which decimal commas and titles cannot mislead."""
    candidates: list[tuple[_Candidate, Delimited]] = []
    faults: list[FileError] = []
    for delimiter in DELIMITERS:
        file = Delimited(source, name, encoding, delimiter, most_lines=2 * most_rows, can_state=can_state)
        try:
            for candidate in _candidates(delimited_rows(file, strict=False), keys):
                candidates = [max([*candidates, (candidate, file)], key=lambda pair: pair[0].rank)]
        except FileError as fault:
            faults.append(fault)
    if not candidates:
        if faults:
            raise faults[0]
        return None
    ((best, file),) = candidates
    # An unquoted decimal comma must not vanish into a nameless last column.
    file = replace(file, width=len(best.header if file.delimiter == "," else best.cells))
    below = partial(delimited_rows, file)
    return Table(name, None, best.header, best.line, best.recognised, below, most_rows, file)
