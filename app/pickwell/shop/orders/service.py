"""Placing, confirming and cancelling orders. Status, stock and the recommender change in one transaction."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import Connection

from pickwell.base.access import digest
from pickwell.base.context import Service
from pickwell.base.errors import ConflictError, InvalidInputError, NotFoundError
from pickwell.catalog.index import OPEN
from pickwell.catalog.wording import listing
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.shop.orders import storage as stored
from pickwell.shop.orders.model import Customer, Line, Order, Status, lines_of, new_order
from pickwell.shop.orders.storage import OrderFilter, Retry
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.shop.recommendations.service import Recommendations
from pickwell.shop.recommendations.snapshot import pack_sales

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

    @property
    def retry(self) -> Retry | None:
        if self.idempotency_key is None:
            return None
        key = msgspec.json.encode([self.client, self.idempotency_key])
        request = msgspec.json.encode([self.product, self.selections, self.customer], order="sorted")
        return Retry(digest(key.decode()), digest(request.decode()))


def orderable_lines(live: LiveProduct, selections: Mapping[str, str]) -> tuple[Line, ...]:
    """Refuses a build that is incomplete, breaks a rule or has a part out of stock."""
    build = live.index.encode(selections)
    if missing := [id_ for id_, value in zip(live.index.attribute_ids, build, strict=True) if value == OPEN]:
        message = f"The build is not complete. Choose a value for {listing(missing)}."
        raise InvalidInputError(message, field="selections", missing=missing)
    if faults := live.configurator.faults(build):
        messages = [fault.message for fault in faults]
        raise ConflictError(f"This build cannot be ordered. {' '.join(messages[:3])}", faults=messages)
    return lines_of(live.product, build)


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
        live = self._products.get(purchase.product)
        try:
            lines = orderable_lines(live, purchase.selections)
        except ConflictError:
            # The first try may have taken the last unit a moment ago.
            if earlier := self.placed_before(purchase):
                return earlier
            raise
        order = new_order(live.name, live.version, live.product, lines, purchase.customer)
        if purchase.expected_price not in (None, order.price):
            now = "not known" if order.price is None else live.product.show_price(order.price)
            raise ConflictError(
                f"The price has changed: it is now {now}.", field="expected_price", price=order.price
            )
        if purchase.client is not None:
            order = replace(order, status="confirmed")
        retry = purchase.retry
        with self.database.write() as connection:
            is_new = stored.add_order(connection, order, retry)
            if not is_new and retry and (earlier := _retried(connection, retry)):
                return earlier
            if order.status == "confirmed":
                self._sell(connection, order)
        _log(order)
        return order

    def get(self, order_id: str) -> Order:
        with self.database.read() as connection:
            return _existing(stored.find_order(connection, order_id))

    def confirm(self, order_id: str) -> Order:
        return self._change(order_id, "confirmed")

    def cancel(self, order_id: str) -> Order:
        return self._change(order_id, "cancelled")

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

    def _change(self, order_id: str, status: Status) -> Order:
        with self.database.write() as connection:
            order = _existing(stored.find_order(connection, order_id, lock=True))
            if order.status == status:
                return order
            if order.status == "cancelled":
                raise ConflictError("The order is cancelled. Place a new one.")
            stored.set_status(connection, order_id, status)
            if status == "confirmed":
                self._sell(connection, order)
            elif order.status == "confirmed":
                self._products.adjust_stock(connection, order.product, order.units)
                self._recommendations.withdraw_sales(connection, order.product, pack_sales(_as_sale(order)))
        order = replace(order, status=status)
        _log(order)
        return order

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


def _log(order: Order) -> None:
    logger.info("Order %s", order.status, extra={"order": order.reference, "product": order.product})
