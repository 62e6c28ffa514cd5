"""Turns a rule's syntax tree into the flat program that the interval kernel runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf, isfinite, nan, nextafter
from typing import NamedTuple

import numpy as np

from pickwell.catalog.evaluator import ROUNDING_LIFT, TOLERANCE
from pickwell.catalog.expression import Binary, Call, Conditional, Expression, Not, Reference, children
from pickwell.catalog.properties import Kind, as_items
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.kernels import intervals as op
from pickwell.configurator.kernels.native import Floats

_OPERATIONS = {
    "+": op.ADD,
    "-": op.SUBTRACT,
    "*": op.MULTIPLY,
    "/": op.DIVIDE,
    "and": op.AND,
    "or": op.OR,
    "min": op.MIN,
    "max": op.MAX,
}
_TEXT_ITEM = 1e200
"""Sets hold numbers. A text gets a multiple of this, far from any number that a rule computes."""


class Node(NamedTuple):
    operation: int
    left: int = 0
    right: int = 0
    third: int = 0
    low: float = 0.0
    high: float = 0.0


@dataclass
class Program:
    """Operands precede their users, and the last node is the result."""

    nodes: list[Node] = field(default_factory=list)
    leaves: dict[int, dict[int, Floats]] = field(default_factory=dict)
    """By variable and node: a number for each of the variable's values."""
    sets: list[tuple[float, ...]] = field(default_factory=lambda: [(nan,)])
    has_gaps: bool = False
    """Whether it tests equality or membership, on which bounds say little."""
    may_be_unknown: bool = False

    def copy(self) -> "Program":
        leaves = {variable: dict(nodes) for variable, nodes in self.leaves.items()}
        return Program(list(self.nodes), leaves, self.sets, self.has_gaps, self.may_be_unknown)

    @property
    def result(self) -> int:
        return len(self.nodes) - 1

    def apply(self, operation: int, left: int, right: int | None = None, third: int = 0) -> int:
        self.nodes.append(Node(operation, left, left if right is None else right, third))
        self.may_be_unknown |= operation == op.DIVIDE
        return self.result

    def interval(self, low: float, high: float) -> int:
        self.nodes.append(Node(op.GIVEN, low=low, high=high))
        return self.result

    def constant(self, number: float) -> int:
        self.may_be_unknown |= not isfinite(number)
        return self.interval(number, number) if isfinite(number) else self.interval(inf, -inf)

    def leaf(self, variable: int, numbers: Floats) -> int:
        known = np.isfinite(numbers)
        self.may_be_unknown |= not known.all()
        self.leaves.setdefault(variable, {})[self.interval(0, 0)] = np.where(known, numbers, nan)
        return self.result

    def negate(self, operand: int) -> int:
        return self.apply(op.SUBTRACT, self.constant(1), operand)

    def compare(self, operator: str, left: int, right: int, close: float = TOLERANCE) -> int:
        if operator == "!=":
            return self.negate(self.compare("==", left, right, close))
        self.has_gaps |= operator == "=="
        gaps = {
            "==": (-close, close),
            "<": (-inf, nextafter(-close, -inf)),
            "<=": (-inf, close),
            ">": (nextafter(close, inf), inf),
            ">=": (-close, inf),
        }
        return self.apply(op.WITHIN, self.apply(op.SUBTRACT, left, right), self.interval(*gaps[operator]))


@dataclass
class Supply(Program):
    """A constraint's groups are 0 for a value that is not scarce, and else one more than its part."""

    stock: Sequence[int] = ()


class Translator:
    """Each largest piece that reads one attribute becomes a leaf, worked out by the rulebook's evaluator."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook
        self._evaluator = rulebook.evaluator
        self._scopes: dict[int, tuple[Expression, int]] = {}
        self._items: dict[str, float] = {}

    def translate(self, expression: Expression) -> Program:
        self._program = Program()
        self._nodes: dict[object, int] = {}
        self._set_positions: dict[frozenset[str], int] = {}
        self._node(expression)
        return self._program

    def scope(self, expression: Expression) -> int:
        """The attributes that it reads, as a bit set."""
        # Keyed by identity, since hashing a tree takes as long as the tree is large.
        if id(expression) not in self._scopes:
            scope = 1 << self._rulebook.scope(expression)[0] if isinstance(expression, Reference) else 0
            for child in children(expression):
                scope |= self.scope(child)
            self._scopes[id(expression)] = expression, scope
        return self._scopes[id(expression)][1]

    def _node(self, expression: Expression, items_of: Kind | None = None) -> int:
        """With `items_of`, the node gives the position of a set rather than a code or number."""
        key = (expression if isinstance(expression, Reference) else id(expression), items_of)
        if key not in self._nodes:
            is_leaf = self.scope(expression).bit_count() <= 1
            self._nodes[key] = (
                self._leaf(expression, items_of) if is_leaf else self._step(expression, items_of)
            )
        return self._nodes[key]

    def _leaf(self, expression: Expression, items_of: Kind | None) -> int:
        attribute = self.scope(expression).bit_length() - 1
        if attribute < 0:
            numbers = np.array([self._evaluator.compile(expression)([])])
        else:
            values = np.arange(len(self._rulebook.product.attributes[attribute].values))
            numbers = self._evaluator.grid(expression, {attribute: values})
        if items_of is not None:
            codes, positions = np.unique(numbers, return_inverse=True)
            numbers = np.array([self._set(code, items_of) for code in codes.tolist()])[positions]
        return self._program.constant(numbers[0]) if attribute < 0 else self._program.leaf(attribute, numbers)

    def _step(self, expression: Expression, items_of: Kind | None) -> int:
        program = self._program
        match expression:
            case Conditional(condition, then, otherwise):
                branches = self._node(then, items_of), self._node(otherwise, items_of)
                return program.apply(op.IF, *branches, third=self._node(condition))
            case Binary("in", left, right):
                return self._membership(left, right)
        operands = [self._node(child) for child in children(expression)]
        match expression:
            case Not():
                return program.negate(operands[0])
            case Binary(operator) if operator not in _OPERATIONS:
                # Between whole numbers, any margin gives the same truth, and a wide one survives rounding.
                is_wide = operator in ("<", ">") and self._evaluator.is_whole(expression)
                close = 0.5 if is_wide else self._evaluator.tolerance(expression)
                return program.compare(operator, operands[0], operands[1], close)
            case Call("round"):
                lifted = program.apply(op.MULTIPLY, operands[0], program.constant(ROUNDING_LIFT))
                return program.apply(op.ROUND, lifted)
            case Binary(name) | Call(name):
                return self._fold(_OPERATIONS[name], operands)
        raise TypeError(expression)

    def _fold(self, operation: int, operands: list[int]) -> int:
        if len(operands) <= 2:
            return self._program.apply(operation, *operands)
        halves = operands[: len(operands) // 2], operands[len(operands) // 2 :]
        return self._fold(
            operation, [self._fold(operation, half) if half[1:] else half[0] for half in halves]
        )

    def _membership(self, left: Expression, right: Expression) -> int:
        operation, operands = op.SUBSET, []
        for side, mark in ((left, op.LEFT_IS_NUMBER), (right, op.RIGHT_IS_NUMBER)):
            kind = self._evaluator.kind(side)
            is_computed = kind == "number" and self.scope(side).bit_count() > 1
            operation += mark * is_computed
            operands.append(self._node(side, None if is_computed else kind))
        self._program.has_gaps = True
        return self._program.apply(operation, *operands)

    def _set(self, code: float, kind: Kind) -> float:
        spec = self._evaluator.decode(code, kind)
        if spec is None:
            return nan
        items = frozenset(as_items(spec))
        if items not in self._set_positions:
            self._set_positions[items] = len(self._program.sets)
            self._program.sets.append(tuple(map(self._item, items)))
        return self._set_positions[items]

    def _item(self, text: str) -> float:
        if text not in self._items:
            try:
                number = float(text)
            except ValueError:
                number = nan
            is_number = abs(number) < _TEXT_ITEM and as_items(number) == (text,)
            self._items[text] = number if is_number else _TEXT_ITEM * (len(self._items) + 1)
        return self._items[text]
