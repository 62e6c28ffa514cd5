"""Reads a spec that a list leaves out from the part's name or row, as the product's `from_names` says."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from math import prod

from pickwell.catalog.formats.specs import LIST_SEPARATOR

Phrases = Mapping[str, Sequence[str]]
Columns = Sequence[tuple[str, Sequence[str]]]

FIGURE_MARK, ANYTHING = "#", "*"
FIGURE = r"(?<![0-9][.,])([0-9]{1,6}(?:[.,][0-9]{1,2})?)(?![0-9])"
"""Not "1.000", which is ambiguous."""
FACTOR = re.compile(r"^([0-9]{1,6}(?:\.[0-9]{1,2})?) x (?=#)")
SPACE = "[ -]?"
BRACKET = re.compile(r"[(\[]")
SPEC_WORDS = 4
DIGITS = "0123456789.,"
CELL_PIECES = re.compile("[,;] |[|/]")
SHEET_PARTS = re.compile(r"[&/,+]|\band\b", re.IGNORECASE)


def cells_from_names(
    phrases: Phrases, names: Sequence[str], sheet: str | None, columns: Columns = (), is_list: bool = False
) -> list[str]:
    """For each name, the first cell with a phrase in it, or else in its row or its sheet's name.

    Failing that, the cell without phrases if another name had a phrase, or else "". `columns` are the list's
    other specs, with their headings.
    """
    patterns = [(cell, _pattern(p)) for cell, own in phrases.items() for p in own]

    @cache
    def read(text: str, among: Callable[[re.Pattern[str]], bool] = bool) -> str:
        found = _cells_in(text, (pair for pair in patterns if among(pair[1])))
        return LIST_SEPARATOR.join(dict.fromkeys(filter(None, found))) if is_list else next(found, "")

    # A sheet "SSD & HDD" tells nothing of a part on it.
    told = {read(piece) for piece in SHEET_PARTS.split(sheet or "")}
    by_sheet = told.pop() if len(told) == 1 else ""
    headed = [(BRACKET.split(heading)[0].strip(), cells) for heading, cells in columns]
    reads_columns = not is_list and any(_names_a_column(pattern) for _, pattern in patterns)

    def by_row(row: int) -> str:
        cells = [(heading, piece) for heading, own in headed for piece in _short_pieces(own[row])]
        # A bare number, such as a cost or a weight, is no model's name.
        words = [f"{heading}: {cell}" if is_list else cell for heading, cell in cells if cell.strip(DIGITS)]
        return read(" | ".join(words), _has_no_figure) or (
            read(" | ".join(map(": ".join, cells)), _names_a_column) if reads_columns else ""
        )

    cells = [name and (read(name) or by_row(row) or by_sheet) for row, name in enumerate(names)]
    otherwise = next((cell for cell, own in phrases.items() if not own and any(cells)), "")
    return [name and (cell or otherwise) for name, cell in zip(names, cells, strict=True)]


def _cells_in(text: str, patterns: Iterable[tuple[str, re.Pattern[str]]]) -> Iterator[str]:
    """Words count once, so that "Micro ATX" is not "ATX" too."""
    for cell, pattern in patterns:
        if match := pattern.search(text):
            figures = (*match.groups(), *FACTOR.findall(cell))
            figure = prod(Decimal(digits.replace(",", ".")) for digits in figures)
            yield FACTOR.sub("", cell).replace(FIGURE_MARK, str(figure))
            text = pattern.sub("|", text)


def _short_pieces(cell: str) -> list[str]:
    """A longer text is a remark."""
    return [piece for piece in CELL_PIECES.split(cell) if piece.count(" ") < SPEC_WORDS]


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
    start, end = r"[^\W\d_]*" * word.startswith(ANYTHING), r"[^\W_]*+" * word.endswith(ANYTHING)
    return start + re.escape(word.strip(ANYTHING)) + end
