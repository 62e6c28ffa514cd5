"""The films, their scale and the editor's picks."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import msgspec
from sqlalchemy import Connection, delete, select, update

from pickwell.base.changes import revisions
from pickwell.base.schema import save_row, upsert
from pickwell.movies.films import Film
from pickwell.movies.scale import Scale
from pickwell.movies.settings import Scheme
from pickwell.movies.storage.tables import catalogue, films, picks

EVIDENCE = "movies:evidence"
"""Announces a change to anything that the model is trained on."""

_decode_film = msgspec.json.Decoder(Film).decode


@dataclass(frozen=True, slots=True)
class StoredFilm:
    key: int
    position: int | None
    added_at: float
    film: Film


@dataclass(frozen=True, slots=True)
class Recipe:
    scale: Scale
    profiles: int
    seed: int
    scheme: Scheme | None = None


def read_films(connection: Connection, keys: Sequence[int] | None = None) -> list[StoredFilm]:
    """In catalogue order, and then those that have left it."""
    query = select(films).order_by(films.c.position.nulls_last(), films.c.key)
    rows = connection.execute(query if keys is None else query.where(films.c.key.in_(keys)))
    return [StoredFilm(row.key, row.position, row.added_at, _decode_film(row.document)) for row in rows]


def write_films(connection: Connection, written: Sequence[StoredFilm], *, only: bool) -> None:
    """With `only`, all other films leave the catalogue."""
    if only:
        connection.execute(update(films).values(position=None))
    statement = upsert(connection, films)
    changed = {"position": statement.excluded.position, "document": statement.excluded.document}
    rows = [
        {
            "key": row.key,
            "position": row.position,
            "added_at": row.added_at,
            "document": msgspec.json.encode(row.film).decode(),
        }
        for row in written
    ]
    connection.execute(statement.on_conflict_do_update(index_elements=["key"], set_=changed), rows)


def read_recipe(connection: Connection) -> Recipe | None:
    row = connection.execute(select(catalogue)).first()
    return Recipe(Scale(row.low, row.high), row.profiles, row.seed, row.scheme) if row else None


def write_recipe(connection: Connection, recipe: Recipe) -> None:
    drawn = {"profiles": recipe.profiles, "seed": recipe.seed, "scheme": recipe.scheme}
    save_row(connection, catalogue, only=1, **asdict(recipe.scale), **drawn)


def evidence_revision(connection: Connection) -> int:
    return connection.scalar(select(revisions.c.number).where(revisions.c.topic == EVIDENCE)) or 0


def read_picks(connection: Connection) -> Mapping[int, str]:
    """The note on each picked film, newest first."""
    return {row.film: row.note for row in connection.execute(select(picks).order_by(picks.c.at.desc()))}


def write_pick(connection: Connection, film: int, note: str | None, at: float) -> None:
    connection.execute(delete(picks).where(picks.c.film == film))
    if note is not None:
        connection.execute(picks.insert().values(film=film, note=note, at=at))
