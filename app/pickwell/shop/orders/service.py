"""Placing, confirming and cancelling orders. Status, stock and the recommender change in one transaction."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace

import msgspec
from sqlalchemy import Connection

from pickwell.base import limits
from pickwell.base.access import digest
from pickwell.base.allowances import Allowance, Source
from pickwell.base.context import Service
from pickwell.base.errors import ConflictError, InvalidInputError
from pickwell.catalog.model import Selection
from pickwell.catalog.pricing import Bill
from pickwell.shop.orders import storage as stored
from pickwell.shop.orders.billing import Owned, bill_for, bill_today, may_set_price
from pickwell.shop.orders.messages import Event
from pickwell.shop.orders.model import Customer, Order, Status, new_order
from pickwell.shop.orders.outbox import Outbox
from pickwell.shop.orders.ratings import Ratings
from pickwell.shop.orders.sales import as_sale
from pickwell.shop.orders.seller import read_seller
from pickwell.shop.orders.storage import OrderFilter, Retry
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.shop.recommendations.service import Recommendations

PENDING_ORDERS = Allowance("orders", limits.ANONYMOUS_ORDERS_PER_DAY, days=1)
BUSINESS_DETAILS = ("company", "vat_number")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Purchase:
    product: str
    selections: Mapping[str, Selection]
    customer: Customer | None = None
    expected_price: int | None = None
    client: str | None = None
    """Whose token came with it; `None` for a visitor."""
    idempotency_key: str | None = None
    source: Source = None
    quantity: int = 1
    recommended: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By attribute, the values that the shopper was shown as recommended."""
    owned: Owned = ()

    @property
    def retry(self) -> Retry | None:
        if self.idempotency_key is None:
            return None
        # Visitors are told apart by email, which unlike an address survives a phone's change of network.
        email = self.customer and self.customer.email
        sender = self.client or ([email] if email else [self.source, self.customer])
        key = msgspec.json.encode([sender, self.idempotency_key])
        # Fields that 0.1.0 lacked count only where they are used, so that its keys still match.
        details = self.customer and {
            name: text for name, text in asdict(self.customer).items() if text or name not in BUSINESS_DETAILS
        }
        asked: list[object] = [self.product, self.selections, details]
        if self.quantity > 1 or self.owned:
            asked += [self.quantity, self.owned]
        request = msgspec.json.encode(asked, order="sorted")
        return Retry(digest(key.decode()), digest(request.decode()))


class Orders(Service):
    _outbox: Outbox
    _products: Products
    _ratings: Ratings
    _recommendations: Recommendations

    def placed_before(self, purchase: Purchase) -> Order | None:
        """The order that an earlier try with the same Idempotency-Key made."""
        if (retry := purchase.retry) is None:
            return None
        with self.database.read() as connection:
            return _retried(connection, retry)

    def place(self, purchase: Purchase) -> Order:
        """Pending for a visitor, so that visitors can neither stuff the vote nor empty the shelves."""
        retry = purchase.retry
        with self._products.selling(purchase.product) as (connection, live):
            # Before any check, as the first try may have taken the last unit a moment ago.
            if retry and (earlier := _retried(connection, retry)):
                return earlier
            bill = bill_for(
                live, purchase.selections, purchase.expected_price, purchase.quantity, purchase.owned
            )
            order = new_order(
                live.name, live.version, live.product, bill, purchase.customer, purchase.quantity
            )
            shown, taken = _advice_taken(live, order, purchase.recommended)
            quote_days = read_seller(connection).quote_days
            order = replace(order, quote_days=quote_days, recommended_parts=shown, taken_parts=taken)
            if purchase.client is not None:
                order = replace(order, status="confirmed")
            is_new = stored.add_order(connection, order, retry)
            if not is_new and retry and (earlier := _retried(connection, retry)):
                return earlier
            PENDING_ORDERS.spend(connection, purchase.source)
            if order.status == "confirmed":
                self._sell(connection, order)
            self._outbox.add(connection, order, "order.placed")
            if order.status == "confirmed":
                self._outbox.add(connection, order, "order.confirmed")
        return _log(order)

    def get(self, order_id: str) -> Order:
        with self.database.read() as connection:
            return stored.existing_order(connection, order_id)

    def confirm(self, order_id: str) -> tuple[Order, Bill | None]:
        """Checks the order again, and keeps its price. With today's bill, unless it was confirmed before."""
        with self._changing(order_id) as (connection, live, order):
            if order.status == "cancelled":
                raise ConflictError("The order is cancelled. Place a new one.")
            if order.status == "confirmed":
                return order, None
            bill = bill_today(live, order)
            self._sell(connection, order)
            order = self._move(connection, order, "confirmed", "order.confirmed")
        return _log(order), bill

    def cancel(self, order_id: str) -> Order:
        with self._changing(order_id) as (connection, live, order):
            if order.status == "cancelled":
                return order
            if order.status == "confirmed":
                if live:
                    self._products.adjust_stock(connection, order.product, order.units)
                self._ratings.withdraw_sale(connection, order)
            order = self._move(connection, order, "cancelled", "order.cancelled")
        return _log(order)

    def erase_customer(self, order_id: str) -> Order:
        with self.database.write() as connection:
            stored.erase_customer(connection, order_id)
            self._ratings.erase_comment(connection, order_id)
            return stored.existing_order(connection, order_id)

    def counts(self) -> dict[Status, int]:
        with self.database.read() as connection:
            return stored.count_orders(connection, OrderFilter())

    def page(self, wanted: OrderFilter, offset: int, limit: int) -> tuple[list[Order], dict[Status, int]]:
        with self.database.read() as connection:
            return stored.order_page(connection, wanted, offset, limit)

    @contextmanager
    def _changing(self, order_id: str) -> Iterator[tuple[Connection, LiveProduct | None, Order]]:
        """An order outlives its product."""
        if self._products.find(name := self.get(order_id).product):
            with self._products.selling(name) as (connection, live):
                yield connection, live, stored.existing_order(connection, order_id, lock=True)
        else:
            with self.database.write() as connection:
                yield connection, None, stored.existing_order(connection, order_id, lock=True)

    def _sell(self, connection: Connection, order: Order) -> None:
        taken = {part: -units for part, units in order.units.items()}
        self._products.adjust_stock(connection, order.product, taken)
        self._recommendations.add_sales(connection, order.product, as_sale(order))

    def _move(self, connection: Connection, order: Order, status: Status, event: Event) -> Order:
        stored.set_status(connection, order.id, status)
        order = replace(order, status=status)
        self._outbox.add(connection, order, event)
        return order


def _advice_taken(
    live: LiveProduct, order: Order, recommended: Mapping[str, Sequence[str]]
) -> tuple[int, int]:
    """For how many attributes a part or paid option was recommended, and for how many it was ordered."""
    shown = (a for a in live.product.attributes if a.values and recommended.get(a.id))
    advised = {a.id for a in shown if a.category or (not a.about_shopper and may_set_price(live, a.id))}
    lines = (line for line in order.lines if line.attribute in advised)
    return len(advised), len({line.attribute for line in lines if line.value in recommended[line.attribute]})


def _retried(connection: Connection, retry: Retry) -> Order | None:
    order, first = stored.find_retried(connection, retry.key) or (None, retry)
    if first != retry:
        raise InvalidInputError(
            "This Idempotency-Key was used for a different order.", field="Idempotency-Key"
        )
    return order


def _log(order: Order) -> Order:
    logger.info("Order %s", order.status, extra={"order": order.reference, "product": order.product})
    return order
