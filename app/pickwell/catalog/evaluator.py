"""Evaluates syntax trees, for one build or for whole grids of values at once.

Everything is a float: true is 1, false is 0, unknown is NaN, and a text or list is its code in a table of
symbols. The operations use only what Python floats and numpy arrays share, so one definition serves both.
"""

import operator
import threading
from collections.abc import Callable, Container, Mapping, Sequence
from copy import copy
from functools import cache, lru_cache, partial
from math import isfinite, log10, nan
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pickwell.catalog.expression import (
    Binary,
    Call,
    Conditional,
    Constant,
    Expression,
    Not,
    Reference,
    children,
    walk,
)
from pickwell.catalog.model import Product, Property
from pickwell.catalog.properties import Kind, Properties, as_items, kind_of

TOLERANCE = 1e-9
"""Numbers this close are equal, so that `500 * 1.1 <= 550` holds as it does on paper."""
EPSILON = 2.0**-52
"""Twice the most that one operation is off by, relative to its result."""
WIDEST_TOLERANCE = 0.01
ROUNDING_LIFT = 1 + 4 * EPSILON
"""Lifts a large number that should end in a half, and fell just short of it."""
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
LARGEST_BASE = 1e70
"""Up to this, no power that the parser accepts overflows."""
COPIED_VALUES = 1_000
"""A list is quicker to read than a view of an array, but takes four times its memory."""

Build = Sequence[int]
"""A value index for each attribute. An open attribute (-1) reads as unknown. Lists are fastest."""

Floats = NDArray[np.float64]
_Operation = Callable[..., Any]


def _operations(where: _Operation) -> dict[str, _Operation]:
    # Adding `0 * x` keeps a result unknown where x is.
    return {
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "/": lambda a, b: a / where(b == 0, nan, b),
        "^": lambda a, b: where((a < 0) | (a > LARGEST_BASE), nan, a) ** b,
        "==": lambda close, a, b: (abs(gap := a - b) <= close) + 0 * abs(gap),
        "!=": lambda close, a, b: (abs(gap := a - b) > close) + 0 * abs(gap),
        "<": lambda close, a, b: ((gap := a - b) < -close) + 0 * gap,
        "<=": lambda close, a, b: ((gap := a - b) <= close) + 0 * gap,
        ">": lambda close, a, b: ((gap := a - b) > close) + 0 * gap,
        ">=": lambda close, a, b: ((gap := a - b) >= -close) + 0 * gap,
        "and": lambda a, b: where((a == 0) | (b == 0), 0.0, a * b),
        "or": lambda a, b: where((a == 1) | (b == 1), 1.0, a + b),
        "not": lambda a: 1 - a,
        "if": lambda test, a, b: where(test == 1, a, where((test == 0) | (a == b), b, nan)),
        "min": lambda a, b: where(a < b, a, b) + 0 * a,
        "max": lambda a, b: where(a > b, a, b) + 0 * a,
        "round": lambda a: where(a < 0, -1, 1) * ((abs(a) * ROUNDING_LIFT + 0.5 + TOLERANCE) // 1),
    }


_ON_FLOATS = _operations(lambda test, a, b: a if test else b)
ON_ARRAYS = _operations(np.where)


class _Extent(NamedTuple):
    """Bounds on the size of an expression's results over all builds, and on their rounding error."""

    largest: float = 1.0
    error: float = 0.0
    """The most by which floats may miss the result on paper. Whole numbers are exact."""
    smallest: float = 1.0
    """Apart from 0; known for a constant or a column."""

    @classmethod
    def of(cls, numbers: Floats) -> "_Extent":
        sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
        largest = float(sizes.max(initial=0))
        return cls(largest, EPSILON * largest * bool((sizes % 1).any()), float(sizes.min(initial=1)))


class Evaluator:
    def __init__(self, product: Product, properties: Properties | None = None) -> None:
        self.properties = properties or Properties(product)
        self.positions = {attribute.id: position for position, attribute in enumerate(product.attributes)}
        self._symbols: list[Property] = []
        self._codes: dict[object, float] = {}
        self._columns: dict[Reference, Floats] = {}
        self._references: dict[tuple[int, str], Reference] = {}
        self._lists: dict[Reference, Sequence[float]] = {}
        self._extents: dict[Constant | Reference, _Extent] = {}
        self._lock = threading.Lock()
        self._lender: Evaluator | None = None
        self._own: Container[Reference] = ()

    def revised(self, properties: Properties, changed: Container[Reference]) -> Self:
        """For a product that differs only in the `changed` columns. The others are worked out once, here."""
        after = copy(self)
        after.properties, after._lender, after._own = properties, self, changed
        after._columns, after._references, after._lists, after._extents = {}, {}, {}, {}
        return after

    def column(self, reference: Reference) -> Floats:
        """A property of each value of an attribute. Equal texts and lists have equal codes."""
        return self._padded(reference)[:-1]

    def compile(self, expression: Expression) -> Callable[[Build], float]:
        """A fast function of one build. For a rule it gives 1.0 (holds), 0.0 (fails) or NaN (not checked)."""
        return self._compile(expression, on_arrays=False)

    def grid(self, expression: Expression, indices: Mapping[int, ArrayLike]) -> Floats:
        """The expression over arrays of value indices, by attribute position, which broadcast together.

        `{0: a[:, None], 3: b[None, :]}` gives a table; equally long arrays give one result per build.
        """
        return self.compile_grid(expression)(indices)

    def compile_grid(self, expression: Expression) -> Callable[[Mapping[int, ArrayLike]], Floats]:
        """`grid`, for an expression that is evaluated often."""
        with np.errstate(all="ignore"):
            function = self._compile(expression, on_arrays=True)

        def grid(indices: Mapping[int, ArrayLike]) -> Floats:
            with np.errstate(all="ignore"):
                result = function(indices)
            shape = np.broadcast_shapes(*map(np.shape, indices.values()))
            return np.broadcast_to(np.asarray(result, dtype=np.float64), shape)

        return grid

    def reader(self, expression: Expression) -> Callable[[Build], Property]:
        """Like `compile`, but gives ordinary values: a number, bool, text, list, or `None` if unknown."""
        # On first use: most figures of messages are never shown, and each costs a column.
        function, kind = cache(partial(self.compile, expression)), self.kind(expression)
        return lambda build: self.decode(function()(build), kind)

    def decode(self, result: float, kind: Kind) -> Property:
        if not isfinite(result):
            return None
        if kind in ("text", "list"):
            return self._symbols[int(result)]
        if kind == "yes/no":
            return result == 1
        result = round(result, 9 if abs(result) < 1e6 else max(0, 14 - int(log10(abs(result)))))
        return int(result) if result % 1 == 0 and abs(result) < 2**53 else result

    def kind(self, expression: Expression) -> Kind:
        match expression:
            case Constant(value):
                return kind_of(value)
            case Reference(attribute, name):
                return self.properties.kinds(attribute).get(name, "missing")
            case Conditional(_, then, otherwise):
                kinds: set[Kind] = {self.kind(then), self.kind(otherwise)} - {"missing"}
                return "number" if len(kinds) > 1 else next(iter(kinds), "missing")
            case Call() | Binary("+" | "-" | "*" | "/" | "^"):
                return "number"
        return "yes/no"

    def tolerance(self, comparison: Binary) -> float:
        """How close its sides must be to count as equal. Large figures carry larger rounding errors."""
        error = self._extent(comparison.left).error + self._extent(comparison.right).error
        return min(error, WIDEST_TOLERANCE) if error > TOLERANCE else TOLERANCE

    def is_whole(self, comparison: Binary) -> bool:
        """Whether both sides are surely whole numbers."""
        has_power = any(isinstance(node, Binary) and node.operator == "^" for node in walk(comparison))
        return not (has_power or self._extent(comparison.left).error or self._extent(comparison.right).error)

    def _extent(self, expression: Expression) -> _Extent:
        match expression:
            case Constant() | Reference():
                if expression not in self._extents:
                    numbers = (
                        self.column(expression)
                        if isinstance(expression, Reference)
                        else np.array([self._encode(expression.value)])
                    )
                    self._extents[expression] = _Extent.of(numbers)
                return self._extents[expression]
            case Binary("+" | "-" | "*" | "/" as sign, left, right):
                a, b = self._extent(left), self._extent(right)
                if sign == "/":
                    largest = a.largest / b.smallest
                    return _Extent(largest, a.error / b.smallest + 2 * EPSILON * largest)
                largest = a.largest * b.largest if sign == "*" else a.largest + b.largest
                error = a.error * b.largest + b.error * a.largest if sign == "*" else a.error + b.error
                return _Extent(largest, error and error + EPSILON * largest)
            case Call("round", (operand,)):
                return _Extent(self._extent(operand).largest + 1)
            case Call() | Conditional():
                largests, errors, _ = zip(*map(self._extent, children(expression)), strict=True)
                return _Extent(max(largests), max(errors))
        return _Extent()

    def _compile(self, expression: Expression, on_arrays: bool) -> Callable[[Any], Any]:
        operations = ON_ARRAYS if on_arrays else _ON_FLOATS
        part = partial(self._compile, on_arrays=on_arrays)
        match expression:
            case Constant(value):
                code = self._encode(value)
                return lambda build: code
            case Reference():
                column, position = self._lookup(expression, on_arrays)
                return lambda build: column[build[position]]
            case Binary("+", left, Reference() as right):
                # Sums over many parts have many of these, and calls are most of their cost.
                before, (addends, at) = part(left), self._lookup(right, on_arrays)
                return lambda build: before(build) + addends[build[at]]
            case Not(operand) | Call("round", (operand,)):
                unary, only = operations["not" if isinstance(expression, Not) else "round"], part(operand)
                return lambda build: unary(only(build))
            case Binary(name, left, right):
                apply = self._membership(left, right, on_arrays) if name == "in" else operations[name]
                if name in COMPARISONS:
                    apply = partial(apply, self.tolerance(expression))
                first, second = part(left), part(right)
                return lambda build: apply(first(build), second(build))
            case Conditional(condition, then, otherwise):
                choose, test, yes, no = operations["if"], part(condition), part(then), part(otherwise)
                return lambda build: choose(test(build), yes(build), no(build))
        better, (head, *rest) = operations[expression.function], map(part, expression.arguments)

        def extreme(build: Any) -> Any:
            result = head(build)
            for argument in rest:
                result = better(result, argument(build))
            return result

        return extreme

    def _lookup(self, reference: Reference, on_arrays: bool) -> tuple[Floats | Sequence[float], int]:
        column = self._padded(reference) if on_arrays else self._list(reference)
        return column, self.positions[reference.attribute]

    def _membership(self, left: Expression, right: Expression, on_arrays: bool) -> _Operation:
        left_kind, right_kind = self.kind(left), self.kind(right)

        def items(code: float, kind: Kind) -> frozenset[str] | None:
            spec = self.decode(code, kind)
            return None if spec is None else frozenset(as_items(spec))

        def within(wanted: frozenset[str] | None, offered: frozenset[str] | None) -> float:
            return nan if wanted is None or offered is None else float(wanted <= offered)

        def over_arrays(a: Floats, b: Floats) -> Floats:
            (codes_a, rows), (codes_b, columns) = (np.unique(x, return_inverse=True) for x in (a, b))
            offers = [items(code, right_kind) for code in codes_b.tolist()]
            wishes = [items(code, left_kind) for code in codes_a.tolist()]
            table = np.array([[within(wish, offer) for offer in offers] for wish in wishes], dtype=np.float64)
            table = table.reshape(len(wishes), len(offers))
            return table[rows.reshape(np.shape(a)), columns.reshape(np.shape(b))]

        @lru_cache(maxsize=4096)
        def over_floats(a: float, b: float) -> float:
            return within(items(a, left_kind), items(b, right_kind))

        return over_arrays if on_arrays else over_floats

    def _shared(self, reference: Reference) -> Reference:
        """The slots of a quantity have the very same values, so one column serves them all."""
        values = self.properties.attributes[reference.attribute].values
        return self._references.setdefault((id(values), reference.property), reference)

    def _padded(self, reference: Reference) -> Floats:
        """The column with NaN appended, which is where the index of an open attribute lands."""
        if self._lender and reference not in self._own:
            return self._lender._padded(reference)
        if (reference := self._shared(reference)) not in self._columns:
            specs = self.properties.column(reference.attribute, reference.property)
            codes = {spec: self._encode(spec) for spec in dict.fromkeys(specs)}
            self._columns[reference] = np.array([*map(codes.__getitem__, specs), nan], dtype=np.float64)
        return self._columns[reference]

    def _list(self, reference: Reference) -> Sequence[float]:
        if (reference := self._shared(reference)) not in self._lists:
            column = self._padded(reference)
            self._lists[reference] = column.data if len(column) > COPIED_VALUES else column.tolist()
        return self._lists[reference]

    def _encode(self, spec: Property) -> float:
        if not isinstance(spec, str | tuple):
            return nan if spec is None else float(spec)
        key = spec if isinstance(spec, str) else frozenset(spec)
        if key not in self._codes:
            with self._lock:
                self._symbols.append(spec)
                self._codes.setdefault(key, float(len(self._symbols) - 1))
        return self._codes[key]
