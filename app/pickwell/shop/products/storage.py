"""Every version of each product and, beside them, what a rollback leaves alone."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, Literal, Self

import msgspec
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    delete,
    func,
    insert,
    select,
    update,
)

from pickwell.base.schema import UtcDateTime, metadata, upsert
from pickwell.catalog import model
from pickwell.catalog.model import Attribute, Product
from pickwell.catalog.stock import Entry, Part

product_versions = Table(
    "product_versions",
    metadata,
    Column("product", String, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("created_at", UtcDateTime, nullable=False),
    Column("note", String, nullable=False),
    Column("document", LargeBinary, nullable=False),
)

product_settings = Table(
    "product_settings",
    metadata,
    Column("product", String, primary_key=True),
    Column("label", String, nullable=False),
    # Text, since SQLite would store a decimal as a float.
    Column("vat_percent", String, nullable=False),
    Column("cart_link", String),
)

# A row outlives its part, so a part that comes back finds its stock and shop id again.
inventory = Table(
    "inventory",
    metadata,
    Column("product", String, primary_key=True),
    Column("sku", String, primary_key=True),
    Column("category", String, primary_key=True),
    Column("stock", BigInteger),
    Column("shop_id", String),
    # What the product's own files last stated, so that the same files do not undo sales.
    Column("imported_stock", BigInteger),
    Column("revision", BigInteger, nullable=False),
    Column("stock_pool", String),
    Column("spare_stock", BigInteger),
    # What the last exported workbook says, so that it does not undo the sales made while it is edited.
    Column("exported_stock", BigInteger),
    Index(None, "product", "revision"),
    Index(None, "product", "stock_pool"),
)

# The nodes of the belief net that the admin edited to make a version.
belief_edits = Table(
    "belief_edits",
    metadata,
    Column("product", String, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("node", String, primary_key=True),
)

Retired = tuple[tuple[str, str, str], ...]
"""Values that are gone: an attribute's id with a value's id and label, the most recently removed first."""


@dataclass(frozen=True)
class ShopSettings:
    """The fields of a product that belong to no version. The currency does, as its prices are in it."""

    label: str = ""
    vat_percent: Decimal = Decimal(0)
    cart_link: str | None = None

    @classmethod
    def of(cls, product: Product) -> Self:
        return cls(product.label, product.vat_percent, product.cart_link)

    def on(self, product: Product) -> Product:
        return replace(product, **vars(self))


@dataclass(frozen=True)
class Version:
    number: int
    created_at: datetime
    note: str


@dataclass(frozen=True)
class Edition:
    """What a version stores: the product without settings. The inventory overrules its stock and shop ids."""

    product: Product
    retired: Retired = ()


def pack(edition: Edition) -> bytes:
    """Compressed JSON Lines: the edition's outline, each attribute, an empty line, and each table.

    Decoding holds the GIL, so a large product in one piece would stall requests while it loads.
    """
    product, encode = edition.product, msgspec.json.encode
    outline = replace(edition, product=replace(product, attributes=(), tables=()))
    lines = [encode(outline), *map(encode, product.attributes), b"", *map(encode, product.tables)]
    return zlib.compress(b"\n".join(lines), 1)


def _unpack(packed: bytes) -> Edition:
    first, *lines = zlib.decompress(packed).split(b"\n")
    outline, gap = msgspec.json.decode(first, type=Edition), lines.index(b"")
    attributes = tuple(msgspec.json.decode(line, type=Attribute) for line in lines[:gap])
    tables = tuple(msgspec.json.decode(line, type=model.Table) for line in lines[gap + 1 :])
    return replace(outline, product=replace(outline.product, attributes=attributes, tables=tables))


def add_version(connection: Connection, name: str, number: int, note: str, packed: bytes) -> None:
    row = {
        "product": name,
        "number": number,
        "created_at": datetime.now(UTC),
        "note": note,
        "document": packed,
    }
    connection.execute(insert(product_versions).values(row))


def delete_product(connection: Connection, name: str) -> None:
    """The newest version stays as an empty row, so that no number ever stands for two versions of a name."""
    for table in (product_settings, inventory, belief_edits):
        connection.execute(delete(table).where(table.c.product == name))
    columns, newest = product_versions.c, newest_version(connection, name)
    connection.execute(delete(product_versions).where(columns.product == name, columns.number < newest))
    connection.execute(update(product_versions).where(columns.product == name).values(note="", document=b""))


def names(connection: Connection) -> list[str]:
    return sorted(connection.scalars(select(product_settings.c.product)))


def newest_version(connection: Connection, name: str) -> int:
    columns = product_versions.c
    return connection.scalar(select(func.max(columns.number)).where(columns.product == name)) or 0


def versions_of(connection: Connection, name: str) -> list[Version]:
    columns = product_versions.c
    history = select(columns.number, columns.created_at, columns.note).where(
        columns.product == name, func.length(columns.document) > 0
    )
    return [Version(*row) for row in connection.execute(history.order_by(columns.number.desc()))]


def read_edition(connection: Connection, name: str, number: int) -> Edition:
    columns = product_versions.c
    document = select(columns.document).where(columns.product == name, columns.number == number)
    return _unpack(connection.execute(document).scalar_one())


def read_settings(connection: Connection, name: str, *, lock: bool = False) -> ShopSettings | None:
    query = select(product_settings).where(product_settings.c.product == name)
    row = connection.execute(query.with_for_update() if lock else query).first()
    return None if row is None else ShopSettings(row.label, Decimal(row.vat_percent), row.cart_link)


def write_settings(connection: Connection, name: str, settings: ShopSettings) -> None:
    row = vars(settings) | {"vat_percent": str(settings.vat_percent)}
    statement = upsert(connection, product_settings).values(product=name, **row)
    connection.execute(statement.on_conflict_do_update(index_elements=["product"], set_=row))


def read_inventory(connection: Connection, name: str, since: int = -1) -> tuple[dict[Part, Entry], int]:
    """The entries written after a revision, and the newest revision."""
    columns = inventory.c
    query = select(columns.category, columns.sku, *columns[Entry._fields], columns.revision)
    rows = connection.execute(query.where(columns.product == name, columns.revision > since)).all()
    entries = {(category, sku): Entry(*entry) for category, sku, *entry, _ in rows}
    return entries, max((row[-1] for row in rows), default=since)


def read_stock(connection: Connection, name: str, skus: Sequence[str]) -> dict[Part, Entry]:
    columns = inventory.c
    rows = connection.execute(select(inventory).where(columns.product == name, columns.sku.in_(skus)))
    return {(row.category, row.sku): Entry(row.stock, stock_pool=row.stock_pool) for row in rows}


def read_filed_stock(
    connection: Connection, name: str, column: Literal["imported_stock", "exported_stock"]
) -> dict[Part, int]:
    columns = inventory.c
    query = select(columns.category, columns.sku, columns[column]).where(columns.product == name)
    return {(category, sku): stock for category, sku, stock in connection.execute(query) if stock is not None}


def write_inventory(
    connection: Connection, name: str, revision: int, figures: Mapping[str, Mapping[Part, Any]]
) -> None:
    """By column, so that a new shop id does not undo a sale. A part's stock becomes its whole pool's."""
    for field, changed in figures.items():
        _write_column(connection, name, revision, field, changed)
    if stock := figures.get("stock"):
        columns, pools = inventory.c, defaultdict(list)
        pooled = select(columns.stock_pool, columns.category, columns.sku)
        for row in connection.execute(pooled.where(columns.product == name, columns.stock_pool > "")):
            pools[row.stock_pool].append((row.category, row.sku))
        shared: dict[Part, int | None] = {}
        for parts in pools.values():
            if counts := [stock[part] for part in parts if part in stock]:
                shared |= dict.fromkeys(parts, min((n for n in counts if n is not None), default=None))
        _write_column(connection, name, revision, "stock", shared)


def _write_column(
    connection: Connection, name: str, revision: int, field: str, figures: Mapping[Part, object]
) -> None:
    statement = upsert(connection, inventory)
    changed = {field: statement.excluded[field], "revision": statement.excluded.revision}
    if rows := [
        {"product": name, "category": category, "sku": sku, field: figure, "revision": revision}
        for (category, sku), figure in figures.items()
    ]:
        connection.execute(
            statement.on_conflict_do_update(index_elements=["product", "sku", "category"], set_=changed), rows
        )


def add_belief_edits(connection: Connection, name: str, version: int, nodes: Iterable[str]) -> None:
    for node in nodes:
        connection.execute(insert(belief_edits).values(product=name, version=version, node=node))


def belief_edits_since(connection: Connection, name: str, version: int) -> dict[str, int]:
    """The version that holds each node's last edit."""
    columns = belief_edits.c
    last = select(columns.node, func.max(columns.version)).group_by(columns.node).order_by(columns.node)
    return dict(connection.execute(last.where(columns.product == name, columns.version > version)).all())
