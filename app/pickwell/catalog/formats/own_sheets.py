"""The sheets that let a workbook stand alone: the shop's settings, and the product's texts and pictures."""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import structs

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.catalog.formats.checks import check_settings
from pickwell.catalog.formats.definition import DEFINITION_FILE, Definition, Origin
from pickwell.catalog.formats.folder import DOCUMENT
from pickwell.catalog.formats.parts import property_name
from pickwell.catalog.wording import did_you_mean, quoted
from pickwell.tables.reader import Table
from pickwell.tables.writer import CELL_CHARACTERS, Cell

FILES_SHEET = "Pickwell files"
FILES_HEADER = ("file", "line", "continued")
PICTURES_SHEET = "Pickwell pictures"
PICTURES_HEADER = ("file", "base64")
PICTURE_BYTES_PER_CELL = CELL_CHARACTERS // 4 * 3
SETTINGS_SHEET = "Pickwell settings"
SETTINGS_HEADER = ("setting", "value")
SETTINGS = ("label", "currency", "vat_percent", "price_note", "cart_link")
SETTING_ALIASES = {"name": "label", "vat": "vat_percent", "vat_rate": "vat_percent"}


def file_rows(files: Mapping[str, str]) -> Iterator[tuple[Cell, ...]]:
    yield FILES_HEADER
    for name, text in files.items():
        for line in text.split("\n"):
            starts = range(0, max(len(line), 1), CELL_CHARACTERS)
            for start in starts:
                yield name, line[start : start + CELL_CHARACTERS] or None, start != starts[-1] or None


def read_files(table: Table) -> tuple[Origin, dict[str, str]]:
    """The text of product.toml, and the other documents."""
    name_at, text_at, continued_at = map(table.require, FILES_HEADER)
    pieces: dict[str, list[str]] = {}
    first_line, last_line, last_name = 0, 0, None
    for line, cells in table.rows():
        name = cells[name_at].strip()
        if name != DEFINITION_FILE and not DOCUMENT.fullmatch(name):
            cause = f"{quoted(name)} is not {DEFINITION_FILE}, prior.toml or a file in help/."
            raise table.error(cause, line, name_at)
        if name == DEFINITION_FILE and not first_line:
            first_line = line
        # Empty rows count as lines, so that errors point at the right row.
        gap = "\n" * (line - last_line - 1) if name == last_name else ""
        pieces.setdefault(name, []).append(gap + cells[text_at] + ("" if cells[continued_at] else "\n"))
        last_line, last_name = line, name
    if not first_line:
        raise table.error(
            f"there is no {DEFINITION_FILE}. Delete the sheet to take the rules from a template."
        )
    files = {name: "".join(lines).removesuffix("\n") for name, lines in pieces.items()}
    return Origin(table.file, files.pop(DEFINITION_FILE), first_line), files


def picture_rows(files: Mapping[str, bytes]) -> Iterator[tuple[Cell, ...]]:
    """As text, since a spreadsheet program would save a placed picture in a format of its own choice."""
    yield PICTURES_HEADER
    for name, content in files.items():
        for start in range(0, len(content), PICTURE_BYTES_PER_CELL):
            yield name, b64encode(content[start : start + PICTURE_BYTES_PER_CELL]).decode()


def read_pictures(table: Table) -> dict[str, bytes]:
    name_at, text_at = map(table.require, PICTURES_HEADER)
    pieces: dict[str, list[bytes]] = {}
    size = 0
    for line, cells in table.rows():
        try:
            pieces.setdefault(cells[name_at], []).append(piece := b64decode(cells[text_at], validate=True))
        except ValueError as error:
            raise table.error("this part of a picture was edited. Delete its rows.", line, text_at) from error
        if (size := size + len(piece)) > limits.WORKBOOK_PICTURE_BYTES:
            raise table.error(
                f"a workbook holds at most {limits.WORKBOOK_PICTURE_BYTES:,} bytes of pictures."
            )
    return {name: b"".join(content) for name, content in pieces.items()}


def setting_rows(definition: Definition) -> list[tuple[Cell, ...]]:
    return [SETTINGS_HEADER, *((name, getattr(definition, name)) for name in SETTINGS)]


def without_settings(definition: Definition) -> Definition:
    return structs.replace(definition, **{name: getattr(Definition(), name) for name in SETTINGS})


def apply_settings(table: Table, definition: Definition) -> Definition:
    name_at, value_at = map(table.require, SETTINGS_HEADER)
    for line, cells in table.rows():
        name = SETTING_ALIASES.get(key := property_name(cells[name_at]), key)
        column, text = table.column(value_at, [line], [cells[value_at]]), str(cells[value_at])
        if name not in SETTINGS:
            cause = f"there is no setting {quoted(cells[name_at])}.{did_you_mean(name, SETTINGS)}"
            raise table.error(cause, line, name_at)
        setting: Any = text.upper() if name == "currency" else (text or None) if name == "cart_link" else text
        if name == "vat_percent":
            setting = column.numbers(["%"])[0]
            # A cell that shows 21% holds 0.21.
            if setting is None or (0 < setting < 1 and "%" not in text):
                raise column.error(0, "write the percentage as a plain number, such as 21.")
        definition = structs.replace(definition, **{name: setting})
        try:
            check_settings(definition, Origin(table.file))
        except FileError as error:
            raise column.error(0, error.cause) from error
    return definition
