"""API keys, of which only a hash is stored."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import Column, Connection, String, Table, func, insert, literal, select, update

from pickwell.base.schema import UtcDateTime, metadata

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    Column("client", String, nullable=False),
    Column("digest", String, nullable=False, unique=True),
    Column("created_at", UtcDateTime, nullable=False),
    Column("revoked_at", UtcDateTime),
)


@dataclass(frozen=True)
class ApiKey:
    id: str
    client: str
    digest: str
    created_at: datetime
    revoked_at: datetime | None = None


def add_key(connection: Connection, key: ApiKey) -> None:
    connection.execute(insert(api_keys).values(asdict(key)))


def all_keys(connection: Connection) -> list[ApiKey]:
    return [ApiKey(*row) for row in connection.execute(select(api_keys).order_by(api_keys.c.created_at))]


def revoke_key(connection: Connection, key_id: str, now: datetime) -> bool:
    revoked_at = func.coalesce(api_keys.c.revoked_at, literal(now, UtcDateTime))
    revoking = update(api_keys).where(api_keys.c.id == key_id).values(revoked_at=revoked_at)
    return connection.execute(revoking).rowcount > 0
