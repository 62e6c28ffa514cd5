"""What one cell may mean as a number."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from functools import cache
from typing import NamedTuple

BLANKS = frozenset({"", "-", "--", "–", "—", "?", "n/a", "n.a.", "na", "nan", "null", "unknown"})
"""Ways of leaving a number, date or yes/no open."""
NOT_CALCULATED = "#NOT CALCULATED"
"""Stands for a workbook's formula that has no saved result."""

LONGEST = 60
FIGURE = re.compile(
    r"(?P<sign>[-−+]?)(?P<before>(?:[^\W\d]|[$€£¥₹₩₺₽₪]){1,4}\.?)? ?(?P<late_sign>[-−]?)"
    r"(?P<digits>[0-9]+(?:[.,'’ ][0-9]+)*|[.,][0-9]+)(?P<exponent>[eE][-+]?[0-9]{1,2})?"
    r"(?:(?P<dash>[.,])[-–]{1,2})?"
    r" ?(?P<after>[^0-9]*)"
)
PLAIN_PRICE = re.compile(r"([0-9]{1,15})([.,])([0-9]{2}) ?([€$£]?)")
"""The commonest cell, which is worth a short cut."""
SPELLINGS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}'’ ][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}})"
        rf"(?:[{mark}][0-9]+)?"
    )
    for mark, group in (".,", ",.")
}


class Exact(str):
    """A cell that a workbook stores as a number, so its point is certainly a decimal point."""

    __slots__ = ()


class Figure(NamedTuple):
    readings: dict[str, Decimal]
    """The number for each decimal mark that the spelling allows."""
    before: str
    after: str


def read_figure(cell: str) -> Figure | None:
    if price := PLAIN_PRICE.fullmatch(cell):
        return Figure({price[2]: Decimal(f"{price[1]}.{price[3]}")}, "", price[4])
    if len(cell) > LONGEST or not (match := FIGURE.fullmatch(unicodedata.normalize("NFKC", cell))):
        return None
    sign = "-" if match["sign"] in ("-", "−") or match["late_sign"] else ""
    digits, readings = match["digits"], {}
    for mark, spelling in SPELLINGS.items():
        if spelling.fullmatch(digits) and digits.count(mark) <= 1 and match["dash"] in (None, mark):
            whole, _, fraction = digits.partition(mark)
            plain = "".join(filter(str.isdigit, whole)) or "0"
            readings[mark] = Decimal(f"{sign}{plain}.{fraction}{match['exponent'] or ''}")
    return Figure(readings, match["before"] or "", match["after"]) if readings else None


def plain_number(number: Decimal) -> str:
    """A spelling that has one reading: 1.125 gets a fourth decimal, lest it be taken for 1125."""
    text = f"{number:f}"
    whole, _, fraction = text.partition(".")
    return f"{text}0" if len(fraction) == 3 and whole.lstrip("-") != "0" else text


def unit_key(unit: str) -> str:
    return unit.casefold().strip(" .").removesuffix("s") or unit.casefold()


@cache
def currency_marks(currency: str) -> frozenset[str]:
    """The ways in which a price may name its currency: EUR, €, euro; SEK, kr."""
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_currency_name, get_currency_symbol

    marks = {currency, get_currency_symbol(currency, "en"), get_currency_name(currency, locale="en")}
    with suppress(UnknownLocaleError, ValueError):
        marks.add(get_currency_symbol(currency, Locale.parse(f"und_{currency[:2]}")))
    return frozenset(unit_key(unicodedata.normalize("NFKC", mark)) for mark in marks)
