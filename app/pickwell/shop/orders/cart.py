"""A finished build as a web shop's cart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from pickwell.base.errors import ConflictError
from pickwell.catalog.pricing import Line

ITEMS = "{items}"


@dataclass(frozen=True, slots=True)
class CartItem:
    shop_id: str
    sku: str
    label: str
    quantity: int
    price: int | None
    """Of one unit."""


def cart_items(lines: Sequence[Line], quantity: int = 1) -> list[CartItem]:
    """One item per shop id. They add up to the build's price, or the build is refused."""
    sold = [line for line in lines if line.is_sold]
    if missing := {line.value: line.name for line in sold if not line.shop_id}:
        raise ConflictError(
            f"This build cannot go to the cart: the shop has no id for {', '.join(missing.values())}.",
            missing=list(missing),
        )
    if not sold:
        raise ConflictError("This build has no parts to put in a cart.", missing=[])
    by_id = {line.shop_id: line for line in sold if line.shop_id}
    for line in sold:
        if line.price != (other := by_id[line.shop_id or ""]).price:
            raise ConflictError(
                f"This build cannot go to the cart: {line.name} and {other.name} differ in price, "
                "but the shop has one id for both.",
                missing=[],
            )
    quantities = Counter(line.shop_id for line in sold)
    return [
        CartItem(shop_id, line.value, line.label, quantities[shop_id] * quantity, line.price)
        for shop_id, line in by_id.items()
    ]


def cart_url(link: str, items: Sequence[CartItem]) -> str:
    """Fills `{items}` with `ID:QUANTITY,...`, the form that both Shopify and WooCommerce read."""
    return link.replace(ITEMS, ",".join(f"{quote(item.shop_id, safe='')}:{item.quantity}" for item in items))
