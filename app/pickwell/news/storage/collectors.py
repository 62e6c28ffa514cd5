"""Collection agents, their finds, and what readers made of them."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select, update

from pickwell.base.schema import upsert
from pickwell.news.storage.tables import Record, articles, collectors, finds, marks


def all_collectors(connection: Connection) -> Sequence[Record]:
    return connection.execute(select(collectors).order_by(collectors.c.id)).all()


def add_collector(connection: Connection, label: str, born: datetime, examples: Sequence[int]) -> int:
    added = insert(collectors).values(label=label, born=born, examples=examples).returning(collectors.c.id)
    return int(connection.execute(added).scalar_one())


def save_examples(connection: Connection, collector: int, examples: Sequence[int]) -> None:
    connection.execute(update(collectors).where(collectors.c.id == collector).values(examples=examples))


def retire(connection: Connection, retired: Collection[int]) -> None:
    connection.execute(delete(collectors).where(collectors.c.id.in_(retired)))


def add_finds(
    connection: Connection, collector: int, article_by_story: Mapping[int, int], now: datetime
) -> None:
    rows = [
        {"collector": collector, "story": story, "article": article, "found": now}
        for story, article in article_by_story.items()
    ]
    if rows:
        connection.execute(upsert(connection, finds).on_conflict_do_nothing(), rows)


def verdicts_on_finds(connection: Connection, since: datetime) -> Sequence[Record]:
    """What each reader made of a find after it was found, oldest first."""
    query = (
        select(finds.c.collector, finds.c.story, marks.c.reader, marks.c.liked, marks.c.read_at_length)
        .join_from(finds, marks, marks.c.story == finds.c.story)
        .where(marks.c.marked_at >= finds.c.found, marks.c.marked_at >= since)
    )
    return connection.execute(query.order_by(marks.c.marked_at)).all()


def public_likes(connection: Connection, since: datetime, limit: int) -> Sequence[Record]:
    query = (
        select(marks.c.story, marks.c.reader, articles.c.title)
        .join_from(marks, articles, marks.c.article == articles.c.id)
        .where(marks.c.liked, marks.c.marked_at >= since, articles.c.public, ~articles.c.sample)
    )
    return connection.execute(query.order_by(marks.c.marked_at.desc()).limit(limit)).all()
