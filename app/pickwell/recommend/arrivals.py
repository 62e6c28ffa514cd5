"""Sales or artificial profiles in packed form, on their way into a set of profiles."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pickwell.catalog.index import OPEN
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.kernels import Weights, Words
from pickwell.recommend.layout import Flags, Layout


class Arrivals(NamedTuple):
    """Rows run along the last axis, and may repeat. A negative count and weight withdraws one."""

    keys: Words
    words: Words
    discontinued: Flags
    counts: Weights
    weights: Weights

    @classmethod
    def of(cls, layout: Layout, batch: ConfigurationBatch, counts: Weights, weights: Weights) -> "Arrivals":
        columns = {id_: column for column, id_ in enumerate(batch.attributes)}
        attributes = [attribute for attribute, id_ in enumerate(layout.attribute_ids) if id_ in columns]
        ids = [layout.attribute_ids[attribute] for attribute in attributes]
        codes = batch.recode(ids, [layout.value_positions[attribute] for attribute in attributes])
        discontinued = np.zeros(len(batch), dtype=np.bool_)
        for id_, recoded in zip(ids, codes.T, strict=True):
            discontinued |= (recoded == OPEN) & (batch.codes[:, columns[id_]] != OPEN)
        return cls(_row_keys(batch), layout.pack(codes, attributes), discontinued, counts, weights)

    @classmethod
    def joined(cls, pieces: Sequence["Arrivals"]) -> "Arrivals":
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
