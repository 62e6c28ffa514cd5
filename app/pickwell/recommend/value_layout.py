"""Two numberings of a product's values: one flat axis for scores, and bit fields for profiles."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.facets import Facets
from pickwell.catalog.index import OPEN

Floats = NDArray[np.floating]
Codes = NDArray[np.signedinteger]
"""Value positions, with attributes on the last axis and `OPEN` for none."""

Scalar = TypeVar("Scalar", bound=np.generic)

WORD_BITS = 64


class ValueLayout:
    """A product's has its `facets` for attributes."""

    def __init__(
        self, attribute_ids: Sequence[str], value_ids: Sequence[Sequence[str]], facets: Facets | None = None
    ) -> None:
        self.attribute_ids, self.value_ids, self.facets = attribute_ids, value_ids, facets
        sizes = [len(ids) for ids in value_ids]
        self.sizes = np.array(sizes, dtype=np.int64)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.values = int(self.sizes.sum())
        """The length of the flat axis. As a position on it, this stands for "no value"."""
        self.bounds = np.append(self.starts, self.values)
        self.attribute_of = np.repeat(np.arange(len(sizes)), sizes)
        fields, word, shift = [], 0, 0
        for size, start in zip(self.sizes.tolist(), self.starts.tolist(), strict=True):
            bits = size.bit_length()
            if shift + bits > WORD_BITS:
                word, shift = word + 1, 0
            fields.append((word, shift, (1 << bits) - 1, start))
            shift += bits
        self.fields = np.array(fields, dtype=np.uint64).reshape(-1, 4)
        """For each attribute: word, shift, mask and flat start. A field holds position + 1, or 0."""
        self.words = word + 1

    @cached_property
    def value_positions(self) -> list[dict[str, int]]:
        return [{id_: position for position, id_ in enumerate(ids)} for ids in self.value_ids]

    def subset(self, attributes: NDArray[np.integer]) -> "ValueLayout":
        """A shorter flat axis over the same words."""
        kept = attributes.tolist()
        subset = ValueLayout([self.attribute_ids[a] for a in kept], [self.value_ids[a] for a in kept])
        subset.fields[:, :3], subset.words = self.fields[attributes, :3], self.words
        return subset

    def span(self, attribute: int) -> slice:
        start = int(self.starts[attribute])
        return slice(start, start + int(self.sizes[attribute]))

    def flat(self, codes: Codes) -> NDArray[np.int64]:
        return np.where(codes == OPEN, self.values, codes + self.starts)

    def pack(self, codes: Codes, attributes: Sequence[int]) -> NDArray[np.uint64]:
        """Rows of these attributes' codes as words, with a column for each row."""
        words = np.zeros((self.words, len(codes)), dtype=np.uint64)
        for column, (word, shift, _, _) in zip(codes.T, self.fields[attributes], strict=True):
            words[word] |= (column.astype(np.int64) + 1).view(np.uint64) << shift
        return words

    def totals(self, scores: Floats) -> Floats:
        """Sums the flat axis within each attribute."""
        return np.add.reduceat(scores, self.starts, axis=-1)

    def spread(self, per_attribute: NDArray[Scalar]) -> NDArray[Scalar]:
        return per_attribute.take(self.attribute_of, axis=-1)

    def shares(self, scores: Floats) -> Floats:
        """Scales each attribute's scores to sum to one, unless they are all zero."""
        totals = self.totals(scores)
        shares: Floats = scores / self.spread(totals + (totals == 0))
        return shares

    def softmax(self, logits: Floats) -> Floats:
        """Shares from logarithms, of which each attribute needs a finite one."""
        return self.shares(np.exp(logits - self.spread(np.maximum.reduceat(logits, self.starts, axis=-1))))
