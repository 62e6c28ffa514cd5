"""Placing, confirming and cancelling orders. Status, stock and the recommender change in one transaction."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from sqlalchemy import Connection

from pickwell.base import limits
from pickwell.base.access import digest
from pickwell.base.allowances import Allowance, Source
from pickwell.base.context import Service
from pickwell.base.errors import ConflictError, InvalidInputError, NotFoundError
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import NONE_ID
from pickwell.catalog.pricing import Bill, price_build
from pickwell.catalog.wording import listing
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.shop.orders import storage as stored
from pickwell.shop.orders.model import Customer, Order, Status, new_order
from pickwell.shop.orders.storage import OrderFilter, Retry
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.shop.recommendations.service import Recommendations
from pickwell.shop.recommendations.snapshot import pack_sales

PENDING_ORDERS = Allowance("orders", limits.ANONYMOUS_ORDERS_PER_DAY, days=1)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Purchase:
    product: str
    selections: Mapping[str, str]
    customer: Customer | None = None
    expected_price: int | None = None
    client: str | None = None
    """Whose token came with it; `None` for a visitor."""
    idempotency_key: str | None = None
    source: Source = None

    @property
    def retry(self) -> Retry | None:
        if self.idempotency_key is None:
            return None
        # Visitors are told apart by email, which unlike an address survives a phone's change of network.
        email = self.customer and self.customer.email
        sender = self.client or ([email] if email else [self.source, self.customer])
        key = msgspec.json.encode([sender, self.idempotency_key])
        request = msgspec.json.encode([self.product, self.selections, self.customer], order="sorted")
        return Retry(digest(key.decode()), digest(request.decode()))


def bill_for(live: LiveProduct, selections: Mapping[str, str], expected_price: int | None = None) -> Bill:
    """Refuses a build that is incomplete, breaks a rule, has a part out of stock or another price."""
    build = live.index.encode(selections)
    if missing := [id_ for id_, value in zip(live.index.attribute_ids, build, strict=True) if value == OPEN]:
        message = f"The build is not complete. Choose a value for {listing(missing)}."
        raise InvalidInputError(message, field="selections", missing=missing)
    bill = _checked_bill(live, build, "This build cannot be ordered.")
    if expected_price not in (None, bill.price):
        now = "not known" if bill.price is None else live.product.show_price(bill.price)
        raise ConflictError(
            f"The price has changed: it is now {now}.", field="expected_price", price=bill.price
        )
    return bill


def bill_today(live: LiveProduct, order: Order) -> Bill:
    """What an earlier order would cost now. Refuses one that can no longer be built as it was placed."""
    index, refusal = live.index, "This order cannot be confirmed."
    build, faults = np.full(len(index.attribute_ids), OPEN, dtype=np.int32), []
    for line in order.lines:
        attribute = index.attribute_positions.get(line.attribute)
        if attribute is not None and line.value in index.value_positions[attribute]:
            build[attribute] = index.value_positions[attribute][line.value]
        elif attribute is not None or line.is_sold:
            faults.append(f"{line.attribute_label} ({line.label}) is no longer on offer.")
    for position, offered in enumerate(live.product.attributes):
        if offered.id not in order.selections:
            if offered.values[0].id == NONE_ID:
                build[position] = 0
            elif offered.category is not None:
                faults.append(f"It lacks {offered.label}, which every build now needs.")
    if faults:
        raise _refusal(refusal, faults)
    if OPEN in build:
        # Questions that were added since may have any answer that fits.
        if (completed := live.configurator.cheapest(build)) is None:
            raise _refusal(refusal, [live.configurator.refusal(build, None, None).message])
        build = completed
    return _checked_bill(live, build, refusal)


def _checked_bill(live: LiveProduct, build: Choices, refusal: str) -> Bill:
    if faults := live.configurator.faults(build):
        raise _refusal(refusal, [fault.message for fault in faults])
    return price_build(live.product, build.tolist())


def _refusal(headline: str, faults: list[str]) -> ConflictError:
    return ConflictError(" ".join([headline, *faults[:3]]), faults=faults)


class Orders(Service):
    _products: Products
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
            bill = bill_for(live, purchase.selections, purchase.expected_price)
            order = new_order(live.name, live.version, live.product, bill, purchase.customer)
            if purchase.client is not None:
                order = replace(order, status="confirmed")
            is_new = stored.add_order(connection, order, retry)
            if not is_new and retry and (earlier := _retried(connection, retry)):
                return earlier
            PENDING_ORDERS.spend(connection, purchase.source)
            if order.status == "confirmed":
                self._sell(connection, order)
        return _log(order)

    def get(self, order_id: str) -> Order:
        with self.database.read() as connection:
            return _existing(stored.find_order(connection, order_id))

    def confirm(self, order_id: str) -> tuple[Order, Bill | None]:
        """Checks the order again, and keeps its price. With today's bill, unless it was confirmed before."""
        with self._products.selling(self.get(order_id).product) as (connection, live):
            order = _existing(stored.find_order(connection, order_id))
            if order.status == "cancelled":
                raise ConflictError("The order is cancelled. Place a new one.")
            if order.status == "confirmed":
                return order, None
            bill = bill_today(live, order)
            self._sell(connection, order)
            stored.set_status(connection, order_id, "confirmed")
        return _log(replace(order, status="confirmed")), bill

    def cancel(self, order_id: str) -> Order:
        with self._products.selling(self.get(order_id).product) as (connection, _):
            order = _existing(stored.find_order(connection, order_id))
            if order.status == "cancelled":
                return order
            if order.status == "confirmed":
                self._products.adjust_stock(connection, order.product, order.units)
                self._recommendations.withdraw_sales(connection, order.product, pack_sales(_as_sale(order)))
            stored.set_status(connection, order_id, "cancelled")
        return _log(replace(order, status="cancelled"))

    def erase_customer(self, order_id: str) -> Order:
        with self.database.write() as connection:
            stored.erase_customer(connection, order_id)
            return _existing(stored.find_order(connection, order_id))

    def counts(self, wanted: OrderFilter | None = None) -> dict[Status, int]:
        with self.database.read() as connection:
            return stored.count_orders(connection, wanted or OrderFilter())

    def page(self, wanted: OrderFilter, offset: int, limit: int) -> list[Order]:
        with self.database.read() as connection:
            return list(stored.read_orders(connection, wanted, offset, limit))

    def _sell(self, connection: Connection, order: Order) -> None:
        taken = {part: -units for part, units in order.units.items()}
        self._products.adjust_stock(connection, order.product, taken)
        self._recommendations.add_sales(connection, order.product, pack_sales(_as_sale(order)))


def _as_sale(order: Order) -> ConfigurationBatch:
    return ConfigurationBatch.from_selections([order.selections], [order.placed_at.date()])


def _existing(order: Order | None) -> Order:
    if order is None:
        raise NotFoundError("There is no order with this id.", field="id")
    return order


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
