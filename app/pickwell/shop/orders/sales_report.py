"""What an import of past sales adds, in figures and in words."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN
from pickwell.catalog.wording import counted, listing
from pickwell.recommend.batch import ConfigurationBatch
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
        index = live.index
        sizes = np.array([len(index.value_ids[index.attribute(id_)]) for id_ in new.attributes])
        for start in range(0, len(new), ROWS_PER_BLOCK):
            block = new.take(slice(start, start + ROWS_PER_BLOCK))
            unknown = block.codes >= sizes
            self._count_unknown(block, unknown)
            known = block.take(np.flatnonzero(~unknown.any(axis=1))).recode(
                index.attribute_ids, index.value_positions
            )
            fitting = live.configurator.completable(np.ascontiguousarray(known, np.int32), ignore_stock=True)
            self.breaking_rules += int((~fitting).sum())
            advance(len(block))
        given = (new.codes.max(axis=0, initial=OPEN) != OPEN).sum()
        if len(new) and given < len(index.attribute_ids):
            self.notes.append(f"{file.name}: gives {given} of the {len(index.attribute_ids)} attributes.")

    def _count_unknown(self, block: ConfigurationBatch, unknown: NDArray[np.bool_]) -> None:
        self.with_unknown_values += int(unknown.any(axis=1).sum())
        for column in np.flatnonzero(unknown.any(axis=0)).tolist():
            attribute, vocabulary = block.attributes[column], block.vocabularies[column]
            for code, count in Counter(block.codes[unknown[:, column], column].tolist()).items():
                self._unknown_values[f"{attribute} = {vocabulary[code]}"] += count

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
