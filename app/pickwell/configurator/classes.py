"""Merges the values that no constraint tells apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from pickwell.configurator.constraints import Constraint, first_members
from pickwell.configurator.kernels.native import Ints
from pickwell.configurator.program import Program
from pickwell.configurator.rows import column_members


@dataclass(frozen=True)
class Classes:
    """One variable's classes, cheapest first and then in file order."""

    of_value: Ints
    representatives: Ints
    """The first of each class's cheapest values."""
    first_word: int

    @property
    def words(self) -> int:
        return max(1, -(-len(self.representatives) // 64))

    @property
    def first_bit(self) -> int:
        return self.first_word * 64

    def bit_sets(self, members: NDArray[np.bool_]) -> Ints:
        return bit_sets(members, self.words)


def bit_sets(members: NDArray[np.bool_], words: int) -> Ints:
    """Packs each row of a matrix into so many words."""
    packed = np.zeros((len(members), words * 8), dtype=np.uint8)
    packed[:, : -(-members.shape[1] // 8)] = np.packbits(members, axis=1, bitorder="little")
    return packed.view("<i8").astype(np.int64, copy=False).ravel()


def find_classes(costs: Sequence[Ints], constraints: Sequence[Constraint]) -> list[Classes]:
    traits: list[list[list[int]]] = [[] for _ in costs]
    for constraint in constraints:
        for column, (variable, groups) in enumerate(zip(constraint.scope, constraint.groups, strict=True)):
            if not isinstance(constraint.body, Program):
                members = column_members(constraint.body, column, int(groups.max(initial=0)) + 1)
                groups = _numbered([rows.tobytes() for rows in members.T])[groups]
            traits[variable].append(groups.tolist())
    found = []
    for cost, columns in zip(costs, traits, strict=True):
        order = np.argsort(cost, kind="stable")
        signatures = list(zip(*columns, strict=True)) or [()] * len(cost)
        ranked = _numbered([signatures[value] for value in order.tolist()])
        found.append((ranked[np.argsort(order)], order[first_members(ranked)]))
    starts = accumulate((Classes(*pair, 0).words for pair in found), initial=0)
    return [Classes(*pair, start) for pair, start in zip(found, starts, strict=False)]


def _numbered(keys: Sequence[object]) -> Ints:
    """Numbers distinct keys in order of appearance."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)
