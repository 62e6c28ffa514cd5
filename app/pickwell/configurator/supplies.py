"""Constraints on how many units of a value a build may have: the stock, and a shopper's restrictions."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Literal

import numpy as np

from pickwell.catalog.lowering import Variables
from pickwell.catalog.model import Product
from pickwell.configurator.constraints import Cause, Constraint, program_constraint
from pickwell.configurator.kernels import intervals as op
from pickwell.configurator.program import Program


def shortages(
    written: Product, lowered: Product, variables: Variables, attributes: Sequence[int]
) -> Iterator[Constraint]:
    """For attributes that share their stock."""
    pickers: list[int] = []
    users: dict[str, list[tuple[int, np.ndarray]]] = {}
    stocks: dict[str, int] = {}
    for attribute in attributes:
        values, own = written.attributes[attribute].values, variables.of[attribute]
        stock = {place: value.stock for place, value in enumerate(values) if value.stock is not None}
        yield from _capped("stock", lowered, variables, attribute, stock, shared=True)
        if variables.roles[attribute] == "count":
            for place, units in stock.items():
                counts = np.arange(len(lowered.attributes[own[place]].values))
                users.setdefault(values[place].id, []).append((own[place], counts))
                stocks[values[place].id] = units
            continue
        for variable in own:
            pickers.append(variable)
            if len(pickers) > 1 and (program := _units_program(lowered, pickers)):
                yield program_constraint(Cause("stock", own[0]), program)
    for id_, counted in users.items():
        for variable in pickers:
            uses = [v.id == id_ and v.stock is not None for v in lowered.attributes[variable].values]
            counted.append((variable, np.array(uses)))
        if len(counted) > 1:
            yield _at_most(Cause("stock", counted[0][0]), counted, stocks[id_])


def restricted(
    lowered: Product, variables: Variables, most: Mapping[int, Mapping[int, int]]
) -> Iterator[Constraint]:
    for attribute, units in most.items():
        yield from _capped("restriction", lowered, variables, attribute, units, shared=False)


def _capped(
    kind: Literal["stock", "restriction"],
    lowered: Product,
    variables: Variables,
    attribute: int,
    most: Mapping[int, int],
    shared: bool,
) -> Iterator[Constraint]:
    own, role = variables.of[attribute], variables.roles[attribute]
    if role == "count":
        for value, units in most.items():
            too_many = (np.arange(len(lowered.attributes[own[value]].values)) > units).astype(np.int64)
            if too_many.any():
                yield Constraint(Cause(kind, own[value]), (own[value],), (too_many,), [(1,)])
        return
    lacking = np.zeros(len(lowered.attributes[own[0]].values), dtype=np.int64)
    lacking[[value + (role == "slot") for value, units in most.items() if not units]] = 1
    for variable in own if lacking.any() else ():
        yield Constraint(Cause(kind, own[0]), (variable,), (lacking,), [(1,)])
    for value, units in () if shared else most.items():
        if 0 < units < len(own):
            yield _at_most(
                Cause(kind, own[0]), [(v, np.arange(len(lacking)) == value + 1) for v in own], units
            )


def _at_most(cause: Cause, uses: Sequence[tuple[int, np.ndarray]], most: int) -> Constraint:
    program = Program()
    leaves = [program.leaf(variable, units.astype(np.float64)) for variable, units in uses]
    program.compare("<=", reduce(lambda a, b: program.apply(op.ADD, a, b), leaves), program.constant(most))
    return program_constraint(cause, program)


def _units_program(product: Product, attributes: list[int]) -> Program | None:
    """The last of these attributes may take a part only if the others leave a unit of it."""
    values = product.attributes[attributes[-1]].values
    scarce = {value.id: value.stock for value in values if 0 < (value.stock or 0) < len(attributes)}
    if not scarce:
        return None
    codes = {id_: code for code, id_ in enumerate(scarce)}
    program = Program()
    *others, last = (
        program.leaf(
            attribute,
            np.array(
                [
                    -1 if v.stock is None else codes.get(v.id, -1)
                    for v in product.attributes[attribute].values
                ],
                float,
            ),
        )
        for attribute in attributes
    )
    taken = reduce(
        lambda total, unit: program.apply(op.ADD, total, unit),
        [program.compare("==", other, last) for other in others],
    )
    units = np.array([scarce.get(value.id, len(attributes)) for value in values], dtype=np.float64)
    program.compare("<", taken, program.leaf(attributes[-1], units))
    return program
