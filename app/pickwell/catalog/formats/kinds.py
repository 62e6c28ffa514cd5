"""The settings of product.toml that make an attribute a quantity, a number or a text, and its default."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.catalog.formats.answers import is_number, refuse_thousands
from pickwell.catalog.formats.definition import AttributeSection, Key, Origin
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.lowering import LONG_LIST, role_of, value_count, variable_count
from pickwell.catalog.model import NONE_ID, Attribute, Number, Product, Quantity, Selection, as_number

DECIMALS = 6
STEPS = "steps of numbers, characters of texts and counts of values. Lower 'max', or raise 'step'"
_SETTINGS = {
    "number": ("min", "max", "step", "unit", "optional", "default"),
    "text": ("max_length", "optional"),
    "quantity": ("parts", "values", "specs", "min", "max", "max_each", "optional", "default"),
    "choice": ("parts", "values", "specs", "optional", "optional_unless_free", "default"),
}
_NAMES = {
    "number": "a number",
    "text": "a text",
    "quantity": "a quantity",
    "choice": "a choice of one value, which has no 'type' or 'max'",
}


def check_kind(section: AttributeSection, key: Key, origin: Origin) -> None:
    blank, kind = AttributeSection(), section.kind
    for name in sorted({name for names in _SETTINGS.values() for name in names} - {*_SETTINGS[kind]}):
        if getattr(section, name) != getattr(blank, name):
            types = [type_ for type_ in ("number", "text") if name in _SETTINGS[type_]]
            lacks_type = types and not (section.type or section.parts or section.values)
            hint = f' Add type = "{types[0]}".' if lacks_type else ""
            raise origin.error([*key, name], f"this is no setting of {_NAMES[kind]}.{hint}")
    for name in {"number": ("min", "max"), "text": ("max_length",)}.get(kind, ()):
        if getattr(section, name) is None:
            raise origin.error(key, f"the setting {name!r} is missing.")
    if not section.type and (section.parts is None) == (not section.values):
        raise origin.error(key, "give either 'parts' or 'values', or a 'type'.")


def with_kind(attribute: Attribute, section: AttributeSection, key: Key, origin: Origin) -> Attribute:
    kind = section.kind
    if kind == "quantity":
        attribute = replace(attribute, quantity=_quantity(section, key, origin))
        if attribute.most_units < (section.min or 0) and section.values:
            raise origin.error([*key, "min"], f"no more than {attribute.most_units:,} can be chosen.")
    elif kind == "number":
        attribute = replace(attribute, number=_number(section, key, origin))
    elif kind == "text" and not 1 <= (section.max_length or 0) <= limits.TEXT_CHARACTERS:
        raise origin.error(
            [*key, "max_length"], f"write a whole number from 1 to {limits.TEXT_CHARACTERS:,}."
        )
    says_more = kind in ("number", "text") or (kind == "choice" and section.show_if is not None)
    lists_none = any(NONE_ID in (v, isinstance(v, dict) and v.get("id")) for v in section.values)
    attribute = replace(
        attribute,
        max_length=section.max_length,
        optional=says_more and (section.optional or lists_none),
        show_if=section.show_if,
    )
    if section.default is None:
        return attribute
    return replace(attribute, default=_default(attribute, section.default, [*key, "default"], origin))


def check_size(attribute: Attribute, totals: Counter[str], key: Key, origin: Origin) -> None:
    """Adds what the solver makes of an attribute to the product's `totals`."""
    role, values, variables = role_of(attribute), value_count(attribute), variable_count(attribute)
    if role == "slot" and variables > limits.LONG_LIST_UNITS:
        cause = (
            f"from a list of over {LONG_LIST:,} values, at most {limits.LONG_LIST_UNITS} units can be chosen."
        )
        raise origin.error(key, cause)
    for noun, size, most in (
        ("values in all", values, limits.VALUES_PER_PRODUCT),
        ("attributes, tick boxes and counted values", variables, limits.VARIABLES),
        (STEPS, 0 if role in ("choice", "slot") else values, limits.STEPS_PER_PRODUCT),
        ("units times values of its long lists", values if role == "slot" else 0, limits.LONG_LIST_CHOICES),
    ):
        totals[noun] += size
        if totals[noun] > most:
            raise origin.error(key, f"a product has at most {most:,} {noun}.")


def _quantity(section: AttributeSection, key: Key, origin: Origin) -> Quantity:
    least, most = section.min or Decimal(0), section.max
    for name, number, lowest in (("min", least, 0), ("max", most, 1), ("max_each", section.max_each, 1)):
        if number is not None and not (
            is_number(number) and lowest <= number <= limits.UNITS and number % 1 == 0
        ):
            raise origin.error([*key, name], f"write a whole number from {lowest} to {limits.UNITS:,}.")
    if most is not None and least > most:
        raise origin.error([*key, "min"], "this is more than 'max'.")
    if least and section.optional:
        raise origin.error([*key, "optional"], "an optional quantity has no 'min'.")
    return Quantity(int(least), None if most is None else int(most), section.max_each)


def _number(section: AttributeSection, key: Key, origin: Origin) -> Number:
    assert section.min is not None and section.max is not None
    step = Decimal(1) if section.step is None else section.step
    for name, number in (("min", section.min), ("max", section.max), ("step", step)):
        if not is_number(number) or abs(number) >= 10**9 or number != round(number, DECIMALS):
            cause = f"write a number of at most 9 digits and {DECIMALS} decimals."
            raise origin.error([*key, name], cause)
    if step <= 0:
        raise origin.error([*key, "step"], "write a number above 0.")
    for name in ("min", "max") if step % 1 == 0 else ():
        try:
            refuse_thousands(getattr(section, name))
        except ValueError as error:
            raise origin.error([*key, name], str(error)) from error
    if section.min > section.max:
        raise origin.error([*key, "min"], "this is more than 'max'.")
    if (section.max - section.min) / step > limits.VALUES_PER_ATTRIBUTE:
        cause = f"a number has at most {limits.VALUES_PER_ATTRIBUTE:,} steps. Give it a larger 'step'."
        raise origin.error([*key, "max"], cause)
    return Number(section.min, section.max, step, section.unit)


def _default(attribute: Attribute, stated: object, key: Key, origin: Origin) -> Selection:
    if attribute.number and isinstance(stated, Decimal | int) and is_number(stated):
        stated = as_number(Decimal(stated))
    elif attribute.quantity and isinstance(stated, str | list):
        ids = [stated] if isinstance(stated, str) else stated
        stated = {str(id_): ids.count(id_) for id_ in ids[: limits.UNITS]}
    elif not attribute.number and is_number(stated):
        stated = str(stated)
        if attribute.quantity and attribute.values[-1].id and all(v.id != stated for v in attribute.values):
            raise origin.error(
                key, f'say of which value, as in {{ "{attribute.values[-1].id}" = {stated} }}.'
            )
    if not isinstance(stated, str | int | float | dict):
        raise origin.error(key, "write it as a shopper would select it.")
    tried = attribute
    if attribute.category is not None and isinstance(stated, str | dict):
        # Parts come and go, so their ids may dangle.
        named = [stated] if isinstance(stated, str) else stated
        tried = replace(attribute, values=tuple(replace(attribute.values[0], id=id_) for id_ in named))
    try:
        ProductIndex(Product("", (tried,))).pins({attribute.id: stated})
    except InvalidInputError as error:
        raise origin.error(key, error.message) from error
    return stated
