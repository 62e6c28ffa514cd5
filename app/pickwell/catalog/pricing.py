"""What a build costs, line by line. Pages, quotes, orders and carts all show this one sum."""

from collections.abc import Sequence
from dataclasses import dataclass

from pickwell.base.results import Result
from pickwell.catalog.model import NONE_ID, Attribute, Product, Value
from pickwell.catalog.stock import attributes_by_owner


class Line(Result):
    attribute: str
    attribute_label: str
    value: str
    label: str
    price: int | None
    category: str | None
    """Set for a part; `None` for an answer to a requirement and for a part that was left out."""
    shop_id: str | None

    @property
    def is_sold(self) -> bool:
        """A part, or an option that is not free, as against a plain answer."""
        return self.category is not None or self.price != 0 or self.shop_id is not None

    @property
    def name(self) -> str:
        """A part's own; an option's says little without its attribute."""
        return self.label if self.category else f"{self.attribute_label} ({self.label})"


@dataclass(frozen=True, slots=True)
class Bill:
    lines: tuple[Line, ...]
    price: int | None
    """`None` if a line has no price."""
    price_excl_vat: int | None


def _line_for(attribute: Attribute, value: Value) -> Line:
    category = None if value.id == NONE_ID else attribute.category
    return Line(attribute.id, attribute.label, value.id, value.label, value.price, category, value.shop_id)


def without_shop_id(product: Product) -> list[Line]:
    """The parts and paid options that cannot go to a web shop's cart."""
    attributes = (product.attributes[first] for first, *_ in attributes_by_owner(product).values())
    lines = (_line_for(a, value) for a in attributes for value in a.values if not value.shop_id)
    return [line for line in lines if line.is_sold]


def price_build(product: Product, build: Sequence[int]) -> Bill:
    lines = [_line_for(a, a.values[value]) for a, value in zip(product.attributes, build, strict=True)]
    prices = [line.price for line in lines if line.price is not None]
    if len(prices) < len(lines):
        return Bill(tuple(lines), None, None)
    # Rounded once, on the total, so that net and VAT add up to what the shopper saw.
    return Bill(tuple(lines), sum(prices), product.without_vat(sum(prices)))
