"""Streams the rows of a CSV file."""

import csv
import io
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import accumulate

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.tables.text import BLOCK_BYTES, Source, not_text, open_source, tidy

DELIMITERS = ",;\t|"

Row = tuple[int, list[str]]
"""A line number, from 1, and the cells."""

# How exports keep a cell as text: an apostrophe before a would-be formula, or ="00123".
PROTECTED = re.compile(r"""'('*[=+\-@].*)|="([^"]*)\"""", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Delimited:
    """A CSV file, and how it is written."""

    source: Source
    name: str
    encoding: str
    delimiter: str
    most_lines: int
    can_state: bool
    """Whether the user has a way to state another code page."""
    width: int = 0
    """A filled cell from this position on shows that a separator slipped into the row."""

    @property
    def size(self) -> int:
        return len(self.source) if isinstance(self.source, bytes) else self.source.stat().st_size

    def has_more_lines(self, count: int) -> bool:
        """Far quicker than reading the rows."""
        if self.size <= 2 * count:
            return False
        with open_source(self.source, self.name) as file:
            blocks = iter(lambda: file.read(BLOCK_BYTES), b"")
            return any(lines > count for lines in accumulate(block.count(b"\n") for block in blocks))

    def rough_cells(self) -> Iterator[str]:
        """Those of the lines that are not ASCII, split without regard to quotation marks."""
        with io.TextIOWrapper(open_source(self.source, self.name), self.encoding, "replace") as text:
            lines = (line for line in text if not line.isascii())
            yield from (cell.strip('" \n') for line in lines for cell in line.split(self.delimiter))


def delimited_rows(file: Delimited, after: int = 0, strict: bool = True) -> Generator[Row, None, None]:
    """The rows below line `after`, with their cells stripped."""
    name, encoding, most_lines, longest = (
        file.name,
        file.encoding,
        file.most_lines,
        limits.TABLE_LINE_CHARACTERS,
    )
    # What the lines of the current row call for. Work on single cells takes most of the time.
    padded = protected = False
    length = 0

    def lines(text: io.TextIOWrapper) -> Iterator[str]:
        nonlocal padded, protected, length
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), start=1):
            if length + len(line) > longest:
                raise FileError(name, f"the line is longer than {longest:,} characters.", number)
            if number > most_lines:
                raise FileError(name, f"the file has more than {most_lines:,} lines.")
            if number > after:
                length += len(line)
                padded = padded or " " in line or '"' in line or "\t" in line or not line.isascii()
                protected = protected or "'" in line or "=" in line
                yield tidy(line)

    with io.TextIOWrapper(open_source(file.source, name), encoding, newline=None) as text:
        reader = csv.reader(lines(text), delimiter=file.delimiter, skipinitialspace=True, strict=strict)
        line = after + 1
        try:
            for raw in reader:
                cells = list(map(str.strip, raw)) if padded else raw
                yield line, [_unprotected(cell) for cell in cells] if protected else cells
                line, padded, protected, length = after + reader.line_num + 1, False, False, 0
        except csv.Error as error:
            cause = f"a quotation mark is out of place or never closed, or a cell is too long ({error})."
            raise FileError(name, cause, line) from error
        except UnicodeError as error:
            raise FileError(name, not_text(encoding, file.can_state), line) from error


def cleaned(raw: list[str]) -> list[str]:
    """The cells as `delimited_rows` would give them."""
    text = "".join(raw)
    cells = list(map(str.strip, raw if text.isascii() else map(tidy, raw)))
    return [_unprotected(cell) for cell in cells] if "'" in text or "=" in text else cells


def _unprotected(cell: str) -> str:
    match = PROTECTED.fullmatch(cell) if cell[:1] in "'=" else None
    return match[1] or match[2] if match else cell
