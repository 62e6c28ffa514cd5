"""Applies a list of prices, stock, lead times or shop ids to a product's parts, by SKU."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pickwell.base import limits
from pickwell.catalog.formats import offers
from pickwell.catalog.formats.describe import definition_of
from pickwell.catalog.formats.imported import Imported
from pickwell.catalog.formats.remarks import without_remarks
from pickwell.catalog.formats.sheet_matching import category_named
from pickwell.catalog.formats.specs import LEADING_ZERO
from pickwell.catalog.model import Product, Value
from pickwell.catalog.wording import counted, listing, quoted
from pickwell.tables.column import Column
from pickwell.tables.numbers import BLANKS, Exact, read_figure
from pickwell.tables.reader import Table, read_tables

Part = tuple[str, str]
"""A category and a SKU."""

SKU = (*offers.SKU, "article", "artikel", "item", "part")
"""Beside a column of SKUs, the last few head a part's name."""


@dataclass(frozen=True, slots=True)
class _Sheet:
    table: Table
    sku: int
    fields: dict[str, int]
    includes_vat: bool


def read_price_list(path: Path, product: Product, name: str | None = None) -> Imported:
    """The product as the list would leave it. An empty cell changes nothing; no part comes or goes."""
    catalogue = _Catalogue(product)
    updates: dict[Part, dict[str, Any]] = {}
    notes: list[str] = []
    tables = read_tables(
        path, offers.known_names(product.currency), name or path.name, most_rows=limits.PRICE_LIST_ROWS
    )
    for sheet in _sheets(tables, product, notes):
        for part, changes, place in _read(sheet, catalogue, notes):
            earlier = updates.setdefault(part, {})
            if earlier and any(earlier.get(field, setting) != setting for field, setting in changes.items()):
                cause = f"another row gives the part {quoted(part[1])} other figures."
                raise sheet.table.error(cause, place, sheet.sku)
            earlier |= changes
    if unlisted := len(catalogue.parts) - len(updates):
        notes.append(f"Not in the list, so unchanged: {counted(unlisted, 'part')}.")
    return Imported(product.with_changed_parts(updates), tuple(notes))


class _Catalogue:
    def __init__(self, product: Product) -> None:
        self.product = product
        self.definition = definition_of(replace(product, tables=()))
        self.parts: dict[Part, Value] = {
            (category, part.id): part for category, parts in product.parts().items() for part in parts
        }
        self._has_zeros = any(LEADING_ZERO.match(sku) for _, sku in self.parts)
        self._by_sku: dict[str, list[Part]] = {}
        self._by_digits: dict[str, list[Part]] = {}
        for part in self.parts:
            self._by_sku.setdefault(part[1].casefold(), []).append(part)
            if part[1].isdigit():
                self._by_digits.setdefault(part[1].lstrip("0"), []).append(part)

    def has(self, sku: str) -> bool:
        return sku.casefold() in self._by_sku

    def find(self, skus: Column, category: str | None, notes: list[str]) -> list[list[Part]]:
        """The parts that each row stands for. Spreadsheets drop leading zeros, so those may differ."""
        listed = {sku.casefold() for sku in skus.cells}
        # They may be lost from a cell stored as a number, or from a side that has none at all.
        zeros_lost = not self._has_zeros or not any(map(LEADING_ZERO.match, skus.cells))
        found: list[list[Part]] = []
        padded: list[str] = []
        doubtful: list[str] = []
        for row, sku in enumerate(skus.cells):
            parts = self._by_sku.get(sku.casefold(), [])
            if not parts and sku.isdigit():
                similar = [p for p in self._by_digits.get(sku.lstrip("0"), ()) if p[1] not in listed]
                parts = similar if zeros_lost or isinstance(sku, Exact) else []
                (padded if parts else doubtful).extend(f"{sku} for {part[1]}" for part in similar[:1])
            if len(parts) > 1:
                parts = [part for part in parts if part[0] == category] or parts
            if len(parts) > 1 and len({(part[1].casefold(), self.parts[part].label) for part in parts}) > 1:
                options = listing(f"{part[1]} in {part[0]}" for part in parts)
                hint = "Give the whole SKU, on a sheet named after its category."
                raise skus.error(row, f"{quoted(sku)} could be {options}. {hint}")
            found.append(parts)
        if padded:
            notes.append(f"{skus.file}: leading zeros aside, took {listing(padded)}.")
        if doubtful:
            notes.append(f"{skus.file}: other SKUs kept their zeros, so did not take {listing(doubtful)}.")
        return found


def _sheets(tables: list[Table], product: Product, notes: list[str]) -> list[_Sheet]:
    sheets = []
    for table in tables:
        price = offers.find_price(table, product.currency)
        found = {field: table.find(*names) for field, names in offers.OPTIONAL.items()}
        found["price"] = price.position if price else None
        fields = {field: position for field, position in found.items() if position is not None}
        if (sku := table.find(*SKU)) is not None and fields:
            sheets.append(_Sheet(table, sku, fields, price is None or price.includes_vat))
        elif sku is not None or fields:
            notes.append(f"{table.file}: skipped, as it has no column {'sku' if fields else 'price'!r}.")
    if not sheets:
        likeliest = max(tables, key=lambda table: table.recognised)
        likeliest.require(*SKU)
        likeliest.require("price")
    return sheets


def _read(
    sheet: _Sheet, catalogue: _Catalogue, notes: list[str]
) -> Iterator[tuple[Part, dict[str, Any], int]]:
    table, product = sheet.table, catalogue.product
    rows = without_remarks(table, sheet.sku, notes, catalogue.has)
    skus, *others = table.columns(sheet.sku, *sheet.fields.values(), rows=rows)
    offers.read_skus(skus)
    matches = catalogue.find(skus, category_named(table.sheet or "", catalogue.definition), notes)
    columns = {
        field: _for_known_parts(column, matches) for field, column in zip(sheet.fields, others, strict=True)
    }
    settings = {field: _settings(field, column, sheet, product) for field, column in columns.items()}

    def report(rows: list[int], what: str) -> None:
        if rows:
            places = listing(f"{skus.cells[row]} (line {skus.lines[row]})" for row in rows)
            notes.append(f"{table.file}: {counted(len(rows), 'SKU')} {what}: {places}.")

    report([row for row, parts in enumerate(matches) if not parts], "unknown and skipped")
    if "price" in settings:
        known = [(row, price) for row, price in enumerate(settings["price"]) if matches[row]]
        report([row for row, price in known if price is None], "with no price, which stays as it is")
        free = [row for row, price in known if price == 0 and catalogue.parts[matches[row][0]].price != 0]
        report(free, "made free by a price of 0")
        paired = ((row, price, catalogue.parts[matches[row][0]].price) for row, price in known)
        jumps = [row for row, new, old in paired if new and old and max(new, old) > 2 * min(new, old)]
        report(jumps, "at over twice or under half the earlier price")
        if len([name for name in table.header if "price" in name.casefold()]) > 1:
            notes.append(f"{table.file}: the prices are those under {quoted(columns['price'].name)}.")
    else:
        unused = (name for at, name in enumerate(table.header) if name and at not in sheet.fields.values())
        notes.append(
            f"{table.file}: prices stay as they are, as none of {listing(unused)} is headed 'price'."
        )
    if not sheet.includes_vat:
        notes.append(offers.vat_note(table, product))
    changes: list[dict[str, Any]] = [{} for _ in matches]
    for field, column in columns.items():
        for changed, cell, setting in zip(changes, column.cells, settings[field], strict=True):
            # "In stock" ends the count; no other word clears a figure.
            if setting is not None or (field == "stock" and cell.casefold() not in BLANKS):
                changed[field] = setting
    for parts, changed, line in zip(matches, changes, skus.lines, strict=True):
        for part in parts:
            yield part, changed, line


def _for_known_parts(column: Column, matches: list[list[Part]]) -> Column:
    """A word such as "on request" is no fault beside an article that the shop does not carry."""
    cells = [
        cell if parts or read_figure(cell) else "" for cell, parts in zip(column.cells, matches, strict=True)
    ]
    return replace(column, cells=cells)


def _settings(field: str, column: Column, sheet: _Sheet, product: Product) -> list[Any]:
    if field == "price":
        return offers.read_prices(column, sheet.includes_vat, product)
    return offers.READERS[field](column)
