"""Reads a single list of all parts, with a column or headings for the categories, as a sheet for each."""

from collections.abc import Container, Iterable, Iterator
from functools import cache, partial
from heapq import merge

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.catalog.formats.definition import Definition
from pickwell.catalog.formats.headings import BEARING, CATEGORY
from pickwell.catalog.formats.sheet_matching import category_named
from pickwell.catalog.wording import quoted
from pickwell.tables.delimited import Row
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key

HEADING_ROWS = 5
"""How far above its first part a category's heading may stand."""


def with_list_split(
    sheets: dict[str, Table], definition: Definition, assigned: Container[str]
) -> dict[str, Table]:
    """Beside sheets that are named after categories, such a list may be of anything, and stays whole."""
    if any(category_named(title, definition) for title in sheets):
        return sheets
    for title, table in sheets.items():
        if title in assigned:
            split = {}
        elif (at := table.find(*CATEGORY)) is not None:
            split = _by_category(table, table.rows(), at)
        else:
            split = _by_category(table, _with_headings(table, definition), len(table.header))
            if not split and (at := table.find("type")) is not None:
                # This heading is as often a spec's.
                split = _by_category(table, table.rows(), at)
                split = (
                    split if len({category_named(name, definition) for name in split} - {None}) > 1 else {}
                )
            # The sheet of a single category may have its name as a title, and makers as headings.
            if table.sheet and sum(bool(category_named(name, definition)) for name in split) == 1:
                split = {}
        if table.sheet is None and not split:
            cause = "a list of all parts needs a column Category, or a heading above each category's parts."
            raise FileError(table.file, f"{cause} Add these, or import the file as prices.")
        if table.sheet is None or any(category_named(name, definition) for name in split):
            return {other: rest for other, rest in sheets.items() if other != title} | split
    return sheets


def _with_headings(table: Table, definition: Definition) -> Iterator[Row]:
    """The rows, each with its heading in one more cell. None, unless the first part has a category's."""
    is_category = cache(partial(category_named, definition=definition))

    def last_category(texts: list[str]) -> str:
        return next((text for text in reversed(texts) if is_category(text[: limits.ID_CHARACTERS])), "")

    heading, has_levels, last_line = "", False, table.header_line
    above = [last_category(table.titles())]
    for line, cells in table.rows():
        if cells.count("") == len(cells) - 1:
            above, last_line = [*above[-HEADING_ROWS:], max(cells)[: limits.ID_CHARACTERS]], line
            yield line, [*cells, ""]
            continue
        if known := last_category(above):
            heading, has_levels = known, has_levels or known != above[-1]
        elif not heading:
            return
        elif above and has_levels:
            cause = f"the heading {quoted(above[-1])} may be a category, or part of {quoted(heading)}."
            raise table.error(f"{cause} Add a column Category.", last_line)
        elif above:
            heading = above[-1]
        above = []
        yield line, [*cells, heading]


def _by_category(table: Table, rows: Iterable[Row], at: int) -> dict[str, Table]:
    """A row without a category has the one above it. A note, as on VAT, holds for every category."""
    titles: dict[str, str] = {}
    groups: dict[str, list[Row]] = {}
    notes: list[Row] = []
    title, most = "", limits.PARTS_TABLE_CELLS // len(table.header)
    for count, (line, cells) in enumerate(rows):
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
    notes = [(line, cells) for line, cells in notes if titles.get(name_key(max(cells))) not in groups]
    return {
        title: table.without(_foreign(table, own)).part(title, list(merge(own, notes)))
        for title, own in groups.items()
    }


def _foreign(table: Table, rows: list[Row]) -> set[int]:
    """The columns of other categories' specs."""
    specs = (at for at, heading in enumerate(table.header) if not BEARING.search(heading))
    return {at for at in specs if not any(cells[at] for _, cells in rows)}
