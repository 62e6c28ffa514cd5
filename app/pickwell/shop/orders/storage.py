"""Orders placed here, and the marks by which imported ones are recognised."""

import hashlib
import operator
import re
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice

import msgspec
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Executable,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    func,
    insert,
    or_,
    select,
    update,
)

from pickwell.base.errors import NotFoundError
from pickwell.base.schema import SERIAL, UtcDateTime, metadata, upsert
from pickwell.catalog.pricing import Line
from pickwell.core.text.tokens import fold
from pickwell.shop.orders.model import REFERENCE_CHARACTERS, STATUSES, Customer, Order, Status

orders = Table(
    "orders",
    metadata,
    Column("id", String, primary_key=True),
    Column("status", String, nullable=False),
    Column("placed_at", UtcDateTime, nullable=False),
    Column("product", String, nullable=False),
    Column("version", Integer, nullable=False),
    Column("currency", String, nullable=False),
    Column("price", BigInteger),
    Column("price_excl_vat", BigInteger),
    # Text, since SQLite would store a decimal as a float.
    Column("vat_percent", String, nullable=False),
    Column("customer", String),
    Column("searched", String, nullable=False),
    Column("retry_key", String, unique=True),
    Column("retry_request", String),
    Column("lines", LargeBinary, nullable=False),
    # What the shopper wrote for text attributes. It is in no shared line, so that it can be erased.
    Column("texts", String),
    Column("quantity", Integer, nullable=False, server_default="1"),
    Column("quote_days", Integer, nullable=False, server_default="30"),
    Column("recommended_parts", Integer, nullable=False, server_default="0"),
    Column("taken_parts", Integer, nullable=False, server_default="0"),
    # Pages and searches walk the first. Counts read the second, which no filter can mistake for a short cut.
    Index(None, "placed_at", "id", "product", "status", "searched"),
    Index(None, "version", "product", "status", "placed_at"),
)

# Orders repeat the same few lines, so each is stored once, and `orders.lines` joins their digests.
order_lines = Table(
    "order_lines",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
    Column("line", String, nullable=False),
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

SEARCHED_CHARACTERS = 500
"""Of a customer's details. PostgreSQL indexes at most 2,700 bytes of a row."""

DIGEST_BYTES = 12
ORDERS_AT_ONCE, LINES_AT_ONCE, LINES_KEPT = 500, 10_000, 100_000
FEW_MATCHES = 2_000
_HEX = re.compile("[0-9a-f]+")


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
    ids: Sequence[str] | None = None
    """If given, just these orders."""

    def conditions(self) -> list[ColumnElement[bool]]:
        if self.ids is not None:
            return [orders.c.id.in_(self.ids)]
        wanted = {orders.c.product: self.product, orders.c.status: self.status}
        conditions = [column == value for column, value in wanted.items() if value]
        if search := _folded(self.search.strip()):
            found: ColumnElement[bool] = orders.c.searched.contains(search, autoescape=True)
            if _HEX.fullmatch(search):
                found = or_(found, orders.c.id.startswith(search))
            conditions.append(found)
        return conditions


def _folded(text: str) -> str:
    """SQLite knows letter case for ASCII only."""
    return fold(text)[:SEARCHED_CHARACTERS]


def _searched(customer: Customer) -> str:
    # Short details first, so that a long note pushes none of them out.
    return _folded("\n".join(sorted(filter(None, astuple(customer)), key=len)))


def _digests(lines: bytes) -> tuple[bytes, ...]:
    return struct.unpack(f"{DIGEST_BYTES}s" * (len(lines) // DIGEST_BYTES), lines)


def _lines(connection: Connection, digests: set[bytes]) -> Iterator[tuple[bytes, Line]]:
    wanted = iter(digests)
    while some := list(islice(wanted, LINES_AT_ONCE)):
        for digest, line in connection.execute(select(order_lines).where(order_lines.c.digest.in_(some))):
            yield digest, msgspec.json.decode(line, type=Line)


def _with_text(line: Line, text: str) -> Line:
    return msgspec.structs.replace(line, text=text) if line.kind == "text" else line


def _orders(connection: Connection, query: Executable) -> Iterator[Order]:
    known: dict[bytes, Line] = {}
    for rows in connection.execute(query).partitions(ORDERS_AT_ONCE):
        digests = [_digests(row.lines) for row in rows]
        if len(known) > LINES_KEPT:
            known.clear()
        known.update(_lines(connection, set().union(*digests) - known.keys()))
        for row, own in zip(rows, digests, strict=True):
            id_, status, placed_at, product, version, currency, price, net, vat_percent, details, *_ = row
            lines = tuple(map(known.__getitem__, own))
            if row.texts:
                written = msgspec.json.decode(row.texts, type=dict[str, str])
                lines = tuple(_with_text(line, written.get(line.attribute, "")) for line in lines)
            customer = details and msgspec.json.decode(details, type=Customer)
            yield Order(
                id_,
                status,
                placed_at,
                product,
                version,
                currency,
                price,
                net,
                Decimal(vat_percent),
                lines,
                customer,
                *row[-4:],
            )


def add_order(connection: Connection, order: Order, retry: Retry | None) -> bool:
    """False if an order with this retry key came first."""
    written = {line.attribute: line.text for line in order.lines if line.text}
    texts = [msgspec.json.encode(_with_text(line, "")) for line in order.lines]
    digests = [hashlib.blake2b(text, digest_size=DIGEST_BYTES).digest() for text in texts]
    # Sorted, so that two orders with the same new lines cannot wait for each other.
    lines = [
        {"digest": digest, "line": text.decode()} for digest, text in sorted(zip(digests, texts, strict=True))
    ]
    connection.execute(upsert(connection, order_lines).on_conflict_do_nothing(), lines)
    customer = order.customer
    row = {
        **msgspec.to_builtins(replace(order, lines=()), builtin_types=[datetime]),
        "lines": b"".join(digests),
        "texts": msgspec.json.encode(written).decode() if written else None,
        "customer": customer and msgspec.json.encode(customer).decode(),
        "searched": _searched(customer) if customer else "",
        "retry_key": retry and retry.key,
        "retry_request": retry and retry.request,
    }
    adding = upsert(connection, orders).on_conflict_do_nothing(index_elements=["retry_key"])
    return connection.execute(adding.returning(orders.c.id), row).first() is not None


def existing_order(connection: Connection, order_id: str, *, lock: bool = False) -> Order:
    query = select(orders).where(orders.c.id == order_id)
    if (order := next(_orders(connection, query.with_for_update() if lock else query), None)) is None:
        raise NotFoundError("There is no order with this id.", field="id")
    return order


def find_retried(connection: Connection, key: str) -> tuple[Order, Retry] | None:
    row = connection.execute(
        select(orders.c.id, orders.c.retry_request).where(orders.c.retry_key == key)
    ).first()
    return None if row is None else (existing_order(connection, row.id), Retry(key, row.retry_request))


def set_status(connection: Connection, order_id: str, status: Status) -> None:
    connection.execute(update(orders).where(orders.c.id == order_id).values(status=status))


def erase_customer(connection: Connection, order_id: str) -> None:
    connection.execute(
        update(orders).where(orders.c.id == order_id).values(customer=None, searched="", texts=None)
    )


def count_orders(connection: Connection, wanted: OrderFilter) -> dict[Status, int]:
    counts = select(*(func.count().filter(orders.c.status == status) for status in STATUSES))
    return dict(zip(STATUSES, connection.execute(counts.where(*wanted.conditions())).one(), strict=True))


def read_orders(
    connection: Connection, wanted: OrderFilter, offset: int = 0, limit: int | None = None
) -> Iterator[Order]:
    """Newest first."""
    query = select(orders).where(*wanted.conditions()).order_by(orders.c.placed_at.desc(), orders.c.id.desc())
    return _orders(connection, query.offset(offset).limit(limit).execution_options(yield_per=ORDERS_AT_ONCE))


def order_page(
    connection: Connection, wanted: OrderFilter, offset: int, limit: int
) -> tuple[list[Order], dict[Status, int]]:
    """With the counts of what the filter finds in each status."""
    every_status = replace(wanted, status=None)
    if (few := _few_matches(connection, every_status)) is None:
        return list(read_orders(connection, wanted, offset, limit)), count_orders(connection, every_status)
    ids = [id_ for id_, status in few.items() if wanted.status in (None, status)]
    counts = Counter(few.values())
    page = list(read_orders(connection, OrderFilter(ids=ids), offset, limit))
    return page, {status: counts[status] for status in STATUSES}


def _few_matches(connection: Connection, wanted: OrderFilter) -> dict[str, Status] | None:
    """A search reads every order. If it finds few, this spares reading them all again to fill a page."""
    if not (search := _folded(wanted.search.strip())):
        return None
    matches, found = select(orders.c.id, orders.c.status).limit(FEW_MATCHES), {}
    if len(search) >= REFERENCE_CHARACTERS and _HEX.fullmatch(search):
        by_id = matches.where(
            orders.c.id.between(search, f"{search}g"), *OrderFilter(wanted.product).conditions()
        )
        found = dict(connection.execute(by_id).all())
    found = found or dict(connection.execute(matches.where(*wanted.conditions())).all())
    return found if len(found) < FEW_MATCHES else None


def sold_lines(connection: Connection, conditions: list[ColumnElement[bool]]) -> list[tuple[str, Line, int]]:
    """Each line of these orders, with its product and the number of builds that have it."""
    groups, builds = (orders.c.product, orders.c.lines), Counter[tuple[str, bytes]]()
    query = select(*groups, func.sum(orders.c.quantity)).where(*conditions).group_by(*groups)
    for product, lines, quantity in connection.execute(query):
        for digest in _digests(lines):
            builds[product, digest] += quantity
    known = dict(_lines(connection, {digest for _, digest in builds}))
    return [(product, known[digest], count) for (product, digest), count in builds.items()]


def attributes_of(connection: Connection, wanted: OrderFilter) -> list[str]:
    """Every attribute that one of these orders has. All orders of a product's version have the same."""
    groups = orders.c.version, orders.c.product, orders.c.status
    firsts = select(*groups, func.min(orders.c.placed_at)).where(*wanted.conditions()).group_by(*groups)
    found: dict[str, None] = {}
    for first in sorted(connection.execute(firsts), key=lambda row: (row.product, -row.version)):
        same = map(operator.eq, (*groups, orders.c.placed_at), first)
        for order in _orders(connection, select(orders).where(*same).limit(1)):
            found |= dict.fromkeys(line.attribute for line in order.lines if line.kind != "charge")
    return list(found)


def order_ids(connection: Connection, product: str) -> Iterator[str]:
    return iter(connection.scalars(select(orders.c.id).where(orders.c.product == product)))


def add_import(connection: Connection, product: str, file: str, marks: bytes) -> None:
    row = {"product": product, "file": file, "imported_at": datetime.now(UTC), "marks": marks}
    connection.execute(insert(sales_imports), row)


def imported_marks(connection: Connection, product: str) -> list[bytes]:
    """Of each import."""
    return list(connection.scalars(select(sales_imports.c.marks).where(sales_imports.c.product == product)))
