"""An immutable set of profiles in memory: each distinct configuration once, with its count and weight."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pickwell.base.arrays import Mask
from pickwell.catalog.index import OPEN, Choices
from pickwell.recommend import kernels
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.faceting import by_facet
from pickwell.recommend.kernels import Rows, Weights, Words
from pickwell.recommend.pairs import PairCounts
from pickwell.recommend.value_layout import Floats, ValueLayout

VOTING_ROWS = 8_192
"""Above this many distinct configurations, a vote is taken on a sample."""
PAIRED_ROWS = 100_000
"""When more than this many change at once, pairs are counted afresh on a sample."""
CHUNK_CELLS = 2_000_000
ENOUGH_RECORDS = 200


class PackedRows(NamedTuple):
    """Rows on their way in. They run along the last axis and may repeat; a negative count withdraws one."""

    keys: Words
    words: Words
    discontinued: Mask
    counts: Weights
    weights: Weights

    @classmethod
    def of(
        cls, layout: ValueLayout, batch: ConfigurationBatch, counts: Weights, weights: Weights
    ) -> "PackedRows":
        keys, batch = _row_keys(batch), by_facet(layout.facets, batch)
        columns = {id_: column for column, id_ in enumerate(batch.attributes)}
        attributes = [attribute for attribute, id_ in enumerate(layout.attribute_ids) if id_ in columns]
        ids = [layout.attribute_ids[attribute] for attribute in attributes]
        codes = batch.recode(ids, [layout.value_positions[attribute] for attribute in attributes])
        discontinued = np.zeros(len(batch), dtype=np.bool_)
        for id_, recoded in zip(ids, codes.T, strict=True):
            discontinued |= (recoded == OPEN) & (batch.codes[:, columns[id_]] != OPEN)
        return cls(keys, layout.pack(codes, attributes), discontinued, counts, weights)

    @classmethod
    def joined(cls, pieces: Sequence["PackedRows"]) -> "PackedRows":
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*pieces, strict=True)))


@lru_cache(maxsize=1 << 16)
def _cell_key(attribute: str, value: str) -> int:
    digest = hashlib.blake2b(ascii((attribute, value)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def _row_keys(batch: ConfigurationBatch) -> Words:
    """A hash of each row's ids: the same in every process and for every version of the product."""
    keys = np.zeros(len(batch), dtype=np.uint64)
    for column, (attribute, vocabulary) in enumerate(zip(batch.attributes, batch.vocabularies, strict=True)):
        cells = np.array([*(_cell_key(attribute, value) for value in vocabulary), 0], dtype=np.uint64)
        keys += cells.take(batch.codes[:, column])
    # Without this mixing (SplitMix64's), rows that share values would have related keys.
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return keys ^ (keys >> np.uint64(27))


def thin(rows: Rows, weights: Weights, limit: int = VOTING_ROWS) -> tuple[Rows, Weights]:
    """The rows with their weights or, above `limit`, a sample of half that size with the same total."""
    if len(rows) <= limit:
        return rows, weights[rows]
    kept, kept_weights = np.empty(limit // 2, dtype=np.int64), np.empty(limit // 2)
    found = kernels.sample_by_weight(rows, weights, kept, kept_weights)
    return kept[:found], kept_weights[:found]


@dataclass(frozen=True, eq=False)
class Profiles:
    """Rows stand in the order of their keys, so nothing depends on the order in which they were stored."""

    layout: ValueLayout
    keys: Words
    words: Words
    counts: Weights
    weights: Weights
    """Like `counts`, with older sales counting for less."""
    discontinued: Mask
    """Rows that name a value which the product no longer has."""
    value_counts: Weights
    value_weights: Weights
    pairs: PairCounts
    broken: Words
    """The keys of rows that are known to break today's rules."""

    @classmethod
    def empty(cls, layout: ValueLayout) -> "Profiles":
        keys, words = np.empty(0, dtype=np.uint64), np.empty((layout.words, 0), dtype=np.uint64)
        none, zeros = np.empty(0), np.zeros(layout.values)
        return cls(layout, keys, words, none, none, none > 0, zeros, zeros, PairCounts.empty(layout), keys)

    @classmethod
    def of(cls, layout: ValueLayout, batch: ConfigurationBatch) -> "Profiles":
        """With every row counting alike, whatever its date."""
        return cls.empty(layout).added(batch, np.ones(len(batch)), np.ones(len(batch)))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def total(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def unit(self) -> float:
        """The weight of an average profile."""
        return float(self.weights.sum() / self.total) if self.total else 1.0

    @cached_property
    def popularity(self) -> Floats:
        """Each value's smoothed share of its attribute; never zero."""
        return self.layout.shares(self.value_weights / self.unit + 1 / self.layout.spread(self.layout.sizes))

    @cached_property
    def attribute_counts(self) -> Floats:
        return self.layout.totals(self.value_counts)

    @cached_property
    def present(self) -> Rows:
        """The attributes that any profile has."""
        return np.flatnonzero(self.attribute_counts)

    @cached_property
    def recorded(self) -> Mask:
        """The attributes that enough profiles have to go by. Imported sales often lack some."""
        return self.attribute_counts >= min(self.total / 2, ENOUGH_RECORDS)

    @cached_property
    def outdated(self) -> Mask:
        """Rows that could not be ordered today."""
        outdated = self.discontinued.copy()
        places = np.searchsorted(self.keys, self.broken)
        outdated[places[places < np.searchsorted(self.keys, self.broken, side="right")]] = True
        return outdated

    @cached_property
    def any_outdated(self) -> bool:
        return bool(self.outdated.any())

    def narrowed(self, attributes: Rows) -> "Profiles":
        """The same rows, seen through some of the attributes."""
        if len(attributes) == len(self.layout.sizes):
            return self
        kept = np.flatnonzero(np.isin(self.layout.attribute_of, attributes))
        return replace(
            self,
            layout=self.layout.subset(attributes),
            value_counts=self.value_counts[kept],
            value_weights=self.value_weights[kept],
            pairs=self.pairs.subset(kept),
        )

    def added(self, batch: ConfigurationBatch, counts: Weights, weights: Weights) -> "Profiles":
        return self.merged(PackedRows.of(self.layout, batch, counts, weights))

    def merged(self, rows: PackedRows) -> "Profiles":
        """This copies every row, so many pieces are best joined first."""
        keys, first, inverse = np.unique(rows.keys, return_index=True, return_inverse=True)
        places = np.searchsorted(self.keys, keys)
        new = places == np.searchsorted(self.keys, keys, side="right")
        grown, at, first = self, places[new], first[new]
        if len(at):
            grown = replace(
                self,
                keys=np.insert(self.keys, at, keys[new]),
                words=np.insert(self.words, at, rows.words.take(first, axis=1), axis=1),
                counts=np.insert(self.counts, at, 0),
                weights=np.insert(self.weights, at, 0),
                discontinued=np.insert(self.discontinued, at, rows.discontinued[first]),
            )
        word, shift, mask, _ = self.layout.fields.T
        named = np.flatnonzero(np.bitwise_or.reduce(rows.words, axis=1)[word] >> shift & mask)
        counts, weights = (np.bincount(inverse, amounts) for amounts in (rows.counts, rows.weights))
        return grown._changed(places + np.cumsum(new) - new, counts, weights, named)

    def reweighted(self, weights: Weights) -> "Profiles":
        return self._changed(np.arange(len(self)), np.zeros(len(self)), weights - self.weights, self.present)

    def without(self, rows: Rows) -> "Profiles":
        """With one sale fewer for each time that a row is named."""
        rows, times = np.unique(rows, return_counts=True)
        return self._changed(rows, -times, -times / self.counts[rows] * self.weights[rows], self.present)

    def _changed(
        self, rows: Rows, count_changes: NDArray[Any], weight_changes: NDArray[Any], attributes: Rows
    ) -> "Profiles":
        """The rows have values for no other attributes than these."""
        counts, weights = self.counts.copy(), self.weights.copy()
        counts[rows] = np.maximum(counts[rows] + count_changes, 0)
        weights[rows] = np.where(counts[rows] > 0, np.maximum(weights[rows] + weight_changes, 1e-3), 0)
        changes = weights[rows] - self.weights[rows]
        changed = replace(
            self,
            counts=counts,
            weights=weights,
            value_counts=self.value_counts + self.tally(rows, counts[rows] - self.counts[rows], attributes),
            value_weights=np.maximum(self.value_weights + self.tally(rows, changes, attributes), 0),
        )
        pairs = self.pairs
        if len(rows) > PAIRED_ROWS:
            pairs, attributes = PairCounts.empty(self.layout), changed.present
            rows, changes = thin(np.arange(len(self)), weights, PAIRED_ROWS)
        step = CHUNK_CELLS // max(len(attributes), 1)
        chunks = (
            (self.flat(rows[start : start + step], attributes), changes[start : start + step])
            for start in range(0, len(rows), step)
        )
        return replace(changed, pairs=pairs.added(changed.value_weights, chunks)).keeping(counts > 0)

    def keeping(self, kept: Mask) -> "Profiles":
        """Only these rows vote. The counts of values and pairs stay as they are."""
        if kept.all():
            return self
        names = "keys", "words", "counts", "weights", "discontinued"
        return replace(self, **{name: getattr(self, name).compress(kept, axis=-1) for name in names})

    def matching(self, query: Choices) -> Rows:
        """The rows that share every selection."""
        rows = np.empty(len(self), dtype=np.int64)
        found = kernels.list_matching(self.words, self.layout.fields, query, rows)
        return np.arange(len(self)) if found < 0 else rows[:found]

    def mismatches(self, query: Choices) -> NDArray[np.int16]:
        found = np.empty(len(self), dtype=np.int16)
        kernels.count_mismatches(self.words, self.layout.fields, query, found)
        return found

    def flat(self, rows: Rows, attributes: Rows | None = None) -> NDArray[np.int32]:
        """The rows' values as positions on the flat axis."""
        fields = self.layout.fields if attributes is None else self.layout.fields.take(attributes, axis=0)
        values = np.empty((len(rows), len(fields)), dtype=np.int32)
        kernels.unpack(self.words, fields, rows, self.layout.values, values)
        return values

    def codes(self, rows: Rows) -> Choices:
        flat = self.flat(rows)
        return np.where(flat == self.layout.values, OPEN, flat - self.layout.starts).astype(np.int32)

    def tally(self, rows: Rows, weights: Weights, attributes: Rows | None = None) -> Weights:
        """For each value on the flat axis, the weight of the rows that hold it."""
        fields = self.layout.fields if attributes is None else self.layout.fields.take(attributes, axis=0)
        votes = np.zeros(self.layout.values)
        kernels.tally(self.words, fields, rows, weights, votes)
        return votes
