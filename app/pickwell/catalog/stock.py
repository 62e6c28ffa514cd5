"""Stock on hand: what a product version counted, less what has been sold since."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Product, Value

Part = tuple[str, str]
"""What `owner` gives, and a SKU."""
Units = Mapping[Part, int]


def owner(attribute: str, category: str | None) -> str:
    """Attributes of one category share its stock. One that lists its own values has its own."""
    return category or f"[{attribute}]"


def differing(one: Units, other: Units) -> set[Part]:
    return {part for part, _ in one.items() ^ other.items()}


class Stock:
    """`sold` is always the running total of units sold, which stood at `sold_before` at the count."""

    def __init__(self, counted: Product, index: ProductIndex, sold_before: Units) -> None:
        self._counted, self._index, self._sold_before = counted, index, sold_before
        self._attributes: dict[str, list[int]] = {}
        for position, attribute in enumerate(counted.attributes):
            self._attributes.setdefault(owner(attribute.id, attribute.category), []).append(position)

    def left(self, part: Part, sold: Units) -> int | None:
        """`None` for a part that is not counted, or not in the product."""
        for attribute, value in self._places(part):
            if (counted := self._counted.attributes[attribute].values[value].stock) is not None:
                return max(0, counted - sold.get(part, 0) + self._sold_before.get(part, 0))
        return None

    def usable(self, part: Part, sold: Units) -> int:
        """Stock up to what one build could use. While this stays the same, so does what is valid."""
        return min(self.left(part, sold) or 0, len(self._places(part)))

    def recounted(self, product: Product, parts: Iterable[Part], sold: Units) -> Product:
        """Attributes that hold none of `parts` stay the same objects."""
        changed: dict[int, list[Value]] = {}
        for part in parts:
            if (left := self.left(part, sold)) is not None:
                for attribute, value in self._places(part):
                    if attribute not in changed:
                        changed[attribute] = list(product.attributes[attribute].values)
                    changed[attribute][value] = replace(changed[attribute][value], stock=left)
        attributes = (
            replace(attribute, values=tuple(changed[position])) if position in changed else attribute
            for position, attribute in enumerate(product.attributes)
        )
        return replace(product, attributes=tuple(attributes))

    def _places(self, part: Part) -> list[tuple[int, int]]:
        found = (
            (at, self._index.value_positions[at].get(part[1])) for at in self._attributes.get(part[0], ())
        )
        return [(attribute, value) for attribute, value in found if value is not None]
