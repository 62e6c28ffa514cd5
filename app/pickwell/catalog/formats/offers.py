"""The columns that parts tables and price lists share: SKU, price, stock, lead time and shop id."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from typing import Any

from pickwell.base import limits
from pickwell.catalog.model import Product
from pickwell.catalog.wording import quoted
from pickwell.tables.column import Column
from pickwell.tables.numbers import BLANKS, currency_marks
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


SKU = _names(
    "sku, variant sku, article number, article no, article nr, art no, art nr, item number, item no, "
    "item code, product code, article code, part number, part no, artikelnummer, artikelnr, reference, "
    "référence, ref, code, mpn, id"
)
NAME = _names(
    "name, product name, part name, item name, label, title, product, part, model, item, description, "
    "article, bezeichnung, naam, omschrijving, nom, désignation, nombre, namn"
)
PRICE = _names(
    "new price, selling price, sell price, sales price, price, our price, retail price, consumer price, "
    "variant price, regular price, sale price, "
    "unit price, verkaufspreis, preis, verkoopprijs, prijs, prix, precio, prezzo, pris"
)
WITH_VAT = _names("incl vat, inc vat, with vat, including vat, vat included, gross, brutto, incl btw, ttc")
WITHOUT_VAT = _names("excl vat, ex vat, without vat, excluding vat, net, netto, excl btw, ht")
STOCK = _names(
    "stock, in stock, stock quantity, stock qty, stock level, quantity, qty, on hand, qty on hand, "
    "inventory, available, availability, bestand, lagerbestand, voorraad, lager"
)
LEAD_DAYS = _names(
    "lead days, lead time, lead time days, delivery days, delivery time, lieferzeit, levertijd"
)
SHOP_ID = _names("shop id, variant id, shopify id, shopify variant id, woocommerce id, webshop id")
OPTIONAL = {"stock": STOCK, "lead_days": LEAD_DAYS, "shop_id": SHOP_ID}
KNOWN = (*SKU, *NAME, *PRICE, *STOCK, *LEAD_DAYS, *SHOP_ID)

SOLD_OUT = frozenset({"no", "false", "none", "out", "out of stock", "sold out", "unavailable", "nein", "nee"})
UNCOUNTED = frozenset({"yes", "true", "in stock", "available", "unlimited", "ja"})
NO_PRICE = frozenset({"on request", "price on request", "poa", "tba", "tbd", "auf anfrage", "op aanvraag"})
AT_LEAST = re.compile(r"(?:>=?|≥) ?([0-9]+)|([0-9]+) ?\+")
DAY_RANGE = re.compile(r"[0-9]+ ?[-–] ?(?=[0-9])")
SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]{2}")
SHORTENED = "is a code that a spreadsheet has shortened. Format the column as text and enter it again."
LEAD_DAYS_LIMIT = 10_000


@dataclass(frozen=True, slots=True)
class PriceColumn:
    position: int
    includes_vat: bool


@cache
def _price_names(currency: str, qualifiers: tuple[str, ...]) -> list[str]:
    """Headings such as "Price (EUR)", "Price incl. VAT" and "Net price"."""
    marks = ["", *sorted(currency_marks(currency))]
    names = (
        name_key(name)
        for qualifier in qualifiers
        for word in PRICE
        for mark in marks
        for name in (f"{word} {qualifier} {mark}", f"{word} {mark} {qualifier}", f"{qualifier} {word} {mark}")
    )
    return list(dict.fromkeys(names))


def known_names(currency: str) -> list[str]:
    return [*KNOWN, *_price_names(currency, ("", *WITH_VAT, *WITHOUT_VAT))]


def find_price(table: Table, currency: str) -> PriceColumn | None:
    for qualifiers, includes_vat in ((WITH_VAT, True), (("",), True), (WITHOUT_VAT, False)):
        position = table.find(*_price_names(currency, qualifiers))
        if position is not None:
            heading = table.header[position]
            for symbol in "$€£¥":
                if symbol in heading and not any(symbol in mark for mark in currency_marks(currency)):
                    cause = f"these prices are in {symbol}, but the product's currency is {currency}."
                    raise table.error(cause, table.header_line, position)
            return PriceColumn(position, includes_vat)
    return None


def read_prices(column: Column, includes_vat: bool, product: Product) -> list[int | None]:
    factor = Decimal(1) if includes_vat else 1 + product.vat_percent / 100
    if not NO_PRICE.isdisjoint(map(str.casefold, column.cells)):
        column = replace(column, cells=["" if cell.casefold() in NO_PRICE else cell for cell in column.cells])
    return column.money(product.currency, product.decimals, factor)


def vat_note(table: Table, product: Product) -> str:
    return f"{table.file}: the prices exclude VAT, so {product.vat_percent}% was added."


def read_skus(column: Column) -> list[str]:
    rows: dict[str, int] = {}
    for row, sku in enumerate(column.cells):
        if not sku:
            raise column.error(row, "the row has no SKU. Fill it in, or delete the row.")
        if len(sku) > limits.ID_CHARACTERS or not sku.isprintable():
            raise column.error(row, f"a SKU is one line of at most {limits.ID_CHARACTERS} characters.")
        if SCIENTIFIC.fullmatch(sku):
            cause = f"{sku!r} {SHORTENED}"
            raise column.error(row, cause)
        if (first := rows.setdefault(sku.casefold(), row)) != row:
            raise column.error(row, f"the SKU {quoted(sku)} is also on line {column.lines[first]}.")
    return list(map(str, column.cells))


def read_stock(column: Column) -> list[int | None]:
    """Units on hand. "In stock" is not counted; "10+" counts as 10; a backlog of orders as 0."""

    def plain(cell: str) -> str:
        word = cell.casefold()
        if word in SOLD_OUT or word in UNCOUNTED:
            return "0" if word in SOLD_OUT else ""
        return match[1] or match[2] if (match := AT_LEAST.fullmatch(cell)) else cell

    plainer = {cell: plain(cell) for cell in set(column.cells)}
    cells = [cell if plainer[cell] == cell else plainer[cell] for cell in column.cells]
    counts = replace(column, cells=cells).integers(("pcs", "pieces", "units", "st"))
    return [count and max(count, 0) for count in counts]


def read_lead_days(column: Column) -> list[int | None]:
    """Of a range such as "2-4 days", the promise that can be kept is the longer one."""
    longer = {cell: cell[match.end() :] for cell in set(column.cells) if (match := DAY_RANGE.match(cell))}
    cells = [longer.get(cell, cell) for cell in column.cells]
    days = replace(column, cells=cells).integers(("days", "d", "working days", "Tage", "dagen"))
    for row, count in enumerate(days):
        if count is not None and not 0 <= count <= LEAD_DAYS_LIMIT:
            raise column.error(row, f"{quoted(column.cells[row])} is not a number of days.")
    return days


def read_shop_ids(column: Column) -> list[str | None]:
    for row, cell in enumerate(column.cells):
        if SCIENTIFIC.fullmatch(cell):
            raise column.error(row, f"{cell!r} {SHORTENED}")
    return [None if cell.casefold() in BLANKS else str(cell) for cell in column.cells]


READERS: dict[str, Callable[[Column], list[Any]]] = {
    "stock": read_stock,
    "lead_days": read_lead_days,
    "shop_id": read_shop_ids,
}
