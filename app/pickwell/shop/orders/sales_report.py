"""What an import of past sales adds, in figures and in words."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.base.errors import InvalidInputError
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import NONE_ID
from pickwell.catalog.wording import counted, listing
from pickwell.recommend.batch import ConfigurationBatch, units_in
from pickwell.recommend.sales.amounts import write_units
from pickwell.recommend.sales.recognition import SalesFile
from pickwell.shop.products.service import LiveProduct

ROWS_PER_BLOCK = 20_000


@dataclass
class SalesReport:
    new: int = 0
    repeated: int = 0
    with_unknown_values: int = 0
    breaking_rules: int = 0
    """Of the new orders that name known values only."""
    notes: list[str] = field(default_factory=list)
    _unknown_values: Counter[str] = field(default_factory=Counter)

    def add(
        self, live: LiveProduct, file: SalesFile, new: ConfigurationBatch, advance: Callable[[int], None]
    ) -> None:
        self.new += len(new)
        self.repeated += len(file.batch) - len(new)
        self.notes += _file_notes(file)
        index, placed = live.index, _Placed(live, new)
        for start in range(0, len(new), ROWS_PER_BLOCK):
            block = new.take(slice(start, start + ROWS_PER_BLOCK))
            known = block.take(np.flatnonzero(~self._count_unknown(block, placed)))
            fitting = live.configurator.completable(placed.choices(known), ignore_stock=True)
            self.breaking_rules += int((~fitting).sum())
            advance(len(block))
        given = (new.codes.max(axis=0, initial=OPEN) != OPEN).sum()
        learned = sum(attribute.kind != "text" for attribute in index.variables.attributes)
        if len(new) and given < learned:
            self.notes.append(f"{file.name}: gives {given} of the {learned} attributes.")

    def _count_unknown(self, block: ConfigurationBatch, placed: "_Placed") -> Mask:
        rows = np.zeros(len(block), np.bool_)
        for column, (attribute, codes) in enumerate(zip(block.attributes, block.codes.T, strict=True)):
            rows |= (unknown := placed.is_unknown[column].take(codes))
            for code, count in Counter(codes[unknown].tolist()).items():
                cell = write_units(units_in(block.vocabularies[column][code]))
                self._unknown_values[f"{attribute} = {cell}"] += count
        self.with_unknown_values += int(rows.sum())
        return rows

    def summary(self) -> list[str]:
        lines = [f"{counted(self.new, 'new order')}."]
        if self.repeated:
            lines.append(f"Already known, so not counted again: {counted(self.repeated, 'order')}.")
        if self.new:
            lines.append(f"Breaking today's rules: {counted(self.breaking_rules, 'order')}.")
            values = f" ({_most_common(self._unknown_values)})" if self._unknown_values else ""
            orders = counted(self.with_unknown_values, "order")
            lines.append(f"Naming a value that the product lacks: {orders}{values}.")
        if self.breaking_rules or self.with_unknown_values:
            together = counted(self.breaking_rules + self.with_unknown_values, "order")
            lines.append(f"Not orderable today, but kept for the recommender: {together}.")
        return lines


class _Placed:
    """What each cell of a batch is for the solver. The last entry of each table is for a missing cell."""

    def __init__(self, live: LiveProduct, batch: ConfigurationBatch) -> None:
        index, variables = live.index, live.index.variables
        self.is_unknown: list[Mask] = []
        self._count, self._tables = variables.count, list[tuple[list[int], Choices]]()
        for id_, cells, codes in zip(batch.attributes, batch.vocabularies, batch.codes.T, strict=True):
            position = index.attribute(id_)
            own, attribute = list(variables.of[position]), variables.attributes[position]
            table = np.full((len(cells) + 1, len(own)), OPEN, np.int32)
            if attribute.kind == "choice":
                table[: len(attribute.values), 0] = range(len(attribute.values))
            for code in np.unique(codes[codes != OPEN]).tolist() if attribute.kind != "choice" else ():
                cell = cells[code]
                selection = units_in(cell) if attribute.quantity else cell if cell == NONE_ID else float(cell)
                with suppress(InvalidInputError):
                    choices, _, overfull = variables.place(index.closed(index.pins({id_: selection})))
                    table[code] = choices[own] if overfull is None else OPEN
            self.is_unknown.append(np.append(table[:-1, 0] == OPEN, False))
            self._tables.append((own, table))

    def choices(self, batch: ConfigurationBatch) -> Choices:
        choices = np.full((len(batch), self._count), OPEN, np.int32)
        for (own, table), codes in zip(self._tables, batch.codes.T, strict=True):
            choices[:, own] = table[codes]
        return choices


def _file_notes(file: SalesFile) -> list[str]:
    notes = []
    if file.left_out:
        orders, statuses = counted(file.left_out.total(), "order"), _most_common(file.left_out, most=20)
        notes.append(f"left out, as the status is not known to mean sold: {orders} ({statuses}).")
    if file.without_parts:
        notes.append(
            f"left out, as no line names a part of this product: {counted(file.without_parts, 'order')}."
        )
    if file.unknown_skus:
        lines = counted(file.unknown_skus.total(), "line")
        notes.append(f"skipped {lines} with an unknown SKU ({_most_common(file.unknown_skus)}).")
    if file.unused_columns:
        notes.append(f"columns not used: {listing(file.unused_columns)}.")
    return [f"{file.name}: {note}" for note in notes] + file.notes


def _most_common(counts: Counter[str], most: int = 5) -> str:
    return listing((f"{name[:60]} ×{count:,}" for name, count in counts.most_common()), most)
