"""A finished build as a web shop's cart."""

from base64 import urlsafe_b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

import msgspec

from pickwell.base.errors import ConflictError
from pickwell.catalog.lowering import times
from pickwell.catalog.model import Product
from pickwell.catalog.pricing import Line
from pickwell.catalog.wording import listing

ITEMS, PROPERTIES, NOTE = "{items}", "{properties}", "{note}"
MOST_PROPERTIES = 25
"""What Shopify takes."""


@dataclass(frozen=True, slots=True)
class CartItem:
    shop_id: str | None
    """`None` for a charge, which only a product without a cart link hands over."""
    sku: str
    label: str
    quantity: int
    price: int | None
    """Of one unit."""


@dataclass(frozen=True, slots=True)
class Cart:
    items: list[CartItem]
    """They add up to the price."""
    details: dict[str, str]
    """By label: the measures, texts and free choices."""
    url: str | None


def cart_for(product: Product, lines: Sequence[Line], quantity: int = 1) -> Cart:
    """Refuses a build of which the shop would lose anything that has a price, or a measure or text."""
    link, charges = product.cart_link, [line for line in lines if line.kind == "charge"]
    if link and charges:
        raise _refusal(f"the shop's cart link cannot carry {listing(c.label for c in charges)}", charges)
    items = _items([line for line in lines if line.is_sold and line.kind != "charge"], quantity)
    items += [CartItem(None, charge.attribute, charge.label, quantity, charge.price) for charge in charges]
    if not items:
        raise ConflictError("This build has no parts to put in a cart.", missing=[])
    facts = {attribute.id for attribute in product.attributes if attribute.about_shopper}
    stated = [line for line in lines if line.is_stated and not line.owned and line.attribute not in facts]
    details = _details(stated)
    if link is None:
        return Cart(items, details, None)
    if (typed := [line for line in stated if line.kind in ("number", "text")]) and not _has_details(link):
        names = listing(line.attribute_label for line in typed)
        raise _refusal(f"the shop's cart link cannot carry {names}", typed)
    if PROPERTIES in link and len(details) > MOST_PROPERTIES:
        raise _refusal(f"the shop's cart link carries at most {MOST_PROPERTIES} details", [])
    fillings = {
        # The form that both Shopify and WooCommerce read.
        ITEMS: ",".join(f"{quote(item.shop_id or '', safe='')}:{item.quantity}" for item in items),
        PROPERTIES: quote(urlsafe_b64encode(msgspec.json.encode(details))),
        NOTE: quote("\n".join(f"{label}: {words}" for label, words in details.items()), safe=""),
    }
    for place, filling in fillings.items():
        link = link.replace(place, filling)
    return Cart(items, details, link)


def link_faults(product: Product) -> Iterator[tuple[str, list[str]]]:
    """What the product's cart link cannot carry: a sentence, with the ids of the charges or attributes."""
    if (link := product.cart_link) is None:
        return
    if charges := product.charges:
        yield (
            f"A cart link cannot carry a charge, so no build with one can go to the cart: "
            f"{listing(charge.label for charge in charges)}. Remove the link to take orders here.",
            [charge.id for charge in charges],
        )
    typed = [a for a in product.attributes if a.kind in ("number", "text") and not a.about_shopper]
    if typed and not _has_details(link):
        yield (
            f"The cart link has no {PROPERTIES} or {NOTE}, so no build with a measure or text can go to "
            f"the cart: {listing(attribute.label for attribute in typed)}.",
            [attribute.id for attribute in typed],
        )


def _has_details(link: str) -> bool:
    return PROPERTIES in link or NOTE in link


def _items(sold: Sequence[Line], quantity: int) -> list[CartItem]:
    """One for each shop id."""
    if unknown := {line.value: line.name for line in sold if not line.shop_id}:
        raise ConflictError(
            f"This build cannot go to the cart: the shop has no id for {', '.join(unknown.values())}.",
            missing=list(unknown),
        )
    by_id, units = {line.shop_id: line for line in sold}, Counter[str | None]()
    for line in sold:
        units[line.shop_id] += line.quantity * quantity
        if line.price_of_one != (other := by_id[line.shop_id]).price_of_one:
            raise _refusal(
                f"{line.name} and {other.name} differ in price, but the shop has one id for both", []
            )
    return [
        CartItem(id_, line.value, line.label, units[id_], line.price_of_one) for id_, line in by_id.items()
    ]


def _details(lines: Sequence[Line]) -> dict[str, str]:
    labels = Counter({line.attribute: line.attribute_label for line in lines}.values())
    words: dict[str, list[str]] = {}
    for line in lines:
        label = line.attribute_label + f" ({line.attribute})" * (labels[line.attribute_label] > 1)
        words.setdefault(label, []).append(line.text or times(line.quantity, line.label))
    return {label: ", ".join(each) for label, each in words.items()}


def _refusal(cause: str, lines: Sequence[Line]) -> ConflictError:
    message = f"This build cannot go to the cart: {cause}."
    return ConflictError(message, missing=[line.attribute for line in lines])
