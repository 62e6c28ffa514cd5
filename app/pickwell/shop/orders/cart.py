"""A finished build as a web shop's cart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from pickwell.base.errors import ConflictError
from pickwell.shop.orders.model import Line

ITEMS = "{items}"


@dataclass(frozen=True, slots=True)
class CartItem:
    shop_id: str
    sku: str
    label: str
    quantity: int
    price: int | None
    """Of one unit."""


def cart_items(lines: Sequence[Line]) -> list[CartItem]:
    """One item per part. A cart that silently lacked a part would sell a broken build, so that is refused."""
    parts = [line for line in lines if line.category or line.shop_id]
    if missing := {line.value: line.label for line in parts if not line.shop_id}:
        raise ConflictError(
            f"This build cannot go to the cart: the shop has no id for {', '.join(missing.values())}.",
            missing=list(missing),
        )
    if not parts:
        raise ConflictError("This build has no parts to put in a cart.", missing=[])
    quantities = Counter(line.shop_id for line in parts)
    by_id = {line.shop_id: line for line in parts if line.shop_id}
    return [
        CartItem(shop_id, line.value, line.label, quantities[shop_id], line.price)
        for shop_id, line in by_id.items()
    ]


def cart_url(link: str, items: Sequence[CartItem]) -> str:
    """Fills `{items}` with `ID:QUANTITY,...`, the form that both Shopify and WooCommerce read."""
    return link.replace(ITEMS, ",".join(f"{quote(item.shop_id, safe='')}:{item.quantity}" for item in items))
