"""Turns one table into the parts of a category."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pickwell.base import limits
from pickwell.catalog.formats import headings
from pickwell.catalog.formats.headings import EXPORTED, OfferColumns
from pickwell.catalog.formats.named_specs import cells_from_names
from pickwell.catalog.formats.offer_notes import UNSAID
from pickwell.catalog.formats.offers import OfferReader, read_skus
from pickwell.catalog.formats.specs import Reading, read_specs, spec_title
from pickwell.catalog.model import NONE_ID, Product, Property, Value
from pickwell.catalog.properties import BUILT_IN, kind_of
from pickwell.catalog.wording import counted, listing, quoted
from pickwell.tables.column import Column
from pickwell.tables.delimited import Row
from pickwell.tables.numbers import NOT_CALCULATED
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key


@dataclass(frozen=True, slots=True)
class PartColumns:
    """What each column of a parts table holds."""

    table: Table
    offer: OfferColumns
    specs: Mapping[str, int | None]
    """The position of each property; `None` for one that is expected but has no column."""
    has_headings: bool = False
    """Whether it is a shop's own list, where a row with two texts may head the rows below it."""

    def unclaimed(self) -> list[int]:
        claimed = {*map(self.offer.at.get, EXPORTED), *self.specs.values()}
        return [
            position for position, name in enumerate(self.table.header) if name and position not in claimed
        ]


def find_layout(
    table: Table, currency: str, declared: Mapping[str, object], private: Container[str]
) -> PartColumns:
    """A declared spec has the first claim on a column, then the offer, and then a private spec."""
    specs = {name: None if name in private else table.find(name) for name in declared}
    offer = headings.find_offer(table.without(set(specs.values())), currency)
    required = {"sku": headings.SKU, "name": headings.NAME, "price": ("price",)}
    at = {field: table.require(*names) for field, names in required.items() if field not in offer.at}
    offer = replace(offer, table=table, at={**offer.at, **at})
    rest = table.without({*map(offer.at.get, EXPORTED), *specs.values()})
    return PartColumns(table, offer, specs | {name: rest.find(name) for name in declared if name in private})


def with_columns(layout: PartColumns, positions: Sequence[int], needed: bool = True) -> PartColumns:
    """Makes these columns properties too, named after their headings, where those are free."""
    specs = dict(layout.specs)
    for position in positions:
        name = property_name(layout.table.header[position])
        if needed and specs.get(name) is not None:
            cause = "another column has this meaning. Rename one."
            raise layout.table.error(cause, layout.table.header_line, position)
        if name and name not in BUILT_IN and name not in EXPORTED and specs.get(name) is None:
            specs[name] = position
    return replace(layout, specs=specs)


def price_notes(product: Product) -> list[str]:
    unpriced = [f"{p.label} ({p.id})" for parts in product.parts().values() for p in parts if p.price is None]
    return [f"{counted(len(unpriced), 'part')} without a price: {listing(unpriced)}."] if unpriced else []


def property_name(heading: str) -> str:
    """The heading "Length (mm)" names the property length_mm."""
    return re.sub(r"[\W_]+", "_", heading.lower()).strip("_")[: limits.ID_CHARACTERS]


def read_parts(
    layouts: Sequence[PartColumns], readings: Mapping[str, Reading], product: Product
) -> tuple[list[Value], list[str]]:
    """The parts of one category, which may fill several sheets, and notes."""
    names = dict.fromkeys(name for layout in layouts for name in layout.specs)
    parts: dict[str, Value] = {}
    notes: list[str] = []
    for layout in layouts:
        reader = OfferReader(layout.offer, product, notes)
        rows = reader.without_headings(_rows(layout, reader), layout.has_headings)
        read = _read_rows(replace(layout, specs=names | dict(layout.specs)), reader, rows, readings, notes)
        reader.note_titles()
        used = [at for name, at in layout.specs.items() if readings[name].public]
        notes += [*layout.offer.unused_notes(besides=used), *layout.table.assumptions()]
        for (line, _), part in zip(rows, read, strict=True):
            if parts.setdefault(part.id.casefold(), part) is not part:
                cause = f"the SKU {quoted(part.id)} is also on an earlier sheet of this category."
                raise layout.table.error(cause, line, layout.offer.at["sku"])
    if len(parts) > limits.VALUES_PER_ATTRIBUTE:
        raise layouts[-1].table.error(f"a category has at most {limits.VALUES_PER_ATTRIBUTE:,} parts.")
    for name in names if len(layouts) > 1 else ():
        if len({kind_of(part.properties[name]) for part in parts.values()} - {"missing"}) > 1:
            # The sheets disagree on what the column is; as text, nothing is lost.
            return read_parts(
                layouts, {**readings, name: Reading("text", public=readings[name].public)}, product
            )
    return list(parts.values()), notes


def _spelt_alike(listed: Sequence[Property], cells: Iterable[str]) -> bool:
    """An "AM5" among a list's own "Socket AM5" would hide that the column matches no other."""
    texts = {name_key(spec) for spec in set(listed) if isinstance(spec, str)}
    return not texts or not texts.isdisjoint(map(name_key, cells))


def _rows(layout: PartColumns, reader: OfferReader) -> list[Row]:
    table = layout.table
    most = min(
        limits.VALUES_PER_ATTRIBUTE, limits.PARTS_TABLE_CELLS // max(len(layout.specs), len(table.header))
    )
    bounds = f"{limits.VALUES_PER_ATTRIBUTE:,} parts and {limits.PARTS_TABLE_CELLS:,} cells"

    def rows() -> Iterator[Row]:
        for count, row in enumerate(reader.rows()):
            if count == most:
                raise table.error(f"a category has at most {bounds}.")
            yield row

    return list(table.rehearsed(rows, most))


def _read_rows(
    layout: PartColumns,
    reader: OfferReader,
    rows: list[Row],
    readings: Mapping[str, Reading],
    notes: list[str],
) -> list[Value]:
    table = layout.table
    lines, empty = [line for line, _ in rows], [""] * len(rows)
    by_column = list(zip(*(cells for _, cells in rows), strict=True)) or [()] * len(table.header)

    def column(position: int | None, public: bool = True) -> Column:
        found = table.column(position or 0, lines, empty if position is None else by_column[position])
        longest = max(found.cells, key=len, default="")
        if not public and (len(longest) > limits.COMMENT_CHARACTERS or NOT_CALCULATED in found.cells):
            # A column that the product does not use refuses nothing.
            usable = (
                cell != NOT_CALCULATED and len(cell) <= limits.COMMENT_CHARACTERS for cell in found.cells
            )
            return replace(
                found, cells=[cell if ok else "" for cell, ok in zip(found.cells, usable, strict=True)]
            )
        found.require_calculated()
        if len(longest) > limits.COMMENT_CHARACTERS:
            cause = f"the cell has more than {limits.COMMENT_CHARACTERS:,} characters."
            raise found.error(found.cells.index(longest), cause)
        return found

    lenient = {layout.offer.at.get("image"), layout.offer.at.get("variant_image")}
    cells = {position: column(position, position not in lenient) for position in layout.offer.positions}
    sku_column, name_column, price_column = (cells[layout.offer.at[field]] for field in EXPORTED[:3])
    skus = read_skus(sku_column)
    for row, (sku, name) in enumerate(zip(skus, name_column.cells, strict=True)):
        if sku.casefold() == NONE_ID:
            raise sku_column.error(row, f"the SKU {sku!r} is reserved for leaving an optional part out.")
        if not name:
            raise name_column.error(row, "the part has no name. Fill it in, or delete the row.")
    said = reader.read(cells)
    prices, stock, *others = (
        [None if setting is UNSAID else setting for setting in said.get(field, [UNSAID] * len(rows))]
        for field in (*EXPORTED[2:], "terms", "stock_pool", "spare_stock")
    )
    stock = [count and max(count, 0) for count in stock]
    mark = price_column.decimal_mark()
    specs = {
        name: read_specs(column(position, readings[name].public), readings[name], mark)
        for name, position in layout.specs.items()
    }
    labels = [" ".join(name.split()) for name in name_column.cells]
    spec_cells = [(table.header[at], list(by_column[at])) for at in layout.specs.values() if at is not None]
    named = []
    for name, listed in specs.items():
        reading = readings[name]
        if (phrases := reading.phrases) and None in listed and _spelt_alike(listed, phrases):
            lacking = [label if spec is None else "" for label, spec in zip(labels, listed, strict=True)]
            if any(
                told := cells_from_names(phrases, lacking, table.sheet, spec_cells, reading.type == "list")
            ):
                read = read_specs(replace(name_column, cells=told), reading, ".")
                specs[name] = [new if old is None else old for old, new in zip(listed, read, strict=True)]
                named.append(spec_title(name))
                # An export will have it as a column, and must read the same.
                spec_cells.append((name, told))
    if named:
        notes.append(f"{table.sheet or table.file}: where missing, read {listing(named)} from the names.")
    by_row = zip(*specs.values(), strict=True) if specs else [()] * len(rows)
    properties = [dict(zip(specs, cells, strict=True)) for cells in by_row]
    return list(map(Value, skus, labels, prices, properties, stock, *others))
