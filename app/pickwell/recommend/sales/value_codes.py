"""Turns cells that name a value or a day into small integers, as they stream past."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.catalog.index import OPEN
from pickwell.catalog.model import NONE_ID, Attribute
from pickwell.tables.batches import Coded, DistinctCells

LEFT_OUT = frozenset({"", "-", "--", "–", "—", "no", "0"})
NOT_KNOWN = frozenset({"", "-", "--", "–", "—", "?", "n/a"})

_WHOLE_NUMBER = re.compile(r"0*([0-9]+)(?:[.,]0)?")
_TIME_OF_DAY = re.compile(r"(?<=[0-9])[ T][0-9]{1,2}:[0-9]{2}(?!.* [0-9]{4}$).*")


def spellings(cell: str) -> Iterator[str]:
    """The cell, then ever looser forms of it: without letter case, and as a spreadsheet turns 007 into 7."""
    yield cell
    cell = cell.removeprefix("'")
    yield " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip(".")
    number = _WHOLE_NUMBER.fullmatch(cell)
    yield number[1] if number else cell


def none_position(attribute: Attribute) -> int:
    is_optional = attribute.category is not None and attribute.values[0].id == NONE_ID
    return 0 if is_optional else OPEN


class ValueCodes(dict[str, int]):
    """`codes[cell]` is the position in `vocabulary` of the value that the cell names, or `OPEN`."""

    def __init__(self, attribute: Attribute) -> None:
        super().__init__({value.id: position for position, value in enumerate(attribute.values)})
        self.vocabulary = list(self)
        self._attribute = attribute
        self._none = none_position(attribute)

    @cached_property
    def _lookups(self) -> list[list[dict[str, int | None]]]:
        """By kind of name and looseness of spelling. `None` marks a name that two values share."""
        by_kind = []
        for kind in ("id", "shop_id", "label"):
            lookups: list[dict[str, int | None]] = [{}, {}, {}]
            for position, value in enumerate(self._attribute.values):
                if name := getattr(value, kind):
                    for lookup, spelling in zip(lookups, spellings(name), strict=True):
                        lookup[spelling] = None if spelling in lookup else position
            by_kind.append(lookups)
        return by_kind

    def exact(self, cell: str) -> int | None:
        """The product's value with this very id."""
        code = self.get(cell, OPEN)
        return code if 0 <= code < len(self._attribute.values) and self.vocabulary[code] == cell else None

    def known(self, cell: str) -> int | None:
        """The product's value of this SKU, shop id or name."""
        for looseness, spelling in enumerate(spellings(cell)):
            for lookups in self._lookups:
                if (position := lookups[looseness].get(spelling)) is not None:
                    return position
        return None

    def __missing__(self, cell: str) -> int:
        code = self.known(cell)
        if code is None and self._none != OPEN and cell.casefold() in LEFT_OUT:
            code = self._none
        elif code is None:
            code = OPEN if cell.casefold() in NOT_KNOWN else self._add(cell)
        self[cell] = code
        return code

    def _add(self, cell: str) -> int:
        name = self._attribute.id
        if len(cell) > limits.ID_CHARACTERS:
            raise InvalidInputError(f"the {name} value has more than {limits.ID_CHARACTERS} characters.")
        if len(self.vocabulary) >= len(self._attribute.values) + limits.VALUES_PER_ATTRIBUTE:
            raise InvalidInputError(f"{name} has over {limits.VALUES_PER_ATTRIBUTE:,} unknown values.")
        self.vocabulary.append(cell)
        return len(self.vocabulary) - 1


class Days(DistinctCells):
    def day_codes(self, column: Coded) -> NDArray[np.int32]:
        # Without their times of day, a million orders have a few thousand distinct dates.
        days = (
            c[:10] if c[4:5] == "-" and c[13:14] == ":" else _TIME_OF_DAY.sub("", c) for c in column.cells
        )
        return self.codes(column, days)

    def days(self) -> NDArray[np.datetime64]:
        """By code."""
        return np.array([moment and moment.date() for moment in self.column().dates()], "datetime64[D]")
