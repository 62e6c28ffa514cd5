"""Writes tables whose text stays text when a spreadsheet opens them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from pickwell.base.errors import FileError, TooLargeError
from pickwell.tables.numbers import plain_number

Cell = str | int | float | Decimal | bool | datetime | None
Rows = Iterable[Sequence[Cell]]

FORMULA = re.compile(r"\s*'*[=+\-@]")
NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
CELL_CHARACTERS = 32_767
WIDEST_COLUMN, MEASURED_ROWS = 60, 1_000
WRITTEN_AS_TEXT = (str, bool, datetime)


def csv_chunks(rows: Rows) -> Iterator[bytes]:
    """UTF-8 in pieces, for streaming. The byte-order mark makes Excel read it as such."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    buffer.write("\ufeff")
    for row in rows:
        writer.writerow(
            [
                cell if type(cell) is str and (not cell or cell[0].isalnum()) else _csv_cell(cell)
                for cell in row
            ]
        )
        if buffer.tell() > io.DEFAULT_BUFFER_SIZE * 8:
            yield buffer.getvalue().encode(errors="replace")
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode(errors="replace")


@contextmanager
def whole_or_not(target: Path) -> Iterator[Path]:
    """Yields a path to write a file or folder at, which becomes `target` if the block ends well."""
    target = target.resolve()
    if not target.parent.is_dir():
        raise FileError(str(target.parent), "there is no such folder.")
    with TemporaryDirectory(dir=target.parent, prefix=".pickwell-") as scratch:
        yield Path(scratch, target.name)
        Path(scratch, target.name).replace(target)


def csv_bytes(rows: Rows) -> bytes:
    return b"".join(csv_chunks(rows))


def workbook_bytes(sheets: Mapping[str, Rows]) -> bytes:
    """An xlsx workbook. The first row of each sheet is its header."""
    from xlsxwriter import Workbook

    output = io.BytesIO()
    with Workbook(output, {"constant_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            widths: dict[int, int] = {}
            for line, row in enumerate(rows):
                for position, cell in enumerate(row):
                    if cell is None:
                        continue
                    if isinstance(cell, WRITTEN_AS_TEXT):
                        status = sheet.write_string(line, position, _text(cell), None if line else bold)
                    else:
                        status = sheet.write_number(line, position, float(cell))
                    if status:
                        raise TooLargeError(f"Row {line + 1} of {name} does not fit in a workbook. Use CSV.")
                    if line < MEASURED_ROWS:
                        widths[position] = max(widths.get(position, 0), len(str(cell)))
            for position, width in widths.items():
                sheet.set_column(position, position, min(width + 2, WIDEST_COLUMN))
    return output.getvalue()


def _csv_cell(cell: Cell) -> str:
    text = _text(cell)
    if text[:1].isalnum():
        return text
    return f"'{text.lstrip()}" if FORMULA.match(text) and not NEGATIVE_NUMBER.fullmatch(text) else text


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float | Decimal):
        return plain_number(Decimal(str(cell)) if isinstance(cell, float) else cell)
    if isinstance(cell, datetime):
        return cell.isoformat(sep=" ", timespec="seconds")
    return "" if cell is None else str(cell)
