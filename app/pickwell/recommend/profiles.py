"""An immutable set of profiles in memory: each distinct configuration once, with its count and weight."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN, Choices
from pickwell.recommend import kernels
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.kernels import Rows, Weights, Words
from pickwell.recommend.layout import Codes, Flags, Floats, Layout
from pickwell.recommend.pairs import PairCounts

VOTING_ROWS = 8_192
"""Above this many distinct configurations, a vote is taken on a sample."""
CHUNK_ROWS = 16_384
ENOUGH_RECORDS = 200


@lru_cache(maxsize=1 << 16)
def _cell_key(attribute: str, value: str) -> int:
    digest = hashlib.blake2b(ascii((attribute, value)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def row_keys(batch: ConfigurationBatch) -> Words:
    """A hash of each row's ids: the same in every process and for every version of the product."""
    keys = np.zeros(len(batch), dtype=np.uint64)
    for column, (attribute, vocabulary) in enumerate(zip(batch.attributes, batch.vocabularies, strict=True)):
        cells = np.array([*(_cell_key(attribute, value) for value in vocabulary), 0], dtype=np.uint64)
        keys += cells[batch.codes[:, column]]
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

    layout: Layout
    keys: Words
    words: Words
    counts: Weights
    weights: Weights
    """Like `counts`, with older sales counting for less."""
    discontinued: Flags
    """Rows that name a value which the product no longer has."""
    value_counts: Weights
    value_weights: Weights
    pairs: PairCounts
    broken: Words
    """The keys of rows that are known to break today's rules."""

    @classmethod
    def empty(cls, layout: Layout) -> "Profiles":
        keys, words = np.empty(0, dtype=np.uint64), np.empty((layout.words, 0), dtype=np.uint64)
        none, zeros = np.empty(0), np.zeros(layout.values)
        return cls(layout, keys, words, none, none, none > 0, zeros, zeros, PairCounts.empty(layout), keys)

    @classmethod
    def of(cls, layout: Layout, batch: ConfigurationBatch) -> "Profiles":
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
    def recorded(self) -> Flags:
        """The attributes that enough profiles have to go by. Imported sales often lack some."""
        return self.attribute_counts >= min(self.total / 2, ENOUGH_RECORDS)

    @cached_property
    def outdated(self) -> Flags:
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
        """With the batch's rows counted in. A negative count and weight withdraws a row."""
        keys, first, inverse = np.unique(row_keys(batch), return_index=True, return_inverse=True)
        codes = batch.recode(self.layout.attribute_ids, self.layout.value_positions)
        listed = [column for column, id_ in enumerate(batch.attributes) if id_ in self.layout.attribute_ids]
        discontinued = (codes != OPEN).sum(axis=1) < (batch.codes != OPEN)[:, listed].sum(axis=1)
        places = np.searchsorted(self.keys, keys)
        new = places == np.searchsorted(self.keys, keys, side="right")
        grown = replace(
            self,
            keys=np.insert(self.keys, places[new], keys[new]),
            words=np.insert(self.words, places[new], self.layout.pack(codes)[:, first[new]], axis=1),
            counts=np.insert(self.counts, places[new], 0),
            weights=np.insert(self.weights, places[new], 0),
            discontinued=np.insert(self.discontinued, places[new], discontinued[first[new]]),
        )
        rows = np.searchsorted(grown.keys, keys)
        changes = (np.bincount(inverse, amounts).astype(np.float64) for amounts in (counts, weights))
        return grown._changed(rows, *changes)._without_empty_rows()

    def without(self, rows: Rows) -> "Profiles":
        """With one sale fewer for each time that a row is named."""
        rows, times = np.unique(rows, return_counts=True)
        part = times / self.counts[rows]
        return self._changed(rows, -times.astype(float), -part * self.weights[rows])._without_empty_rows()

    def _changed(self, rows: Rows, count_changes: Weights, weight_changes: Weights) -> "Profiles":
        counts, weights = self.counts.copy(), self.weights.copy()
        counts[rows] = np.maximum(counts[rows] + count_changes, 0)
        weights[rows] = np.where(counts[rows] > 0, np.maximum(weights[rows] + weight_changes, 1e-3), 0)
        count_changes, weight_changes = counts[rows] - self.counts[rows], weights[rows] - self.weights[rows]
        value_weights = np.maximum(self.value_weights + self.tally(rows, weight_changes), 0)
        chunks = (slice(start, start + CHUNK_ROWS) for start in range(0, len(rows), CHUNK_ROWS))
        return replace(
            self,
            counts=counts,
            weights=weights,
            value_counts=self.value_counts + self.tally(rows, count_changes),
            value_weights=value_weights,
            pairs=self.pairs.added(value_weights, ((self.flat(rows[c]), weight_changes[c]) for c in chunks)),
        )

    def _without_empty_rows(self) -> "Profiles":
        return self.keeping(self.counts > 0)

    def keeping(self, kept: Flags) -> "Profiles":
        """Only these rows vote. The counts of values and pairs stay as they are."""
        if kept.all():
            return self
        names = "keys", "words", "counts", "weights", "discontinued"
        return replace(self, **{name: getattr(self, name).compress(kept, axis=-1) for name in names})

    def matching(self, query: Choices) -> Rows:
        return np.nonzero(self.mismatches(query) == 0)[0]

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

    def codes(self, rows: Rows) -> Codes:
        flat = self.flat(rows)
        return np.where(flat == self.layout.values, OPEN, flat - self.layout.starts).astype(np.int32)

    def tally(self, rows: Rows, weights: Weights, attributes: Rows | None = None) -> Weights:
        """For each value on the flat axis, the weight of the rows that hold it."""
        fields = self.layout.fields if attributes is None else self.layout.fields.take(attributes, axis=0)
        votes = np.zeros(self.layout.values)
        kernels.tally(self.words, fields, rows, weights, votes)
        return votes
