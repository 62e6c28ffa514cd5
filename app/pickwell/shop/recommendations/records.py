"""The stored forms of profiles and of what was learned. All name ids, so they outlive a product version."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Self

import msgspec
import numpy as np

from pickwell.recommend.auto.model import WIDEST, Settings, default_settings
from pickwell.recommend.auto.parts import PartFit
from pickwell.recommend.batch import MISSING, ConfigurationBatch
from pickwell.recommend.network.observations import Structure

encode = msgspec.msgpack.encode
decode = msgspec.msgpack.decode


class BatchRecord(msgspec.Struct):
    attributes: list[str]
    vocabularies: list[list[str]]
    code_type: str
    codes: bytes
    """Column after column, compressed."""
    days: bytes
    """Days since 1970 as 64-bit integers, compressed."""
    weight: float = 1.0
    """What each of these sales counts for, beside its age."""

    @classmethod
    def of(cls, batch: ConfigurationBatch, weight: float = 1.0) -> Self:
        used = {}
        for attribute, vocabulary, column in zip(
            batch.attributes, batch.vocabularies, batch.codes.T, strict=True
        ):
            occurring = np.flatnonzero(np.bincount(column[column != MISSING])).tolist()
            if values := [vocabulary[code] for code in occurring]:
                used[attribute] = {value: position for position, value in enumerate(values)}
        codes = batch.recode(list(used), list(used.values()))
        days = batch.days().astype("<M8[D]")
        return cls(
            list(used),
            [list(values) for values in used.values()],
            codes.dtype.str,
            zlib.compress(codes.T.tobytes(), 1),
            zlib.compress(days.tobytes(), 1),
            weight,
        )

    def batch(self) -> ConfigurationBatch:
        days = np.frombuffer(zlib.decompress(self.days), "<M8[D]")
        codes = np.frombuffer(zlib.decompress(self.codes), self.code_type)
        shape = len(self.attributes), len(days)
        return ConfigurationBatch(self.attributes, self.vocabularies, codes.reshape(shape).T, days)


def joined_singles(records: Sequence[BatchRecord]) -> ConfigurationBatch:
    """Records of one order each as one batch. Each vocabulary holds just that order's value."""
    rows = [{id_: ids[0] for id_, ids in zip(r.attributes, r.vocabularies, strict=True)} for r in records]
    days = np.frombuffer(b"".join(zlib.decompress(record.days) for record in records), "<M8[D]")
    return ConfigurationBatch.from_selections(rows, days.tolist())


class FitRecord(msgspec.Struct):
    """The settings of `auto`, and the orders and product version that they were fitted to."""

    attributes: list[str]
    arrays: dict[str, bytes]
    profiles: int
    version: int = 0
    broken_keys: bytes = b""
    sample: BatchRecord | None = None
    """With `part_weights`, the second stage. An earlier release's fit lacks it, and is then made anew."""
    part_weights: Mapping[str, Mapping[str, float]] = {}

    @classmethod
    def of(cls, attributes: Sequence[str], settings: Settings, profiles: int) -> Self:
        arrays = {name: array.astype("<f4").tobytes() for name, array in settings.items()}
        return cls(list(attributes), arrays, profiles)

    def parts(self) -> PartFit | None:
        return None if self.sample is None else PartFit(self.sample.batch(), self.part_weights)

    def settings(self, attributes: Sequence[str]) -> Settings:
        """For today's attributes; one that is new gets the mean of the others."""
        positions = {id_: position for position, id_ in enumerate(self.attributes)}
        places = [positions.get(id_, len(positions)) for id_ in attributes]
        settings = default_settings(len(attributes))
        for name in settings.keys() & self.arrays.keys() if positions else ():
            axes, array = settings[name].ndim, np.frombuffer(self.arrays[name], "<f4")
            if array.size == 1 or len(attributes) > WIDEST:
                settings[name][...] = array.mean()
            else:
                array = np.pad(array.reshape((len(positions),) * axes), (0, 1), "mean")
                settings[name] = array[np.ix_(*[places] * axes)]
        return settings


class StructureRecord(msgspec.Struct):
    parents: dict[str, list[str]]
    profiles: int

    @classmethod
    def of(cls, attributes: Sequence[str], structure: Structure, profiles: int) -> Self:
        parents = [[attributes[parent] for parent in family] for family in structure]
        return cls(dict(zip(attributes, parents, strict=True)), profiles)

    def structure(self, attributes: Sequence[str]) -> Structure:
        positions = {id_: position for position, id_ in enumerate(attributes)}
        families = (self.parents.get(id_, []) for id_ in attributes)
        return [tuple(positions[parent] for parent in family if parent in positions) for family in families]
