"""Taking back what was shared.

Two flags decide what reaches anyone else. An article is `public` while a subscriber shares its feed. A like
is `shared` if its reader was sharing and the article is public. Topics, finds and messages to peers are made
from these alone, and go in the transaction that lowers the flag.
"""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, delete, exists, select, update

from pickwell.base.changes import Changes
from pickwell.news.collectors import LIKES_TOPIC, SHARING_TOPIC, retire_unshared_topics
from pickwell.news.feeds.ingest import ARTICLES_TOPIC
from pickwell.news.retention import delete_abandoned
from pickwell.news.tables import IS_PRIVATE, articles, finds, marks, outbox, subscriptions, trails


def withdraw_likes(changes: Changes, connection: Connection, which: ColumnElement[bool]) -> None:
    """These marks stay their readers' own. What a peer has received already is out of reach."""
    changes.announce(connection, SHARING_TOPIC)
    shared = which & marks.c.shared
    # A trail lists the peers that have the story, which would keep a later like from going to them.
    connection.execute(delete(trails).where(trails.c.story.in_(select(marks.c.story).where(shared))))
    if not connection.execute(update(marks).where(shared).values(shared=False)).rowcount:
        return
    is_still_shared = exists().where(
        articles.c.id == outbox.c.liked_article,
        marks.c.story == articles.c.story,
        marks.c.article == articles.c.id,
        marks.c.shared,
    )
    connection.execute(delete(outbox).where(outbox.c.liked_article.is_not(None), ~is_still_shared))
    retire_unshared_topics(connection)
    changes.announce(connection, LIKES_TOPIC)


def is_mark_on(which: ColumnElement[bool]) -> ColumnElement[bool]:
    """For marks, on these articles."""
    # By story too, which has an index.
    stories, ids = (select(column).where(which) for column in articles.c["story", "id"])
    return marks.c.story.in_(stories) & marks.c.article.in_(ids)


def settle_feeds(changes: Changes, connection: Connection, feeds: Collection[int]) -> None:
    """After their subscriptions changed: opens or closes their articles, and deletes the feeds of nobody."""
    changes.announce(connection, ARTICLES_TOPIC)
    changes.announce(connection, SHARING_TOPIC)
    is_theirs = articles.c.feed.in_(feeds)
    is_shared = exists().where(subscriptions.c.feed == articles.c.feed, subscriptions.c.shared)
    changed = update(articles).where(is_theirs, articles.c.public != is_shared).values(public=is_shared)
    if connection.execute(changed).rowcount:
        is_closed = is_theirs & IS_PRIVATE
        withdraw_likes(changes, connection, is_mark_on(is_closed))
        connection.execute(delete(finds).where(finds.c.article.in_(select(articles.c.id).where(is_closed))))
    delete_abandoned(connection, feeds)
