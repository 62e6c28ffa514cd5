"""Stock on hand: what a product version counted, less what has been sold since."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from pickwell.catalog.model import Attribute, Product

Units = Mapping[tuple[str, str], int]
"""A number of units for each (category, SKU)."""


def tracked_stock(product: Product) -> Units:
    return {
        (attribute.category, value.id): value.stock
        for attribute in product.attributes
        if attribute.category is not None
        for value in attribute.values
        if value.stock is not None
    }


def after_sales(product: Product, sold_before: Units, sold_now: Units) -> Product:
    since = Counter(sold_now)
    since.subtract(sold_before)

    def reduced(attribute: Attribute) -> Attribute:
        values = tuple(
            replace(value, stock=max(0, value.stock - units))
            if value.stock is not None and (units := since[attribute.category or "", value.id])
            else value
            for value in attribute.values
        )
        return replace(attribute, values=values)

    return (
        replace(product, attributes=tuple(map(reduced, product.attributes)))
        if any(since.values())
        else product
    )


def usable_stock(product: Product) -> Units:
    """Stock up to what one build could use. While this stays the same, so does what is valid."""
    slots = Counter(attribute.category for attribute in product.attributes)
    return {part: min(units, slots[part[0]]) for part, units in tracked_stock(product).items()}
