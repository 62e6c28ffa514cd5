"""Reads a spec that a list leaves out from the part's name, as the product's `from_names` says."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from math import prod

FIGURE_MARK = "#"
FIGURE = r"(?<![0-9][.,])([0-9]{1,6}(?:[.,][0-9]{1,2})?)"
"""Not "1.000", which is ambiguous."""
SHEET_PARTS = re.compile(r"[&/,+]|\band\b", re.IGNORECASE)


def cells_from_names(
    phrases: Mapping[str, Sequence[str]], names: Sequence[str], sheet: str | None
) -> list[str]:
    """For each name, the first cell that has a phrase in it, or else in the sheet's name, or else ""."""
    patterns = [(cell, _pattern(phrase)) for cell, own in phrases.items() for phrase in own]

    def read(name: str) -> str:
        for cell, pattern in patterns:
            if match := pattern.search(name):
                figure = prod(Decimal(digits.replace(",", ".")) for digits in match.groups())
                return cell.replace(FIGURE_MARK, str(figure))
        return ""

    # A sheet "SSD & HDD" tells nothing of a part on it.
    told = {read(piece) for piece in SHEET_PARTS.split(sheet or "")}
    by_sheet = told.pop() if len(told) == 1 else ""
    return [name and (read(name) or by_sheet) for name in names]


def _pattern(phrase: str) -> re.Pattern[str]:
    """Whole words, with or without their spaces. "6 Gb/s" is a rate, and so no size."""
    words = (FIGURE if word == FIGURE_MARK else re.escape(word) for word in phrase.split())
    return re.compile(rf"(?<![^\W_]){'[ -]?'.join(words)}(?![^\W_]|/s\b)", re.IGNORECASE)
