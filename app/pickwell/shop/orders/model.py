"""An order keeps its own copy of the parts and prices, so no later version of the product changes it."""

import secrets
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from typing import Literal, get_args

from pickwell.catalog.model import Product
from pickwell.catalog.pricing import Bill, Line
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


def new_order(name: str, version: int, product: Product, bill: Bill, customer: Customer | None) -> Order:
    return Order(
        id=secrets.token_hex(ID_BYTES),
        status="pending",
        placed_at=datetime.now(UTC),
        product=name,
        version=version,
        currency=product.currency,
        price=bill.price,
        price_excl_vat=bill.price_excl_vat,
        vat_percent=product.vat_percent,
        lines=bill.lines,
        customer=customer,
    )
