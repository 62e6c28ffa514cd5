"""How much one address may store without a token. The database counts, so restarts and replicas agree."""

import hmac
import math
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from ipaddress import IPv6Address, IPv6Network

from sqlalchemy import Column, Connection, Double, Integer, LargeBinary, String, Table, case, delete, select

from pickwell.base import limits
from pickwell.base.context import Service
from pickwell.base.errors import RateLimitError
from pickwell.base.schema import metadata, upsert

Source = int | None
"""Stands for the address of a visitor. `None` for a caller with a token, who has no bounds."""

HOUSEHOLD_PREFIX = 56
SOURCE_BYTES = 3
"""Hundreds of IPv4 addresses share each source, so that no address can be recovered from one."""
ROW_BYTES = 100
DAY_SECONDS = 24 * 3600

source_key = Table(
    "source_key",
    metadata,
    Column("only", Integer, primary_key=True, autoincrement=False),
    Column("key", LargeBinary, nullable=False),
)

allowances = Table(
    "allowances",
    metadata,
    Column("what", String, primary_key=True),
    Column("source", Integer, primary_key=True),
    Column("whole_at", Double, nullable=False),  # When all that was spent will have come back.
)


def network_of(address: str) -> str:
    """An IPv4 address, or the network of an IPv6 address, since one subscriber has all of it."""
    if ":" in address:
        with suppress(ValueError):
            parsed = IPv6Address(address)
            return str(parsed.ipv4_mapped or IPv6Network((int(parsed), HOUSEHOLD_PREFIX), strict=False))
    return address


class Sources(Service):
    def of(self, address: str) -> int:
        """Call it outside a transaction."""
        return int.from_bytes(hmac.digest(self._key, network_of(address).encode(), "sha256")[:SOURCE_BYTES])

    @cached_property
    def _key(self) -> bytes:
        # A secret, or somebody with many addresses could pick one that uses up another's allowance.
        with self.database.write() as connection:
            first = upsert(connection, source_key).values(only=1, key=secrets.token_bytes(32))
            connection.execute(first.on_conflict_do_nothing())
            key: bytes = connection.execute(select(source_key.c.key)).scalar_one()
        return key


@dataclass(frozen=True)
class Allowance:
    """A source may spend `most` at once. What it has spent comes back steadily, all of it in `days`."""

    what: str
    most: int
    days: int

    def spend(self, connection: Connection, source: Source, amount: int = 1) -> None:
        """Call it in the transaction that stores the things, which a refusal undoes."""
        if source is None or not amount:
            return
        now, period, columns = time.time(), self.days * DAY_SECONDS, allowances.c
        seconds = period * amount / self.most
        later = case((columns.whole_at > now, columns.whole_at), else_=now) + seconds
        whole_at = connection.execute(
            upsert(connection, allowances)
            .values(what=self.what, source=source, whole_at=now + seconds)
            .on_conflict_do_update(index_elements=["what", "source"], set_={"whole_at": later})
            .returning(columns.whole_at)
        ).scalar_one()
        if (wait := math.ceil(round(whole_at - now - period, 3))) > 0:
            span = "a day" if self.days == 1 else f"{self.days} days"
            pause = f"{wait} s" if wait < 120 else f"{math.ceil(wait / 60):,} minutes"
            raise RateLimitError(
                f"More than {self.most:,} {self.what} from your network in {span}. Try again in {pause}.",
                retry_after=wait,
            )
        own = columns.what == self.what
        idle = select(columns.source).where(own, columns.whole_at < now).with_for_update(skip_locked=True)
        connection.execute(delete(allowances).where(own, columns.source.in_(idle)))


STORAGE = Allowance("bytes of changes", limits.ANONYMOUS_BYTES_PER_WEEK, days=7)


def spend_storage(connection: Connection, source: Source, rows: int, *texts: str) -> None:
    """For new rows that hold these texts. Deleting must cost nothing, so that it always works."""
    STORAGE.spend(connection, source, rows * ROW_BYTES + sum(len(text.encode()) for text in texts))
