"""Reads a file with a row for each part sold, and groups the rows into orders by their number."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN
from pickwell.catalog.model import NONE_ID, Product
from pickwell.errors import SHOWN_CHARACTERS, InvalidInputError
from pickwell.orders.sales.cells import DistinctCells, ValueCodes, none_position
from pickwell.orders.sales.header import NOT_SOLD, Header
from pickwell.orders.sales.model import SalesFile, number_key, number_marks
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key

Places = tuple[tuple[int, int], ...]
"""Where a part can go, best first: an attribute's position, and the part's code there."""


class _Parts:
    """Finds the places of the part that a line names."""

    def __init__(self, product: Product) -> None:
        self._attributes = product.attributes
        self.coders = [ValueCodes(attribute) for attribute in product.attributes]
        self._slots: dict[str | int, list[int]] = defaultdict(list)
        self._named: dict[str, int] = {}
        for position, attribute in enumerate(product.attributes):
            self._slots[attribute.category or position].append(position)
            self._named[name_key(attribute.id)] = position
        for position, attribute in enumerate(product.attributes):
            for name in filter(None, (attribute.label, attribute.category)):
                self._named.setdefault(name_key(name), position)

    def places(self, attribute_name: str, sku: str) -> Places:
        named = self._named.get(name_key(attribute_name))
        if named is None:
            slots = self._slots_of(sku)
        else:
            siblings = self._slots[self._attributes[named].category or named]
            slots = [named, *(slot for slot in siblings if slot != named and sku.casefold() != NONE_ID)]
        return tuple((slot, self.coders[slot][sku]) for slot in slots)

    def _slots_of(self, sku: str) -> list[int]:
        found = [slots for slots in self._slots.values() if self._sells(slots[0], sku)]
        exact = [slots for slots in found if sku in self.coders[slots[0]].vocabulary]
        if len(found := exact or found) > 1:
            names = " and ".join(self._attributes[slots[0]].id for slots in found[:2])
            shown = sku[:SHOWN_CHARACTERS]
            raise InvalidInputError(f"{shown!r} is a value of both {names}. Add a column 'attribute'.")
        return found[0] if found else []

    def _sells(self, slot: int, sku: str) -> bool:
        code, attribute = self.coders[slot].known(sku), self._attributes[slot]
        if code is None or attribute.values[code].id == NONE_ID:
            return False
        # An answer to a requirement is free, and stands on no invoice.
        return attribute.category is not None or attribute.values[code].price != 0


@dataclass(frozen=True, slots=True)
class _Lines:
    """One entry for each line."""

    orders: NDArray[np.int32]
    parts: NDArray[np.int32]
    quantities: NDArray[np.int64]


def read_by_line(product: Product, table: Table, header: Header) -> SalesFile:
    assert header.number is not None and header.sku is not None
    parts, dates = _Parts(product), DistinctCells(table, header.date)
    quantities = DistinctCells(table, header.quantity)
    numbers: dict[str, int] = {}
    part_codes: dict[tuple[str, str], int] = {}
    places: list[Places] = []
    date_codes, entries = array("i"), array("i")
    not_sold: set[int] = set()
    order = None
    for line, cells in table.rows():
        number, sku = cells[header.number], cells[header.sku]
        # Printed lists give the number on an order's first line only.
        if number:
            try:
                order = numbers.setdefault(number_key(number), len(numbers))
            except InvalidInputError as error:
                raise table.error(error.message, line, header.number) from None
            if order == len(date_codes):
                date_codes.append(0)
            date_codes[order] = date_codes[order] or dates.day_code(line, cells)
        if order is None:
            raise table.error("this line has no order number.", line, header.number)
        if header.status is not None and cells[header.status].casefold() in NOT_SOLD:
            not_sold.add(order)
        if not sku:
            continue
        part = ("" if header.attribute is None else cells[header.attribute], sku)
        if part not in part_codes:
            part_codes[part] = len(places)
            try:
                places.append(parts.places(*part))
            except InvalidInputError as error:
                raise table.error(error.message, line, header.sku) from None
        quantity = 0 if header.quantity is None else quantities.code(line, cells[header.quantity])
        entries.extend((order, part_codes[part], quantity))

    orders, part_of_line, quantity_codes = np.asarray(entries).reshape(-1, 3).T
    units = np.array([1 if count is None else count for count in quantities.integers()], np.int64)
    lines = _Lines(orders, part_of_line, units[quantity_codes])
    codes = _builds(product, parts.coders, places, lines, len(numbers))
    sold = ~np.isin(np.arange(len(numbers)), list(not_sold))
    has_parts = (codes != OPEN).any(axis=1)
    batch = ConfigurationBatch(
        [attribute.id for attribute in product.attributes],
        [coder.vocabulary for coder in parts.coders],
        codes,
        None if header.date is None else dates.days()[np.asarray(date_codes)],
    )
    unknown_skus: Counter[str] = Counter()
    for (_, sku), count, found in zip(part_codes, np.bincount(part_of_line).tolist(), places, strict=True):
        if not found:
            unknown_skus[sku] += count
    return SalesFile(
        table.file,
        batch.take(sold & has_parts),
        number_marks(numbers)[sold & has_parts],
        numbered=True,
        unused_columns=header.unused(table),
        not_sold=len(not_sold),
        without_parts=int((sold & ~has_parts).sum()),
        unknown_skus=unknown_skus,
    )


def _builds(
    product: Product, coders: list[ValueCodes], places: list[Places], lines: _Lines, order_count: int
) -> NDArray[np.signedinteger]:
    nones = np.array([none_position(attribute) for attribute in product.attributes])
    required = np.array([attribute.category is not None for attribute in product.attributes]) & (
        nones == OPEN
    )
    kind = np.min_scalar_type(-1 - max(len(coder.vocabulary) for coder in coders))
    codes = np.full((order_count, len(coders)), OPEN, kind)

    # Three of everything is three machines, not one with a second video card.
    once_per_build = np.array([len(found) == 1 and required[found[0][0]] for found in places], bool)
    counting = once_per_build[lines.parts] & (lines.quantities > 0)
    machines = np.full(order_count, np.iinfo(np.int64).max)
    np.minimum.at(machines, lines.orders[counting], lines.quantities[counting])
    per_build = -(-lines.quantities // machines[lines.orders])

    cells = codes.data
    for order, part, units in zip(lines.orders.data, lines.parts.data, per_build.data, strict=True):
        for slot, code in places[part]:
            if units > 0 and cells[order, slot] == OPEN:
                cells[order, slot] = code
                units -= 1

    # A build without a sound card says "none"; an order for a spare disk says nothing about sound cards.
    is_build = (2 * (codes[:, required] != OPEN).sum(axis=1) >= required.sum()) & (codes != OPEN).any(axis=1)
    np.copyto(codes, nones.astype(kind), where=is_build[:, None] & (codes == OPEN))
    return codes
