"""Reads a table's prices: their currency, whether they include VAT, and sales with their days."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from pickwell.base import limits
from pickwell.catalog.formats import headings
from pickwell.catalog.formats.headings import OfferColumns
from pickwell.catalog.formats.offer_notes import UNSAID, OfferNotes
from pickwell.catalog.model import Listed, PriceTerms, Product
from pickwell.catalog.price_terms import price_on, today, with_vat
from pickwell.catalog.wording import listing, quoted
from pickwell.tables.column import Column
from pickwell.tables.numbers import BLANKS, currency_marks, unit_key
from pickwell.tables.text import name_key

NO_PRICE = re.compile(
    r"(?:price|preis|prijs|prix)?(?:(?:up)?on(?:request|application)|aufanfrage|opaanvraag|surdemande)"
    r"|po[ar]|tb[acd]|(?:please)?(?:call|ask|[ei]nquire)(?:us)?(?:for(?:a)?(?:price|quote))?"
)
_NO_VAT_NUMBER = r"\b(?!\W*(?:no|nr|number|id|reg)\b)"
SAYS_NET = re.compile(
    rf"\b(?:{headings.WITHOUT_VAT}){_NO_VAT_NUMBER}|\+ ?(?:[0-9.,]+ ?% ?)?vat\b"
    r"|\bnet(?:to)?\W*(?:pri[cj]|preis)"
    r"|\b(?:prices?|preise|prijzen|prix)\W+(?:(?:are|sind|zijn|in|en|eur|euro)\W+)*(?:net|netto|ht)\b",
    re.IGNORECASE,
)
SAYS_GROSS = re.compile(rf"\b(?:{headings.WITH_VAT}){_NO_VAT_NUMBER}", re.IGNORECASE)
NET_FRACTIONS = Decimal(10_000)
"""Of a minor unit. Shops give net prices with more decimals, so that those with VAT come out round."""


def read_prices(
    columns: OfferColumns,
    cells: Mapping[str, Column],
    remarks: Sequence[str],
    product: Product,
    notes: OfferNotes,
) -> dict[str, list[Any]]:
    """Each row's `price` and, if the table speaks of VAT or sales, its `terms`. `cells` go by role."""
    currency, rate = product.currency, product.vat_percent
    if named := cells.get("currency"):
        for cell in dict.fromkeys(named.cells):
            if cell.casefold() not in BLANKS and unit_key(cell) not in currency_marks(currency):
                cause = f"the price is in {quoted(cell)}, but the product's currency is {currency}."
                raise named.error(named.cells.index(cell), cause)
    is_net = not _includes_vat(columns, remarks, currency)
    if not (is_net or "sale_price" in cells or columns.includes_vat.get("price")):
        return {"price": _money(cells["price"], product)}
    if is_net:
        outcome = f"so {rate}% was added" if rate else "which is added once the product states a rate"
        notes.say(f"the prices exclude VAT, {outcome}")
    terms = [
        UNSAID if regular is UNSAID else PriceTerms(regular)
        for regular in _listed(cells["price"], product, is_net)
    ]
    if "sale_price" in cells:
        said, column = (
            columns.includes_vat["sale_price"],
            replace(cells["sale_price"], context=cells["price"].cells),
        )
        _add_sales(terms, _listed(column, product, is_net if said is None else not said), cells, rate, notes)
    day = today()
    return {
        "price": [own if own is UNSAID else price_on(day, own, rate) for own in terms],
        "terms": [own if own is UNSAID or _may_change(own) else None for own in terms],
    }


def _add_sales(
    terms: list[Any], sales: list[Any], cells: Mapping[str, Column], rate: Decimal, notes: OfferNotes
) -> None:
    day, outcomes = today(), defaultdict(list)
    starts, ends = (
        [moment and moment.date() for moment in cells[role].dates()] if role in cells else [None] * len(sales)
        for role in ("sale_starts", "sale_ends")
    )
    for row, (sale, start, end) in enumerate(zip(sales, starts, ends, strict=True)):
        if not isinstance(sale, Listed):
            continue
        regular = None if terms[row] is UNSAID else terms[row].regular
        if end and end < day:
            outcome = "at the regular price, as the sale is over"
        elif not sale.amount or (regular and with_vat(sale, rate) >= with_vat(regular, rate)):
            outcome = "at the regular price, as the sale price is 0 or no lower"
        elif not start or start <= day:
            terms[row] = PriceTerms(regular, sale, ends=end)
            outcome = "at the sale price" + ", until the sale ends" * bool(end)
        elif regular:
            terms[row] = PriceTerms(regular, sale, start, end)
            outcome = "at the regular price, until the sale begins"
        else:
            outcome = "whose coming sale is left out, for want of a regular price"
        outcomes[outcome].append(row)
    for outcome, rows in outcomes.items():
        notes.at_rows(cells["sku"], rows, outcome)


def _may_change(terms: PriceTerms) -> bool:
    return bool(terms.starts or terms.ends or any(p and p.is_net for p in (terms.regular, terms.sale)))


def _includes_vat(columns: OfferColumns, remarks: Sequence[str], currency: str) -> bool:
    """Unless the heading says, titles, notes and the sheet's name do."""
    table, heading_says = columns.table, columns.includes_vat.get("price")
    titles = [title[: limits.COMMENT_CHARACTERS] for title in table.titles()]
    lines = [
        *titles,
        *(remark[: limits.COMMENT_CHARACTERS] for remark in remarks),
        table.sheet or "",
    ]
    if not headings.CURRENCY.search(table.header[columns.at["price"]]) and "currency" not in columns.at:
        for line in lines:
            if foreign := headings.foreign_currency(line, currency):
                cause = f"{quoted(line)} puts the prices in {foreign}, not in the product's {currency}."
                raise table.error(f"{cause} If that is wrong, head them 'Price {currency}'.")
    net = [line for line in lines if SAYS_NET.search(line)]
    gross = [line for line in lines if SAYS_GROSS.search(SAYS_NET.sub("", line))]
    if heading_says is None and net and gross:
        sayings = listing(map(quoted, dict.fromkeys([net[0], gross[0]])))
        cause = f"{sayings} leaves open whether VAT is included."
        raise table.error(f"{cause} Head the prices 'Price incl. VAT' or 'Price excl. VAT'.")
    return not net if heading_says is None else heading_says


def _listed(column: Column, product: Product, is_net: bool) -> list[Any]:
    fractions = NET_FRACTIONS if is_net else Decimal(1)
    amounts = _money(column, product, fractions)
    return [Listed(amount / fractions, is_net) if isinstance(amount, int) else amount for amount in amounts]


def _money(column: Column, product: Product, factor: Decimal = Decimal(1)) -> list[Any]:
    asked = {cell for cell in set(column.cells) if cell[:1].isalpha() and NO_PRICE.fullmatch(name_key(cell))}
    figures = replace(column, cells=["" if cell in asked else cell for cell in column.cells])
    prices = figures.money(product.currency, product.decimals, factor)
    return [UNSAID if p is None and c not in asked else p for p, c in zip(prices, column.cells, strict=True)]
