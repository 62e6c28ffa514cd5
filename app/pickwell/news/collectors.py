"""Runs a node's collection agents on its stored articles and likes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, insert, select, update

from pickwell.base.context import Service
from pickwell.base.schema import upsert
from pickwell.core.text.tokens import STOP_WORDS, words
from pickwell.news.agents.collection import PROBATION_DAYS, Collector, collect, renew
from pickwell.news.tables import Record, articles, collectors, finds, is_read_by, marks
from pickwell.news.tastes import Tastes

LATEST_LIKES = 500
LABEL_WORDS = 3
DAY = timedelta(days=1)
MOST_RECENT = 3_000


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
            likes = public_likes(connection, since, LATEST_LIKES)
            if not rows and not likes:
                return
            verdicts = verdicts_on_finds(connection, since)
            recent = {row.story: row.article for row in recently_added(connection, since)}

        living = {row.id: Collector(row.examples, (now - row.born) / DAY) for row in rows}
        for verdict in verdicts:
            living[verdict.collector].hear(
                verdict.reader, verdict.story, verdict.liked or verdict.read_at_length
            )
        likers = defaultdict(set)
        for like in likes:
            likers[like.story].add(like.reader)
        vectors = self._tastes.shelf(recent).vectors
        retired, started = renew(living, likers, vectors)
        kept = {number: collector for number, collector in living.items() if number not in retired}
        finds = collect([*kept.values(), *started], list(recent), vectors)

        titles = {like.story: like.title for like in likes}
        with self.database.write() as connection:
            retire(connection, retired)
            for row in rows:
                if row.id in kept and kept[row.id].examples != row.examples:
                    save_examples(connection, row.id, kept[row.id].examples)
            numbers = [
                add_collector(connection, _label(titles[each] for each in new.examples), now, new.examples)
                for new in started
            ]
            for number, stories in zip([*kept, *numbers], finds, strict=True):
                add_finds(connection, number, {story: recent[story] for story in stories}, now)


def _label(titles: Iterable[str]) -> str:
    found = Counter(
        word for title in titles for word in words(title) if word not in STOP_WORDS and word.isalpha()
    )
    return ", ".join(sorted(found, key=lambda word: (-found[word], -len(word)))[:LABEL_WORDS])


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


def recently_added(connection: Connection, since: datetime, unread_by: str = "") -> Sequence[Record]:
    """From all the feeds and peers of this node, but for private feeds and samples."""
    newest = select(*articles.c["id", "story", "added", "public", "sample"]).order_by(articles.c.id.desc())
    pool = newest.limit(MOST_RECENT).subquery()
    query = select(pool.c.story, pool.c.id.label("article")).where(
        pool.c.added >= since, pool.c.public, ~pool.c.sample
    )
    query = query.where(~is_read_by(unread_by, pool.c.story))
    return connection.execute(query.order_by(pool.c.id.desc())).all()
