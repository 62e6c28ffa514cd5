"""One user's ratings, events, hidden films, comments and stated taste."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, Table, bindparam, case, delete, func, select, update

from pickwell.base.allowances import Source
from pickwell.base.schema import Record, upsert
from pickwell.movies.events import Activity
from pickwell.movies.storage.tables import comments, events, hidden, ratings, viewers


@dataclass(frozen=True, slots=True)
class Viewer:
    key: int
    taste: str | None


def _any_event(kind: str) -> Any:
    return func.max(case((events.c.type == kind, 1), else_=0))


_VIEWER = select(viewers.c.key, viewers.c.taste).where(viewers.c.user_id == bindparam("user"))
_ACTIVITY = select(
    events.c.viewer,
    events.c.film,
    _any_event("viewed"),
    _any_event("bought"),
    func.sum(events.c.seconds),
    func.min(events.c.at),
).group_by(events.c.viewer, events.c.film)
_OWN_ACTIVITY = _ACTIVITY.where(events.c.viewer == bindparam("viewer"))
_OWN: dict[Table, Select[Any]] = {
    table: select(table).where(table.c.viewer == bindparam("viewer"))
    for table in (ratings, events, hidden, comments)
}


def find_viewer(connection: Connection, user: str) -> Viewer | None:
    row = connection.execute(_VIEWER, {"user": user}).first()
    return Viewer(*row) if row else None


def claim_viewer(connection: Connection, user: str, source: Source) -> int:
    """The user's key, made if need be. The user's other writes wait until this transaction ends."""
    statement = upsert(connection, viewers).values(user_id=user, source=source)
    first = func.coalesce(viewers.c.source, statement.excluded.source)
    claimed = statement.on_conflict_do_update(index_elements=["user_id"], set_={"source": first})
    key: int = connection.execute(claimed.returning(viewers.c.key)).scalar_one()
    return key


def sources(connection: Connection) -> dict[int, int]:
    """By the key of each viewer who has one."""
    query = select(viewers.c.key, viewers.c.source).where(viewers.c.source.is_not(None))
    return {row.key: row.source for row in connection.execute(query)}


def delete_viewer(connection: Connection, user: str) -> None:
    connection.execute(delete(viewers).where(viewers.c.user_id == user))


def write_taste(connection: Connection, viewer: int, taste: str | None) -> None:
    connection.execute(update(viewers).where(viewers.c.key == viewer).values(taste=taste))


def own_rows(connection: Connection, table: Table, viewer: int, film: int | None = None) -> Sequence[Record]:
    query = _OWN[table] if film is None else _OWN[table].where(table.c.film == film)
    return connection.execute(query, {"viewer": viewer}).all()


def delete_own(connection: Connection, table: Table, user: str, film: int, **only: str) -> None:
    viewer = select(viewers.c.key).where(viewers.c.user_id == user).scalar_subquery()
    connection.execute(delete(table).where(table.c.viewer == viewer, table.c.film == film).filter_by(**only))


def write_own(connection: Connection, table: Table, viewer: int, rows: Sequence[dict[str, Any]]) -> None:
    """A rating, a comment or a mark as hidden replaces the user's earlier one on that film."""
    if rows:
        statement = upsert(connection, table)
        changed = {name: statement.excluded[name] for name in rows[0]}
        replacing = statement.on_conflict_do_update(index_elements=["viewer", "film"], set_=changed)
        connection.execute(replacing, [{"viewer": viewer, **row} for row in rows])


def events_with_ids(connection: Connection, viewer: int, ids: Sequence[str]) -> Sequence[Record]:
    return connection.execute(select(events).where(events.c.viewer == viewer, events.c.id.in_(ids))).all()


def add_events(connection: Connection, viewer: int, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        statement = upsert(connection, events).on_conflict_do_nothing()
        connection.execute(statement, [{"viewer": viewer, **row} for row in rows])


def activities(connection: Connection, viewer: int | None = None) -> list[Activity]:
    """Of one viewer, or of all."""
    query = _ACTIVITY if viewer is None else _OWN_ACTIVITY
    return [Activity(*row) for row in connection.execute(query, {"viewer": viewer})]


def newest_comments(
    connection: Connection, film: int | None, before: int | None, limit: int
) -> Sequence[Record]:
    """On one film, or on all."""
    query = select(comments).order_by(comments.c.id.desc()).limit(limit)
    if film is not None:
        query = query.where(comments.c.film == film)
    return connection.execute(query if before is None else query.where(comments.c.id < before)).all()


def delete_comment(connection: Connection, comment: int) -> bool:
    return connection.execute(delete(comments).where(comments.c.id == comment)).rowcount > 0
