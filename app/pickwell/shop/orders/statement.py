"""An order in words and figures, the same on the buyer's page, in emails and on the quote."""

from dataclasses import dataclass, replace
from datetime import date

from pickwell.base.context import Service
from pickwell.catalog.lowering import times
from pickwell.catalog.model import Product
from pickwell.catalog.pricing import Line
from pickwell.shop.orders.model import Order
from pickwell.shop.orders.seller import Seller, read_seller
from pickwell.shop.products.service import Products
from pickwell.shop.storefront import Storefront

NO_PRICE = "On request"
ADDRESS_LINES = 8


@dataclass(frozen=True, slots=True)
class Item:
    heading: str
    label: str
    units: int
    """In one build."""
    each: str
    amount: str


@dataclass(frozen=True)
class Statement:
    order: Order
    seller: Seller
    product: Product
    """For its title and price note, with the order's currency."""

    @property
    def title(self) -> str:
        label, quantity = self.product.label, self.order.quantity
        return label if quantity == 1 else f"{quantity:,} × {label}"

    @property
    def placed_on(self) -> str:
        return _day(self.order.placed_at)

    @property
    def valid_until(self) -> str:
        return _day(self.order.valid_until)

    @property
    def items(self) -> list[Item]:
        return [
            Item(
                _heading(line),
                line.label,
                line.quantity,
                self.money(line.price_of_one),
                self.money(line.price),
            )
            for line in self.order.lines
            if line.is_sold
        ]

    def answers(self, *, typed: bool = True) -> list[tuple[str, str]]:
        """What has no price of its own. Without `typed`, a text is told by its length."""
        return [
            (
                line.attribute_label + " (already owned)" * line.owned,
                line.text if typed and line.text else times(line.quantity, line.label),
            )
            for line in self.order.lines
            if line.is_stated
        ]

    @property
    def totals(self) -> list[tuple[str, str]]:
        """The last is what the buyer pays."""
        order, rows = self.order, []
        if order.quantity > 1:
            rows += [("Price each", self.money(order.unit_price)), ("Quantity", f"{order.quantity:,}")]
        if order.price is not None:
            rows.append(("Without VAT", self.money(order.price_excl_vat)))
            rows.append((f"VAT {order.vat_percent.normalize():f}%", self.money(order.vat)))
        return [*rows, ("Total", self.money(order.price))]

    @property
    def buyer(self) -> list[str]:
        if (customer := self.order.customer) is None:
            return []
        vat = customer.vat_number and f"VAT number {customer.vat_number}"
        address = customer.address.splitlines()
        lines = [
            customer.company,
            customer.name,
            *address[:ADDRESS_LINES],
            " ".join(address[ADDRESS_LINES:]),
            vat,
        ]
        return [" ".join(line.split()) for line in (*lines, customer.email, customer.phone) if line.strip()]

    def money(self, amount: int | None) -> str:
        return NO_PRICE if amount is None else self.product.show_price(amount)


class Statements(Service):
    _products: Products
    _storefront: Storefront

    def of(self, order: Order, *, personal: bool = True) -> Statement:
        with self.database.read() as connection:
            seller = read_seller(connection)
        live = self._products.find(order.product)
        return Statement(
            order if personal else replace(order, customer=None),
            replace(seller, name=seller.name or self._storefront.site.name),
            replace(live.product if live else Product(order.product, ()), currency=order.currency),
        )


def _heading(line: Line) -> str:
    if line.kind != "charge":
        return line.attribute_label
    return "Discount" if (line.price or 0) < 0 else "Charge"


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
