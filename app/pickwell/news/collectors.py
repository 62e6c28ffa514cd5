"""Runs a node's collection agents on its public articles and shared likes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from zlib import crc32

from sqlalchemy import Connection, delete, insert, literal, select, update

from pickwell.base.context import Service
from pickwell.base.schema import upsert
from pickwell.core.text.tokens import STOP_WORDS, words
from pickwell.news.agents.collection import PROBATION_DAYS, Collector, collect, renew
from pickwell.news.tables import Record, articles, collectors, finds, is_read_by, marks, readers
from pickwell.news.tastes import Tastes

LIKES_TOPIC = "news.likes"
SHARING_TOPIC = "news.sharing"
"""Announced before a like is shared, built on or taken back, so that none of these misses another."""

LATEST_LIKES = 500
VOICES_PER_SOURCE = 3
LABEL_WORDS = 3
DAY = timedelta(days=1)
MOST_RECENT = 3_000

_SHARED_LIKES = (
    select(marks.c.story, marks.c.reader, readers.c.source, articles.c.title)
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
        vectors = self._tastes.shelf(recent).vectors
        retired, started = renew(living, likers, vectors)
        kept = {number: collector for number, collector in living.items() if number not in retired}
        found = collect([*kept.values(), *started], list(recent), vectors)

        with self.database.write() as connection:
            self.context.changes.announce(connection, SHARING_TOPIC)
            connection.execute(delete(collectors).where(collectors.c.id.in_(retired)))
            for row in rows:
                if row.id in kept and kept[row.id].examples != row.examples:
                    _update(connection, row.id, examples=kept[row.id].examples)
            born = insert(collectors).values(label="", born=now).returning(collectors.c.id)
            numbers = [connection.scalar(born.values(examples=new.examples)) for new in started]
            align_topics(connection)  # A like may have been taken back since it was read.
            for number, stories in zip([*kept, *numbers], found, strict=True):
                _add_finds(connection, number, [recent[story] for story in stories], now)


def align_topics(connection: Connection) -> None:
    """Retires each topic that rests on a like which is no longer shared, and names the others."""
    rows = all_collectors(connection)
    examples = _SHARED_LIKES.where(marks.c.story.in_({story for row in rows for story in row.examples}))
    titles = {like.story: like.title for like in connection.execute(examples.order_by(articles.c.id))}
    for row in rows:
        if not titles.keys() >= set(row.examples):
            connection.execute(delete(collectors).where(collectors.c.id == row.id))
        elif (label := _label(titles[story] for story in row.examples)) != row.label:
            _update(connection, row.id, label=label)


def _voice(mark: Record) -> str:
    """Who it counts as. Cookies cost nothing, so the readers of one source share a few voices."""
    if mark.source is None:
        return str(mark.reader)
    return f"{mark.source}/{crc32(mark.reader.encode()) % VOICES_PER_SOURCE}"


def _label(titles: Iterable[str]) -> str:
    found = Counter(
        word for title in titles for word in words(title) if word not in STOP_WORDS and word.isalpha()
    )
    return ", ".join(sorted(found, key=lambda word: (-found[word], -len(word)))[:LABEL_WORDS])


def all_collectors(connection: Connection) -> Sequence[Record]:
    return connection.execute(select(collectors).order_by(collectors.c.id)).all()


def _update(connection: Connection, collector: int, **values: object) -> None:
    connection.execute(update(collectors).where(collectors.c.id == collector).values(values))


def _add_finds(connection: Connection, collector: int | None, found: Collection[int], now: datetime) -> None:
    """As far as the collector and the articles are still there, and these still public."""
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
