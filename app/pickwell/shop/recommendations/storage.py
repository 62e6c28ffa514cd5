"""What the recommenders of configurations learn from, and what they have learned.

Rows carry the revision of their product's topic, so a process loads only what it has not seen.
"""

from collections.abc import Iterator
from datetime import date

from sqlalchemy import BigInteger, Column, Connection, Date, Integer, LargeBinary, String, Table, func, select

from pickwell.base.schema import metadata, upsert

sale_batches = Table(
    "sale_batches",
    metadata,
    Column("product", String, primary_key=True),
    Column("revision", BigInteger, primary_key=True),
    Column("piece", Integer, primary_key=True),
    Column("sales", Integer, nullable=False),  # Negative for a withdrawal: rows are only ever added.
    Column("newest_day", Date, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

recommender_parts = Table(
    "recommender_parts",
    metadata,
    Column("product", String, primary_key=True),
    Column("part", String, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("profiles", Integer, nullable=False),
    Column("data", LargeBinary, nullable=False),
)


def add_sales(
    connection: Connection, product: str, revision: int, piece: int, sales: int, newest_day: date, data: bytes
) -> None:
    row = {"revision": revision, "piece": piece, "sales": sales, "newest_day": newest_day, "data": data}
    connection.execute(sale_batches.insert(), {"product": product, **row})


def read_sales(connection: Connection, product: str, after: int) -> Iterator[tuple[int, int, bytes]]:
    """Revision, signed count and data, oldest first."""
    columns = sale_batches.c
    yield from connection.execute(
        select(columns.revision, columns.sales, columns.data)
        .where(columns.product == product, columns.revision > after)
        .order_by(columns.revision, columns.piece)
    )


def summarise_sales(connection: Connection, product: str, after: int = 0) -> tuple[int, date | None]:
    """The net number of sales, and the day of the newest."""
    columns = sale_batches.c
    count, newest = connection.execute(
        select(func.sum(columns.sales), func.max(columns.newest_day)).where(
            columns.product == product, columns.revision > after
        )
    ).one()
    return count or 0, newest


def write_part(
    connection: Connection, product: str, part: str, revision: int, profiles: int, data: bytes
) -> None:
    content = {"revision": revision, "profiles": profiles, "data": data}
    connection.execute(
        upsert(connection, recommender_parts)
        .values(product=product, part=part, **content)
        .on_conflict_do_update(index_elements=["product", "part"], set_=content)
    )


def read_parts(connection: Connection, product: str, after: int) -> dict[str, tuple[int, bytes]]:
    """Revision and data, by part."""
    columns = recommender_parts.c
    rows = connection.execute(
        select(columns.part, columns.revision, columns.data).where(
            columns.product == product, columns.revision > after
        )
    )
    return {part: (revision, data) for part, revision, data in rows}


def profiles_in_part(connection: Connection, product: str, part: str) -> int:
    columns = recommender_parts.c
    return (
        connection.scalar(select(columns.profiles).where(columns.product == product, columns.part == part))
        or 0
    )
