"""Tells a list's section headings, notes and totals from its parts."""

import re
from collections.abc import Callable, Iterator

from pickwell.catalog.wording import listing
from pickwell.tables.delimited import Row
from pickwell.tables.numbers import read_figure
from pickwell.tables.reader import Table

TOTAL = re.compile(
    r"(?:sub[ -]?|grand )?(?:totals?|totaal|sum|summe|gesamt)(?: stock| value)?:?", re.IGNORECASE
)
CODE = re.compile(r"\S*[0-9]\S*")
SHOWN_CHARACTERS = 30


def without_remarks(
    table: Table, sku: int, notes: list[str], is_known: Callable[[str], bool] = lambda _: False
) -> Iterator[Row]:
    """The table's other rows; `notes` is told of the rest. Figures without a SKU stay, to be refused."""
    skipped = []
    for line, cells in table.rows():
        lone = cells.count("") == len(cells) - 1
        if (lone or not cells[sku] or TOTAL.fullmatch(cells[sku])) and not is_known(cells[sku]):
            texts = [cell for cell in cells if cell and not read_figure(cell)]
            if len(texts) == 1 and (not CODE.fullmatch(cells[sku]) if lone else TOTAL.fullmatch(texts[0])):
                skipped.append(f"{texts[0][:SHOWN_CHARACTERS]!r} (line {line})")
                continue
        yield line, cells
    if skipped:
        notes.append(f"{table.file}: skipped as headings, notes or totals: {listing(skipped)}.")
