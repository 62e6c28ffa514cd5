"""Turns one table into the parts of a category."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pickwell.base import limits
from pickwell.catalog.formats import offers
from pickwell.catalog.formats.remarks import without_remarks
from pickwell.catalog.formats.specs import Reading, read_specs
from pickwell.catalog.model import NONE_ID, Product, Value
from pickwell.catalog.properties import BUILT_IN, kind_of
from pickwell.catalog.wording import counted, listing, quoted
from pickwell.tables.column import Column
from pickwell.tables.delimited import Row
from pickwell.tables.reader import Table


@dataclass(frozen=True, slots=True)
class Layout:
    """What each column of a parts table holds."""

    table: Table
    offer: Mapping[str, int]
    """The positions of sku, name and price and, where present, of stock, lead_days and shop_id."""
    includes_vat: bool
    specs: Mapping[str, int | None]
    """The position of each property; `None` for one that is expected but has no column."""

    def unclaimed(self) -> list[int]:
        claimed = {*self.offer.values(), *self.specs.values()}
        return [
            position for position, name in enumerate(self.table.header) if name and position not in claimed
        ]


def find_layout(table: Table, currency: str, specs: Mapping[str, int | None]) -> Layout:
    """Finds the offer's columns among those that `specs` has not claimed."""
    rest = table.without(set(specs.values()))
    offer = {}
    for field, names in (("sku", offers.SKU), ("name", offers.NAME)):
        position = rest.find(*names)
        offer[field] = table.require(*names) if position is None else position
    price = offers.find_price(rest, currency)
    offer["price"] = price.position if price else table.require("price")
    for field, names in offers.OPTIONAL.items():
        if (position := rest.find(*names)) is not None:
            offer[field] = position
    return Layout(table, offer, price is None or price.includes_vat, specs)


def with_columns(layout: Layout, positions: Sequence[int]) -> Layout:
    """Makes these columns properties too, named after their headings."""
    specs = dict(layout.specs)
    for position in positions:
        name = property_name(layout.table.header[position])
        if not name or name in BUILT_IN or specs.get(name) is not None:
            cause = "another column has this meaning. Rename one." if name else "the column needs a name."
            raise layout.table.error(cause, layout.table.header_line, position)
        specs[name] = position
    return Layout(layout.table, layout.offer, layout.includes_vat, specs)


def price_notes(layouts: Iterable[Layout], product: Product) -> list[str]:
    notes = [offers.vat_note(layout.table, product) for layout in layouts if not layout.includes_vat]
    if unpriced := [part.id for parts in product.parts().values() for part in parts if part.price is None]:
        notes.append(f"{counted(len(unpriced), 'part')} without a price: {listing(unpriced)}.")
    return notes


def property_name(heading: str) -> str:
    """The heading "Length (mm)" names the property length_mm."""
    return re.sub(r"[\W_]+", "_", heading.lower()).strip("_")[: limits.ID_CHARACTERS]


def read_parts(
    layouts: Sequence[Layout], readings: Mapping[str, Reading], product: Product
) -> tuple[list[Value], list[str]]:
    """The parts of one category, which may fill several sheets, and notes."""
    names = dict.fromkeys(name for layout in layouts for name in layout.specs)
    parts: dict[str, Value] = {}
    notes: list[str] = []
    for layout in layouts:
        rows = _rows(layout, notes)
        read = _read_rows(replace(layout, specs=names | dict(layout.specs)), rows, readings, product)
        for (line, _), part in zip(rows, read, strict=True):
            if parts.setdefault(part.id.casefold(), part) is not part:
                cause = f"the SKU {quoted(part.id)} is also on an earlier sheet of this category."
                raise layout.table.error(cause, line, layout.offer["sku"])
    if len(parts) > limits.VALUES_PER_ATTRIBUTE:
        raise layouts[-1].table.error(f"a category has at most {limits.VALUES_PER_ATTRIBUTE:,} parts.")
    for name in names if len(layouts) > 1 else ():
        if len({kind_of(part.properties[name]) for part in parts.values()} - {"missing"}) > 1:
            # The sheets disagree on what the column is; as text, nothing is lost.
            return read_parts(layouts, {**readings, name: Reading("text")}, product)
    return list(parts.values()), notes


def _rows(layout: Layout, notes: list[str]) -> list[Row]:
    table = layout.table
    most = min(
        limits.VALUES_PER_ATTRIBUTE, limits.PARTS_TABLE_CELLS // max(len(layout.specs), len(table.header))
    )
    bounds = f"{limits.VALUES_PER_ATTRIBUTE:,} parts and {limits.PARTS_TABLE_CELLS:,} cells"

    def rows(notes: list[str]) -> Iterator[Row]:
        for count, row in enumerate(without_remarks(table, layout.offer["sku"], notes)):
            if count == most:
                raise table.error(f"a category has at most {bounds}.")
            yield row

    if table.delimited and table.delimited.has_more_lines(most + table.header_line):
        # It is likely to be refused, which should come before most of it is in memory.
        deque(rows([]), maxlen=0)
    return list(rows(notes))


def _read_rows(
    layout: Layout, rows: list[Row], readings: Mapping[str, Reading], product: Product
) -> list[Value]:
    table = layout.table
    lines, empty = [line for line, _ in rows], [""] * len(rows)
    by_column = list(zip(*(cells for _, cells in rows), strict=True)) or [()] * len(table.header)

    def column(position: int | None) -> Column:
        found = table.column(position or 0, lines, empty if position is None else by_column[position])
        if len(longest := max(found.cells, key=len, default="")) > limits.COMMENT_CHARACTERS:
            cause = f"the cell has more than {limits.COMMENT_CHARACTERS:,} characters."
            raise found.error(found.cells.index(longest), cause)
        return found

    sku_column, name_column, price_column = (
        column(layout.offer[field]) for field in ("sku", "name", "price")
    )
    skus = offers.read_skus(sku_column)
    for row, (sku, name) in enumerate(zip(skus, name_column.cells, strict=True)):
        if sku.casefold() == NONE_ID:
            raise sku_column.error(row, f"the SKU {sku!r} is reserved for leaving an optional part out.")
        if not name:
            raise name_column.error(row, "the part has no name. Fill it in, or delete the row.")
    prices = offers.read_prices(price_column, layout.includes_vat, product)
    stock = offers.read_stock(column(layout.offer.get("stock")))
    lead_days = offers.read_lead_days(column(layout.offer.get("lead_days")))
    shop_ids = offers.read_shop_ids(column(layout.offer.get("shop_id")))
    mark = price_column.decimal_mark()
    specs = {
        name: read_specs(column(position), readings.get(name, Reading()), mark)
        for name, position in layout.specs.items()
    }
    labels = [" ".join(name.split()) for name in name_column.cells]
    by_row = zip(*specs.values(), strict=True) if specs else [()] * len(rows)
    properties = [dict(zip(specs, cells, strict=True)) for cells in by_row]
    return list(map(Value, skus, labels, prices, properties, stock, lead_days, shop_ids))
