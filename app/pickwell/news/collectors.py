"""Runs a node's collection agents on its public articles and shared likes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from zlib import crc32

from sqlalchemy import Connection, delete, insert, literal, select, update

from pickwell.base.context import Service
from pickwell.base.schema import Record, upsert
from pickwell.news.agents.collection import PROBATION_DAYS, Collector, Vectors, collect, renew
from pickwell.news.tables import articles, collectors, finds, is_read_by, marks, readers
from pickwell.news.tastes import Tastes

LIKES_TOPIC = "news.likes"
SHARING_TOPIC = "news.sharing"
"""Announced before a like is shared, built on or taken back, so that none of these misses another."""

LATEST_LIKES = 500
VOICES_PER_SOURCE = 3
DAY = timedelta(days=1)
MOST_RECENT = 3_000

_SHARED_LIKES = (
    select(marks.c.story, marks.c.reader, readers.c.source)
    .select_from(marks.join(articles, marks.c.article == articles.c.id).join(readers))
    .where(marks.c.liked, marks.c.shared, ~articles.c.sample)
)


@dataclass(frozen=True, slots=True)
class Topic:
    id: str
    label: str
    born: datetime
    examples: int


class Collectors(Service):
    _tastes: Tastes

    def topics(self) -> list[Topic]:
        with self.database.read() as connection:
            rows = all_collectors(connection)
        return [Topic(str(row.id), row.label, row.born, len(row.examples)) for row in rows]

    def review(self, now: datetime) -> None:
        """Passes feedback back, retires and starts collectors, and lets each pick recent articles."""
        # As long as the probation, so that a retired collector's own first likes cannot bring it back.
        since = now - PROBATION_DAYS * DAY
        with self.database.read() as connection:
            rows = all_collectors(connection)
            latest = _SHARED_LIKES.where(marks.c.marked_at >= since).order_by(marks.c.marked_at.desc())
            likes = connection.execute(latest.limit(LATEST_LIKES)).all()
            if not rows and not likes:
                return
            verdicts = _verdicts_on_finds(connection, since)
            recent = {row.story: row.article for row in recently_added(connection, since)}

        living = {row.id: Collector(row.examples, (now - row.born) / DAY) for row in rows}
        for verdict in verdicts:
            living[verdict.collector].hear(_voice(verdict), verdict.story, verdict.liked)
        likers = defaultdict(set)
        for like in likes:
            likers[like.story].add(_voice(like))
        vectors = self._tastes.library_with(recent).vectors
        retired, started = renew(living, likers, vectors)
        kept = {number: collector for number, collector in living.items() if number not in retired}
        found = collect([*kept.values(), *started], list(recent), vectors)
        labels = self._labels([*kept.values(), *started], vectors)

        with self.database.write() as connection:
            self.context.changes.announce(connection, SHARING_TOPIC)
            connection.execute(delete(collectors).where(collectors.c.id.in_(retired)))
            stored = {row.id: (row.examples, row.label) for row in rows}
            for (number, collector), label in zip(kept.items(), labels, strict=False):
                if (collector.examples, label) != stored[number]:
                    changed = update(collectors).where(collectors.c.id == number)
                    connection.execute(changed.values(examples=collector.examples, label=label))
            born = insert(collectors).values(born=now).returning(collectors.c.id)
            numbers = [
                connection.scalar(born.values(examples=new.examples, label=label))
                for new, label in zip(started, labels[len(kept) :], strict=True)
            ]
            retire_unshared_topics(connection)  # A like may have been taken back since it was read.
            for number, stories in zip([*kept, *numbers], found, strict=True):
                _add_finds(connection, number, [recent[story] for story in stories], now)

    def _labels(self, topics: Sequence[Collector], vectors: Vectors) -> list[str]:
        examples = _SHARED_LIKES.where(
            marks.c.story.in_({story for each in topics for story in each.examples})
        )
        with self.database.read() as connection:
            liked = connection.execute(examples.add_columns(articles.c.title, articles.c.summary))
            texts = {like.story: f"{like.title} {like.summary}" for like in liked}
        return [each.label((texts.get(story, "") for story in each.examples), vectors) for each in topics]


def retire_unshared_topics(connection: Connection) -> None:
    """Retires each topic that rests on a like which is no longer shared."""
    rows = all_collectors(connection)
    examples = _SHARED_LIKES.where(marks.c.story.in_({story for row in rows for story in row.examples}))
    shared = set(connection.scalars(examples))
    retired = [row.id for row in rows if not shared.issuperset(row.examples)]
    connection.execute(delete(collectors).where(collectors.c.id.in_(retired)))


def _voice(mark: Record) -> str:
    """Who it counts as. Cookies cost nothing, so the readers of one source share a few voices."""
    if mark.source is None:
        return str(mark.reader)
    return f"{mark.source}/{crc32(mark.reader.encode()) % VOICES_PER_SOURCE}"


def all_collectors(connection: Connection) -> Sequence[Record]:
    return connection.execute(select(collectors).order_by(collectors.c.id)).all()


def _add_finds(connection: Connection, collector: int | None, found: Collection[int], now: datetime) -> None:
    """Skips a collector or an article that is gone by now, and an article that is no longer public."""
    rows = (
        select(collectors.c.id, articles.c.story, articles.c.id, literal(now, finds.c.found.type))
        .join_from(articles, collectors, collectors.c.id == collector)
        .where(articles.c.id.in_(found), articles.c.public)
    )
    connection.execute(upsert(connection, finds).from_select(list(finds.c), rows).on_conflict_do_nothing())


def _verdicts_on_finds(connection: Connection, since: datetime) -> Sequence[Record]:
    """The shared likes of finds, and the finds that sharing readers passed over, oldest first."""
    is_passed_over = readers.c.sharing & ~marks.c.liked & ~marks.c.read_at_length
    query = (
        select(finds.c.collector, finds.c.story, marks.c.reader, readers.c.source, marks.c.liked)
        .select_from(finds.join(marks, marks.c.story == finds.c.story).join(readers))
        .where(
            marks.c.marked_at >= finds.c.found, marks.c.marked_at >= since, marks.c.shared | is_passed_over
        )
    )
    return connection.execute(query.order_by(marks.c.marked_at)).all()


def recently_added(connection: Connection, since: datetime, unread_by: str = "") -> Sequence[Record]:
    """From this node's shared feeds and its peers, newest first."""
    newest = select(*articles.c["id", "story", "feed", "added", "sample"]).where(articles.c.public)
    pool = newest.order_by(articles.c.id.desc()).limit(MOST_RECENT).subquery()
    query = select(pool.c.story, pool.c.id.label("article"), pool.c.feed).where(
        pool.c.added >= since, ~pool.c.sample, ~is_read_by(unread_by, pool.c.story)
    )
    return connection.execute(query.order_by(pool.c.id.desc())).all()
