"""Generated news: articles on topics, as a corpus, as feeds, and as a server that has been in use."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import islice

import numpy as np

from harness.feeds import item, rss
from pickwell.base import limits
from pickwell.news.feeds.ingest import Origin, identities_in_feed, store_entries
from pickwell.news.feeds.parse import Entry
from pickwell.news.feeds.poller import update_feed
from pickwell.news.feeds.subscriptions import add_feeds, subscribe
from pickwell.news.peers import queries
from pickwell.news.peers.messages import Signer
from pickwell.news.readers import save_reader
from pickwell.news.reading import mark

VOCABULARY, TOPICS, WORDS_PER_TOPIC = 40_000, 40, 150
# As in Reuters-21578.
WORDS, ON_TOPIC = 135, 0.09
TITLE_WORDS = 7
ARTICLES_PER_FEED = 100
FEEDS_PER_LIGHT_READER = 20


def word(number):
    return "".join(
        "bdfgklmnprstvz"[number // 14**place % 14] + "aiou"[(number + place) % 4] for place in range(5)
    )


def stories(rng):
    """Title, text and topic (or None), without end. Words follow Zipf's law; a sixth are the topic's own."""
    words = np.array([word(number) for number in range(VOCABULARY)], object)
    while True:
        drawn = (VOCABULARY ** rng.random((1_000, WORDS))).astype(int) - 1
        topics = rng.integers(TOPICS / ON_TOPIC, size=len(drawn))
        own = (
            VOCABULARY // 2
            + topics[:, None] * WORDS_PER_TOPIC
            + rng.integers(WORDS_PER_TOPIC, size=drawn.shape)
        )
        drawn = np.where(rng.random(drawn.shape) < 1 / 6, own % VOCABULARY, drawn)
        for row, topic in zip(words[drawn].tolist(), topics.tolist(), strict=True):
            yield " ".join(row[:TITLE_WORDS]), " ".join(row[TITLE_WORDS:]), topic if topic < TOPICS else None


def write_corpus(path, source, count):
    with path.open("w") as file:
        for title, body, topic in islice(source, count):
            topics = [] if topic is None else [f"topic {topic}"]
            print(json.dumps({"title": title, "body": body, "topics": topics}), file=file)
    return path


def feed(source, count):
    date = format_datetime(datetime.now(UTC))
    return rss(
        *(
            item(
                title, f"<p>{text}</p>", link=f"https://news.example/{title.replace(' ', '-')}", pubDate=date
            )
            for title, text, _ in islice(source, count)
        )
    )


def fill(connection, source, rng, site_url, feed_count, heavy_readers, light_readers):
    """Feeds of 100 articles from the last month, none of them due.

    The last heavy reader has read all of theirs, and every other reader a tenth.
    """
    now, by_feed = datetime.now(UTC), {}
    ids = add_feeds(connection, [f"{site_url}/old/{number}" for number in range(feed_count)])
    for feed_id in ids.values():
        written = list(islice(source, ARTICLES_PER_FEED))
        entries = [
            Entry(title, None, title, f"<p>{text}</p>", text, now - timedelta(days=30 * rng.random()))
            for title, text, _ in written
        ]
        store_entries(connection, Origin(feed_id, f"Feed {feed_id}"), entries, now)
        update_feed(connection, feed_id, tried_at=now, due_at=now + timedelta(days=1))
        stored = sorted(identities_in_feed(connection, feed_id), reverse=True)
        by_feed[feed_id] = [(row.story, row.id, each[2]) for row, each in zip(stored, written, strict=True)]

    # The heavy readers leave room for the feeds that are added while timing.
    most = dict.fromkeys(heavy_readers, limits.FEEDS_PER_READER - 50)
    most |= {f"reader {number}": FEEDS_PER_LIGHT_READER for number in range(light_readers)}
    for reader, count in most.items():
        own, interests = rng.permutation(list(by_feed))[:count].tolist(), set(rng.choice(TOPICS, 6).tolist())
        keywords = [word(VOCABULARY // 2), f"{word(100)} {word(200)}"]
        save_reader(connection, reader, marked_at=now, seen_at=now, keywords=keywords, sharing=True)
        subscribe(
            connection, reader, [{"feed": each, "title": "", "folder": "", "shared": True} for each in own]
        )
        step = 1 if reader == heavy_readers[-1] else 10
        read = [row for each in own for row in by_feed[each][rng.integers(step) :: step]]
        mark(connection, reader, {story: article for story, article, _ in read}, now)
        liked = {story: article for story, article, topic in read if topic in interests}
        mark(connection, reader, liked, now, liked=True, shared=True)


def add_buddies(connection, url, count):
    """Their keys, which they sign with."""
    signers = [Signer(number.to_bytes(32)) for number in range(count)]
    for number, signer in enumerate(signers):
        contact = {"url": url, "name": f"Peer {number}", "heard_at": datetime.now(UTC)}
        queries.save_peer(connection, signer.key, **contact, relation="buddy")
    return signers
