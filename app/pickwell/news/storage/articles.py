"""Storing articles, and finding the other copies of a story."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Connection, bindparam, func, insert, or_, select, update

from pickwell.news.storage.tables import Record, articles

IDS_PER_QUERY = 5_000

_KEYS = [column for column in articles.c if column.name.endswith("_key")]
_IDENTITY = select(*articles.c["id", "feed", "story", "public", "published", "revision"], *_KEYS)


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


def edit_articles(connection: Connection, edits: Mapping[int, Mapping[str, object]]) -> None:
    if edits:
        rows = [{"edited": article, **values} for article, values in edits.items()]
        connection.execute(update(articles).where(articles.c.id == bindparam("edited")), rows)


def whole_article(connection: Connection, article: int) -> Record:
    return connection.execute(select(articles).where(articles.c.id == article)).one()


def newest_stories(connection: Connection, limit: int) -> list[int]:
    query = select(articles.c.story).distinct().order_by(articles.c.story.desc()).limit(limit)
    return list(connection.scalars(query))


def terms_by_story(connection: Connection, stories: Sequence[int]) -> dict[int, bytes]:
    """Those of each story's first copy."""
    found: dict[int, bytes] = {}
    for start in range(0, len(stories), IDS_PER_QUERY):
        wanted = articles.c.story.in_(stories[start : start + IDS_PER_QUERY])
        first_copies = select(func.min(articles.c.id)).where(wanted).group_by(articles.c.story)
        rows = connection.execute(
            select(articles.c.story, articles.c.terms).where(articles.c.id.in_(first_copies))
        )
        found.update((story, terms) for story, terms in rows)
    return found
