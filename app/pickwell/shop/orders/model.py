"""An order keeps its own copy of the parts and prices, so no later version of the product changes it."""

import secrets
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Literal, get_args

from pickwell.catalog.index import Choices
from pickwell.catalog.model import NONE_ID, Product
from pickwell.catalog.stock import Part, owner

Status = Literal["pending", "confirmed", "cancelled"]
STATUSES: tuple[Status, ...] = get_args(Status)

ID_BYTES = 16
REFERENCE_CHARACTERS = 8


@dataclass(frozen=True, slots=True)
class Customer:
    name: str = ""
    email: str = ""
    phone: str = ""
    address: str = ""
    note: str = ""


@dataclass(frozen=True, slots=True)
class Line:
    attribute: str
    attribute_label: str
    value: str
    label: str
    price: int | None
    category: str | None
    """Set for a part; `None` for an answer to a requirement and for a part that was left out."""
    shop_id: str | None


@dataclass(frozen=True, slots=True)
class Order:
    id: str
    status: Status
    placed_at: datetime
    product: str
    version: int
    currency: str
    price: int | None
    price_excl_vat: int | None
    vat_percent: Decimal
    lines: tuple[Line, ...]
    customer: Customer | None

    @property
    def reference(self) -> str:
        """Enough of the id to find the order by, and too little to read it with."""
        return self.id[:REFERENCE_CHARACTERS]

    @property
    def vat(self) -> int | None:
        return None if self.price is None or self.price_excl_vat is None else self.price - self.price_excl_vat

    @property
    def selections(self) -> dict[str, str]:
        return {line.attribute: line.value for line in self.lines}

    @property
    def units(self) -> Counter[Part]:
        return Counter((owner(line.attribute, line.category), line.value) for line in self.lines)


def lines_of(product: Product, build: Choices) -> tuple[Line, ...]:
    lines = []
    for attribute, position in zip(product.attributes, build.tolist(), strict=True):
        value = attribute.values[position]
        category = None if value.id == NONE_ID else attribute.category
        lines.append(
            Line(attribute.id, attribute.label, value.id, value.label, value.price, category, value.shop_id)
        )
    return tuple(lines)


def total_price(lines: tuple[Line, ...]) -> int | None:
    prices = [line.price for line in lines if line.price is not None]
    return sum(prices) if len(prices) == len(lines) else None


def new_order(
    name: str, version: int, product: Product, lines: tuple[Line, ...], customer: Customer | None
) -> Order:
    price = total_price(lines)
    return Order(
        id=secrets.token_hex(ID_BYTES),
        status="pending",
        placed_at=datetime.now(UTC),
        product=name,
        version=version,
        currency=product.currency,
        price=price,
        # Rounded once, on the total, so that net and VAT add up to what the shopper saw.
        price_excl_vat=None if price is None else product.without_vat(price),
        vat_percent=product.vat_percent,
        lines=lines,
        customer=customer,
    )
