"""What one shopper changes about a product: the values that may be used, and the parts already there."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from pickwell.base.errors import InvalidInputError
from pickwell.catalog.index import Pins, ProductIndex
from pickwell.catalog.model import NONE_ID, Attribute, Product


@dataclass(frozen=True)
class Restrictions:
    """Attributes are the written ones. They and their values are given by position."""

    among: frozenset[tuple[int, frozenset[int]]] = frozenset()
    owned: frozenset[tuple[int, int, int]] = frozenset()
    """An attribute, a value, and its units."""

    @classmethod
    def read(
        cls,
        index: ProductIndex,
        among: Mapping[str, Iterable[str]] | None,
        owned: Iterable[str] | None,
        pins: Pins,
    ) -> Self:
        """`pins` tell which values of the `owned` attributes the shopper has."""
        variables, allowed, units = index.variables, set(), set[tuple[int, int, int]]()
        for id_, ids in (among or {}).items():
            position = _with_values(index, id_, "among")
            attribute = variables.attributes[position]
            values = {
                index.value(position, v, "among") for v in ids if not (attribute.quantity and v == NONE_ID)
            }
            if attribute.show_if is not None and NONE_ID in index.value_positions[position]:
                values.add(index.value_positions[position][NONE_ID])
            if len(values) < len(attribute.values):
                allowed.add((position, frozenset(values)))
        named = index.named(pins) if owned else {}
        for id_ in owned or ():
            position = _with_values(index, id_, "owned")
            if variables.attributes[position].category is None:
                message = f"{id_} is an option, and only parts can be owned."
                raise InvalidInputError(message, field="owned", value=id_)
            if position not in named and variables.of[position][0] not in pins:
                message = f"{id_} is in 'owned', so select what the shopper has."
                raise InvalidInputError(message, field="owned", value=id_)
            counts = named[position] if position in named else {pins[variables.of[position][0]]: 1}
            units.update((position, value, count) for value, count in counts.items() if count)
        return cls(frozenset(allowed), frozenset(units))

    def __bool__(self) -> bool:
        return bool(self.among or self.owned)

    def on(self, product: Product) -> Product:
        """With what is owned free, at hand, and outside the stock."""
        attributes = list(product.attributes)
        for position, value, _ in self.owned:
            values = list(attributes[position].values)
            lead_days = values[value].lead_days and 0
            values[value] = replace(values[value], price=0, stock=None, lead_days=lead_days)
            attributes[position] = replace(attributes[position], values=tuple(values))
        return replace(product, attributes=tuple(attributes))

    def owned_ids(self, product: Product) -> set[tuple[str, str]]:
        """Of each attribute and value."""
        return {(a.id, a.values[value].id) for at, value, _ in self.owned for a in [product.attributes[at]]}

    def most_units(self, attributes: tuple[Attribute, ...]) -> dict[int, dict[int, int]]:
        """By attribute and value. Owned units are free, so there can be no more than those."""
        most = {
            position: dict.fromkeys(set(range(len(attributes[position].values))) - allowed, 0)
            for position, allowed in self.among
        }
        for position, value, units in self.owned:
            most.setdefault(position, {})[value] = units
        return most


def _with_values(index: ProductIndex, attribute_id: str, field: str) -> int:
    position = index.attribute(attribute_id, field)
    if not index.value_ids[position]:
        kind = index.variables.attributes[position].kind
        raise InvalidInputError(
            f"{attribute_id} is a {kind}, and has no parts.", field=field, value=attribute_id
        )
    return position
