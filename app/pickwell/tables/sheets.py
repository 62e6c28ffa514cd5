"""Reads the sheets of an xlsx workbook as rows of text."""

import lzma
import zipfile
import zlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from functools import lru_cache
from typing import BinaryIO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pickwell.base.errors import FileError
from pickwell.tables.delimited import Row
from pickwell.tables.numbers import Exact
from pickwell.tables.text import tidy
from pickwell.tables.unpacking import check_size


def read_sheets(file: BinaryIO, name: str) -> list[CalamineSheet]:
    """The visible worksheets."""
    with _damage_reported(name):
        check_size(file, name)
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
    text = _verbatim if verbatim else _text
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, cells in enumerate(rows, start=1):
        if line > after:
            yield line, [*margin, *map(text, cells)]


def _verbatim(cell: object) -> str:
    return cell if isinstance(cell, str) else _text(cell)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return _number(cell)
    if isinstance(cell, str):
        return tidy(cell).strip()
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, int):
        return Exact(cell)
    if isinstance(cell, date | datetime):
        return cell.isoformat()
    return cell.value if isinstance(cell, CellError) else str(cell)


@lru_cache(maxsize=4096)
def _number(cell: float) -> Exact:
    # Excel shows 15 digits, which hides what a formula's rounding left behind.
    return Exact(int(cell) if cell % 1 == 0 and abs(cell) < 1e18 else f"{cell:.15g}")


@contextmanager
def _damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise FileError(name, f"this is not a readable xlsx workbook ({str(error)[:200]}).") from error
