"""The trained snapshot. Writers hold the training lock."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import count

from sqlalchemy import Connection, delete, select

from pickwell.base.database import Database
from pickwell.base.schema import save_row
from pickwell.movies.storage.tables import snapshot_parts, snapshots

_PARTS = snapshot_parts.c


@dataclass(frozen=True, slots=True)
class Training:
    format: int
    revision: int
    """Of the evidence."""
    trained_at: float
    seconds: float
    generation: int
    """Which of the stored parts are its own."""


def read_training(connection: Connection) -> Training | None:
    row = connection.execute(select(snapshots)).first()
    return Training(row.format, row.revision, row.trained_at, row.seconds, row.generation) if row else None


def write_training(connection: Connection, training: Training) -> None:
    """Puts its parts in service."""
    save_row(connection, snapshots, only=1, **asdict(training))


def read_parts(connection: Connection, generation: int) -> Iterator[bytes]:
    query = select(_PARTS.packed).where(_PARTS.generation == generation)
    for number in count():
        yield connection.execute(query.where(_PARTS.number == number)).scalar_one()


def write_parts(database: Database, generation: int, parts: Iterable[bytes]) -> None:
    """Each in a transaction of its own, so that SQLite's other writers never wait long."""
    drop_unused_parts(database)
    for number, packed in enumerate(parts):
        with database.write() as connection:
            row = {"generation": generation, "number": number, "packed": packed}
            connection.execute(snapshot_parts.insert(), row)


def drop_unused_parts(database: Database) -> None:
    """Those of the snapshot before, or of a training that was cut short."""
    unused = select(_PARTS.generation, _PARTS.number).where(
        _PARTS.generation.not_in(select(snapshots.c.generation))
    )
    with database.read() as connection:
        rows = connection.execute(unused).all()
    for generation, number in rows:
        with database.write() as connection:
            connection.execute(
                delete(snapshot_parts).where(_PARTS.generation == generation, _PARTS.number == number)
            )
