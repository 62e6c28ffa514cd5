"""Reads a file with a row for each part sold, and groups the rows into orders by their number."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pickwell.base.arrays import Mask
from pickwell.base.errors import SHOWN_CHARACTERS, InvalidInputError
from pickwell.catalog.index import OPEN
from pickwell.catalog.model import NONE_ID, Product
from pickwell.recommend.batch import ConfigurationBatch, units_in
from pickwell.recommend.sales.header import Header
from pickwell.recommend.sales.recognition import SalesFile, number_key, number_marks
from pickwell.recommend.sales.value_codes import Days, ValueCodes
from pickwell.tables.batches import Coded, DistinctCells, rows_of
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key

UNTOLD = np.iinfo(np.int64).max

Places = tuple[tuple[int, int], ...]
"""Where a part can go, best first: an attribute's position, and the part's code there."""


class _Parts:
    """Finds the places of the part that a line names."""

    def __init__(self, product: Product) -> None:
        self._attributes = product.attributes
        self.coders = [ValueCodes(attribute) for attribute in product.attributes]
        self._slots: dict[str | int, list[int]] = defaultdict(list)
        self._named: dict[str, int] = {}
        self.codes: dict[tuple[str, str], int] = {}
        """For each attribute's name and SKU met so far, its position in `places`."""
        self.places: list[Places] = []
        for position, attribute in enumerate(product.attributes):
            self._slots[attribute.category or position].append(position)
            self._named[name_key(attribute.id)] = position
        for position, attribute in enumerate(product.attributes):
            for name in filter(None, (attribute.label, attribute.category)):
                self._named.setdefault(name_key(name), position)

    def code(self, attribute_name: str, sku: str) -> int:
        if (attribute_name, sku) not in self.codes:
            self.places.append(self._places(attribute_name, sku))
        return self.codes.setdefault((attribute_name, sku), len(self.codes))

    def of_lines(self, skus: Coded, attributes: Coded | None) -> NDArray[np.int32]:
        if attributes is None:
            return skus.map(partial(self.code, ""), np.int32)
        codes = np.empty_like(skus.codes)
        for at, name in enumerate(attributes.cells):
            rows = attributes.codes == at
            codes[rows] = skus.take(rows).map(partial(self.code, name), np.int32)
        return codes

    def _places(self, attribute_name: str, sku: str) -> Places:
        named = self._named.get(name_key(attribute_name))
        if named is None:
            slots = self._slots_of(sku)
        elif self._attributes[named].kind == "text":
            return ()
        else:
            siblings = self._slots[self._attributes[named].category or named]
            slots = [named, *(slot for slot in siblings if slot != named and sku.casefold() != NONE_ID)]
        return tuple((slot, self.coders[slot][sku]) for slot in slots)

    def _slots_of(self, sku: str) -> list[int]:
        groups = self._slots.values()
        exact = [slots for slots in groups if self._sells(slots[0], self.coders[slots[0]].exact(sku))]
        found = exact or [
            slots for slots in groups if self._sells(slots[0], self.coders[slots[0]].known(sku))
        ]
        if len(found) > 1:
            names = " and ".join(self._attributes[slots[0]].id for slots in found[:2])
            shown = sku[:SHOWN_CHARACTERS]
            raise InvalidInputError(f"{shown!r} is a value of both {names}. Add a column 'attribute'.")
        return found[0] if found else []

    def _sells(self, slot: int, code: int | None) -> bool:
        attribute = self._attributes[slot]
        if code is None or attribute.values[code].id == NONE_ID:
            return False
        # An answer to a requirement is free, and stands on no invoice.
        return (
            attribute.category is not None
            or attribute.quantity is not None
            or attribute.values[code].price != 0
        )


@dataclass(frozen=True, slots=True)
class _Lines:
    """One entry for each line."""

    orders: NDArray[np.int32]
    parts: NDArray[np.int32]
    quantities: NDArray[np.int64]


def read_by_line(product: Product, table: Table, header: Header) -> SalesFile:
    assert header.number is not None and header.sku is not None
    parts, dates = _Parts(product), Days(table, header.date)
    quantities = DistinctCells(table, header.quantity)
    numbers: dict[str, int] = {}
    empty = np.empty((3, 0), np.int32)
    dated, entries, last_order = [empty[:2]], [empty], OPEN
    unsold: dict[int, str] = {}
    for batch in table.batches(*header.used):
        cells = dict(zip(header.used, batch, strict=True))
        given = cells[header.number].map(
            lambda number: numbers.setdefault(number_key(number), len(numbers)) if number else OPEN, np.int32
        )
        # Printed lists give the number on an order's first line only.
        numbered = given != OPEN
        orders = np.append(np.int32(last_order), given[numbered])[numbered.cumsum()]
        if orders[0] == OPEN:
            raise table.error("this line has no order number.", int(batch[0].lines[0]), header.number)
        last_order = orders[-1]
        reasons = header.why_unsold(cells)
        left_out = reasons.astype(np.bool_)
        unsold.update(zip(orders[left_out].tolist(), reasons[left_out].tolist(), strict=True))
        if header.date is not None:
            dated.append(np.array([given[numbered], dates.day_codes(cells[header.date].take(numbered))]))
        with_sku = ~rows_of([cells[header.sku]], [""])
        cells = {
            at: cells[at].take(with_sku)
            for at in (header.sku, header.attribute, header.quantity)
            if at is not None
        }
        named = parts.of_lines(
            cells[header.sku], None if header.attribute is None else cells[header.attribute]
        )
        counted = (
            np.zeros_like(named) if header.quantity is None else quantities.codes(cells[header.quantity])
        )
        entries.append(np.array([orders[with_sku], named, counted]))

    orders, part_of_line, quantity_codes = np.hstack(entries)
    units = np.array(
        [1 if count is None else count for count in quantities.column().integers(units=None)], np.int64
    )
    lines = _less_returns(_Lines(orders, part_of_line, units[quantity_codes]), parts.places)
    codes = _builds(product, parts.coders, parts.places, lines, len(numbers))
    sold = np.ones(len(numbers), np.bool_)
    sold[list(unsold)] = False
    has_parts = (codes != OPEN).any(axis=1)
    sales = ConfigurationBatch(
        [attribute.id for attribute in product.attributes],
        [coder.vocabulary for coder in parts.coders],
        codes,
        None if header.date is None else dates.days()[_first_dates(np.hstack(dated), len(numbers))],
    )
    unknown_skus: Counter[str] = Counter()
    texts = {name_key(name) for a in product.attributes if a.kind == "text" for name in (a.id, a.label)}
    for (name, sku), count, found in zip(
        parts.codes, np.bincount(part_of_line).tolist(), parts.places, strict=True
    ):
        if not found and name_key(name) not in texts:
            unknown_skus[sku] += count
    return SalesFile(
        table.file,
        sales.take(sold & has_parts),
        number_marks(numbers)[sold & has_parts],
        known_by="number",
        unused_columns=header.unused(table),
        left_out=Counter(unsold.values()),
        without_parts=int((sold & ~has_parts).sum()),
        unknown_skus=unknown_skus,
    )


def _less_returns(lines: _Lines, places: list[Places]) -> _Lines:
    """A negative quantity takes back units of the same part in the same order, however its SKU is spelt."""
    if not (lines.quantities < 0).any():
        return lines
    firsts: dict[Places, int] = {}
    parts = np.array([firsts.setdefault(found, part) for part, found in enumerate(places)])[lines.parts]
    pairs = lines.orders.astype(np.int64) * len(places) + parts
    _, first, pair_of_line = np.unique(pairs, return_index=True, return_inverse=True)
    quantities = np.zeros_like(lines.quantities)
    np.add.at(quantities, first[pair_of_line], lines.quantities)
    return _Lines(lines.orders, lines.parts, quantities)


def _first_dates(dated: NDArray[np.int32], order_count: int) -> NDArray[np.int32]:
    """From the order and the date code of each line, the first date that each order gives."""
    orders, codes = dated[:, dated[1] != 0]
    distinct, first = np.unique(orders, return_index=True)
    dates = np.zeros(order_count, np.int32)
    dates[distinct] = codes[first]
    return dates


def _builds(
    product: Product, coders: list[ValueCodes], places: list[Places], lines: _Lines, order_count: int
) -> NDArray[np.signedinteger]:
    attributes, nones = product.attributes, np.array([coder.none for coder in coders])
    required = np.array([attribute.category is not None for attribute in attributes]) & (nones == OPEN)
    room = [attribute.most_units if attribute.quantity else 0 for attribute in attributes]
    largest = max(len(coder.vocabulary) for coder in coders) + order_count * any(room)
    codes = np.full((order_count, len(coders)), OPEN, np.min_scalar_type(-1 - largest))

    cells, per_build = codes.data, _units_per_build(product, required, places, lines, order_count)
    counted: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for order, part, units in zip(lines.orders.data, lines.parts.data, per_build.data, strict=True):
        for slot, code in places[part]:
            if units > 0 and room[slot] and code != OPEN:
                # The last place takes all that is left: a sale keeps its units, whatever today's limit.
                held = counted[order, slot]
                taken = units if slot == places[part][-1][0] else min(units, room[slot] - held.total())
                held.update(
                    {id_: each * taken for id_, each in units_in(coders[slot].vocabulary[code]).items()}
                )
                units -= taken
            elif units > 0 and cells[order, slot] == OPEN:
                cells[order, slot] = code
                units -= 1
    for (order, slot), held in counted.items():
        cells[order, slot] = coders[slot].code(held)

    # A build without a sound card says "none"; an order for a spare disk says nothing about sound cards.
    is_build = (2 * (codes[:, required] != OPEN).sum(axis=1) >= required.sum()) & (codes != OPEN).any(axis=1)
    np.copyto(codes, nones.astype(codes.dtype), where=is_build[:, None] & (codes == OPEN))
    return codes


def _units_per_build(
    product: Product, required: Mask, places: list[Places], lines: _Lines, order_count: int
) -> NDArray[np.int64]:
    """Three of everything is three machines, not one with a second video card."""
    attributes = product.attributes
    single = np.array([attribute.kind == "choice" for attribute in attributes])
    if (single & required).any():
        single &= required
    once_per_build = np.array([len(found) == 1 and single[found[0][0]] for found in places], bool)
    counting = once_per_build[lines.parts] & (lines.quantities > 0)
    machines = np.full(order_count, UNTOLD)
    np.minimum.at(machines, lines.orders[counting], lines.quantities[counting])
    is_counted = np.array([any(attributes[slot].quantity for slot, _ in found) for found in places], bool)
    builds = machines[lines.orders]
    builds[(builds == UNTOLD) & is_counted[lines.parts]] = 1
    per_build: NDArray[np.int64] = -(-lines.quantities // builds)
    return per_build
