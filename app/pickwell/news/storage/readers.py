"""Readers, and what they have read and liked."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, select, update

from pickwell.base.schema import upsert
from pickwell.news.storage.tables import Record, articles, marks, readers


def reader_record(connection: Connection, reader: str) -> Record | None:
    return connection.execute(select(readers).where(readers.c.id == reader)).first()


def save_reader(connection: Connection, reader: str, **values: object) -> Record:
    """Also makes other writers for this reader wait until the commit."""
    saved = upsert(connection, readers).values(id=reader, **values)
    saved = saved.on_conflict_do_update(index_elements=["id"], set_={"id": reader, **values})
    return connection.execute(saved.returning(readers)).one()


def delete_reader(connection: Connection, reader: str) -> None:
    connection.execute(delete(readers).where(readers.c.id == reader))


def latest_sharers(connection: Connection, limit: int) -> Sequence[Record]:
    query = select(readers).where(readers.c.sharing, readers.c.marked_at.is_not(None))
    return connection.execute(query.order_by(readers.c.marked_at.desc()).limit(limit)).all()


def mark(
    connection: Connection, reader: str, article_by_story: Mapping[int, int], now: datetime, **raised: bool
) -> None:
    """Marks stories as read, and sets the flags named. The others stay as they were."""
    rows = [
        {"reader": reader, "story": story, "article": article, "marked_at": now, **raised}
        for story, article in article_by_story.items()
    ]
    added = upsert(connection, marks)
    if rows and raised:
        changed = {name: added.excluded[name] for name in ("article", "marked_at", *raised)}
        connection.execute(
            added.on_conflict_do_update(index_elements=["reader", "story"], set_=changed), rows
        )
    elif rows:
        connection.execute(added.on_conflict_do_nothing(), rows)


def unlike(connection: Connection, reader: str, story: int) -> None:
    mine = update(marks).where(marks.c.reader == reader, marks.c.story == story)
    connection.execute(mine.values(liked=False, read_at_length=False))


def unmark(connection: Connection, reader: str, story: int) -> None:
    connection.execute(delete(marks).where(marks.c.reader == reader, marks.c.story == story))


def all_marks(connection: Connection, reader: str) -> Sequence[Record]:
    """Newest first. Title and address are None for an article that is gone."""
    query = select(*marks.c["liked", "read_at_length", "marked_at"], articles.c.title, articles.c.url)
    query = query.outerjoin_from(marks, articles, marks.c.article == articles.c.id)
    return connection.execute(query.where(marks.c.reader == reader).order_by(marks.c.marked_at.desc())).all()


def latest_marks(connection: Connection, reader: str, interested: bool, limit: int) -> Sequence[Record]:
    """Oldest first."""
    rows: list[Record] = []
    # One query for each kind, which the index then has in order.
    for liked, at_length in [(True, True), (True, False), (False, True)] if interested else [(False, False)]:
        query = select(*marks.c["marked_at", "story", "article", "liked"]).where(
            marks.c.reader == reader, marks.c.liked == liked, marks.c.read_at_length == at_length
        )
        rows += connection.execute(query.order_by(marks.c.marked_at.desc()).limit(limit))
    return sorted(rows, key=tuple)[-limit:]
