"""Reads a table's stock, as counts and words, and as web shops qualify it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pickwell.catalog.formats.headings import names
from pickwell.catalog.formats.offer_notes import UNSAID, OfferNotes
from pickwell.tables.column import NO, YES, Column
from pickwell.tables.text import name_key


def _keys(text: str) -> frozenset[str]:
    return frozenset(map(name_key, names(text)))


SOLD_OUT = (NO - {"0"}) | _keys(
    "none, out, out of stock, sold out, unavailable, not available, not in stock, no stock, not stocked, "
    "discontinued, ausverkauft, uitverkocht"
)
ON_BACKORDER = _keys("backorder, on backorder, preorder, made to order")
UNCOUNTED = (YES - {"1"}) | ON_BACKORDER | _keys("in stock, available, unlimited, auf lager, op voorraad")
SELLS_AHEAD = YES | {"notify", "continue"}
UNPUBLISHED = frozenset({"draft", "archived", "-1", "0", "2"})
"""Shopify's statuses, and WooCommerce's codes for draft, private and pending."""
AT_LEAST = re.compile(r"(?:>=?|≥) ?([0-9]+)|([0-9]+) ?\+")


def read_stock(
    cells: Mapping[str, Column], locations: Sequence[Column], notes: OfferNotes
) -> dict[str, list[Any]]:
    """Each row's `stock`, which may be negative, and for Shopify's product export its `spare_stock`.

    A part that the shop sells beyond its stock, or does not track, is not counted here either.
    """
    skus = cells["sku"]
    counted: list[Any] = [UNSAID] * len(skus.cells)
    for column in locations or filter(None, [cells.get("stock")]):
        counted = list(map(added, counted, _counts(column)))
    if locations:
        notes.at_places("the stock is the sum of", [column.name for column in locations])
    elif (counts := cells.get("stock")) and _may_be_flags(counts):
        notes.at_places("1 is read as one unit. If it means yes, add a question mark to", [counts.name])

    def rows_where(role: str, holds: Callable[[str], bool]) -> list[int]:
        return [row for row, word in enumerate(_words(cells.get(role))) if holds(word)]

    ahead, hidden = rows_where("backorders", SELLS_AHEAD.__contains__), unpublished(cells.get("published"))
    uncounted = {*ahead, *rows_where("tracker", "".__eq__)}
    stock = [None if row in uncounted else count for row, count in enumerate(counted)]
    if flags := cells.get("in_stock"):
        answers = _counts(flags)
        is_count = any(isinstance(answer, int) and answer > 1 for answer in answers)
        for row, (answer, cell) in enumerate(zip(answers, flags.cells, strict=True)):
            if answer == 0 or name_key(cell) in ON_BACKORDER or (is_count and stock[row] is UNSAID):
                stock[row] = answer
            elif answer is not UNSAID and stock[row] is UNSAID:
                stock[row] = None
    notes.at_rows(
        skus, [row for row in ahead if stock[row] is None], "not counted, as backorders are allowed"
    )
    for row in hidden:
        stock[row] = 0
    notes.at_rows(skus, hidden, "taken as sold out, being unpublished in the shop")
    if "handle" not in cells or cells.keys().isdisjoint(("backorders", "tracker", "published")):
        return {"stock": stock}
    spare: list[int | None] = [None] * len(stock)
    for row in uncounted.union(hidden):
        spare[row] = max(counted[row], 0) if isinstance(counted[row], int) else 0
    return {"stock": stock, "spare_stock": spare}


def unpublished(column: Column | None) -> list[int]:
    return [row for row, word in enumerate(_words(column)) if word in UNPUBLISHED]


def added(one: Any, other: Any) -> Any:
    """The stock of two places together."""
    if one is UNSAID or other is UNSAID:
        return other if one is UNSAID else one
    return None if one is None or other is None else one + other


def _words(column: Column | None) -> Iterator[str]:
    """A spreadsheet may have made 1.0 of the code 1."""
    return (cell.casefold().removesuffix(".0") for cell in (column.cells if column else ()))


def _counts(column: Column) -> list[Any]:
    """ "In stock" is not counted, and "10+" counts as 10."""
    plainer = {}
    for cell in set(column.cells):
        if (word := name_key(cell) or cell) in SOLD_OUT or word in UNCOUNTED:
            plainer[cell] = "0" if word in SOLD_OUT else ""
        elif match := AT_LEAST.fullmatch(cell):
            plainer[cell] = match[1] or match[2]
    cells = [plainer.get(cell, cell) for cell in column.cells]
    counts = replace(column, cells=cells).integers(("pcs", "pieces", "units", "st"))
    return [
        UNSAID if n is None and c not in plainer else n for n, c in zip(counts, column.cells, strict=True)
    ]


def _may_be_flags(column: Column) -> bool:
    return name_key(column.name) in ("instock", "available") and set(column.cells) - {"", "0"} == {"1"}
