"""Reads what parts tables and price lists share: SKU, price, stock, lead time, shop id and picture."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from math import ceil
from typing import Any

from pickwell.base import limits
from pickwell.catalog.formats.headings import BEARING, LIST_NAME, OfferColumns, names
from pickwell.catalog.formats.offer_notes import UNSAID, OfferNotes
from pickwell.catalog.formats.offer_prices import read_prices
from pickwell.catalog.formats.offer_stock import read_stock, unpublished
from pickwell.catalog.formats.shop_rows import shop_rows
from pickwell.catalog.images import read_image
from pickwell.catalog.model import Product
from pickwell.catalog.wording import quoted
from pickwell.tables.column import Column
from pickwell.tables.delimited import Row
from pickwell.tables.numbers import BLANKS, NOT_CALCULATED, read_figure, unit_key

DAYS_IN = {
    **dict.fromkeys(
        names("days, d, working days, business days, Tag, Tage, Werktage, dag, dagen, werkdagen"), 1
    ),
    **dict.fromkeys(names("weeks, wk, w, Woche, Wochen, weken"), 7),
    **dict.fromkeys(names("months, Monat, Monate, maand, maanden"), 30),
    **dict.fromkeys(names("hours, h, hr"), 1 / 24),
}
LEAD_DAYS_LIMIT = 10_000
RANGE_START = re.compile(r"[0-9]+ ?(?:[-–]|to) ?(?=[0-9])")
SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]{2}")
SHORTENED = "is a code that a spreadsheet has shortened. Format the column as text and enter it again."
_TOTAL = r"(?:sub[ -]?|grand |zwischen)?(?:totals?|totaal|sum|summe|gesamt)"
TOTAL = re.compile(rf"{_TOTAL}(?::|:? .*)?|.* {_TOTAL}:?", re.I)
SHAPES = ((re.compile(r"[0-9]+"), "9"), (re.compile(r"[^\W0-9]+"), "a"))
CODE = re.compile(r"\S*[0-9]\S*")
NEXT_IMAGE = re.compile(
    r"[,;|\n]\s*(?=https?:)|(?:(?<=\.jpg|\.png|\.gif)|(?<=\.jpeg|\.webp|\.avif))[,;|\n]", re.IGNORECASE
)
SHOWN_REMARK_CHARACTERS = 50
SHORTEST_CODE = 5


class OfferReader:
    """First `rows`, then `read` on their columns. `notes` is told what was skipped or assumed."""

    def __init__(self, columns: OfferColumns, product: Product, notes: list[str]) -> None:
        self._columns, self._table, self._at = columns, columns.table, columns.at
        self._product, self.notes = product, OfferNotes(columns.table.file, notes)
        self._remarks: list[str] = []
        self._pools: dict[int, Any] = {}

    def rows(self, is_known: Callable[[str], bool] | None = None) -> Iterator[Row]:
        """Those that may be parts. Figures without a SKU stay, to be refused, except in a shop's export."""
        sku, skipped, self._remarks = self._at["sku"], [], []
        rows = self._table.rows(matters=lambda cells: is_known is None or any(map(is_known, cells)))
        if self._columns.from_shop:
            rows = shop_rows(rows, self._at, is_known, self._pools, self.notes)
        for line, cells in rows:
            lone = cells.count("") == len(cells) - 1
            if (lone or not cells[sku] or TOTAL.fullmatch(cells[sku])) and not (
                is_known and is_known(cells[sku])
            ):
                texts = [cell for cell in cells if cell not in ("", NOT_CALCULATED) and not read_figure(cell)]
                if len(texts) == 1 and (
                    not CODE.fullmatch(cells[sku]) if lone else TOTAL.fullmatch(texts[0])
                ):
                    skipped.append(f"{texts[0][:SHOWN_REMARK_CHARACTERS]!r} (line {line})")
                    self._remarks += texts * lone
                    continue
            yield line, cells
        self.notes.at_places("skipped as headings, notes or totals", skipped)

    def without_headings(self, rows: list[Row], may_be_named: bool) -> list[Row]:
        """Of a table of parts. A heading has no figure or spec, and no SKU like those of the parts."""
        sku, name, width = self._at["sku"], self._at["name"], len(self._table.header)
        bare = {
            line: cells
            for line, cells in rows
            if cells.count("") + bool(cells[sku]) + bool(cells[name]) == width
        }
        full = [cells for line, cells in rows if line not in bare]
        if not bare or not full:
            return rows
        shapes = {_shape(cells[sku]) for cells in full}

        def is_heading(code: str, label: str) -> bool:
            if _shape(code) in shapes:
                return False
            # Among SKUs of many kinds, one more kind tells little.
            is_code = len(shapes) > 1 and len(code) >= SHORTEST_CODE and CODE.fullmatch(code)
            return not label or (may_be_named and not is_code)

        headings = {
            line: " ".join(filter(None, cells))
            for line, cells in bare.items()
            if is_heading(cells[sku], cells[name])
        }
        self._remarks += headings.values()
        places = [f"{text[:SHOWN_REMARK_CHARACTERS]!r} (line {line})" for line, text in headings.items()]
        self.notes.at_places("skipped as headings", places)
        return [row for row in rows if row[0] not in headings]

    def read(self, cells: Mapping[int, Column]) -> dict[str, list[Any]]:
        """For each field of a value that the table can state, each row's setting or `UNSAID`."""
        by_role, fields = {role: cells[position] for role, position in self._at.items()}, self._columns.fields
        said: dict[str, list[Any]] = {}
        if "price" in fields:
            said |= read_prices(self._columns, by_role, self._remarks, self._product, self.notes)
        if "stock" in fields:
            said |= read_stock(by_role, [cells[place] for place in self._columns.locations], self.notes)
        if "stock" in fields and "parent" in by_role:
            hidden = set(unpublished(by_role.get("published")))
            lines = enumerate(by_role["sku"].lines)
            said["stock_pool"] = [None if row in hidden else self._pools.get(line) for row, line in lines]
        if "lead_days" in fields:
            said["lead_days"] = _lead_days(by_role["lead_days"])
        if "shop_id" in fields:
            said["shop_id"] = _shop_ids(by_role["shop_id"])
        if "image" in fields:
            said["image"] = self._images(by_role["image"], by_role["sku"])
        return said

    def note_titles(self) -> None:
        """Whatever a title says beyond VAT and currency, such as "per 100" or "less 10%", is not applied."""
        for title in self._table.titles():
            if BEARING.search(LIST_NAME.sub("", title)):
                self.notes.say(
                    f"only VAT and currency are taken from the title {title[: limits.ID_CHARACTERS]!r}"
                )

    def _images(self, column: Column, skus: Column) -> list[Any]:
        """The first of each cell. One that cannot be used holds up no price."""
        images: list[Any] = [UNSAID] * len(column.cells)
        unusable = []
        for row, cell in enumerate(column.cells):
            if cell.casefold() not in BLANKS and cell != NOT_CALCULATED:
                first, *_ = NEXT_IMAGE.split(cell[: limits.COMMENT_CHARACTERS])
                try:
                    images[row] = read_image(first) or UNSAID
                except ValueError:
                    unusable.append(row)
        self.notes.at_rows(
            skus, unusable, "whose picture is left out, being no file in images/ and no https address"
        )
        return images


def _shape(sku: str) -> str:
    """ "a-9" for CPU-101."""
    for pattern, mark in SHAPES:
        sku = pattern.sub(mark, sku)
    return sku


def as_code(cell: str) -> str:
    """Shopify keeps a code of digits as text by an apostrophe in front."""
    return cell[1:] if cell[:1] == "'" and cell[1:2].isdigit() else cell


def read_skus(column: Column) -> list[str]:
    skus = [str(as_code(cell)) for cell in column.cells]
    rows: dict[str, int] = {}
    for row, sku in enumerate(skus):
        if not sku:
            raise column.error(row, "the row has no SKU. Fill it in, or delete the row.")
        if len(sku) > limits.ID_CHARACTERS or not sku.isprintable():
            raise column.error(row, f"a SKU is one line of at most {limits.ID_CHARACTERS} characters.")
        if SCIENTIFIC.fullmatch(sku):
            raise column.error(row, f"{sku!r} {SHORTENED}")
        if (first := rows.setdefault(sku.casefold(), row)) != row:
            raise column.error(row, f"the SKU {quoted(sku)} is also on line {column.lines[first]}.")
    return skus


def _lead_days(column: Column) -> list[Any]:
    """Of a range such as "2-4 days", the promise that can be kept is the longer one."""
    longer = {cell: cell[match.end() :] for cell in set(column.cells) if (match := RANGE_START.match(cell))}
    cells = [longer.get(cell, cell) for cell in column.cells]
    factors = {unit_key(unit): days for unit, days in DAYS_IN.items()} | {
        "": 7 if "week" in column.name.lower() else 1
    }
    units = {cell: unit_key(figure.after) for cell in set(cells) if (figure := read_figure(cell))}
    days: list[Any] = []
    for row, (cell, count) in enumerate(
        zip(cells, replace(column, cells=cells).integers(DAYS_IN), strict=True)
    ):
        days.append(UNSAID if count is None else ceil(count * factors[units.get(cell, "")]))
        if count is not None and not 0 <= days[-1] <= LEAD_DAYS_LIMIT:
            raise column.error(row, f"{quoted(column.cells[row])} is not a number of days.")
    return days


def _shop_ids(column: Column) -> list[Any]:
    column.require_calculated()
    for row, cell in enumerate(column.cells):
        if SCIENTIFIC.fullmatch(cell):
            raise column.error(row, f"{cell!r} {SHORTENED}")
    return [UNSAID if cell.casefold() in BLANKS else str(as_code(cell)) for cell in column.cells]
