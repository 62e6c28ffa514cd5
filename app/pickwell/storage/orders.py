"""Orders placed here, and the marks by which imported ones are recognised."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Index,
    Integer,
    LargeBinary,
    Row,
    String,
    Table,
    func,
    insert,
    or_,
    select,
    update,
)

from pickwell.orders.model import Line, Order, Status
from pickwell.storage.schema import SERIAL, UtcDateTime, metadata, upsert

orders = Table(
    "orders",
    metadata,
    Column("id", String, primary_key=True),
    Column("status", String, nullable=False),
    Column("placed_at", UtcDateTime, nullable=False, index=True),
    Column("product", String, nullable=False),
    Column("version", Integer, nullable=False),
    Column("currency", String, nullable=False),
    Column("price", BigInteger),
    Column("price_excl_vat", BigInteger),
    # Text, since SQLite would store a decimal as a float.
    Column("vat_percent", String, nullable=False),
    Column("lines", String, nullable=False),
    Column("customer", String),
    Column("retry_key", String, unique=True),
    Column("retry_request", String),
    Index(None, "status", "placed_at"),
)

sales_imports = Table(
    "sales_imports",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("product", String, nullable=False, index=True),
    Column("file", String, nullable=False),
    Column("imported_at", UtcDateTime, nullable=False),
    Column("marks", LargeBinary, nullable=False),
)

_JSON_COLUMNS = ("lines", "customer")


@dataclass(frozen=True)
class Retry:
    """Digests of an Idempotency-Key with its sender, and of the request that it came with."""

    key: str
    request: str


@dataclass(frozen=True)
class OrderFilter:
    product: str | None = None
    status: Status | None = None
    search: str = ""
    """The start of an id, or part of the customer's details."""

    def conditions(self) -> list[ColumnElement[bool]]:
        wanted = {orders.c.product: self.product, orders.c.status: self.status}
        conditions = [column == value for column, value in wanted.items() if value]
        if search := self.search.strip():
            by_id = orders.c.id.istartswith(search, autoescape=True)
            conditions.append(or_(by_id, orders.c.customer.icontains(search, autoescape=True)))
        return conditions


def _order(row: Row[Any]) -> Order:
    fields = {str(name): cell for name, cell in row._asdict().items()}
    fields |= {name: fields[name] and msgspec.json.decode(fields[name]) for name in _JSON_COLUMNS}
    return msgspec.convert(fields, Order)


def add_order(connection: Connection, order: Order, retry: Retry | None) -> bool:
    """False if an order with this retry key came first."""
    row = msgspec.to_builtins(order, builtin_types=[datetime])
    row |= {name: row[name] and msgspec.json.encode(row[name]).decode() for name in _JSON_COLUMNS}
    row |= {"retry_key": retry and retry.key, "retry_request": retry and retry.request}
    adding = upsert(connection, orders).on_conflict_do_nothing(index_elements=["retry_key"])
    return connection.execute(adding.returning(orders.c.id), row).first() is not None


def find_order(connection: Connection, order_id: str, *, lock: bool = False) -> Order | None:
    query = select(orders).where(orders.c.id == order_id)
    row = connection.execute(query.with_for_update() if lock else query).first()
    return None if row is None else _order(row)


def find_retried(connection: Connection, key: str) -> tuple[Order, Retry] | None:
    row = connection.execute(select(orders).where(orders.c.retry_key == key)).first()
    return None if row is None else (_order(row), Retry(key, row.retry_request))


def set_status(connection: Connection, order_id: str, status: Status) -> None:
    connection.execute(update(orders).where(orders.c.id == order_id).values(status=status))


def erase_customer(connection: Connection, order_id: str) -> None:
    connection.execute(update(orders).where(orders.c.id == order_id).values(customer=None))


def count_orders(connection: Connection, wanted: OrderFilter) -> dict[Status, int]:
    counts = select(orders.c.status, func.count()).where(*wanted.conditions()).group_by(orders.c.status)
    return dict(connection.execute(counts).all())


def read_orders(
    connection: Connection, wanted: OrderFilter, offset: int = 0, limit: int | None = None
) -> Iterator[Order]:
    """Newest first."""
    query = select(orders).where(*wanted.conditions()).order_by(orders.c.placed_at.desc(), orders.c.id)
    return map(_order, connection.execute(query.offset(offset).limit(limit).execution_options(yield_per=500)))


def layouts(connection: Connection, wanted: OrderFilter) -> Iterator[list[Line]]:
    """The lines of one order of each product version."""
    ids = (
        select(func.min(orders.c.id)).where(*wanted.conditions()).group_by(orders.c.product, orders.c.version)
    )
    query = (
        select(orders.c.lines).where(orders.c.id.in_(ids)).order_by(orders.c.product, orders.c.version.desc())
    )
    return (msgspec.json.decode(lines, type=list[Line]) for lines in connection.scalars(query))


def order_ids(connection: Connection, product: str) -> Iterator[str]:
    return iter(connection.scalars(select(orders.c.id).where(orders.c.product == product)))


def add_import(connection: Connection, product: str, file: str, marks: bytes) -> None:
    row = {"product": product, "file": file, "imported_at": datetime.now(UTC), "marks": marks}
    connection.execute(insert(sales_imports), row)


def imported_marks(connection: Connection, product: str) -> bytes:
    return b"".join(
        connection.scalars(select(sales_imports.c.marks).where(sales_imports.c.product == product))
    )
