"""Turns a product's rules and tables into constraints over its variables."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.expression import Binary, Call, Expression, Operator
from pickwell.catalog.model import Table
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator import rows
from pickwell.configurator.kernels import intervals as op
from pickwell.configurator.kernels.native import Ints
from pickwell.configurator.program import Program, Translator

CLEAN, NOTED = range(2)
"""The values of a flag. While it is clean its rule must be true, and not merely undecided or a warning."""

# Cells to evaluate, and rows to keep, before a rule runs as a program. Bounds serve inequalities well, so
# those get a table only if it is tiny.
_TABLE_LIMITS = {False: (20_000, 64), True: (1_000_000, 4_096)}
_MOST_PREFIXES = 30_000
_MOST_CONJUNCTS = 64
_MIRRORED: dict[Operator, Operator] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Cause(NamedTuple):
    """What a constraint stands for: the position of a rule, table or charge, or else of a variable.

    That of a quantity in slots is the first one. A supply has the first written attribute that shares it.
    """

    kind: Literal["rule", "table", "charge", "stock", "supply", "restriction"]
    position: int


@dataclass(frozen=True, eq=False)
class Constraint:
    cause: Cause
    scope: tuple[int, ...]
    groups: tuple[Ints, ...]
    """For each variable, the group of each value. The constraint cannot tell a group's values apart."""
    body: Program | Sequence[rows.Row]
    """Rows hold sets of groups."""
    second_cause: Cause | None = None
    """For a constraint that follows from two."""


@dataclass(frozen=True)
class Flag:
    """The variable that counts one rule's note."""

    variable: int
    rule: int
    lacks_spec: dict[int, NDArray[np.bool_]]
    """By attribute: the values that lack a spec which the rule reads."""


def group_by(columns: Iterable[NDArray[Any]], size: int) -> Ints:
    """Numbers the distinct combinations across equally long columns."""
    groups = np.zeros(size, dtype=np.int64)
    for column in columns:
        groups = np.unique(groups * size + np.unique(column, return_inverse=True)[1], return_inverse=True)[1]
    return groups


def first_members(groups: Ints) -> Ints:
    return np.unique(groups, return_index=True)[1]


def program_constraint(cause: Cause, program: Program) -> Constraint:
    leaves = [list(numbers.values()) for numbers in program.leaves.values()]
    groups = tuple(group_by(numbers, len(numbers[0])) for numbers in leaves)
    return Constraint(cause, tuple(program.leaves), groups, program)


def flagged(program: Program, flag: int) -> Program:
    """A program that holds if this one is true or the flag is noted."""
    program = program.copy()
    confirmed = program.apply(op.CONFIRMED, program.result)
    program.apply(op.OR, confirmed, program.leaf(flag, np.array([CLEAN, NOTED], dtype=np.float64)))
    return program


class _Piece(NamedTuple):
    """What one conjunct of a rule comes to."""

    conjunct: Expression
    lacks_spec: dict[int, NDArray[np.bool_]]
    blocking: list[Constraint]
    noting: list[Constraint]


class Constraints:
    def __init__(
        self, rulebook: Rulebook, left_out: Collection[int] = (), unowned: "Constraints | None" = None
    ) -> None:
        """A rule that is left out must never be unknown. If it is a warning, it still gets its flag.

        Those of the `unowned` product lend every constraint that the shopper's own parts do not change.
        """
        self._rulebook, self._left_out = rulebook, left_out
        self._pieces: dict[tuple[int, int, int], _Piece] = dict(unowned._pieces) if unowned else {}
        """By rule, flag and place among the rule's conjuncts."""
        self._translator = Translator(rulebook)
        product = rulebook.product
        self._sizes = [len(attribute.values) for attribute in product.attributes]
        self.flags: list[Flag] = []
        self.all: list[Constraint] = []
        positions = {attribute.id: position for position, attribute in enumerate(product.attributes)}
        for position, table in enumerate(product.tables):
            self.all.append(self._from_table(position, table, [positions[id_] for id_ in table.scope]))
        for position in range(len(rulebook.rules)):
            self._add_rule(position)

    def _from_table(self, position: int, table: Table, attributes: list[int]) -> Constraint:
        scope = tuple(dict.fromkeys(attributes))
        tuples: Iterable[tuple[int, ...]] = table.rows
        if len(scope) < len(attributes):
            pairs = (dict.fromkeys(zip(attributes, row, strict=True)) for row in table.rows)
            tuples = [tuple(value for _, value in row) for row in pairs if len(row) == len(scope)]
        sizes = [self._sizes[attribute] for attribute in scope]
        body = (rows.from_allowed if table.allowed else rows.from_forbidden)(tuples, sizes)
        return Constraint(Cause("table", position), scope, tuple(map(np.arange, sizes)), body)

    def _add_rule(self, position: int) -> None:
        parsed, cause = self._rulebook.rules[position], Cause("rule", position)
        blocks = parsed.rule.severity == "error"
        flag = Flag(len(self._sizes) + len(self.flags), position, {})
        if position in self._left_out:
            self.flags += [] if blocks else [flag]
            return
        notes: list[Constraint] = []
        for place, conjunct in enumerate(self._conjuncts(parsed.expression)):
            piece = self._pieces.get(key := (position, flag.variable, place))
            if piece is None or not self._rulebook.reads_alike(conjunct, piece.conjunct):
                piece = self._pieces[key] = self._piece(cause, conjunct, blocks, flag.variable)
            for attribute, lacking in piece.lacks_spec.items():
                flag.lacks_spec[attribute] = flag.lacks_spec.get(attribute, False) | lacking
            self.all += piece.blocking
            notes += piece.noting
        if notes:
            self.flags.append(flag)
            self.all.extend(notes)

    def _piece(self, cause: Cause, conjunct: Expression, blocks: bool, flag: int) -> _Piece:
        program = self._translator.translate(conjunct)
        lacks_spec = {
            at: np.logical_or.reduce(np.isnan([*leaves.values()])) for at, leaves in program.leaves.items()
        }
        piece, whole = _Piece(conjunct, lacks_spec, [], []), program_constraint(cause, program)
        if not whole.scope:
            whole = Constraint(cause, (0,), (np.zeros(self._sizes[0], dtype=np.int64),), program)
        outcomes = self._outcomes(conjunct, whole, program)
        if blocks:
            body = None if outcomes is None else _short_table(outcomes != 0, program)
            piece.blocking.append(
                whole if body is None else Constraint(cause, whole.scope, whole.groups, body)
            )
        if not blocks or (program.may_be_unknown if outcomes is None else np.isnan(outcomes).any()):
            body = None if outcomes is None else _short_table(outcomes == 1, program)
            piece.noting.append(
                program_constraint(cause, flagged(program, flag))
                if body is None
                else _flagged_table(whole, body, flag)
            )
        return piece

    def _outcomes(
        self, expression: Expression, whole: Constraint, program: Program
    ) -> NDArray[np.float64] | None:
        """The rule's result for each combination of groups, unless there are too many."""
        members = [first_members(groups) for groups in whole.groups]
        sizes = [len(values) for values in members]
        is_large = prod(sizes) > _TABLE_LIMITS[program.has_gaps][0] or prod(sizes[:-1]) > _MOST_PREFIXES
        if len(sizes) > 1 and (is_large or len(sizes) > 16):
            return None
        return self._rulebook.evaluator.grid(
            expression, dict(zip(whole.scope, np.ix_(*members), strict=True))
        )

    def _conjuncts(self, expression: Expression) -> list[Expression]:
        """Splits a wide rule at `and`, also after `if ... then`, so that the pieces can become tables."""
        if not isinstance(expression, Binary) or self._translator.scope(expression).bit_count() <= 2:
            return [expression]
        if expression.operator == "and":
            return self._conjuncts(expression.left) + self._conjuncts(expression.right)
        if pieces := self._extremes(expression):
            return [conjunct for piece in pieces for conjunct in self._conjuncts(piece)]
        if expression.operator == "or":
            left, right = self._conjuncts(expression.left), self._conjuncts(expression.right)
            if min(len(left), len(right)) == 1 and 1 < len(left) * len(right) <= _MOST_CONJUNCTS:
                return [Binary("or", first, second) for first in left for second in right]
        return [expression]

    def _extremes(self, comparison: Binary) -> list[Expression]:
        """`max(a, b) <= c` as `a <= c` and `b <= c`, and likewise for its mirror images."""
        operator, left, right = comparison.operator, comparison.left, comparison.right
        if operator not in _MIRRORED:
            return []
        if operator in (">", ">="):
            operator, left, right = _MIRRORED[operator], right, left
        lefts = left.arguments if isinstance(left, Call) and left.function == "max" else (left,)
        rights = right.arguments if isinstance(right, Call) and right.function == "min" else (right,)
        # One missing spec excuses the whole rule, but would excuse only one of the pieces.
        if (
            not 1 < len(lefts) * len(rights) <= _MOST_CONJUNCTS
            or self._translator.translate(comparison).may_be_unknown
        ):
            return []
        return [Binary(operator, first, second) for first in lefts for second in rights]


def _short_table(allowed: NDArray[np.bool_], program: Program) -> list[rows.Row] | None:
    body = rows.from_grid(allowed) if allowed.size else []
    return body if allowed.ndim == 1 or len(body) <= _TABLE_LIMITS[program.has_gaps][1] else None


def _flagged_table(whole: Constraint, body: list[rows.Row], flag: int) -> Constraint:
    everything = [(2 << int(groups.max(initial=0))) - 1 for groups in whole.groups]
    flagged_rows = [(1 << NOTED, *everything), *((1 << CLEAN, *row) for row in body)]
    return Constraint(whole.cause, (flag, *whole.scope), (np.arange(2), *whole.groups), flagged_rows)
