"""Reads the sheets of an xlsx workbook as rows of text."""

import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import IO, BinaryIO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pickwell import limits
from pickwell.errors import FileError
from pickwell.tables.delimited import Row
from pickwell.tables.numbers import Exact
from pickwell.tables.text import BLOCK_BYTES, tidy

FILLED_CELL = re.compile(
    rb"""[<:]c\s(?:[^<>]{0,200}?\s)?r\s*=\s*["']([A-Za-z]+)(\d+)["'][^<>]{0,200}(?<!/)>"""
)
CELL_BYTES = 20
"""The least XML that a filled cell takes, so that a full sheet within the size limit is within this one."""
WORKBOOK_CELLS = limits.UNPACKED_WORKBOOK_BYTES // CELL_BYTES


def read_sheets(file: BinaryIO, name: str) -> list[CalamineSheet]:
    """The visible worksheets."""
    with _damage_reported(name):
        _check_size(file, name)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as workbook:
            return [
                workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            ]


def sheet_rows(sheet: CalamineSheet, verbatim: bool, after: int) -> Generator[Row, None, None]:
    if sheet.start is None:
        return
    # Calamine yields the empty rows above the data, but not the empty columns to its left.
    margin = [""] * sheet.start[1]
    for line, cells in enumerate(sheet.iter_rows(preserve_errors=True), start=1):
        if line > after:
            yield line, [*margin, *map(_verbatim if verbatim else _text, cells)]


def _verbatim(cell: object) -> str:
    return cell if isinstance(cell, str) else _text(cell)


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return tidy(cell).strip()
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float | int):
        # Excel shows 15 digits, which hides what a formula's rounding left behind.
        return Exact(int(cell) if cell % 1 == 0 and abs(cell) < 1e18 else f"{cell:.15g}")
    if isinstance(cell, date | datetime):
        return cell.isoformat()
    return cell.value if isinstance(cell, CellError) else str(cell)


@contextmanager
def _damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise FileError(name, f"this is not a readable xlsx workbook ({str(error)[:200]}).") from error


def _check_size(file: BinaryIO, name: str) -> None:
    """Calamine allocates each sheet's whole rectangle, up to 3 GB, even if only its corners are filled."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        if not any(member.filename.lower().endswith("workbook.xml") for member in members):
            raise FileError(name, "this archive is not an xlsx workbook. Save the table as xlsx or CSV.")
        if sum(member.file_size for member in members) > limits.UNPACKED_WORKBOOK_BYTES:
            raise FileError(name, f"the workbook unpacks to over {limits.UNPACKED_WORKBOOK_BYTES:,} bytes.")
        cells = 0
        for member in members:
            # Reading also proves the declared size: zipfile stops there and checks the checksum.
            with archive.open(member) as content:
                rows, columns = _extent(content)
            cells += rows * columns
            if cells > WORKBOOK_CELLS:
                raise FileError(
                    name,
                    f"a sheet reaches to row {rows:,} and column {columns:,}, which makes over "
                    f"{WORKBOOK_CELLS:,} cells in all. Delete stray cells, or save the table as CSV.",
                )


def _extent(content: IO[bytes]) -> tuple[int, int]:
    rows, columns, tail = 0, 0, b""
    while block := content.read(BLOCK_BYTES):
        if found := FILLED_CELL.findall(tail + block):
            rows = max(rows, *(int(digits[:12]) for digits in {digits for _, digits in found}))
            columns = max(columns, *map(_column_number, {letters for letters, _ in found}))
        tail = block[-512:]
    return rows, columns


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters[:8].upper():
        number = number * 26 + letter - ord("A") + 1
    return number
