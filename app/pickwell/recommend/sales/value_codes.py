"""Turns cells that name a value or a day into small integers, as they stream past."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.catalog.formats.specs import factors_to
from pickwell.catalog.index import OPEN
from pickwell.catalog.model import NONE_ID, Attribute
from pickwell.recommend.batch import cell_of
from pickwell.recommend.sales.amounts import read_number, read_units
from pickwell.tables.batches import Coded, DistinctCells

LEFT_OUT = frozenset({"", "-", "--", "–", "—", "no", "0"})
NOT_KNOWN = frozenset({"", "-", "--", "–", "—", "?", "n/a", "nan", "#n/a"})

_WHOLE_NUMBER = re.compile(r"0*([0-9]+)(?:[.,]0)?")
_TIME_OF_DAY = re.compile(r"(?<=[0-9])[ T][0-9]{1,2}:[0-9]{2}(?!.* [0-9]{4}$).*")


def spellings(cell: str) -> Iterator[str]:
    """The cell, then ever looser forms of it: without letter case, and as a spreadsheet turns 007 into 7."""
    yield cell
    cell = cell.removeprefix("'")
    yield " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip(".")
    number = _WHOLE_NUMBER.fullmatch(cell)
    yield number[1] if number else cell


def may_be_empty(attribute: Attribute) -> bool:
    """Whether a sale that names nothing for it had nothing, as against not saying."""
    if attribute.quantity:
        return not attribute.quantity.least
    return attribute.category is not None and attribute.starts_with_none


class ValueCodes(dict[str, int]):
    """`codes[cell]` is the position in `vocabulary` of the selection that the cell names, or `OPEN`."""

    def __init__(self, attribute: Attribute, heading: str = "") -> None:
        super().__init__({value.id: position for position, value in enumerate(attribute.values)})
        self.vocabulary = list(self)
        self._positions = dict(self)
        self._attribute, self._unknown = attribute, set[str]()
        self._factors = factors_to(attribute.number.unit, attribute.id, heading) if attribute.number else {}
        self.none = self.code(NONE_ID) if may_be_empty(attribute) else OPEN

    def code(self, selection: str | float | Mapping[str, int]) -> int:
        if (cell := cell_of(selection)) not in self._positions:
            self._positions[cell] = len(self.vocabulary)
            self.vocabulary.append(cell)
        return self._positions[cell]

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
        code, attribute = self.known(cell), self._attribute
        if code is None and self.none != OPEN and cell.casefold() in LEFT_OUT:
            code = self.none
        elif code is None and cell.casefold() in NOT_KNOWN:
            code = OPEN
        elif code is None and attribute.kind != "choice" and cell.casefold() == NONE_ID:
            code = self.code(NONE_ID)
        elif code is None and attribute.number:
            code = self.code(read_number(cell, attribute.number, self._factors))
        elif code is None and attribute.quantity:
            units = read_units(cell, self._id_of)
            code = self.code({self._kept(id_): count for id_, count in units.items()})
        elif code is None:
            code = self.code(self._kept(cell))
        self[cell] = code
        return code

    def _id_of(self, name: str) -> str | None:
        return None if (code := self.known(name)) is None else self.vocabulary[code]

    def _kept(self, id_: str) -> str:
        name = self._attribute.id
        if len(id_) > limits.ID_CHARACTERS:
            raise InvalidInputError(f"the {name} value has more than {limits.ID_CHARACTERS} characters.")
        if self.exact(id_) is None:
            self._unknown.add(id_)
            if len(self._unknown) > limits.VALUES_PER_ATTRIBUTE:
                raise InvalidInputError(f"{name} has over {limits.VALUES_PER_ATTRIBUTE:,} unknown values.")
        return id_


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
