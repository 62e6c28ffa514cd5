"""Reads a single list of all parts, with a column for the category, as a sheet for each category."""

from collections.abc import Container
from heapq import merge

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.catalog.formats.definition import Definition
from pickwell.catalog.formats.headings import BEARING, CATEGORY
from pickwell.catalog.formats.sheet_matching import category_named
from pickwell.tables.delimited import Row
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key


def with_list_split(
    sheets: dict[str, Table], definition: Definition, assigned: Container[str]
) -> dict[str, Table]:
    """Beside sheets that are named after categories, such a list may be of anything, and stays whole."""
    if any(category_named(title, definition) for title in sheets):
        return sheets
    for title, table in sheets.items():
        at = None if title in assigned else table.find(*CATEGORY)
        split = {} if at is None else _by_category(table, at)
        if table.sheet is None and not split:
            cause = "a list of all parts needs a column Category. Add it, or import the file as prices."
            raise FileError(table.file, cause)
        if table.sheet is None or any(category_named(name, definition) for name in split):
            return {other: rest for other, rest in sheets.items() if other != title} | split
    return sheets


def _by_category(table: Table, at: int) -> dict[str, Table]:
    """A row without a category has the one above it. A note, as on VAT, holds for every category."""
    titles: dict[str, str] = {}
    groups: dict[str, list[Row]] = {}
    notes: list[Row] = []
    title, most = "", limits.PARTS_TABLE_CELLS // len(table.header)
    for count, (line, cells) in enumerate(table.rows()):
        if cells[at]:
            title = titles.setdefault(name_key(cells[at]), cells[at][: limits.ID_CHARACTERS])
        if cells.count("") == len(cells) - 1:
            notes.append((line, cells))
        elif title:
            groups.setdefault(title, []).append((line, [*cells[:at], "", *cells[at + 1 :]]))
        else:
            raise table.error("the row has no category. Fill it in, or delete the row.", line, at)
        if len(groups) > limits.LIST_CATEGORIES or count + len(groups) * len(notes) >= most:
            bounds = f"{limits.LIST_CATEGORIES} categories and {limits.PARTS_TABLE_CELLS:,} cells"
            raise table.error(f"a list has at most {bounds}.", line)
    # A category that heads its rows is no note on the others.
    notes = [(line, cells) for line, cells in notes if titles.get(name_key(cells[at])) not in groups]
    return {
        title: table.without(_foreign(table, rows)).part(title, list(merge(rows, notes)))
        for title, rows in groups.items()
    }


def _foreign(table: Table, rows: list[Row]) -> set[int]:
    """The columns of other categories' specs."""
    specs = (at for at, heading in enumerate(table.header) if not BEARING.search(heading))
    return {at for at in specs if not any(cells[at] for _, cells in rows)}
