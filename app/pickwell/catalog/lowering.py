"""From the product as its owner wrote it to one whose attributes are the solver's variables.

| Written | Variables |
|---|---|
| One of several values | The attribute itself |
| A number | One, with a value for each step |
| A text | One, for its length |
| A quantity from a short list | One for each value: its count |
| A quantity from a long list | One for each unit: a slot, which holds any value or none |

Whatever can be empty has "none" for that. The variables of a quantity stand in reverse, so that of two
equal builds, file order prefers the one with the earlier values.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pickwell.base import limits
from pickwell.catalog.model import NONE_ID, Attribute, Product, Value
from pickwell.catalog.properties import ABSENT, AMOUNT, property_kinds

OPEN = -1

Choices = NDArray[np.int32]
"""A value index for each variable, or `OPEN`. A build is one with nothing open."""
Pins = dict[int, int]
"""Selections that can be given up one by one: a value index by variable, or a count by `Variables.key`."""
Role = Literal["choice", "number", "length", "count", "slot"]

SHORT_LIST, LONG_LIST, FEW_UNITS, VALUES_PER_SLOT = 12, 1_000, 16, 3
_KEYS_PER_ATTRIBUTE = limits.VALUES_PER_ATTRIBUTE + 1
OTHERS = _KEYS_PER_ATTRIBUTE - 1
"""In place of a value: all those of a quantity that are not named. Its count can only be pinned to 0."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Variable(Attribute):
    source: Attribute
    role: Role
    place: int = 0
    """Which value of the source it counts, or which slot it is."""


def role_of(attribute: Attribute) -> Role:
    """How a written attribute is lowered. Counts have no symmetry, but a search pays for each variable."""
    if (quantity := attribute.quantity) is None:
        return "number" if attribute.number else "choice" if attribute.max_length is None else "length"
    values, most = len(attribute.values), attribute.most_units
    saves_variables = values > SHORT_LIST and values >= VALUES_PER_SLOT * most
    is_long = values > LONG_LIST or (saves_variables and most <= FEW_UNITS and quantity.most_each != 1)
    return "slot" if is_long and most < values else "count"


def variable_count(attribute: Attribute) -> int:
    role = role_of(attribute)
    return len(attribute.values) if role == "count" else attribute.most_units if role == "slot" else 1


def value_count(attribute: Attribute) -> int:
    """Of all its variables together."""
    if attribute.kind == "choice":
        return len(attribute.values)
    if attribute.number:
        return attribute.number.count
    each = attribute.most_of_one if role_of(attribute) == "count" else attribute.max_length
    return variable_count(attribute) * ((len(attribute.values) if each is None else each) + 1)


def source_of(variable: Attribute) -> Attribute:
    return variable.source if isinstance(variable, Variable) else variable


def as_written(product: Product) -> Product:
    if not any(isinstance(attribute, Variable) for attribute in product.attributes):
        return product
    return replace(product, attributes=tuple({a.id: a for a in map(source_of, product.attributes)}.values()))


def lower(product: Product, earlier: Product | None = None) -> Product:
    """The product itself if it needs no lowering. An `earlier` result lends what has not changed."""
    if all(attribute.kind == "choice" for attribute in product.attributes):
        return product
    known: dict[int, list[Attribute]] = {}
    for variable in earlier.attributes if earlier else ():
        known.setdefault(id(source_of(variable)), []).append(variable)
    lowered = (known.get(id(attribute)) or [*_variables(attribute)][::-1] for attribute in product.attributes)
    return replace(product, attributes=tuple(variable for group in lowered for variable in group))


def _variables(source: Attribute) -> Iterator[Attribute]:
    role, none = role_of(source), Value(NONE_ID, "none", 0)

    def variable(id_: str, values: Sequence[Value], place: int = 0) -> Variable:
        category = source.category if role == "slot" else None
        return Variable(
            *(id_, source.label, source.group, tuple(values), category, source.specs),
            help=source.help,
            about_shopper=source.about_shopper,
            source=source,
            role=role,
            place=place,
        )

    if role == "choice":
        yield source
    elif number := source.number:
        steps = ((str(n), n) for n in map(number.at, range(number.count)))
        values = [Value(text, f"{text} {number.unit}".strip(), 0, {AMOUNT: n}) for text, n in steps]
        yield variable(source.id, [none] * source.may_be_left_out + values)
    elif source.max_length is not None:
        lengths = range(1, source.max_length + 1)
        values = [Value(str(n), f"{n} character{'s' * (n > 1)}", 0, {AMOUNT: n}) for n in lengths]
        yield variable(source.id, [replace(none, label="empty"), *values])
    elif role == "slot":
        parts = (none, *source.values)
        yield from (variable(f"{source.id}[{slot + 1}]", parts, slot) for slot in range(source.most_units))
    else:
        absent = {name: ABSENT[kind] for name, kind in property_kinds(source.values).items()} | {AMOUNT: 0}
        for place, part in enumerate(source.values):
            counts = range(1, 1 if part.id == NONE_ID else source.most_of_one + 1)
            values = [Value(NONE_ID, f"no {part.label}", 0, absent), *(_units(part, n) for n in counts)]
            yield variable(f"{source.id}[{part.id}]", values, place)


def _units(part: Value, count: int) -> Value:
    price = None if part.price is None else part.price * count
    return Value(str(count), times(count, part.label), price, {**part.properties, AMOUNT: count})


def times(count: int, label: str) -> str:
    return label if count == 1 else f"{count} \N{MULTIPLICATION SIGN} {label}"


def pins_of(choices: Choices) -> Pins:
    return {variable: value for variable, value in enumerate(choices.tolist()) if value != OPEN}


class Placed(NamedTuple):
    choices: Choices
    barred: dict[int, Sequence[int]]
    """By variable: values that it may not take."""
    overfull: int | None = None
    """An attribute that has too few slots for its pins. One is then barred, so that there is no build."""


class Variables:
    """Where the written attributes stand among the variables. Both are given by position."""

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self.attributes = attributes
        self.roles = [role_of(attribute) for attribute in attributes]
        self.is_plain = all(role == "choice" for role in self.roles)
        self.owners: list[int] = []
        """By variable: its attribute."""
        self.of: list[range] = []
        """By attribute: its variables, from the first value or slot on."""
        for position, attribute in enumerate(attributes):
            start = len(self.owners)
            self.owners += [position] * variable_count(attribute)
            self.of.append(range(start, len(self.owners))[::-1])
        self.count = len(self.owners)

    def key(self, attribute: int, value: int) -> int:
        """What the count of a value is pinned by: its variable if it has one, and else a higher number."""
        if self.roles[attribute] == "count" and value != OTHERS:
            return self.of[attribute][value]
        return self.count + attribute * _KEYS_PER_ATTRIBUTE + value

    def subject(self, key: int) -> tuple[int, int]:
        """The attribute of a pin and, for a quantity, the value that it counts."""
        if key >= self.count:
            return divmod(key - self.count, _KEYS_PER_ATTRIBUTE)
        return self.owners[key], self.of[self.owners[key]].index(key)

    def place(self, pins: Mapping[int, int]) -> Placed:
        """Named units take the first slots, and are barred from the rest."""
        choices, named = [OPEN] * self.count, dict[int, dict[int, int]]()
        for key, pinned in pins.items():
            if key < self.count:
                choices[key] = pinned
            else:
                attribute, value = self.subject(key)
                named.setdefault(attribute, {})[value] = pinned
        barred: dict[int, Sequence[int]] = {}
        overfull = None
        for attribute, counts in named.items():
            variables, is_closed = self.of[attribute], counts.pop(OTHERS, None) is not None
            units = [value + 1 for value in sorted(counts) for _ in range(counts[value])]
            for variable, unit in zip(variables, units, strict=False):
                choices[variable] = unit
            free = [variable for variable in variables if choices[variable] == OPEN]
            if len(units) > len(variables):
                overfull = attribute
                barred[variables[0]] = (units[0],)
            elif is_closed:
                for variable in free:
                    choices[variable] = 0
            else:
                barred |= dict.fromkeys(free, tuple(value + 1 for value in counts))
        return Placed(np.array(choices, dtype=np.int32), barred, overfull)

    def units(self, attribute: int, build: Sequence[int]) -> dict[int, int]:
        """How many of each of its values a build, complete or not, is known to have. In file order."""
        chosen = [build[variable] for variable in self.of[attribute]]
        match self.roles[attribute]:
            case "count":
                return {value: count for value, count in enumerate(chosen) if count > 0}
            case "slot":
                return {value - 1: chosen.count(value) for value in sorted(set(chosen)) if value > 0}
            case "choice" if chosen[0] != OPEN:
                return {chosen[0]: 1}
        return {}

    def holds(self, build: Sequence[int], key: int, pinned: int) -> bool:
        """Whether a build agrees with a pin on a variable or a value."""
        if key < self.count:
            return build[key] == pinned
        attribute, value = self.subject(key)
        return self.units(attribute, build).get(value, 0) == pinned
