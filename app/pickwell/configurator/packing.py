"""Lays a network out in the flat arrays that `kernels.space` describes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pickwell.catalog.lowering import Role
from pickwell.configurator.classes import Classes, bit_sets
from pickwell.configurator.constraints import Constraint
from pickwell.configurator.kernels import intervals as op
from pickwell.configurator.kernels.native import Floats, Ints
from pickwell.configurator.kernels.programs import NO_SPAN_YET
from pickwell.configurator.kernels.space import DIVIDING_DEPTHS, MOST_ROWS, UNPROPAGATED, Space
from pickwell.configurator.program import Program, Supply
from pickwell.configurator.rows import Row, column_members
from pickwell.configurator.twins import Twins

MOST_LEVELS = 1_024
"""Beyond this many distinct numbers, a leaf's bounds are rounded outwards to save memory."""

PATIENCE = 300
"""The steps after which a search for costs counts as hard, and turns to means that take longer."""
PATIENT_CLASSES = 2_000
"""A solver that halves variables has half the patience with so many classes, as it gains more by it."""
MANY_CLASSES = 16
ITEMS_PER_SLOT = 128

_GROWING = (
    *("value_class", "value_cost", "cost", "dearest", "representative", "column_variable", "masks"),
    *("row_words", "rows_at", "column_classes", "column_rows", "operation", "left", "right", "third"),
    *("steps", "paths", "column_groups", "groups", "leaf_node", "leaf_numbers", "leaf_classes"),
    *("column_shifts", "stock_at", "leaf_kind"),
)
_GROWING_FLOATS = ("level_low", "level_high", "numbers", "set_items", "low", "high", "leaf_slope")
_STARTS = ("value", "column", "node", "step", "path", "leaf", "level", "set")


class Layout:
    """The arrays that all threads share, and the state before any propagation."""

    def __init__(
        self,
        attribute_count: int,
        first_digit: int,
        classes: Sequence[Classes],
        costs: Sequence[Ints],
        unpriced: int,
        constraints: Sequence[Constraint],
        halving: bool,
        roles: Mapping[int, Role],
        twins: Sequence[Twins],
    ) -> None:
        self._classes = classes
        class_count = sum(len(variable.representatives) for variable in classes)
        self._patience = PATIENCE * PATIENT_CLASSES // (PATIENT_CLASSES + class_count * halving)
        self._pieces: dict[str, list[Any]] = defaultdict(list)
        self._lengths: dict[str, int] = defaultdict(int)
        self._group_count = self._shift_count = self._most_parts = 0
        counts = _counts(classes, costs, constraints, roles, first_digit)
        slots = [slot for group in twins for slot in group.variables]
        tallies, self._first_slot = counts + slots, len(counts)
        self._supplies = np.full((2, len(classes)), -1)
        self._leaf_kinds: dict[bytes, int] = {}
        self._layer_words = max((sum(classes[slot].words for slot in t.variables) for t in twins), default=0)
        self._most_items = len(counts) + ITEMS_PER_SLOT * len(slots)
        self._tally_of = np.full(len(classes), -1)
        self._tally_of[tallies] = np.arange(len(tallies))
        self._words = sum(variable.words for variable in classes)
        self._constraint_words = len(constraints) // 64 + 1
        self.first_at = self._words
        self.active_at = self.first_at + 3 * len(classes)
        self._rows_at = self.active_at + self._constraint_words

        for name in _STARTS:
            self._add(f"{name}_start", [0])
        for variable, cost in zip(classes, costs, strict=True):
            self._add_variable(variable, cost, unpriced)
        watching = np.zeros((len(classes), len(constraints)), dtype=np.bool_)
        for position, constraint in enumerate(constraints):
            watching[list(constraint.scope), position] = True
            self._add_constraint(constraint)

        are_programs = np.array([type(constraint.body) is Program for constraint in constraints], np.bool_)
        self.arrays: dict[str, Any] = {
            **{name: self._joined(name, np.int64) for name in (*_GROWING, *(f"{n}_start" for n in _STARTS))},
            **{name: self._joined(name, np.float64) for name in _GROWING_FLOATS},
            "word_start": np.array([*(variable.first_word for variable in classes), self._words]),
            "watchers": bit_sets(watching, self._constraint_words),
            "tallies": np.array(tallies, dtype=np.int64),
            "tally_of": self._tally_of,
            "tallying": self.constraint_set(
                (watching[counts].any(axis=0) | (watching[slots].sum(axis=0) > 1)) & are_programs
            ),
            "supply_of": self._supplies[0],
            "supply_column": self._supplies[1],
            "is_measure": np.array(
                [roles.get(v) in ("number", "length") for v in range(len(classes))], np.int64
            ),
            "twins": np.append(
                _rings(twins, len(classes)), _rings([t for t in twins if t.under_any_rules], len(classes))
            ),
        }
        self.raw_state = np.concatenate(
            [
                self._joined("domains", np.int64),
                64 * self.arrays["word_start"][:-1],
                np.zeros(len(classes), dtype=np.int64),
                self.arrays["word_start"][1:],
                self.constraint_set(np.ones(len(constraints), dtype=np.bool_)),
                self._joined("rows", np.int64),
                np.full(self._lengths["leaf_node"], NO_SPAN_YET),
                [UNPROPAGATED],
            ]
        )
        self._numbers = {
            "attribute_count": attribute_count,
            "first_digit": first_digit,
            "first_slot": len(counts),
            "tally_count": len(tallies),
            "most_items": self._most_items,
            "variable_count": len(classes),
            "constraint_words": self._constraint_words,
            "many_classes": MANY_CLASSES if halving else class_count,
            "state_size": len(self.raw_state),
            "first_at": self.first_at,
            "count_at": self.first_at + len(classes),
            "end_at": self.first_at + 2 * len(classes),
            "active_at": self.active_at,
            "leaves_at": self._rows_at + self._lengths["rows"],
        }
        self._pieces.clear()
        self._leaf_kinds.clear()

    def constraint_set(self, members: ArrayLike) -> Ints:
        return bit_sets(np.asarray(members, dtype=np.bool_)[None], self._constraint_words)

    def new_space(self) -> Space:
        variables, nodes = len(self._classes), self._lengths["operation"]
        tallies, depths = self.arrays["tallies"], variables + DIVIDING_DEPTHS + 4
        items, sizes = (
            self._most_items,
            [len(self._classes[t].representatives) for t in tallies[: self._first_slot]],
        )
        lengths = {
            ("clock", "charged", "is_barring", "twins_at", "is_wanting", "calls"): 1,
            ("explored", "resume_at", "culprit"): 1,
            (
                "choices",
                "changed_at",
                "weight",
                "guess",
                "next_swap",
                "promising",
                "suffices",
                "wanted",
                "can_swap",
                "cheapest",
            ): variables,
            ("member_start",): variables + 1,
            ("shifts",): self._shift_count,
            ("row_total", "row_least"): 64 * int(self.arrays["row_words"].max(initial=0)),
            ("revised_at", "evaluated_in"): self._lengths["row_words"],
            ("pending", "unverified", "broken"): self._constraint_words,
            (
                "branch_variable",
                "branch_class",
                "branch_constraint",
                "branch_side",
                "outer_part",
                "outer_limit",
                "found_cost",
                "counted_at",
            ): depths,
            ("states",): depths * len(self.raw_state),
            ("part",): depths * self._constraint_words,
            ("found",): depths * variables,
            ("queue",): self._lengths["column_variable"] + self._lengths["rows"] + 1,
            ("asked", "unproven", "unsettled", "union", "candidates", "allowed", "no_classes"): self._words,
            ("rest", "least_rest", "members", "shifted_cost"): self._words * 64,
            ("needed_low", "needed_high", "needed_known", "demand", "factor"): nodes,
            ("group_seen",): self._group_count,
            ("column_class",): self._lengths["column_variable"],
            ("taken", "offer", "offered"): self._most_parts,
            ("counted",): depths * len(tallies),
            ("lp_factor", "lp_leaf", "lp_forgone", "lp_may_excuse"): len(tallies) * MOST_ROWS,
            ("lp_leader",): len(tallies),
            ("lp_layers",): self._layer_words,
            ("lp_variable", "lp_class", "lp_cost", "lp_low", "lp_high", "lp_has_gaps", "lp_best"): items,
            ("lp_status", "lp_value", "lp_reduced"): items + MOST_ROWS,
            ("lp_rows",): items * MOST_ROWS,
            ("lp_excess", "lp_limit", "lp_basis", "lp_weight", "lp_rest"): MOST_ROWS,
            ("lp_inverse",): MOST_ROWS * MOST_ROWS,
            # Each entry takes at least one count away.
            ("lp_trail", "lp_splits"): 3 * (sum(sizes) + items * (len(tallies) - self._first_slot)),
        }
        scratch = {name: np.zeros(length, np.int64) for names, length in lengths.items() for name in names}
        scratch["patience"] = np.full(2, self._patience)
        low, high = self.arrays["low"].copy(), self.arrays["high"].copy()
        return Space(
            self.arrays | self._numbers | scratch | {"low": low, "high": high, "unknown": low > high}
        )

    def _add(self, name: str, items: Any) -> int:
        """Appends to an array, and tells where the items start."""
        start = self._lengths[name]
        self._pieces[name].append(items)
        self._lengths[name] += len(items)
        return start

    def _close(self, starts: str, items: str) -> None:
        self._add(f"{starts}_start", [self._lengths[items]])

    def _joined(self, name: str, dtype: type[np.number[Any]]) -> Any:
        return np.concatenate([np.asarray(piece, dtype=dtype) for piece in self._pieces[name] or [[]]])

    def _add_variable(self, classes: Classes, cost: Ints, unpriced: int) -> None:
        self._add("value_class", classes.of_value + classes.first_bit)
        self._add("value_cost", cost)
        self._close("value", "value_cost")
        cheapest = cost[classes.representatives]
        dearest = cheapest.copy()
        np.maximum.at(dearest, classes.of_value, np.where(cost < unpriced, cost, 0))
        padding = np.zeros(classes.words * 64 - len(cheapest), dtype=np.int64)
        by_class = {"cost": cheapest, "dearest": dearest, "representative": classes.representatives}
        for name, items in by_class.items():
            self._add(name, np.concatenate([items, padding]))
        self._add("domains", classes.bit_sets(np.ones((1, len(cheapest)), dtype=np.bool_)))

    def _add_constraint(self, constraint: Constraint) -> None:
        self._add("column_variable", constraint.scope)
        self._close("column", "column_variable")
        for variable in constraint.scope:
            self._add("column_shifts", [self._shift_count - self._classes[variable].first_bit])
            self._shift_count += len(self._classes[variable].representatives)
        self._add("rows_at", [self._rows_at + self._lengths["rows"]])
        self._add(
            "stock_at",
            [self._add("masks", constraint.body.stock) if isinstance(constraint.body, Supply) else -1],
        )
        if isinstance(constraint.body, Program):
            self._add_program(constraint, constraint.body)
        else:
            self._add_table(constraint, constraint.body)
        self._close("node", "operation")
        self._close("step", "steps")

    def _close_column(self, classes_at: int = 0, rows_at: int = 0, groups_at: int = 0) -> None:
        self._add("column_classes", [classes_at])
        self._add("column_rows", [rows_at])
        self._add("column_groups", [groups_at])
        self._close("path", "paths")
        self._close("leaf", "leaf_node")

    def _add_table(self, constraint: Constraint, rows: Sequence[Row]) -> None:
        words = max(1, -(-len(rows) // 64))
        self._add("row_words", [words])
        self._add("rows", bit_sets(np.ones((1, len(rows)), dtype=np.bool_), words))
        for column, (variable, groups) in enumerate(zip(constraint.scope, constraint.groups, strict=True)):
            classes = self._classes[variable]
            if (constraint, column) not in classes.masks:
                members = column_members(rows, column, int(groups.max(initial=0)) + 1)
                members = members[:, groups[classes.representatives]]
                classes.masks[constraint, column] = classes.bit_sets(members), bit_sets(members.T, words)
            by_row, by_class = classes.masks[constraint, column]
            self._close_column(
                classes_at=self._add("masks", by_row) - classes.first_word,
                rows_at=self._add("masks", by_class) - classes.first_bit * words,
            )

    def _add_program(self, constraint: Constraint, program: Program) -> None:
        self._add("row_words", [0])
        first_set = self._lengths["set_start"] - 1
        for items in program.sets:
            self._add("set_items", items)
            self._close("set", "set_items")
        operations, left, right, third, low, high = map(np.array, zip(*program.nodes, strict=True))
        first = self._add("operation", operations)
        self._add("left", first + left)
        self._add("right", first + right)
        self._add("third", np.where(operations >= op.SUBSET, first_set, first + third))
        self._add("low", low)
        self._add("high", high)
        self._add("steps", first + np.flatnonzero(operations != op.GIVEN))

        if isinstance(program, Supply):
            self._add_supply(constraint, program)
            return
        users = defaultdict(set)
        for position, node in enumerate(program.nodes):
            if node.operation != op.GIVEN:
                for operand in (node.left, node.right, node.third)[: 3 if node.operation == op.IF else 2]:
                    users[operand].add(position)
        for variable, groups in zip(constraint.scope, constraint.groups, strict=True):
            classes, leaves = self._classes[variable], program.leaves[variable]
            for position, numbers in leaves.items():
                if (constraint, position) not in classes.masks:
                    classes.masks[constraint, position] = _leaf(classes, numbers[classes.representatives])
                self._add_leaf(first + position, classes, *classes.masks[constraint, position])
                tally, by_class = self._tally_of[variable], classes.masks[constraint, position][0]
                self._add("leaf_slope", [_slope(numbers) if 0 <= tally < self._first_slot else nan])
                kind = by_class.tobytes() if tally >= self._first_slot else b""
                self._add("leaf_kind", [self._leaf_kinds.setdefault(kind, len(self._leaf_kinds))])
            self._add("paths", [first + position for position in _dependents(set(leaves), users)])
            groups_at = self._add("groups", self._group_count + groups[classes.representatives])
            self._group_count += int(groups.max(initial=0)) + 1
            self._close_column(groups_at=groups_at - classes.first_bit)

    def _add_supply(self, constraint: Constraint, supply: Supply) -> None:
        self._most_parts = max(self._most_parts, len(supply.stock))
        for variable, groups in zip(constraint.scope, constraint.groups, strict=True):
            classes = self._classes[variable]
            parts, by_part = groups[classes.representatives] - 1, np.full(len(supply.stock) + 1, -1)
            self._supplies[:, variable] = self._lengths["stock_at"] - 1, self._lengths["column_classes"]
            by_part[parts] = classes.first_bit + np.arange(len(parts))
            self._close_column(
                self._add("masks", parts) - classes.first_bit, self._add("masks", by_part[:-1])
            )

    def _add_leaf(
        self, node: int, classes: Classes, numbers: Floats, lows: Floats, highs: Floats, below: Ints
    ) -> None:
        self._add("leaf_node", [node])
        self._add("leaf_numbers", [self._add("numbers", numbers) - classes.first_bit])
        self._add("level_low", lows)
        self._add("level_high", highs)
        self._close("level", "level_low")
        self._add("leaf_classes", [self._add("masks", below) - classes.first_word])


def _counts(
    classes: Sequence[Classes],
    costs: Sequence[Ints],
    constraints: Sequence[Constraint],
    roles: Mapping[int, Role],
    first_digit: int,
) -> list[int]:
    """The counts that `kernels.tallies` can work out, and with them the digits that count likewise."""
    if not (counts := [variable for variable, role in roles.items() if role == "count"]):
        return []
    doubtful = {
        variable
        for constraint in constraints
        if isinstance(constraint.body, Program) and constraint.body.may_be_unknown
        for variable, leaves in constraint.body.leaves.items()
        if np.isnan(list(leaves.values())).any()
    }
    return [
        variable
        for variable in (*counts, *range(first_digit, len(classes)))
        if variable not in doubtful and len(classes[variable].representatives) == len(costs[variable])
        if len(steps := {*np.diff(costs[variable]).tolist()}) == 1 and steps.pop() >= 0
    ]


def _slope(numbers: Floats) -> float:
    slope = float(numbers[1] - numbers[0])
    gaps = np.abs(numbers - numbers[0] - slope * np.arange(len(numbers)))
    return slope if gaps.max() <= 1e-15 * np.abs(numbers).max() else nan


def _rings(twins: Sequence[Twins], variable_count: int) -> Ints:
    following = np.arange(variable_count)
    for group in twins:
        following[group.variables] = np.roll(group.variables, 1)
    return following


def _leaf(classes: Classes, numbers: Floats) -> tuple[Floats, Floats, Floats, Ints]:
    """The numbers, the bounds of their levels, and the classes below each level."""
    known = np.flatnonzero(~np.isnan(numbers))
    distinct = np.unique(numbers[known])
    stride = len(distinct) // MOST_LEVELS + 1
    highs = distinct[np.minimum(np.arange(0, len(distinct), stride) + stride, len(distinct)) - 1]
    within = np.zeros((len(highs) + 1, classes.words), dtype=np.int64)
    np.bitwise_or.at(within, (np.searchsorted(highs, numbers[known]) + 1, known >> 6), 1 << (known & 63))
    return numbers, distinct[::stride], highs, np.bitwise_or.accumulate(within).ravel()


def _dependents(nodes: set[int], users: dict[int, set[int]]) -> list[int]:
    found: set[int] = set()
    while nodes:
        nodes = {user for node in nodes for user in users.get(node, ())} - found
        found |= nodes
    return sorted(found)
