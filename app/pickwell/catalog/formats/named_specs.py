"""Reads a spec that a list leaves out from the part's name or row, as the product's `from_names` says."""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import cache
from math import prod

FIGURE_MARK, ANY_ENDING = "#", "*"
FIGURE = r"(?<![0-9][.,])([0-9]{1,6}(?:[.,][0-9]{1,2})?)(?![0-9])"
"""Not "1.000", which is ambiguous."""
FACTOR = re.compile(r"^([0-9]{1,6}(?:\.[0-9]{1,2})?) x (?=#)")
SPACE = "[ -]?"
BRACKET = re.compile(r"[(\[]")
SPEC_WORDS = 4
SHEET_PARTS = re.compile(r"[&/,+]|\band\b", re.IGNORECASE)


def cells_from_names(
    phrases: Mapping[str, Sequence[str]],
    names: Sequence[str],
    sheet: str | None,
    columns: Sequence[tuple[str, Sequence[str]]] = (),
) -> list[str]:
    """For each name, the first cell with a phrase in it, or else in its row or its sheet's name, or "".

    `columns` are the list's other specs, each with its heading.
    """
    patterns = [(cell, _pattern(phrase)) for cell, own in phrases.items() for phrase in own]

    @cache
    def read(text: str, among: Callable[[re.Pattern[str]], bool] = bool) -> str:
        for cell, pattern in patterns:
            if among(pattern) and (match := pattern.search(text)):
                figures = (*match.groups(), *FACTOR.findall(cell))
                figure = prod(Decimal(digits.replace(",", ".")) for digits in figures)
                return FACTOR.sub("", cell).replace(FIGURE_MARK, str(figure))
        return ""

    # A sheet "SSD & HDD" tells nothing of a part on it.
    told = {read(piece) for piece in SHEET_PARTS.split(sheet or "")}
    by_sheet = told.pop() if len(told) == 1 else ""
    headed = [(BRACKET.split(heading)[0].strip(), cells) for heading, cells in columns]
    reads_columns = any(_names_a_column(pattern) for _, pattern in patterns)

    def by_row(row: int) -> str:
        # A longer text is a remark.
        cells = [(heading, own[row]) for heading, own in headed if own[row].count(" ") < SPEC_WORDS]
        return read(" | ".join(cell for _, cell in cells), _has_no_figure) or (
            read(" | ".join(map(": ".join, cells)), _names_a_column) if reads_columns else ""
        )

    return [name and (read(name) or by_row(row) or by_sheet) for row, name in enumerate(names)]


def _has_no_figure(pattern: re.Pattern[str]) -> bool:
    """Another column's figure measures something else, unless the phrase names that column."""
    return not pattern.groups


def _names_a_column(pattern: re.Pattern[str]) -> bool:
    return f":{SPACE}" in pattern.pattern


def _pattern(phrase: str) -> re.Pattern[str]:
    """Whole words, with or without their spaces. "6 Gb/s" is a rate, and so no size."""
    words = (FIGURE if word == FIGURE_MARK else _word(word) for word in phrase.split())
    return re.compile(rf"(?<![^\W_]){SPACE.join(words)}(?![^\W_]|/s\b)", re.IGNORECASE)


def _word(word: str) -> str:
    return re.escape(word.removesuffix(ANY_ENDING)) + r"[^\W_]*+" * word.endswith(ANY_ENDING)
