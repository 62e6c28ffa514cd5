"""Constraints on how many units of a value a build may have: the stock, and a shopper's restrictions."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Literal

import numpy as np

from pickwell.catalog.lowering import Variables
from pickwell.catalog.model import NONE_ID, Product
from pickwell.configurator.constraints import Cause, Constraint, program_constraint
from pickwell.configurator.kernels import intervals as op
from pickwell.configurator.kernels.native import Ints
from pickwell.configurator.program import Program, Supply


def shortages(written: Product, variables: Variables, attributes: Sequence[int]) -> Iterator[Constraint]:
    """For attributes that share their stock."""
    stock: dict[str, int] = {}
    counts: dict[str, list[tuple[int, Ints]]] = {}
    pickers: dict[int, list[str | None]] = {}
    """By variable that takes one unit: the part whose stock each value draws on."""
    for position in attributes:
        attribute, own = written.attributes[position], variables.of[position]
        units = {
            place: value.stock for place, value in enumerate(attribute.values) if value.stock is not None
        }
        stock |= {attribute.values[place].id: most for place, most in units.items()}
        yield from _ruled_out("stock", variables, position, units)
        if variables.roles[position] == "count":
            for place in units:
                counted = own[place], np.arange(attribute.most_of_one + 1)
                counts.setdefault(attribute.values[place].id, []).append(counted)
        elif units:
            parts = [None if value.stock is None else value.id for value in attribute.values]
            pickers |= dict.fromkeys(own, [None, *parts] if attribute.quantity else parts)
    cause = Cause("supply", attributes[0])
    for id_, uses in counts.items():
        uses += [
            (variable, np.array([part == id_ for part in parts], np.int64))
            for variable, parts in pickers.items()
        ]
        if len(uses) > 1 and sum(units.max() for _, units in uses) > stock[id_]:
            yield _at_most(cause, uses, stock[id_])
    if scarce := {id_: units for id_, units in stock.items() if 0 < units < len(pickers)}:
        codes: dict[str | None, int] = {id_: code for code, id_ in enumerate(scarce, 1)}
        groups = {id(parts): np.array([codes.get(part, 0) for part in parts]) for parts in pickers.values()}
        supply = Supply(stock=[*scarce.values()])
        supply.constant(1)
        yield Constraint(cause, (*pickers,), tuple(groups[id(parts)] for parts in pickers.values()), supply)


def restricted(variables: Variables, most_units: Mapping[int, Mapping[int, int]]) -> Iterator[Constraint]:
    """`most_units` is by attribute and value."""
    for position, most in most_units.items():
        yield from _ruled_out("restriction", variables, position, most)
        slots, values = variables.of[position], np.arange(-1, len(variables.attributes[position].values))
        for value, units in most.items() if variables.roles[position] == "slot" else ():
            if 0 < units < len(slots):
                uses = [(slot, (values == value).astype(np.int64)) for slot in slots]
                yield _at_most(Cause("restriction", slots[0]), uses, units)


def _ruled_out(
    kind: Literal["stock", "restriction"], variables: Variables, position: int, most: Mapping[int, int]
) -> Iterator[Constraint]:
    """What each variable of an attribute cannot take even on its own."""
    attribute, own, role = variables.attributes[position], variables.of[position], variables.roles[position]
    if role == "count":
        for value, units in most.items():
            if units < attribute.most_of_one and attribute.values[value].id != NONE_ID:
                too_many = (np.arange(attribute.most_of_one + 1) > units).astype(np.int64)
                yield Constraint(Cause(kind, own[value]), (own[value],), (too_many,), [(1,)])
    elif places := [value + (role == "slot") for value, units in most.items() if not units]:
        lacking = np.zeros(len(attribute.values) + (role == "slot"), dtype=np.int64)
        lacking[places] = 1
        yield from (Constraint(Cause(kind, own[0]), (variable,), (lacking,), [(1,)]) for variable in own)


def _at_most(cause: Cause, uses: Sequence[tuple[int, Ints]], most: int) -> Constraint:
    program = Program()
    leaves = [program.leaf(variable, units.astype(np.float64)) for variable, units in uses]
    total = reduce(lambda left, right: program.apply(op.ADD, left, right), leaves)
    program.compare("<=", total, program.constant(most))
    return program_constraint(cause, program)
