"""Reads a spec that a list leaves out from the part's name or row, as the product's `from_names` says."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache
from math import prod

FIGURE_MARK, ANY_ENDING = "#", "*"
FIGURE = r"(?<![0-9][.,])([0-9]{1,6}(?:[.,][0-9]{1,2})?)(?![0-9])"
"""Not "1.000", which is ambiguous."""
SPEC_WORDS = 4
SHEET_PARTS = re.compile(r"[&/,+]|\band\b", re.IGNORECASE)


def cells_from_names(
    phrases: Mapping[str, Sequence[str]],
    names: Sequence[str],
    sheet: str | None,
    columns: Sequence[Sequence[str]] = (),
) -> list[str]:
    """For each name, the first cell with a phrase in it, or else in its row or its sheet's name, or ""."""
    patterns = [(cell, _pattern(phrase)) for cell, own in phrases.items() for phrase in own]

    @cache
    def read(name: str, with_figures: bool = True) -> str:
        for cell, pattern in patterns:
            if (with_figures or not pattern.groups) and (match := pattern.search(name)):
                figure = prod(Decimal(digits.replace(",", ".")) for digits in match.groups())
                return cell.replace(FIGURE_MARK, str(figure))
        return ""

    # A sheet "SSD & HDD" tells nothing of a part on it.
    told = {read(piece) for piece in SHEET_PARTS.split(sheet or "")}
    by_sheet = told.pop() if len(told) == 1 else ""

    def by_row(row: int) -> str:
        # Another column's figure measures something else, and a longer text is a remark.
        cells = (column[row] for column in columns)
        return read(" | ".join(cell for cell in cells if cell.count(" ") < SPEC_WORDS), with_figures=False)

    return [name and (read(name) or by_row(row) or by_sheet) for row, name in enumerate(names)]


def _pattern(phrase: str) -> re.Pattern[str]:
    """Whole words, with or without their spaces. "6 Gb/s" is a rate, and so no size."""
    words = (FIGURE if word == FIGURE_MARK else _word(word) for word in phrase.split())
    return re.compile(rf"(?<![^\W_]){'[ -]?'.join(words)}(?![^\W_]|/s\b)", re.IGNORECASE)


def _word(word: str) -> str:
    return re.escape(word.removesuffix(ANY_ENDING)) + r"[^\W_]*+" * word.endswith(ANY_ENDING)
