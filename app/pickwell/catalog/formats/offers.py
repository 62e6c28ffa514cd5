"""Reads what parts tables and price lists share: SKU, price, stock, lead time, shop id and picture."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from math import ceil
from typing import Any, Final

from pickwell.base import limits
from pickwell.catalog.formats import headings
from pickwell.catalog.formats.headings import OfferColumns, names
from pickwell.catalog.images import read_image
from pickwell.catalog.model import Product
from pickwell.catalog.wording import counted, listing, quoted
from pickwell.tables.column import NO, YES, Column
from pickwell.tables.delimited import Row
from pickwell.tables.numbers import BLANKS, NOT_CALCULATED, currency_marks, read_figure, unit_key
from pickwell.tables.text import name_key

UNSAID: Final = ...
"""For a cell that says nothing. `None` says something: a price on request, or stock that is not counted."""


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
NO_PRICE = re.compile(
    r"(?:price|preis|prijs|prix)?(?:(?:up)?on(?:request|application)|aufanfrage|opaanvraag|surdemande)"
    r"|po[ar]|tb[acd]|(?:call|ask)forprice"
)
DAYS_IN = {
    **dict.fromkeys(
        names("days, d, working days, business days, Tag, Tage, Werktage, dag, dagen, werkdagen"), 1
    ),
    **dict.fromkeys(names("weeks, wk, w, Woche, Wochen, weken"), 7),
    **dict.fromkeys(names("months, Monat, Monate, maand, maanden"), 30),
    **dict.fromkeys(names("hours, h, hr"), 1 / 24),
}
LEAD_DAYS_LIMIT = 10_000
AT_LEAST = re.compile(r"(?:>=?|≥) ?([0-9]+)|([0-9]+) ?\+")
RANGE_START = re.compile(r"[0-9]+ ?(?:[-–]|to) ?(?=[0-9])")
SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]{2}")
SHORTENED = "is a code that a spreadsheet has shortened. Format the column as text and enter it again."
_TOTAL = r"(?:sub[ -]?|grand |zwischen)?(?:totals?|totaal|sum|summe|gesamt)"
TOTAL = re.compile(rf"{_TOTAL}(?::|:? .*)?|.* {_TOTAL}:?", re.I)
SHAPES = ((re.compile(r"[0-9]+"), "9"), (re.compile(r"[^\W0-9]+"), "a"))
CODE = re.compile(r"\S*[0-9]\S*")
_NO_VAT_NUMBER = r"\b(?!\W*(?:no|nr|number|id|reg)\b)"
SAYS_NET = re.compile(
    rf"\b(?:{headings.WITHOUT_VAT}){_NO_VAT_NUMBER}|\+ ?(?:[0-9.,]+ ?% ?)?vat\b"
    r"|\bnet(?:to)?\W*(?:pri[cj]|preis)"
    r"|\b(?:prices?|preise|prijzen|prix)\W+(?:(?:are|sind|zijn|in|en|eur|euro)\W+)*(?:net|netto|ht)\b",
    re.IGNORECASE,
)
SAYS_GROSS = re.compile(rf"\b(?:{headings.WITH_VAT}){_NO_VAT_NUMBER}", re.IGNORECASE)
NEXT_IMAGE = re.compile(
    r"[,;|\n]\s*(?=https?:)|(?:(?<=\.jpg|\.png|\.gif)|(?<=\.jpeg|\.webp|\.avif))[,;|\n]", re.IGNORECASE
)
SHOWN_REMARK_CHARACTERS = 50
SHORTEST_CODE = 5


class OfferReader:
    """First `rows`, then `read` on their columns. `notes` is told what was skipped or assumed."""

    def __init__(self, columns: OfferColumns, product: Product, notes: list[str]) -> None:
        self._columns, self._table, self._at = columns, columns.table, columns.at
        self._product, self._notes = product, notes
        self._remarks: list[str] = []
        self.names: Mapping[int, str] = {}
        """Of the parts, by line, for the notes."""

    def rows(self, is_known: Callable[[str], bool] | None = None) -> Iterator[Row]:
        """Those that may be parts. Figures without a SKU stay, to be refused, except in a shop's export."""
        sku, skipped, self._remarks = self._at["sku"], [], []
        rows = self._table.rows(matters=lambda cells: is_known is None or any(map(is_known, cells)))
        for line, cells in self._shop_rows(rows, is_known) if self._columns.from_shop else rows:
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
        self._note("skipped as headings, notes or totals", skipped)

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
        self._note("skipped as headings", places)
        return [row for row in rows if row[0] not in headings]

    def read(self, cells: Mapping[int, Column]) -> dict[str, list[Any]]:
        """For each of the table's fields, each row's setting or `UNSAID`. Stock may be negative."""
        by_role = {role: cells[position] for role, position in self._at.items()}
        readers: dict[str, Callable[[], list[Any]]] = {
            "price": lambda: self._prices(by_role),
            "stock": lambda: self._stock(by_role, [cells[place] for place in self._columns.locations]),
            "lead_days": lambda: _lead_days(by_role["lead_days"]),
            "shop_id": lambda: _shop_ids(by_role["shop_id"]),
            "image": lambda: self._images(by_role["image"], by_role["sku"]),
        }
        return {name: readers[name]() for name in self._columns.fields}

    def report(self, skus: Column, rows: Iterable[int], what: str) -> None:
        places = [
            f"{self.names[line]} ({sku}, line {line})" if line in self.names else f"{sku} (line {line})"
            for sku, line in ((skus.cells[row], skus.lines[row]) for row in rows)
        ]
        self._note(f"{counted(len(places), 'SKU')} {what}", places)

    def _note(self, what: str, places: Sequence[str]) -> None:
        # A dry run has met the same rows.
        if places and (note := f"{self._table.file}: {what}: {listing(places)}.") not in self._notes:
            self._notes.append(note)

    def _shop_rows(self, rows: Iterator[Row], is_known: Callable[[str], bool] | None) -> Iterator[Row]:
        """Without the rows of further pictures and of parents; a variant gets what it inherits."""
        at, skipped = self._at, defaultdict(list)
        firsts: dict[str, list[str]] = {}
        parents: dict[str, list[str]] = {}
        heirs = []

        def cell(cells: list[str], role: str) -> str:
            return cells[at[role]] if role in at else ""

        def inherit(cells: list[str], role: str, inherited: str) -> None:
            if role in at:
                cells[at[role]] = inherited

        for line, cells in rows:
            sku = cell(cells, "sku")
            if handle := cell(cells, "handle"):
                shared = [cell(cells, role) for role in ("name", "published", "image")]
                title, status, cover = firsts.setdefault(handle, shared)
                options = [cell(cells, f"option{number}") for number in (1, 2, 3)]
                inherit(cells, "name", " ".join([title, *options]).replace(" Default Title", "").strip())
                inherit(cells, "published", status)
                # Further rows list further pictures of the product, whichever variant they hold.
                inherit(cells, "image", cell(cells, "variant_image") or cover)
            elif (named := cell(cells, "parent")) in parents and named and not cell(cells, "image"):
                inherit(cells, "image", cell(parents[named], "image"))
            is_parent = cell(cells, "type").lower().startswith(("variable", "grouped"))
            if is_parent:
                parents[sku] = parents[f"id:{cell(cells, 'id').removesuffix('.0')}"] = cells
            if is_parent and not (is_known and is_known(sku)):
                skipped["skipped as parents of other rows"].append(f"line {line}")
            elif cell(cells, "stock").lower() == "parent":
                heirs.append((line, cells))
            elif sku or cells.count("") == len(cells) - 1:
                yield line, cells
            elif cell(cells, "price") or cell(cells, "stock") or not handle or any(options):
                skipped["skipped for want of a SKU"].append(f"line {line}")
        for line, cells in heirs:
            parent = parents.get(named) if (named := cell(cells, "parent")) else None
            for role in ("stock", "backorders"):
                inherit(cells, role, cell(parent, role) if parent else "")
            if sku := cell(cells, "sku"):
                skipped["these share their parent's stock, but are each counted on their own"].append(sku)
                yield line, cells
            else:
                skipped["skipped for want of a SKU"].append(f"line {line}")
        for what, places in skipped.items():
            self._note(what, places)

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
        self.report(
            skus, unusable, "whose picture is left out, being no file in images/ and no https address"
        )
        return images

    def _prices(self, by_role: Mapping[str, Column]) -> list[Any]:
        currency, skus = self._product.currency, by_role["sku"]
        if named := by_role.get("currency"):
            for cell in dict.fromkeys(named.cells):
                if cell.casefold() not in BLANKS and unit_key(cell) not in currency_marks(currency):
                    cause = f"the price is in {quoted(cell)}, but the product's currency is {currency}."
                    raise named.error(named.cells.index(cell), cause)
        said = self._columns.includes_vat
        includes_vat = self._titles_on_price(said.get("price"))
        prices = self._money(by_role["price"], includes_vat)
        if not includes_vat:
            rate = self._product.vat_percent
            outcome = f"so {rate}% was added" if rate else "but none was added, as the product states no rate"
            self._notes.append(f"{self._table.file}: the prices exclude VAT, {outcome}.")
        if "sale_price" not in by_role:
            return prices
        column = replace(by_role["sale_price"], context=by_role["price"].cells)
        sales = self._money(column, includes_vat if (own := said["sale_price"]) is None else own)
        today, outcomes = datetime.now(UTC).date(), defaultdict(list)
        starts, ends = (
            by_role[role].dates() if role in by_role else [None] * len(prices)
            for role in ("sale_starts", "sale_ends")
        )
        for row, (sale, start, end) in enumerate(zip(sales, starts, ends, strict=True)):
            if not isinstance(sale, int):
                continue
            if end and end.date() < today:
                outcome = "at the regular price, as the sale is over"
            elif start and start.date() > today:
                outcome = "at the regular price, until you import again once the sale has begun"
            elif sale == 0 or (isinstance(prices[row], int) and sale >= prices[row]):
                outcome = "at the regular price, as the sale price is 0 or no lower"
            else:
                prices[row] = sale
                outcome = "at the sale price" + (", until you import again after the sale" if end else "")
            outcomes[outcome].append(row)
        for outcome, rows in outcomes.items():
            self.report(skus, rows, outcome)
        return prices

    def _titles_on_price(self, heading_says: bool | None) -> bool:
        """Whether the prices include VAT. Unless the heading says, titles, notes and the sheet's name do."""
        table, currency = self._table, self._product.currency
        titles = [title[: limits.COMMENT_CHARACTERS] for title in table.titles()]
        lines = [
            *titles,
            *(remark[: limits.COMMENT_CHARACTERS] for remark in self._remarks),
            table.sheet or "",
        ]
        if not headings.CURRENCY.search(table.header[self._at["price"]]) and "currency" not in self._at:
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

    def note_titles(self) -> None:
        """Whatever a title says beyond VAT and currency, such as "per 100" or "less 10%", is not applied."""
        for title in filter(headings.BEARING.search, self._table.titles()):
            only = "only VAT and currency are taken from the title"
            self._notes.append(f"{self._table.file}: {only} {title[: limits.ID_CHARACTERS]!r}.")

    def _money(self, column: Column, includes_vat: bool) -> list[Any]:
        product = self._product
        factor = Decimal(1) if includes_vat else 1 + product.vat_percent / 100
        asked = {
            cell for cell in set(column.cells) if cell[:1].isalpha() and NO_PRICE.fullmatch(name_key(cell))
        }
        figures = replace(column, cells=["" if cell in asked else cell for cell in column.cells])
        prices = figures.money(product.currency, product.decimals, factor)
        return [
            UNSAID if p is None and c not in asked else p for p, c in zip(prices, column.cells, strict=True)
        ]

    def _stock(self, by_role: Mapping[str, Column], locations: list[Column]) -> list[Any]:
        """A part that the shop sells beyond its stock, or does not track, is not counted here either."""
        skus = by_role["sku"]
        stock: list[Any] = [UNSAID] * len(skus.cells)
        for column in locations or filter(None, [by_role.get("stock")]):
            stock = list(map(added, stock, _counts(column)))
        if locations:
            self._note("the stock is the sum of", [column.name for column in locations])
        elif (counts := by_role.get("stock")) and _may_be_flags(counts):
            self._note("1 is read as one unit. If it means yes, add a question mark to", [counts.name])

        def rows_where(role: str, holds: Callable[[str], bool]) -> list[int]:
            return [row for row, word in enumerate(_words(by_role.get(role))) if holds(word)]

        ahead = rows_where("backorders", SELLS_AHEAD.__contains__)
        for row in [*ahead, *rows_where("tracker", "".__eq__)]:
            stock[row] = None
        if flags := by_role.get("in_stock"):
            answers = _counts(flags)
            is_count = any(isinstance(answer, int) and answer > 1 for answer in answers)
            for row, (answer, cell) in enumerate(zip(answers, flags.cells, strict=True)):
                if answer == 0 or name_key(cell) in ON_BACKORDER or (is_count and stock[row] is UNSAID):
                    stock[row] = answer
                elif answer is not UNSAID and stock[row] is UNSAID:
                    stock[row] = None
        self.report(
            skus, [row for row in ahead if stock[row] is None], "not counted, as backorders are allowed"
        )
        for row in (hidden := self.unpublished(by_role.get("published"))):
            stock[row] = 0
        self.report(skus, hidden, "taken as sold out, being unpublished in the shop")
        return stock

    @staticmethod
    def unpublished(column: Column | None) -> list[int]:
        return [row for row, word in enumerate(_words(column)) if word in UNPUBLISHED]


def _shape(sku: str) -> str:
    """ "a-9" for CPU-101."""
    for pattern, mark in SHAPES:
        sku = pattern.sub(mark, sku)
    return sku


def _words(column: Column | None) -> Iterator[str]:
    """A spreadsheet may have made 1.0 of the code 1."""
    return (cell.casefold().removesuffix(".0") for cell in (column.cells if column else ()))


def added(one: Any, other: Any) -> Any:
    """The stock of two places together."""
    if one is UNSAID or other is UNSAID:
        return other if one is UNSAID else one
    return None if one is None or other is None else one + other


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
