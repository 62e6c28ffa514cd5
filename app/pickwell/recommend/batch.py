"""Configurations by their ids, in columns, so that they outlive any one version of a product."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import msgspec
import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN
from pickwell.catalog.model import NONE_ID

MISSING = OPEN


def cell_of(selection: str | float | Mapping[str, int]) -> str:
    """A selection as a batch holds it. One unit is its plain id, so sales outlive a change of `max`."""
    if not isinstance(selection, Mapping):
        return str(selection)
    units = {id_: count for id_, count in selection.items() if count}
    if sum(units.values()) > 1 or any(id_.startswith("{") for id_ in units):
        return msgspec.json.encode(units, order="sorted").decode()
    return next(iter(units), NONE_ID)


def units_in(cell: str) -> dict[str, int]:
    """The count of each value in a cell of a quantity or a choice."""
    if cell.startswith("{"):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(cell, type=dict[str, int])
    return {} if cell == NONE_ID else {cell: 1}


@dataclass(frozen=True, slots=True, eq=False)
class ConfigurationBatch:
    attributes: Sequence[str]
    vocabularies: Sequence[Sequence[str]]
    """For each attribute, the distinct cells that its codes stand for. The product may lack some."""
    codes: NDArray[np.signedinteger]
    """A row for each configuration and a column for each attribute; `MISSING` where not known."""
    dates: NDArray[np.datetime64] | None = None
    """The day of each sale as `datetime64[D]`, NaT where not known."""

    def __len__(self) -> int:
        return len(self.codes)

    @classmethod
    def from_selections(
        cls,
        rows: Sequence[Mapping[str, str | float | Mapping[str, int]]],
        dates: Sequence[date | None] | None = None,
    ) -> "ConfigurationBatch":
        """The rows must hold no shopper's text."""
        attributes = list(dict.fromkeys(attribute for row in rows for attribute in row))
        codes = np.empty((len(rows), len(attributes)), dtype=np.int32)
        vocabularies = []
        for column, attribute in enumerate(attributes):
            seen: dict[str, int] = {}
            codes[:, column] = [
                seen.setdefault(cell_of(row[attribute]), len(seen)) if attribute in row else MISSING
                for row in rows
            ]
            vocabularies.append(list(seen))
        days = None if dates is None else np.array(dates, dtype="datetime64[D]")
        return cls(attributes, vocabularies, codes, days)

    @classmethod
    def concatenate(cls, batches: Sequence["ConfigurationBatch"]) -> "ConfigurationBatch":
        """All rows in order, over the union of the attributes and values."""
        known: dict[str, dict[str, int]] = {}
        for batch in batches:
            for attribute, vocabulary in zip(batch.attributes, batch.vocabularies, strict=True):
                seen = known.setdefault(attribute, {})
                for value in vocabulary:
                    seen.setdefault(value, len(seen))
        attributes, positions = list(known), list(known.values())
        parts = [batch.recode(attributes, positions) for batch in batches]
        codes = np.concatenate(parts) if parts else np.empty((0, 0), dtype=np.int32)
        dated = any(batch.dates is not None for batch in batches)
        dates = np.concatenate([batch.days() for batch in batches]) if dated else None
        return cls(attributes, [list(seen) for seen in positions], codes, dates)

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_] | slice) -> "ConfigurationBatch":
        dates = None if self.dates is None else self.dates[rows]
        return ConfigurationBatch(self.attributes, self.vocabularies, self.codes[rows], dates)

    def days(self) -> NDArray[np.datetime64]:
        return np.full(len(self), "NaT", dtype="datetime64[D]") if self.dates is None else self.dates

    def selections(self, row: int) -> dict[str, str]:
        cells = zip(self.attributes, self.vocabularies, self.codes[row].tolist(), strict=True)
        return {attribute: vocabulary[code] for attribute, vocabulary, code in cells if code != MISSING}

    def recode(
        self, attributes: Sequence[str], positions: Sequence[Mapping[str, int]]
    ) -> NDArray[np.signedinteger]:
        """The rows in another numbering, such as a `ProductIndex`'s, with `MISSING` for what that lacks."""
        kind = np.min_scalar_type(-1 - max(map(len, positions), default=0))
        recoded = np.full((len(attributes), len(self)), MISSING, dtype=kind)
        columns = {attribute: column for column, attribute in enumerate(self.attributes)}
        for target, (attribute, known) in enumerate(zip(attributes, positions, strict=True)):
            if (column := columns.get(attribute)) is not None:
                # The extra last entry is what MISSING, as index -1, looks up.
                lookup = [*(known.get(value, MISSING) for value in self.vocabularies[column]), MISSING]
                recoded[target] = np.array(lookup, dtype=kind).take(self.codes[:, column])
        return recoded.T
