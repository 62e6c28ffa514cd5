"""Merges the values that no constraint tells apart."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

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
    constraints: tuple[Constraint, ...]
    """Those on the variable. While they stay the same, so do its classes."""
    masks: dict[tuple[Constraint, int], tuple[NDArray[Any], ...]]
    """What `packing` made of the classes for a table's column or a program's leaf, to be used again."""
    order: Ints
    """The values by cost."""
    first_word: int = 0

    def suit(self, cost: Ints) -> bool:
        return np.array_equal(self.order, np.argsort(cost, kind="stable"))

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


def find_classes(
    costs: Sequence[Ints],
    constraints: Sequence[Constraint],
    unmerged: Container[int],
    earlier: Mapping[int, Classes],
) -> list[Classes]:
    """`earlier` classes, for the same order of costs, are kept where the constraints are the same."""
    watching: list[list[Constraint]] = [[] for _ in costs]
    for constraint in constraints:
        for variable in constraint.scope:
            watching[variable].append(constraint)
    found, first_word = [], 0
    for variable, own in enumerate(map(tuple, watching)):
        if variable in earlier and earlier[variable].constraints == own:
            classes = earlier[variable]
        elif variable in unmerged:
            order = np.argsort(costs[variable], kind="stable")
            masks = earlier[variable].masks if variable in earlier else {}
            kept = {key: masks[key] for key in masks if key[0] in own}
            classes = Classes(np.argsort(order), order, own, kept, order)
        else:
            classes = _classes_of(variable, costs[variable], own)
        found.append(replace(classes, first_word=first_word))
        first_word += classes.words
    return found


def _classes_of(variable: int, cost: Ints, constraints: tuple[Constraint, ...]) -> Classes:
    order = np.argsort(cost, kind="stable")
    traits = np.zeros((len(cost), len(constraints) + 1), dtype=np.int32)
    for trait, constraint in zip(traits.T, constraints, strict=False):
        column = constraint.scope.index(variable)
        groups = constraint.groups[column]
        if not isinstance(constraint.body, Program):
            members = column_members(constraint.body, column, int(groups.max(initial=0)) + 1)
            groups = _numbered([rows.tobytes() for rows in members.T])[groups]
        trait[:] = groups
    ranked = _numbered(traits[order].view(f"V{traits.itemsize * traits.shape[1]}").ravel().tolist())
    return Classes(ranked[np.argsort(order)], order[first_members(ranked)], constraints, {}, order)


def _numbered(keys: Sequence[object]) -> Ints:
    """Numbers distinct keys in order of appearance."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.int64)
