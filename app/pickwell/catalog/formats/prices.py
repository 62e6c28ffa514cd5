"""Applies a list of prices, stock, lead times, shop ids or pictures to a product's parts, by SKU."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress, count
from pathlib import Path
from typing import Any

from pickwell.base import limits
from pickwell.catalog.formats import headings
from pickwell.catalog.formats.definition import Definition
from pickwell.catalog.formats.describe import definition_of
from pickwell.catalog.formats.headings import OfferColumns
from pickwell.catalog.formats.imported import Imported
from pickwell.catalog.formats.offer_notes import UNSAID
from pickwell.catalog.formats.offer_stock import added, unpublished
from pickwell.catalog.formats.offers import OfferReader, as_code, read_skus
from pickwell.catalog.formats.pictures import with_pictures
from pickwell.catalog.formats.sheet_matching import category_named
from pickwell.catalog.formats.specs import LEADING_ZERO
from pickwell.catalog.model import NONE_ID, Product, Value
from pickwell.catalog.stock import Part, owner, with_edits
from pickwell.catalog.wording import counted, listing, quoted
from pickwell.tables.column import Column
from pickwell.tables.numbers import Exact
from pickwell.tables.reader import Table, read_tables
from pickwell.tables.text import NOTHING_STATED, Stated

Changes = dict[str, Any]

SKU = (*headings.SKU, "article", "artikel", "item", "part")
"""Beside a column of SKUs, the last few head a part's name."""
AS_FLOAT = re.compile(r"([0-9]+)[.,]00?")


def read_price_list(
    path: Path, product: Product, name: str | None = None, stated: Stated = NOTHING_STATED
) -> Imported:
    """The product as the list would leave it. An empty cell changes nothing; no part comes or goes."""
    catalogue = _Catalogue(product)
    updates: dict[Part, Changes] = {}
    notes: list[str] = []
    known = headings.known_names(product.currency)
    tables = read_tables(path, known, name or path.name, most_rows=limits.PRICE_LIST_ROWS, stated=stated)
    for columns in _lists(tables, product, notes):
        for part, changes, line in _read(columns, catalogue, notes):
            earlier = updates.setdefault(part, {})
            if _differ(earlier, changes):
                cause = f"another sheet gives the part {quoted(part[1])} other figures."
                raise columns.table.error(cause, line, columns.at["sku"])
            earlier |= changes
    if unlisted := len(catalogue.parts) - len(updates):
        notes.append(f"Not in the list, so unchanged: {counted(unlisted, 'part')}.")
    imported = Imported(with_edits(product, updates), tuple(notes))
    is_pictured = any("image" in changes for changes in updates.values())
    return with_pictures(imported, {}, product) if is_pictured else imported


def _listed_values(product: Product) -> dict[Part, Value]:
    """Those on sale that an id alone names. Beside parts tables, a choice that is all free is a question."""
    has_parts = any(attribute.category for attribute in product.attributes)
    listed = (a for a in product.attributes if not (a.about_shopper or a.category))
    sold = (a for a in listed if a.quantity or not has_parts or any(map(_is_on_sale, a.values)))
    values = {(owner(a.id, None), v.id): v for a in sold for v in a.values if v.id != NONE_ID}
    uses = Counter(value.id for a in product.attributes if values for value in a.values)
    return {part: value for part, value in values.items() if uses[value.id] == 1}


def _is_on_sale(value: Value) -> bool:
    return value.price != 0 or value.stock is not None or value.shop_id is not None


class _Catalogue:
    def __init__(self, product: Product) -> None:
        self.product = product
        self.parts: dict[Part, Value] = {
            (category, part.id): part for category, parts in product.parts().items() for part in parts
        } | _listed_values(product)
        self._has_zeros = any(LEADING_ZERO.match(sku) for _, sku in self.parts)
        self._by_sku: dict[str, list[Part]] = {}
        self._by_digits: dict[str, list[Part]] = {}
        for part in self.parts:
            self._by_sku.setdefault(part[1].casefold(), []).append(part)
            if part[1].isdigit():
                self._by_digits.setdefault(part[1].lstrip("0"), []).append(part)

    @cached_property
    def definition(self) -> Definition:
        return definition_of(replace(self.product, tables=()))

    def has(self, cell: str) -> bool:
        sku = self._spelt(cell)
        return sku.casefold() in self._by_sku or (sku.isdigit() and sku.lstrip("0") in self._by_digits)

    def _spelt(self, cell: str) -> str:
        """Without what an export or a spreadsheet adds to a code: '0041 is 0041, and 41.0 the number 41."""
        if cell.casefold() in self._by_sku:
            return cell
        return Exact(number[1]) if (number := AS_FLOAT.fullmatch(cell)) else as_code(cell)

    def find(self, skus: Column, category: str | None, notes: list[str]) -> list[list[Part]]:
        """The parts that each row stands for. Spreadsheets drop leading zeros, so those may differ."""
        skus = replace(skus, cells=list(map(self._spelt, skus.cells)))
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
            if len({self.parts[part].label for part in parts}) > 1:
                parts = [part for part in parts if part[1] == sku] or parts
            if len(parts) > 1 and len({(part[1].casefold(), self.parts[part].label) for part in parts}) > 1:
                options = listing(f"{id_} in {name.strip('[]')}" for name, id_ in parts)
                hint = "Give the whole SKU, on a sheet named after its category."
                raise skus.error(row, f"{quoted(sku)} could be {options}. {hint}")
            found.append(parts)
        if padded:
            notes.append(f"{skus.file}: leading zeros aside, took {listing(padded)}.")
        if doubtful:
            notes.append(f"{skus.file}: other SKUs kept their zeros, so did not take {listing(doubtful)}.")
        return found


def _lists(tables: list[Table], product: Product, notes: list[str]) -> list[OfferColumns]:
    lists = []
    for table in tables:
        columns = headings.find_offer(table, product.currency, SKU)
        if "sku" in columns.at and columns.fields:
            lists.append(columns)
        elif "sku" in columns.at or columns.fields:
            notes.append(
                f"{table.file}: skipped, as it has no column {'sku' if columns.fields else 'price'!r}."
            )
    if not lists:
        likeliest = max(tables, key=lambda table: table.recognised)
        likeliest.require(*SKU)
        likeliest.require("price")
    return lists


def _read(
    columns: OfferColumns, catalogue: _Catalogue, notes: list[str]
) -> Iterator[tuple[Part, Changes, int]]:
    table, at, positions = columns.table, columns.at, columns.positions
    reader = OfferReader(columns, catalogue.product, notes)
    whole = dict(zip(positions, table.columns(*positions, rows=reader.rows(catalogue.has)), strict=True))
    skus = whole[at["sku"]]
    if "" in skus.cells:
        read_skus(_only(skus, [skus.cells.index("")]))
    matches = catalogue.find(skus, table.sheet and category_named(table.sheet, catalogue.definition), notes)
    reader.notes.names = {
        line: catalogue.parts[p[0]].label for line, p in zip(skus.lines, matches, strict=True) if p
    }
    unknown = [row for row, parts in enumerate(matches) if not parts]
    reader.notes.at_rows(skus, unknown, "unknown and skipped")
    # A shop may keep an archived product beside the one that took over its SKU.
    hidden = set(unpublished(whole.get(at.get("published", -1))))
    on_sale = {parts[0] for row, parts in enumerate(matches) if parts and row not in hidden}
    rows = [row for row, parts in enumerate(matches) if parts and not (row in hidden and parts[0] in on_sale)]
    cells = {position: _only(column, rows, unknown) for position, column in whole.items()}
    skus, matches, settings = cells[at["sku"]], [matches[row] for row in rows], reader.read(cells)
    if "price" in settings:
        _report_prices(
            reader, skus, settings["price"], [catalogue.parts[parts[0]].price for parts in matches]
        )
        if len([name for name in table.header if "price" in name.casefold()]) > 1:
            notes.append(f"{table.file}: the prices are those under {quoted(table.header[at['price']])}.")
    else:
        notes.append(f"{table.file}: prices stay as they are, as no column is headed 'price'.")
    reader.note_titles()
    notes += columns.unused_notes()
    if others := columns.unused()[1]:
        notes.append(f"{table.file}: other columns not used: {listing(others)}.")
    notes += table.assumptions()
    places = cells[at["location"]].cells if "location" in at else [""] * len(rows)
    for row, changes in _by_part(skus, matches, places, settings):
        for part in matches[row]:
            yield part, _for_part(catalogue.parts[part], changes, columns), skus.lines[row]


def _for_part(part: Value, said: Changes, columns: OfferColumns) -> Changes:
    """What a row changes, given what earlier lists have said of its part."""
    changes = dict(said)
    # A weekly export does not undo an upload.
    if columns.from_shop and part.image and part.image.id:
        changes.pop("image", None)
    if part.terms and said.get("price", part.price) != part.price:
        changes.setdefault("terms", None)
    # Shopify's product export says whether a count applies, and its inventory export gives it. Either may
    # come first.
    if "spare_stock" not in said:
        if "handle" in columns.at and part.spare_stock is not None and "stock" in said:
            changes["spare_stock"] = changes.pop("stock") or 0
    elif said["spare_stock"] is None and part.spare_stock is not None:
        changes.setdefault("stock", part.spare_stock)
    elif said["spare_stock"] is not None and "stock" not in columns.at:
        changes["spare_stock"] = part.spare_stock or part.stock or 0
    return changes


def _only(column: Column, rows: Sequence[int], others: Sequence[int] = ()) -> Column:
    """The rows of parts that the product does not carry help to read the others, and refuse nothing."""
    if len(rows) == len(column.cells):
        return column
    cells, context = ([column.cells[row] for row in some] for some in (rows, others))
    return replace(column, lines=[column.lines[row] for row in rows], cells=cells, context=context)


def _report_prices(reader: OfferReader, skus: Column, prices: list[Any], earlier: list[int | None]) -> None:
    outcomes: dict[str, Callable[[Any, int | None], object]] = {
        "with no price, which stays as it is": lambda new, old: new is UNSAID,
        "on request, so no longer priced": lambda new, old: new is None and old is not None,
        "made free by a price of 0": lambda new, old: new == 0 and old != 0,
        "at over twice or under half the earlier price": (
            lambda new, old: new is not UNSAID and new and old and max(new, old) > 2 * min(new, old)
        ),
    }
    for what, holds in outcomes.items():
        reader.notes.at_rows(skus, compress(count(), map(holds, prices, earlier)), what)


def _by_part(
    skus: Column, matches: list[list[Part]], places: Sequence[str], settings: dict[str, list[Any]]
) -> Iterable[tuple[int, Changes]]:
    """Each part's first row and its changes. Its rows must agree, but for the stock of each place."""
    merged: dict[Part, tuple[int, Changes]] = {}
    counted_at: dict[tuple[Part, str], Any] = {}
    for row, figures in enumerate(zip(*settings.values(), strict=True)):
        changes = {field: said for field, said in zip(settings, figures, strict=True) if said is not UNSAID}
        first, earlier = merged.setdefault(part := matches[row][0], (row, changes))
        if first == row:
            continue
        counted_at.setdefault((part, places[first]), earlier.get("stock", UNSAID))
        stock, is_new_place = changes.pop("stock", UNSAID), (part, places[row]) not in counted_at
        if _differ(earlier, changes) or counted_at.setdefault((part, places[row]), stock) != stock:
            cause = (
                f"the SKU {quoted(skus.cells[row])} is also on line {skus.lines[first]}, with other figures."
            )
            raise skus.error(row, cause)
        if is_new_place and stock is not UNSAID:
            changes["stock"] = added(earlier.get("stock", UNSAID), stock)
        earlier |= changes
    for _, changes in merged.values():
        if changes.get("stock"):
            changes["stock"] = max(changes["stock"], 0)
    return merged.values()


def _differ(earlier: Changes, changes: Changes) -> bool:
    figures = ((field, said) for field, said in changes.items() if field != "image")
    return bool(earlier) and any(earlier.get(field, said) != said for field, said in figures)
