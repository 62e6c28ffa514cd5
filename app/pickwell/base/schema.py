"""What all tables share."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, Connection, DateTime, Dialect, Integer, MetaData, Row, Table, TypeDecorator
from sqlalchemy.dialects.postgresql import Insert as PostgresInsert
from sqlalchemy.dialects.sqlite import Insert as SqliteInsert

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)

Record = Row[*tuple[Any, ...]]

# SQLite numbers rows by itself only in a column declared INTEGER.
SERIAL = BigInteger().with_variant(Integer(), "sqlite")


class UtcDateTime(TypeDecorator[datetime]):
    """Aware datetimes on both databases; SQLite stores no zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def upsert(connection: Connection, table: Table) -> PostgresInsert | SqliteInsert:
    """An INSERT that offers `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return SqliteInsert(table) if connection.dialect.name == "sqlite" else PostgresInsert(table)


def save_row(connection: Connection, table: Table, **values: object) -> None:
    """Inserts the row, or updates these columns of the one with its primary key."""
    saving = upsert(connection, table).values(values)
    connection.execute(saving.on_conflict_do_update(index_elements=table.primary_key.columns, set_=values))
