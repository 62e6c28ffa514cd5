"""An order keeps its own copy of the parts and prices, so no later version of the product changes it."""

import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Literal, get_args

from pickwell.catalog.model import Product, Selection
from pickwell.catalog.pricing import Bill, Line, selections_of
from pickwell.catalog.stock import Part, owner

Status = Literal["pending", "confirmed", "cancelled"]
STATUSES: tuple[Status, ...] = get_args(Status)

ID_BYTES = 16
REFERENCE_CHARACTERS = 8
QUOTE_DAYS = 30


@dataclass(frozen=True, slots=True)
class Customer:
    name: str = ""
    email: str = ""
    phone: str = ""
    address: str = ""
    note: str = ""
    company: str = ""
    vat_number: str = ""


@dataclass(frozen=True, slots=True)
class Order:
    id: str
    status: Status
    placed_at: datetime
    product: str
    version: int
    currency: str
    price: int | None
    """Of the whole order."""
    price_excl_vat: int | None
    vat_percent: Decimal
    lines: tuple[Line, ...]
    """Of one build."""
    customer: Customer | None
    quantity: int = 1
    quote_days: int = QUOTE_DAYS
    recommended_parts: int = 0
    """For how many attributes the shopper was shown a recommended part."""
    taken_parts: int = 0
    """For how many of those they ordered it."""

    @property
    def reference(self) -> str:
        """Enough of the id to find the order by, and too little to read it with."""
        return self.id[:REFERENCE_CHARACTERS]

    @property
    def vat(self) -> int | None:
        return None if self.price is None or self.price_excl_vat is None else self.price - self.price_excl_vat

    @property
    def unit_price(self) -> int | None:
        return None if self.price is None else self.price // self.quantity

    @property
    def valid_until(self) -> date:
        """The last day of its quote."""
        return self.placed_at.date() + timedelta(self.quote_days)

    @property
    def selections(self) -> dict[str, Selection]:
        return selections_of(self.lines)

    @property
    def owned(self) -> dict[str, list[str]]:
        """By attribute, the parts that the buyer had already."""
        owned: dict[str, list[str]] = {}
        for line in self.lines:
            if line.owned:
                owned.setdefault(line.attribute, []).append(line.value)
        return owned

    @property
    def units(self) -> Counter[Part]:
        return units_of(self.lines, self.quantity)


def units_of(lines: Iterable[Line], quantity: int) -> Counter[Part]:
    """What so many builds take from stock."""
    units: Counter[Part] = Counter()
    for line in lines:
        if line.kind in ("choice", "quantity") and line.quantity and not line.owned:
            units[owner(line.attribute, line.category), line.value] += quantity * line.quantity
    return units


def total_of(bill: Bill, quantity: int) -> int | None:
    return None if bill.price is None else bill.price * quantity


def new_order(
    name: str, version: int, product: Product, bill: Bill, customer: Customer | None, quantity: int = 1
) -> Order:
    price = total_of(bill, quantity)
    return Order(
        id=secrets.token_hex(ID_BYTES),
        status="pending",
        placed_at=datetime.now(UTC),
        product=name,
        version=version,
        currency=product.currency,
        price=price,
        price_excl_vat=None if price is None else product.without_vat(price),
        vat_percent=product.vat_percent,
        lines=bill.lines,
        customer=customer,
        quantity=quantity,
    )
