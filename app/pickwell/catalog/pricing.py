"""What a build costs, line by line. Pages, quotes, orders and carts all show this one sum."""

from collections.abc import Sequence
from dataclasses import dataclass

from pickwell.base.results import Result
from pickwell.catalog.model import NONE_ID, Attribute, Product, Value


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


@dataclass(frozen=True, slots=True)
class Bill:
    lines: tuple[Line, ...]
    price: int | None
    """`None` if a line has no price."""
    price_excl_vat: int | None


def line_for(attribute: Attribute, value: Value) -> Line:
    category = None if value.id == NONE_ID else attribute.category
    return Line(attribute.id, attribute.label, value.id, value.label, value.price, category, value.shop_id)


def price_build(product: Product, build: Sequence[int]) -> Bill:
    lines = [line_for(a, a.values[value]) for a, value in zip(product.attributes, build, strict=True)]
    prices = [line.price for line in lines if line.price is not None]
    if len(prices) < len(lines):
        return Bill(tuple(lines), None, None)
    # Rounded once, on the total, so that net and VAT add up to what the shopper saw.
    return Bill(tuple(lines), sum(prices), product.without_vat(sum(prices)))
