"""Orders as a table, which `pickwell import orders` reads too."""

from collections.abc import Iterator
from dataclasses import astuple, fields
from decimal import Decimal

from babel.numbers import get_currency_precision

from pickwell.orders.model import Customer, Order
from pickwell.storage import orders as stored
from pickwell.storage.database import Database
from pickwell.storage.orders import OrderFilter
from pickwell.tables.writer import Cell

COLUMNS = (
    *("order_id", "order_date", "order_status", "product", "version"),
    *("currency", "price", "price_excl_vat", "vat", "vat_percent"),
    *(f"customer_{detail.name}" for detail in fields(Customer)),
)


def order_rows(database: Database, wanted: OrderFilter) -> Iterator[list[Cell]]:
    """The header, then a row for each order, with a column for every attribute that any of them has."""
    with database.read() as connection:
        attributes = list(
            dict.fromkeys(line.attribute for lines in stored.layouts(connection, wanted) for line in lines)
        )
        yield [*COLUMNS, *attributes]
        for order in stored.read_orders(connection, wanted):
            yield [*_cells(order), *map(order.selections.get, attributes)]


def _cells(order: Order) -> list[Cell]:
    decimals = get_currency_precision(order.currency)
    amounts = (order.price, order.price_excl_vat, order.vat)
    return [
        *(order.id, order.placed_at, order.status, order.product, order.version, order.currency),
        *(None if amount is None else Decimal(amount).scaleb(-decimals) for amount in amounts),
        order.vat_percent,
        *astuple(order.customer or Customer()),
    ]
