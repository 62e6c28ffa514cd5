"""Orders as a table, which `pickwell import orders` reads too."""

from collections.abc import Iterator
from dataclasses import fields
from decimal import Decimal

from pickwell.base.database import Database
from pickwell.base.progress import Progress, silent
from pickwell.catalog.model import currency_decimals
from pickwell.catalog.pricing import selections_of
from pickwell.recommend.sales.amounts import write_units
from pickwell.shop.orders import storage as stored
from pickwell.shop.orders.model import Customer, Order
from pickwell.shop.orders.storage import OrderFilter
from pickwell.tables.writer import Cell

ORDERS_PER_REPORT = 1_000
DETAILS = [detail.name for detail in fields(Customer)]
COLUMNS = (
    *("order_id", "order_date", "order_status", "product", "version"),
    *("currency", "price", "price_excl_vat", "vat", "vat_percent"),
    *(f"customer_{detail}" for detail in DETAILS),
    *("order_quantity", "order_charges", "order_owned"),
)


def order_rows(database: Database, wanted: OrderFilter, progress: Progress = silent) -> Iterator[list[Cell]]:
    """The header, then a row for each order, with a column for every attribute that any of them has."""
    with database.read() as connection:
        attributes = stored.attributes_of(connection, wanted)
        total = sum(stored.count_orders(connection, wanted).values())
        yield [*COLUMNS, *attributes]
        for done, order in enumerate(stored.read_orders(connection, wanted)):
            if done % ORDERS_PER_REPORT == 0:
                progress(done / total)
            bought = selections_of(line for line in order.lines if not line.owned)
            cells = (
                write_units(cell) if isinstance(cell, dict) else cell for cell in map(bought.get, attributes)
            )
            yield [*_cells(order), *cells]


def _cells(order: Order) -> list[Cell]:
    def major(amount: int | None) -> Decimal | None:
        return None if amount is None else Decimal(amount).scaleb(-currency_decimals(order.currency))

    return [
        *(order.id, order.placed_at, order.status, order.product, order.version, order.currency),
        *map(major, (order.price, order.price_excl_vat, order.vat)),
        order.vat_percent,
        *(getattr(order.customer, detail, "") for detail in DETAILS),
        order.quantity,
        "; ".join(f"{line.label}: {major(line.price)}" for line in order.lines if line.kind == "charge"),
        "; ".join(line.name for line in order.lines if line.owned),
    ]
