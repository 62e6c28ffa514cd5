"""Translation between the selections that clients send and the positions that algorithms use."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property

from pickwell.base.errors import InvalidInputError, unknown
from pickwell.catalog.lowering import OPEN, OTHERS, Choices, Pins, Variables
from pickwell.catalog.model import NONE_ID, Attribute, Product, Selection

__all__ = ["OPEN", "Choices", "Pins", "ProductIndex"]

_UNWRITABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_OFF_STEP = Decimal("1e-6")
"""The share of a step by which a client's float may miss it."""


class ProductIndex:
    """Attributes and values are those of the given product. `Choices` and `Pins` are over its variables."""

    def __init__(self, product: Product) -> None:
        self.attribute_ids = [attribute.id for attribute in product.attributes]
        self.value_ids = [tuple(value.id for value in attribute.values) for attribute in product.attributes]
        self._computed = {computed.id for computed in product.computed}
        self.attribute_positions = {id_: position for position, id_ in enumerate(self.attribute_ids)}
        self.value_positions = [{id_: position for position, id_ in enumerate(ids)} for ids in self.value_ids]
        self.variables = Variables(product.attributes)
        self._texts = [at for at, role in enumerate(self.variables.roles) if role == "length"]

    def attribute(self, attribute_id: str, field: str = "attribute") -> int:
        if attribute_id not in self.attribute_positions:
            if attribute_id in self._computed:
                message = (
                    f"{attribute_id} is computed from the other choices, and has no values to choose from."
                )
                raise InvalidInputError(message, field=field, value=attribute_id)
            raise unknown("attribute", field, attribute_id, self.attribute_ids)
        return self.attribute_positions[attribute_id]

    def value(self, attribute: int, value_id: str, field: str = "selections") -> int:
        if value_id not in self.value_positions[attribute]:
            name = self.attribute_ids[attribute]
            raise unknown(f"{name} value", f"{field}.{name}", value_id, self.value_ids[attribute])
        return self.value_positions[attribute][value_id]

    def pins(self, selections: Mapping[str, object], field: str = "selections") -> Pins:
        """Exactly what the selections say. Raises `InvalidInputError` if one is not of its attribute."""
        pins: Pins = {}
        variables = self.variables
        for attribute_id, selection in selections.items():
            position = self.attribute(attribute_id, field)
            role, variable = variables.roles[position], variables.of[position][0]
            if role == "choice" and isinstance(selection, str):
                pins[variable] = self.value(position, selection, field)
                continue
            attribute = variables.attributes[position]
            try:
                if attribute.quantity:
                    pins.update(self._counts(position, selection, field))
                else:
                    pins[variable] = _position_of(attribute, selection)
            except ValueError as error:
                raise InvalidInputError(f"{attribute_id} {error}", field=f"{field}.{attribute_id}") from None
        return pins

    @cached_property
    def defaults(self) -> list[tuple[int, Pins]]:
        """Each default with its attribute. Tick boxes come one by one, and what may be hidden comes last."""
        found: list[tuple[int, Pins]] = []
        attributes = self.variables.attributes
        for position, attribute in enumerate(attributes):
            stated = [] if attribute.default is None else [attribute.default]
            if isinstance(attribute.default, dict) and attribute.most_of_one == 1:
                stated = [{id_: count} for id_, count in attribute.default.items()]
            for default in stated:
                # It may name a part that is no longer sold.
                with suppress(InvalidInputError):
                    found.append((position, self.pins({attribute.id: default})))
        return sorted(found, key=lambda entry: attributes[entry[0]].show_if is not None)

    def with_empty_texts(self, pins: Pins) -> Pins:
        """An open text counts as empty."""
        return {self.variables.of[text][0]: 0 for text in self._texts} | pins

    def closed(self, pins: Pins) -> Pins:
        """As an order reads them: of a quantity, the values that are not named have no units."""
        variables = self.variables
        quantities = (at for at, attribute in enumerate(variables.attributes) if attribute.quantity)
        return self.with_empty_texts({variables.key(at, OTHERS): 0 for at in quantities} | pins)

    def encode(self, selections: Mapping[str, object], field: str = "selections") -> Choices:
        """The variables that the selections settle. To search from there, use `Configurator.given`."""
        return self.variables.place(self.with_empty_texts(self.pins(selections, field))).choices

    def decode(self, choices: Choices, asked: Mapping[str, object] | None = None) -> dict[str, Selection]:
        """The selections for what is not open. Texts come from those `asked`; counts of 0 are left out."""
        chosen, variables = choices.tolist(), self.variables
        if variables.is_plain:
            ids = zip(self.attribute_ids, self.value_ids, chosen, strict=True)
            return {id_: values[value] for id_, values, value in ids if value != OPEN}
        return {
            id_: self.selection(position, chosen, asked)
            for position, id_ in enumerate(self.attribute_ids)
            if any(chosen[variable] != OPEN for variable in variables.of[position])
        }

    def selection(
        self, position: int, build: Sequence[int], asked: Mapping[str, object] | None = None
    ) -> Selection:
        """One attribute's selection. A text is cut to the length that the build has room for."""
        attribute, ids = self.variables.attributes[position], self.value_ids[position]
        value = build[self.variables.of[position][0]]
        if attribute.quantity:
            return {ids[part]: count for part, count in self.variables.units(position, build).items()}
        if attribute.number:
            step = value - attribute.may_be_left_out
            return NONE_ID if step < 0 else attribute.number.at(step)
        if attribute.max_length is not None:
            text = str((asked or {}).get(attribute.id, "")).strip()
            return text if len(_composed(text)) <= value else _composed(text)[:value].rstrip()
        return ids[value]

    def changes(
        self, pins: Pins, changed: Iterable[int], build: Choices, asked: Mapping[str, object]
    ) -> dict[str, Selection]:
        """The whole new selection of each attribute with a changed pin. What was named stays, even at 0."""
        values, named, changes = build.tolist(), self.named(pins), {}
        for position in dict.fromkeys(self.variables.subject(key)[0] for key in changed):
            selection = self.selection(position, values, asked)
            if isinstance(selection, dict):
                selection = {self.value_ids[position][value]: 0 for value in named[position]} | selection
            changes[self.attribute_ids[position]] = selection
        return changes

    def named(self, pins: Pins) -> dict[int, dict[int, int]]:
        """By pinned quantity: the count of each value that the pins name."""
        named: dict[int, dict[int, int]] = {}
        for key, count in pins.items():
            attribute, value = self.variables.subject(key)
            if self.variables.attributes[attribute].quantity:
                named.setdefault(attribute, {}).update({} if value == OTHERS else {value: count})
        return named

    def _counts(self, position: int, selection: object, field: str) -> Iterator[tuple[int, int]]:
        if selection == NONE_ID:
            yield self.variables.key(position, OTHERS), 0
            return
        counts = {selection: 1} if isinstance(selection, str) else selection
        if not isinstance(counts, Mapping):
            raise ValueError('takes a count for each value, as in {"id": 2}.')
        for id_, count in counts.items():
            value = self.value(position, str(id_), field)
            most = 0 if id_ == NONE_ID else self.variables.attributes[position].most_of_one
            if type(count) not in (int, float) or not 0 <= count <= most or count % 1:
                raise ValueError(f"takes a whole number from 0 to {most:,} of {id_}.")
            yield self.variables.key(position, value), int(count)


def _composed(text: str) -> str:
    """Joins each letter and its accent, so that they count as one character."""
    return unicodedata.normalize("NFC", text)


def _position_of(attribute: Attribute, selection: object) -> int:
    """The variable's value for a number or a text's length. No error repeats a shopper's text."""
    if number := attribute.number:
        if selection == NONE_ID and attribute.may_be_left_out:
            return 0
        if isinstance(selection, int | float) and not isinstance(selection, bool) and abs(selection) < 1e15:
            steps = (Decimal(str(selection)) - number.lowest) / number.step
            if abs(steps - round(steps)) < _OFF_STEP and 0 <= round(steps) < number.count:
                return round(steps) + attribute.may_be_left_out
        span = f"{number.at(0)} to {number.at(number.count - 1)} {number.unit}".strip()
        raise ValueError(f"takes a number from {span}, in steps of {number.step.normalize():f}.")
    if attribute.max_length is None:
        raise ValueError("takes the id of one value, as a string.")
    if not isinstance(selection, str) or _UNWRITABLE.search(selection):
        raise ValueError("takes a text without control characters.")
    if (length := len(_composed(selection.strip()))) > attribute.max_length:
        raise ValueError(f"takes at most {attribute.max_length:,} characters, not {length:,}.")
    return length
