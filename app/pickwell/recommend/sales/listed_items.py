"""Turns an export that lists an order's items within one row into order lines.

WooCommerce's Analytics puts all counts and names in one cell. WebToffee's export has a cell for each item,
"name:Name|sku:X|quantity:1", or columns from "Product Item 1 SKU" on, or both.
"""

import re
from collections.abc import Callable, Iterator

from pickwell.recommend.sales.header import PLAIN_SKU
from pickwell.tables.delimited import Row
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key

PRODUCTS = ("product(s)", "produkt(e)", "product(en)", "produit(s)", "producto(s)")
ITEM_HEADINGS = (*PRODUCTS, "line item 1", "product item 1 sku")
COUNT = re.compile(r"(?:^|, )(-?[0-9]+) ?× ")
ITEM_COLUMN = re.compile(r"productitem([0-9]+)(sku|name|quantity)|lineitem([0-9]+)")

Items = Iterator[tuple[str, str]]
"""The SKU or else the name, and the quantity."""


def as_lines(table: Table) -> Table:
    """The table itself, if it lists no items."""
    if any(table.find(name) is not None for name in PLAIN_SKU):
        return table
    numbered: dict[str, dict[str, int]] = {}
    for position, heading in enumerate(table.header):
        if match := ITEM_COLUMN.fullmatch(name_key(heading)):
            numbered.setdefault(match[1] or match[3], {})[match[2] or "all"] = position
    if numbered:
        used = {position for columns in numbered.values() for position in columns.values()}
        return _unfolded(table, used, lambda cells: _numbered_items(cells, numbered))
    if (products := table.find(*PRODUCTS)) is not None:
        return _unfolded(table, {products}, lambda cells: _counted_items(cells[products]))
    return table


def _unfolded(table: Table, used: set[int], items_of: Callable[[list[str]], Items]) -> Table:
    def rows() -> Iterator[Row]:
        for line, cells in table.rows():
            for item in items_of(cells):
                yield line, [*cells, *item]

    return table.derived([*table.without(used).header, "sku", "quantity"], rows)


def _counted_items(cell: str) -> Items:
    uncounted, *pieces = COUNT.split(cell)
    if uncounted:
        yield uncounted, ""
    yield from zip(pieces[1::2], pieces[::2], strict=True)


def _numbered_items(cells: list[str], numbered: dict[str, dict[str, int]]) -> Items:
    for columns in numbered.values():
        item = {field: cells[position] for field, position in columns.items() if cells[position]}
        for field, _, text in (pair.partition(":") for pair in item.pop("all", "").split("|")):
            item.setdefault(field, text)
        if named := item.get("sku") or item.get("name"):
            yield named, item.get("quantity", "")
