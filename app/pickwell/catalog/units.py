"""Sums and tests over all units of a quantity, written out over its variables."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations
from math import isnan
from typing import Literal

import numpy as np

from pickwell.catalog.evaluator import Evaluator
from pickwell.catalog.expression import (
    Binary,
    Call,
    Conditional,
    Constant,
    Expression,
    Not,
    Reference,
    joined,
    references,
    rewritten,
)
from pickwell.catalog.lowering import Variable, source_of, variable_count
from pickwell.catalog.model import NONE, NONE_ID, Attribute, Product
from pickwell.catalog.properties import AMOUNT, BUILT_IN, Properties, read_property
from pickwell.catalog.terms import RuleError, Term

Fold = Literal["sum", "min", "max", "all", "any", "same"]
ZERO, TRUE, FALSE, UNKNOWN = Constant(0), Constant(True), Constant(False), Constant(None)
_NODES_PER_UNIT = 5


def is_filled(variable: str) -> Expression:
    return Binary("!=", Reference(variable, "id"), Constant(NONE_ID))


class Units:
    """Over a product that is not lowered, a fold gives only an outline: which specs it reads, and as what."""

    def __init__(
        self, product: Product, properties: Properties, owned: Collection[tuple[str, str]] = ()
    ) -> None:
        self._properties, self._written = properties, properties.written
        self.owned: dict[str, tuple[str, ...]] = {}
        """By attribute: the ids of the shopper's parts."""
        for attribute, id_ in sorted(owned):
            self.owned[attribute] = (*self.owned.get(attribute, ()), id_)
        self.variables: dict[str, list[Variable]] = {}
        """By quantity: from its first value or slot on."""
        for variable in reversed(product.attributes):
            if isinstance(variable, Variable) and variable.source.quantity:
                self.variables.setdefault(variable.source.id, []).append(variable)
        self._places: dict[str, dict[str, int]] = {}
        self._evaluators: dict[str, Evaluator] = {}

    def fold(self, function: Fold, term: Term) -> Term:
        """Applies the function to `term` over every unit of the quantity `term.each`."""
        assert term.each is not None
        source = self._written[term.each]
        is_own = not term.spread and all(read.attribute == source.id for read in references(term.node))
        if function in ("min", "max", "same") and not is_own:
            raise RuleError(f"{function}() over {source.id} can read nothing but {source.id} itself.")
        if source.id not in self.variables:
            # `count(drives)` folds a constant, but its outline must still read the quantity.
            node = _outline(function, is_filled(source.id) if term.node == TRUE else term.node)
        else:
            uses_numbers = function in ("min", "max") or self.variables[source.id][0].role == "count"
            numbers = self._numbers(source, term.node) if is_own and uses_numbers else None
            is_needed = bool(source.quantity and source.quantity.least and not source.show_if)
            has_unit = is_needed and source.id not in self.owned
            node = _written_out(function, self.variables[source.id], term.node, numbers, has_unit)
        spread = variable_count(source) * (term.size + term.spread + _NODES_PER_UNIT)
        kind: Literal["number", "yes/no"] = "number" if function in ("sum", "min", "max") else "yes/no"
        return Term(node, kind, "", term.depth + 1, term.size + 1, spread=spread)

    def has(self, attribute: str, value: str) -> Term:
        """As `any(attribute == value)`, but in constant time where the value has a variable."""
        term = Term(Binary("==", Reference(attribute, "id"), Constant(value)), "yes/no", each=attribute)
        variables = self.variables.get(attribute)
        if variables is None:
            return replace(term, each=None, spread=_NODES_PER_UNIT)
        if variables[0].role == "slot":
            return self.fold("any", term)
        if attribute not in self._places:
            self._places[attribute] = {part.id: at for at, part in enumerate(self._written[attribute].values)}
        place = self._places[attribute].get(value)
        node = FALSE if place is None else is_filled(variables[place].id)
        return Term(node, "yes/no", spread=_NODES_PER_UNIT)

    def if_bought(self, reference: Reference) -> Expression:
        """As `reference`, but a part that the shopper owns reads as left out."""
        variable = self._properties.attributes[reference.attribute]
        if not (owned := self.owned.get(source_of(variable).id)):
            return reference
        kind = self._properties.kinds(variable.id).get(reference.property, "number")
        absent = Constant(read_property(NONE, reference.property, kind))
        if isinstance(variable, Variable) and variable.role == "count":
            return absent if variable.source.values[variable.place].id in owned else reference
        return Conditional(Binary("in", Reference(variable.id, "id"), Constant(owned)), absent, reference)

    def _numbers(self, source: Attribute, body: Expression) -> list[float]:
        """The body's result for each of the quantity's values."""
        if source.id not in self._evaluators:
            self._evaluators[source.id] = Evaluator(Product("", (source,)), self._properties)
        numbers = self._evaluators[source.id].grid(body, {0: np.arange(len(source.values))})
        return list(np.where(np.isfinite(numbers), numbers, np.nan).tolist())


def of_unit(body: Expression, variable: Variable) -> Expression:
    """What `body` says of the units that one variable holds, if it holds any."""

    def read(reference: Reference) -> Expression:
        if reference.attribute != variable.source.id:
            return reference
        if variable.role == "count" and reference.property in BUILT_IN:
            return Constant(getattr(variable.source.values[variable.place], reference.property))
        return Reference(variable.id, reference.property)

    return rewritten(body, read)


def _outline(function: Fold, body: Expression) -> Expression:
    if function == "same":
        return Binary("==", body, body)
    return Binary("and", TRUE, body) if function in ("all", "any") else Binary("+", ZERO, body)


def _written_out(
    function: Fold,
    variables: Sequence[Variable],
    body: Expression,
    numbers: list[float] | None,
    has_unit: bool,
) -> Expression:
    """`numbers` has the body's result for each value, if that depends on nothing else."""
    is_counted = variables[0].role == "count"
    pieces: list[tuple[str, Expression]]
    if is_counted and numbers is not None:
        # A variable that cannot change the result stays out of it, which keeps rules narrow.
        idle = {"sum": 0, "any": 0, "all": 1}.get(function)
        pieces = [
            (variable.id, UNKNOWN if isnan(number) else Constant(number))
            for variable, number in zip(variables, numbers, strict=True)
            if number != idle
        ]
    else:
        pieces = [(variable.id, of_unit(body, variable)) for variable in variables]
    match function:
        case "all":
            return joined(
                "and", [Binary("or", Not(is_filled(id_)), piece) for id_, piece in pieces] or [TRUE]
            )
        case "any":
            return joined("or", [Binary("and", is_filled(id_), piece) for id_, piece in pieces] or [FALSE])
        case "same":
            return _one_kind(pieces) if is_counted else _equal_pairs(pieces)
        case "sum":
            if is_counted:
                pieces = [(id_, Binary("*", Reference(id_, AMOUNT), piece)) for id_, piece in pieces]
            return joined("+", [ZERO, *(Conditional(is_filled(id_), piece, ZERO) for id_, piece in pieces)])
    # An empty variable stands in with a number that cannot win. With no units at all, the result is 0.
    known = [number for number in numbers or () if not isnan(number)]
    neutral = min([0, *known]) if function == "max" else max([0, *known])
    extreme = Call(function, tuple(Conditional(is_filled(id_), p, Constant(neutral)) for id_, p in pieces))
    if neutral == 0 or has_unit:
        return extreme
    return Conditional(joined("or", [is_filled(id_) for id_, _ in pieces]), extreme, ZERO)


def _one_kind(pieces: Sequence[tuple[str, Expression]]) -> Expression:
    """`same` over counts, whose results are constants: at most one result is present."""
    kinds: dict[Expression, list[Expression]] = {}
    for id_, piece in pieces:
        kinds.setdefault(piece, []).append(is_filled(id_))
    unknown = Binary("or", Not(joined("or", kinds.pop(UNKNOWN, [FALSE]))), UNKNOWN)
    present = joined("+", [ZERO, *(joined("or", alike) for alike in kinds.values())])
    return Binary("and", Binary("<=", present, Constant(1)), unknown)


def _equal_pairs(pieces: Sequence[tuple[str, Expression]]) -> Expression:
    """`same` over slots: any two that are filled agree."""
    # The solver keeps a column of numbers for each node that is not the same object.
    filled = [(is_filled(id_), piece) for id_, piece in pieces]
    pairs: list[Expression] = [
        Binary("or", Not(Binary("and", one, other)), Binary("==", first, second))
        for (one, first), (other, second) in combinations(filled, 2)
    ]
    return joined("and", pairs or [TRUE])
