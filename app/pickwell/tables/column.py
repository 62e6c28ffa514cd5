"""Reads a column as numbers, money, yes/no or dates.

A spelling such as "1,800" or "01/02/2024" is settled by the other cells of its column, or refused.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import TypeVar

from pickwell.base import limits
from pickwell.base.errors import SHOWN_CHARACTERS, FileError
from pickwell.tables.dates import read_moment
from pickwell.tables.numbers import (
    BLANKS,
    NOT_CALCULATED,
    Exact,
    Figure,
    currency_marks,
    plain_number,
    read_figure,
    unit_key,
)
from pickwell.tables.text import Stated

T = TypeVar("T")

YES = frozenset({"yes", "y", "true", "1", "x", "✓", "✔", "ja", "oui", "si", "sí", "wahr", "waar", "vrai"})
NO = frozenset({"no", "n", "false", "0", "nein", "nee", "nej", "non", "falsch", "onwaar", "faux"})
NINES = str.maketrans("12345678", "9" * 8)
"""Leaves the shape of a number, which is all that tells its decimal mark."""
LARGEST = 10**18


@dataclass(frozen=True, slots=True)
class Column:
    """Each method gives one result per cell, `None` for an empty one, or raises `FileError`."""

    file: str
    name: str
    lines: Sequence[int]
    cells: Sequence[str]
    stated: Stated | None = None
    """`None` where the user has no way to state anything."""
    context: Sequence[str] = ()
    """Other cells that show how the numbers are written. A fault among them is none."""

    def error(self, row: int, cause: str) -> FileError:
        return FileError(self.file, cause, self.lines[row], self.name[:SHOWN_CHARACTERS])

    def numbers(self, units: Collection[str] | None = (), mark: str | None = None) -> list[Decimal | None]:
        """`units` may stand after a number; `None` allows any one unit.

        `mark` is the decimal mark to go by where the column itself does not tell.
        """
        figures = self._figures("a number")
        if units is None:
            units = [figure.after for figure in figures.values() if figure.after][:1]
        allowed = {"", *map(unit_key, units)}
        for cell, figure in figures.items():
            if figure.before or unit_key(figure.after) not in allowed:
                raise self._refuse(cell, f"is not a number{f' of {next(iter(units))}' if units else ''}.")
        return self._spread(self._settle({cell: f.readings for cell, f in figures.items()}, mark))

    def integers(self, units: Collection[str] | None = ()) -> list[int | None]:
        mark = _mark_of_wholes(self._figures("a whole number")) or _mark_of_wholes(_shapes(self.context))
        numbers = self.numbers(units, mark)
        for row, number in enumerate(numbers):
            if number is not None and number % 1:
                raise self.error(row, f"{self.cells[row]!r} is not a whole number.")
        return [None if number is None else int(number) for number in numbers]

    def money(self, currency: str, decimals: int, factor: Decimal = Decimal(1)) -> list[int | None]:
        """Minor units of each amount times `factor`, rounded half up. No cell may name another currency."""
        figures = self._figures("a price")
        for cell, figure in figures.items():
            for word in filter(None, (figure.before, figure.after)):
                if unit_key(word) not in currency_marks(currency):
                    raise self._refuse(cell, f"is not a price in {currency}.")
        settled = self._settle(
            {cell: figure.readings for cell, figure in figures.items()},
            _mark_of(_shapes(self.context)) if decimals else _mark_of_wholes(_shapes(self.context) | figures),
        )
        for cell, amount in settled.items():
            # More likely a thousands separator in a column of mixed habits than a tenth of a cent.
            if len(set(figures[cell].readings.values())) > 1 and amount.scaleb(decimals) % 1:
                raise self._ambiguous(cell, figures[cell].readings)
        prices: list[int | None] = []
        for row, number in enumerate(self._spread(settled)):
            if number is not None and not 0 <= number.scaleb(decimals) <= limits.PRICE_MINOR_UNITS:
                cause = (
                    "is negative"
                    if number < 0
                    else f"is above the highest price, {limits.PRICE_MINOR_UNITS // 10**decimals:,}"
                )
                raise self.error(row, f"{self.cells[row]!r} {cause}.")
            prices.append(
                None if number is None else int((number * factor).scaleb(decimals).quantize(1, ROUND_HALF_UP))
            )
        return prices

    def flags(self) -> list[bool | None]:
        meanings: dict[str, bool | None] = {}
        for cell in dict.fromkeys(self.cells):
            word = cell.casefold().removesuffix(".0")
            if word not in YES and word not in NO and word not in BLANKS:
                raise self._refuse(cell, "is neither yes nor no.")
            meanings[cell] = None if word in BLANKS else word in YES
        return [meanings[cell] for cell in self.cells]

    def dates(self) -> list[datetime | None]:
        """Moments in UTC, which is also assumed where a cell names no time zone."""
        order = self.stated.dates if self.stated else None
        readings = {cell: read_moment(cell, order) for cell in self._filled()}
        for cell, moments in readings.items():
            if not moments:
                in_order = f" in the order {order}" if order else ""
                raise self._refuse(cell, f"is not a date{in_order}. Write it as 2024-01-31.")
        settled = self._settle(readings, None)
        return [settled.get(cell) for cell in self.cells]

    def decimal_mark(self) -> str | None:
        """The decimal mark that the column shows beyond doubt, if any."""
        return _mark_of(_shapes(self.cells))

    def require_calculated(self) -> None:
        if NOT_CALCULATED in self.cells:
            cause = (
                "the formula was never calculated. Open the workbook in a spreadsheet, recalculate and save."
            )
            raise self.error(self.cells.index(NOT_CALCULATED), cause)

    def _filled(self) -> list[str]:
        return [cell for cell in dict.fromkeys(self.cells) if cell.casefold() not in BLANKS]

    def _figures(self, what: str) -> dict[str, Figure]:
        self.require_calculated()
        figures = {}
        for cell in dict.fromkeys(cell for cell in self.cells if not isinstance(cell, Exact)):
            if cell.casefold() not in BLANKS:
                figure = read_figure(cell)
                if figure is None:
                    raise self._refuse(cell, f"is not {what}. Write one, or leave the cell empty.")
                if any(abs(number) >= LARGEST for number in figure.readings.values()):
                    raise self._refuse(cell, "is too large.")
                figures[cell] = figure
        return figures

    def _spread(self, settled: Mapping[str, Decimal]) -> list[Decimal | None]:
        return [self._exact(cell) if isinstance(cell, Exact) else settled.get(cell) for cell in self.cells]

    def _exact(self, cell: Exact) -> Decimal:
        number = Decimal(cell)
        if not number.is_finite() or abs(number) >= LARGEST:
            raise self._refuse(cell, "is too large, or no number.")
        return number

    def _settle(self, readings: Mapping[str, Mapping[str, T]], fallback: str | None) -> dict[str, T]:
        habits = _agreed(readings.values())
        habits = {fallback} if fallback in habits else habits
        if len(habits) == 1:
            (habit,) = habits
            return {cell: options[habit] for cell, options in readings.items()}
        settled = {}
        for cell, options in readings.items():
            meanings = {options[habit] for habit in habits or options}
            if len(meanings) > 1:
                raise self._ambiguous(cell, {h: options[h] for h in options if h in (habits or options)})
            settled[cell] = meanings.pop()
        return settled

    def _ambiguous(self, cell: str, options: Mapping[str, object]) -> FileError:
        days = {order: f"{day:%Y-%m-%d}" for order, day in options.items() if isinstance(day, datetime)}
        if days and self.stated:
            meanings = " or ".join(f"{order} ({day})" for order, day in days.items())
            how = "with --dates, or under Dates when you upload"
            return self._refuse(
                cell, f"is ambiguous. State the order of day, month and year {how}: {meanings}."
            )
        spellings = days.values() or [plain_number(Decimal(str(n)).normalize()) for n in options.values()]
        return self._refuse(cell, f"is ambiguous. Write {' or '.join(spellings)}, whichever is meant.")

    def _refuse(self, cell: str, cause: str) -> FileError:
        return self.error(self.cells.index(cell), f"{cell[:SHOWN_CHARACTERS]!r} {cause}")


def _shapes(cells: Iterable[str]) -> dict[str, Figure]:
    shapes = {cell.translate(NINES) for cell in set(cells) if not isinstance(cell, Exact)}
    return {shape: figure for shape in shapes if (figure := read_figure(shape))}


def _mark_of(figures: Mapping[str, Figure]) -> str | None:
    marks = _agreed(figure.readings for figure in figures.values())
    return marks.pop() if len(marks) == 1 else None


def _mark_of_wholes(figures: Mapping[str, Figure]) -> str | None:
    """Where only whole numbers make sense, "1,200" has one reading, which tells how the column is written."""
    marks = _agreed([mark for mark, n in f.readings.items() if n % 1 == 0] for f in figures.values())
    return marks.pop() if len(marks) == 1 else None


def _agreed(readings: Iterable[Iterable[str]]) -> set[str]:
    """The habits under which every cell can be read."""
    options = [set(habits) for habits in set(map(tuple, readings)) if habits]
    return set.intersection(*options) if options else set()
