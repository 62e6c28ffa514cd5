"""Buyers' ratings, and their running totals for each product, build and part."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Column, Connection, Index, Integer, String, Table, delete, func, select

from pickwell.base.schema import UtcDateTime, metadata, upsert

CommentState = Literal["waiting", "approved", "rejected"]
Subject = tuple[str, str]

order_ratings = Table(
    "order_ratings",
    metadata,
    Column("order_id", String, primary_key=True),
    Column("product", String, nullable=False),
    Column("rating", Integer, nullable=False),
    Column("comment", String, nullable=False),
    Column("comment_state", String),
    Column("rated_at", UtcDateTime, nullable=False, index=True),
    Index(None, "comment_state", "rated_at"),
    Index(None, "product", "comment_state", "rated_at"),
)

rating_totals = Table(
    "rating_totals",
    metadata,
    Column("product", String, primary_key=True),
    Column("category", String, primary_key=True),
    Column("sku", String, primary_key=True),
    Column("ratings", Integer, nullable=False),
    Column("stars", Integer, nullable=False),
    Index(None, "product", "ratings"),
)


@dataclass(frozen=True, slots=True)
class Rating:
    order_id: str
    product: str
    rating: int
    comment: str
    comment_state: CommentState | None
    rated_at: datetime


@dataclass(frozen=True, slots=True)
class Average:
    average: float
    count: int


def find_rating(connection: Connection, order_id: str) -> Rating | None:
    row = connection.execute(select(order_ratings).where(order_ratings.c.order_id == order_id)).first()
    return None if row is None else Rating(*row)


def save_rating(connection: Connection, rating: Rating) -> None:
    saving = upsert(connection, order_ratings).values(asdict(rating))
    connection.execute(saving.on_conflict_do_update(index_elements=["order_id"], set_=asdict(rating)))


def delete_rating(connection: Connection, order_id: str) -> None:
    connection.execute(delete(order_ratings).where(order_ratings.c.order_id == order_id))


def read_ratings(
    connection: Connection, product: str | None, state: CommentState | None, offset: int, limit: int
) -> list[Rating]:
    """Newest first."""
    columns = order_ratings.c
    wanted = {columns.product: product, columns.comment_state: state}
    query = select(order_ratings).where(*(column == value for column, value in wanted.items() if value))
    rows = connection.execute(query.order_by(columns.rated_at.desc()).offset(offset).limit(limit))
    return [Rating(*row) for row in rows]


def count_ratings(connection: Connection) -> Counter[CommentState | None]:
    state = order_ratings.c.comment_state
    return Counter(dict(connection.execute(select(state, func.count()).group_by(state)).all()))


def rated_products(connection: Connection) -> list[str]:
    return list(connection.scalars(select(rating_totals.c.product).distinct()))


def add_to_totals(
    connection: Connection, product: str, subjects: Iterable[Subject], ratings: int, stars: int
) -> None:
    adding, columns = upsert(connection, rating_totals), rating_totals.c
    sums = {
        "ratings": columns.ratings + adding.excluded.ratings,
        "stars": columns.stars + adding.excluded.stars,
    }
    rows = [
        {"product": product, "category": category, "sku": sku, "ratings": ratings, "stars": stars}
        for category, sku in subjects
    ]
    connection.execute(
        adding.on_conflict_do_update(index_elements=["product", "category", "sku"], set_=sums), rows
    )


def read_averages(connection: Connection, product: str, fewest: int) -> dict[Subject, Average]:
    columns = rating_totals.c
    rows = connection.execute(
        select(rating_totals).where(columns.product == product, columns.ratings >= fewest)
    )
    # In tenths, rounded half up.
    return {
        (row.category, row.sku): Average(
            (20 * row.stars + row.ratings) // (2 * row.ratings) / 10, row.ratings
        )
        for row in rows
    }
