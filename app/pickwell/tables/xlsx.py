"""Reads the sheets of an xlsx workbook as rows of text."""

import lzma
import re
import string
import zlib
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import lru_cache
from typing import BinaryIO
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile, ZipInfo

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.tables.delimited import Row
from pickwell.tables.numbers import NOT_CALCULATED, Exact
from pickwell.tables.text import BLOCK_BYTES, tidy

LETTERS, DIGITS = string.ascii_letters.encode(), string.digits.encode()
FILLED_CELL = re.compile(rb"""r=(?<=\sr=)["']([A-Za-z]{1,7}+[0-9]{1,10}+)["'][^<>/]{0,200}+>""")
SHARED_TEXT_CELL = re.compile(rb"""t=["']s["'][^<>]{0,200}+>\s{0,200}+<[\w:]{1,20}>([0-9]{1,10})<""")
SHARED_TEXT_END = re.compile(rb"</(?:\w{1,20}:)?si>|<(?:\w{1,20}:)?si ?/>")
IDLE_FORMULA = re.compile(
    rb"""<c r="([A-Z]{1,3})([0-9]{1,7})"([^<>]{0,200}+)><f[^<>]{0,200}+>(?:[^<]*+</f>)?"""
    rb"""(?:<v>(0?)</v>|<v ?/>)?</c>"""
)
"""A formula whose saved result is nothing, or 0."""
STYLED_NUMBER = re.compile(rb"""<c r="([A-Z]{1,3})([0-9]{1,7})" s="([0-9]{1,5})"(?: t="n")?><v>""")
PADDED = re.compile(r"0{2,30}")
"""The number format that shows the code 101 as 00101."""
LONG_TEXT_BYTES = 200
"""Shared texts shorter than this cost little more than the cells that refer to them."""
TEXT_OVERHEAD_BYTES = 56
"""What a shared text takes in memory, however short it is."""


@dataclass(slots=True)
class _Markup:
    """What a sheet's XML shows, and calamine does not tell."""

    has_merges: bool = False
    not_calculated: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """Positions of cells, by line."""
    padded: defaultdict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    """The same, each with the number of digits that it shows."""

    def note(self, block: bytes, is_draft: bool, digits_by_style: dict[int, int]) -> None:
        """Programs that cannot calculate save no result, or save 0 and mark the workbook as a draft."""
        self.has_merges |= b"mergeCell" in block
        for letters, line, kind, zero in IDLE_FORMULA.findall(block) if b"><f" in block else ():
            if is_draft if zero else b'"str"' not in kind:
                self.not_calculated[int(line)].append(_column_number(letters) - 1)
        for letters, line, style in STYLED_NUMBER.findall(block) if digits_by_style else ():
            if digits := digits_by_style.get(int(style)):
                self.padded[int(line)].append((_column_number(letters) - 1, digits))


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    _cells: CalamineSheet
    _markup: _Markup

    def rows(self, verbatim: bool, after: int) -> Generator[Row, None, None]:
        """A cell that is merged over several rows stands in each of them."""
        if self._cells.start is None:
            return
        # Calamine yields the empty rows above the data, but not the empty columns to its left.
        margin = [""] * self._cells.start[1]
        text = _verbatim if verbatim else _text
        merges = defaultdict(list)
        for (top, left), (bottom, _) in self._cells.merged_cell_ranges if self._markup.has_merges else ():
            merges[top + 1].append((left, bottom + 1))
        carried: dict[int, tuple[str, int]] = {}
        rows: Iterator[Sequence[object]] = self._cells.iter_rows(preserve_errors=True)
        for line, raw in enumerate(rows, start=1):
            cells = [*margin, *map(text, raw)]
            for at in self._markup.not_calculated.get(line, ()):
                cells += [""] * (at + 1 - len(cells))
                cells[at] = NOT_CALCULATED
            for at, digits in self._markup.padded.get(line, ()):
                if at < len(cells) and cells[at].isdigit():
                    cells[at] = Exact(cells[at].zfill(digits))
            if merges:
                carried = {at: merge for at, merge in carried.items() if line <= merge[1]}
                carried |= {at: (cells[at], last) for at, last in merges.get(line, ()) if at < len(cells)}
                for at, (cell, _) in carried.items():
                    cells[at : at + 1] = [cell]
            if line > after:
                yield line, cells


def read_sheets(file: BinaryIO, name: str) -> list[Sheet]:
    """The visible worksheets."""
    with _damage_reported(name):
        markup = _inspect(file, name)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as workbook:
            visible = {
                sheet.name: markup.get(sheet.name, _Markup())
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            }
            return [
                Sheet(title, workbook.get_sheet_by_name(title, load_merged_cells=found.has_merges), found)
                for title, found in visible.items()
            ]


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
        BadZipFile,
        zlib.error,
        lzma.LZMAError,
        ElementTree.ParseError,
        EOFError,
        KeyError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise FileError(name, f"this is not a readable xlsx workbook ({str(error)[:200]}).") from error


def _inspect(file: BinaryIO, name: str) -> dict[str, _Markup]:
    """The markup of each sheet. Refuses a workbook that would take far more memory than its size suggests.

    Calamine allocates each sheet's whole rectangle, even if only its corners are filled, and copies a shared
    text into every cell that refers to it.
    """
    too_large = FileError(name, f"the workbook unpacks to over {limits.UNPACKED_WORKBOOK_BYTES:,} bytes.")
    with ZipFile(file) as archive:
        members = archive.infolist()
        if not (
            book := next((m.filename for m in members if m.filename.lower().endswith("workbook.xml")), "")
        ):
            raise FileError(name, "this archive is no xlsx workbook. Unpack it, or save it as xlsx or CSV.")
        size, cells, filled = sum(member.file_size for member in members), 0, 0
        if size > limits.UNPACKED_WORKBOOK_BYTES:
            raise too_large
        shared = [member for member in members if member.filename.lower().endswith("sharedstrings.xml")]
        for block in (block for member in shared for block in _blocks(archive, member)):
            size += TEXT_OVERHEAD_BYTES * len(SHARED_TEXT_END.findall(block))
            if size > limits.UNPACKED_WORKBOOK_BYTES:
                raise too_large
        long_texts = _long_texts(archive, shared)
        titles, is_draft = _contents(archive, book)
        digits_by_style = _paddings(archive)
        markup: dict[str, _Markup] = {}
        for member in members:
            rows = columns = 0
            title = titles.get(member.filename.rpartition("/")[2])
            for block in _blocks(archive, member):
                if title is not None:
                    markup.setdefault(title, _Markup()).note(block, is_draft, digits_by_style)
                filled += len(places := FILLED_CELL.findall(block))
                if found := b" ".join(places):
                    digits, letters = (
                        set(found.translate(None, other).split()) for other in (LETTERS, DIGITS)
                    )
                    rows, columns = max(rows, *map(int, digits)), max(columns, *map(_column_number, letters))
                if long_texts:
                    size += sum(long_texts.get(int(index), 0) for index in SHARED_TEXT_CELL.findall(block))
                if size > limits.UNPACKED_WORKBOOK_BYTES:
                    raise too_large
                if cells + rows * columns > limits.WORKBOOK_CELLS:
                    raise _too_wide(name, rows, columns, f"{limits.WORKBOOK_CELLS:,} cells")
            if (cells := cells + rows * columns) - filled > limits.EMPTY_WORKBOOK_CELLS:
                raise _too_wide(name, rows, columns, f"{limits.EMPTY_WORKBOOK_CELLS:,} empty cells")
    return markup


def _too_wide(name: str, rows: int, columns: int, most: str) -> FileError:
    cause = f"a sheet reaches to row {rows:,} and column {columns:,}, which makes over {most} in all."
    return FileError(name, f"{cause} Delete stray cells, or save it as CSV.")


def _contents(archive: ZipFile, book: str) -> tuple[dict[str, str], bool]:
    """Each sheet's title by the name of its file, and whether the formulas still await their calculation."""
    folder, _, name = book.rpartition("/")
    links = _root(archive, f"{folder}/_rels/{name}.rels".lstrip("/"))
    files = {tag.get("Id"): tag.get("Target", "") for tag in links}
    listed = list(_root(archive, book).iter())
    titles = {
        files[link].rpartition("/")[2]: tag.get("name", "")
        for tag in listed
        for key, link in tag.items()
        if tag.tag.endswith("}sheet") and key.endswith("}id")
    }
    return titles, any(tag.get("fullCalcOnLoad") in ("1", "true") for tag in listed)


def _paddings(archive: ZipFile) -> dict[int, int]:
    """The digits that each style fills a number up to with zeros. Calamine gives no formats."""
    for member in archive.infolist():
        if member.filename.lower().endswith("/styles.xml") and member.file_size <= BLOCK_BYTES:
            styles = _root(archive, member.filename)
            codes = {tag.get("numFmtId"): tag.get("formatCode") for tag in styles.iterfind("{*}numFmts/*")}
            used = (codes.get(tag.get("numFmtId")) or "" for tag in styles.iterfind("{*}cellXfs/*"))
            return {style: len(code) for style, code in enumerate(used) if PADDED.fullmatch(code)}
    return {}


def _root(archive: ZipFile, member: str) -> ElementTree.Element:
    with archive.open(member) as content:
        return ElementTree.fromstring(content.read(BLOCK_BYTES))


def _blocks(archive: ZipFile, member: ZipInfo) -> Iterator[bytes]:
    """Reading to the end also proves the declared size, as zipfile stops there and tests the checksum."""
    with archive.open(member) as content:
        tail = b""
        while block := content.read(BLOCK_BYTES):
            yield tail + block
            tail = block[-512:]


def _long_texts(archive: ZipFile, shared: list[ZipInfo]) -> dict[int, int]:
    lengths, start = {}, 0
    for member in shared:
        for index, end in enumerate(SHARED_TEXT_END.finditer(archive.read(member))):
            if end.end() - start > LONG_TEXT_BYTES:
                lengths[index] = end.end() - start
            start = end.end()
    return lengths


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + letter - ord("A") + 1
    return number
