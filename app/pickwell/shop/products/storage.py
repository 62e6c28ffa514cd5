"""Every version of each product, and the units sold since."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import msgspec
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Integer,
    LargeBinary,
    String,
    Table,
    func,
    insert,
    select,
)

from pickwell.base.schema import UtcDateTime, metadata, upsert
from pickwell.catalog import model
from pickwell.catalog.model import Attribute, Product
from pickwell.catalog.stock import Part, Units
from pickwell.shop.products.retired import Retired

product_versions = Table(
    "product_versions",
    metadata,
    Column("product", String, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("created_at", UtcDateTime, nullable=False),
    Column("note", String, nullable=False),
    Column("document", LargeBinary, nullable=False),
)

units_sold = Table(
    "units_sold",
    metadata,
    Column("product", String, primary_key=True),
    Column("sku", String, primary_key=True),
    Column("category", String, primary_key=True),
    Column("units", BigInteger, nullable=False),
)


@dataclass(frozen=True)
class Version:
    number: int
    created_at: datetime
    note: str


@dataclass(frozen=True)
class Edition:
    """What a version stores: the product, and the running sales totals when its stock was counted."""

    product: Product
    sold_before: tuple[tuple[Part, int], ...]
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


def newest_versions(connection: Connection) -> dict[str, int]:
    columns = product_versions.c
    newest = select(columns.product, func.max(columns.number)).group_by(columns.product)
    return dict(connection.execute(newest).all())


def versions_of(connection: Connection, name: str) -> list[Version]:
    columns = product_versions.c
    history = select(columns.number, columns.created_at, columns.note).where(columns.product == name)
    return [Version(*row) for row in connection.execute(history.order_by(columns.number.desc()))]


def read_edition(connection: Connection, name: str, number: int) -> Edition:
    columns = product_versions.c
    document = select(columns.document).where(columns.product == name, columns.number == number)
    return _unpack(connection.execute(document).scalar_one())


def read_sold(connection: Connection, name: str, skus: Sequence[str] | None = None) -> Units:
    query = select(units_sold).where(units_sold.c.product == name)
    rows = connection.execute(query if skus is None else query.where(units_sold.c.sku.in_(skus)))
    return {(row.category, row.sku): row.units for row in rows}


def write_sold(connection: Connection, name: str, totals: Units) -> None:
    statement = upsert(connection, units_sold)
    connection.execute(
        statement.on_conflict_do_update(
            index_elements=["product", "sku", "category"], set_={"units": statement.excluded.units}
        ),
        [
            {"product": name, "category": part[0], "sku": part[1], "units": units}
            for part, units in totals.items()
        ],
    )
