"""Turning entries into stored articles: new ones, new editions, and copies of known stories."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, insert, or_, select, update

from pickwell.base import limits
from pickwell.base.schema import Record
from pickwell.news import retention
from pickwell.news.agents.library import hashes_of
from pickwell.news.feeds.identity import Keys, has_telling_title, keys_of, match_editions
from pickwell.news.feeds.markup import one_line
from pickwell.news.feeds.parse import Entry
from pickwell.news.tables import articles

ARTICLES_TOPIC = "news.articles"
"""Writers of articles announce it first, which keeps two of them from starting the same story twice."""

SUMMARY_CHARACTERS = 240
SAME_TITLE_WITHIN = timedelta(days=3)
_STORY_KEYS = ("url_key", "lead_key", "title_key")

_KEYS = [column for column in articles.c if column.name.endswith("_key")]
_IDENTITY = select(*articles.c["id", "feed", "story", "public", "published", "revision"], *_KEYS)


@dataclass(frozen=True, slots=True)
class Origin:
    feed: int | None
    source: str
    public: bool = True
    sample: bool = False


def store_entries(connection: Connection, origin: Origin, entries: Sequence[Entry], now: datetime) -> int:
    """Returns about how many bytes it wrote."""
    assert origin.feed is not None
    entries = _without_repeats(entries)
    keys = keys_of(entries)
    stored = {row.id: row for row in identities_in_feed(connection, origin.feed)}
    known = {number: Keys(*(getattr(row, name) for name in Keys._fields)) for number, row in stored.items()}
    matches = match_editions(keys, known)
    edits = {
        article: _content(entries[position], keys[position])
        for position, article in matches.items()
        if keys[position] != known[article]
    }
    if edits:
        edited = [{"edited": article, **values} for article, values in edits.items()]
        connection.execute(update(articles).where(articles.c.id == bindparam("edited")), edited)

    # Oldest first, so that ids rise with time.
    new = [position for position in reversed(range(len(entries))) if position not in matches]
    copies = _Copies(connection, [keys[position] for position in new])
    # Two entries of one feed are two stories, even where both lead to the same page.
    taken = {row.story for row in stored.values()}
    rows = []
    for position in new:
        stories = (copy.story for copy in copies.of(entries[position], keys[position], now))
        story = next((story for story in stories if story not in taken), None)
        taken.add(story)
        rows.append(_row(origin, entries[position], keys[position], story, now))
    add_articles(connection, rows)

    unlisted = sorted(stored.keys() - matches.values(), reverse=True)
    retention.delete_articles(connection, unlisted[limits.FEED_ENTRIES - len(entries) :])
    values = (value for row in (*rows, *edits.values()) for value in row.values())
    return sum(len(value if isinstance(value, bytes) else str(value).encode()) for value in values)


def store_shared(connection: Connection, origin: Origin, entry: Entry, now: datetime) -> tuple[int, int]:
    """The story and the article for what a peer liked. A peer never changes an article that is here."""
    [keys] = keys_of([entry])
    copies = list(_Copies(connection, [keys]).of(entry, keys, now))
    if public := next((copy for copy in copies if copy.public), None):
        return public.story, public.id
    story = copies[0].story if copies else None
    [article] = add_articles(connection, [_row(origin, entry, keys, story, now)])
    return story or article, article


def _without_repeats(entries: Sequence[Entry]) -> list[Entry]:
    """Of two editions in one file, the newer, which comes first."""
    first: dict[object, Entry] = {}
    for entry in entries:
        first.setdefault((entry.guid, entry.url, entry.title) if entry.guid else entry, entry)
    return list(first.values())


class _Copies:
    def __init__(self, connection: Connection, keys: Sequence[Keys]) -> None:
        self._by_key: dict[tuple[str, str], list[Record]] = defaultdict(list)
        wanted = {name: {getattr(each, name) for each in keys} - {None} for name in _STORY_KEYS}
        for row in identities_sharing(connection, wanted) if keys else ():
            for name in _STORY_KEYS:
                if getattr(row, name):
                    self._by_key[name, getattr(row, name)].append(row)

    def of(self, entry: Entry, keys: Keys, now: datetime) -> Iterator[Record]:
        """The same address, or else the same opening, or else the same title within days."""
        yield from self._by_key.get(("url_key", keys.url_key or ""), ())
        same_title = self._by_key.get(("title_key", keys.title_key or ""), ())
        for row in (*self._by_key.get(("lead_key", keys.lead_key or ""), ()), *same_title):
            is_alike = keys.lead_key == row.lead_key is not None or keys.body_key == row.body_key is not None
            is_near = abs(row.published - _published(entry, now)) <= SAME_TITLE_WITHIN
            if (is_near and (is_alike or has_telling_title(entry))) or (is_alike and not entry.published):
                yield row


def _published(entry: Entry, now: datetime) -> datetime:
    """A date in the future would pin the article to the top."""
    return min(entry.published or now, now)


def _content(entry: Entry, keys: Keys) -> dict[str, object]:
    return {
        **keys._asdict(),
        "title": entry.title,
        "url": entry.url,
        "html": entry.html,
        "summary": one_line(entry.text[: 2 * SUMMARY_CHARACTERS], SUMMARY_CHARACTERS),
        "words": entry.text.count(" ") + 1,
        "terms": hashes_of(entry.title, entry.text).astype("<i4").tobytes(),
    }


def _row(origin: Origin, entry: Entry, keys: Keys, story: int | None, now: datetime) -> dict[str, object]:
    return {
        **_content(entry, keys),
        "feed": origin.feed,
        "source": origin.source,
        "public": origin.public,
        "sample": origin.sample,
        "story": story,
        "published": _published(entry, now),
        "added": now,
    }


def identities_in_feed(connection: Connection, feed: int) -> Sequence[Record]:
    return connection.execute(_IDENTITY.where(articles.c.feed == feed)).all()


def identities_sharing(connection: Connection, keys: Mapping[str, Collection[str]]) -> Sequence[Record]:
    """The articles that have any of these values in that key column, oldest first."""
    shares = or_(*(articles.c[name].in_(values) for name, values in keys.items()))
    return connection.execute(_IDENTITY.where(shares).order_by(articles.c.id)).all()


def add_articles(connection: Connection, rows: Sequence[Mapping[str, object]]) -> list[int]:
    """An article whose `story` is None starts one."""
    if not rows:
        return []
    ids = list(
        connection.scalars(insert(articles).returning(articles.c.id, sort_by_parameter_order=True), rows)
    )
    connection.execute(update(articles).where(articles.c.story.is_(None)).values(story=articles.c.id))
    return ids
