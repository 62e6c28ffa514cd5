"""The news routes, over HTTP, for a heavy reader of small and large nodes filled with Reuters articles."""

import os
import statistics
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import httpx
import psutil

from pickwell.access.service import ADMIN_CLIENT, client_user
from pickwell.context import open_context
from pickwell.features import SERVICES
from pickwell.news.feeds.ingest import Origin, store_entries
from pickwell.news.feeds.markup import as_html
from pickwell.news.feeds.parse import make_entry
from pickwell.news.simulation.corpus_file import read_corpus
from pickwell.recommend.report import print_table
from pickwell.storage.news import feeds, headlines, readers
from tests.support.databases import settings_for
from tests.support.server import ADMIN, Server

ARTICLES_PER_FEED = 100
FEEDS = (20, 200)
READER = client_user(ADMIN_CLIENT, "reader")
REPEATS = 15


def fill(context, articles, feed_count):
    """Returns the milliseconds that storing one article took. The reader has read a tenth of them."""
    now, started = datetime.now(UTC), time.process_time()
    with context.database.write() as connection:
        readers.save_reader(connection, READER, marked_at=now, keywords=["cocoa", "crude oil"])
        for number in range(feed_count):
            # Due in a century, so that the poller leaves them alone.
            [feed] = feeds.add_feeds(
                connection, {f"https://{number}.example/": False}, now.replace(now.year + 100)
            ).values()
            entries = [
                make_entry(str(place), None, each.title, as_html(each.body), each.date)
                for place, each in enumerate(articles[number::feed_count][:ARTICLES_PER_FEED])
            ]
            store_entries(connection, Origin(feed, f"Feed {number}"), entries, now)
            feeds.subscribe(connection, READER, [{"feed": feed, "title": "", "folder": ""}])
        spent = time.process_time() - started
        read = headlines.headlines(connection, READER, "all", None, None, feed_count * ARTICLES_PER_FEED)[
            ::10
        ]
        readers.mark(connection, READER, {row.story: row.id for row in read}, now)
        liked = {row.story: row.id for row in read if "OIL" in row.title}
        readers.mark(connection, READER, liked, now, liked=True)
    return spent * 1000 / (feed_count * ARTICLES_PER_FEED)


def measure(client):
    unread = (
        item["id"]
        for item in client.get("/news/articles", params=client.params.set("show", "unread")).json()["items"]
    )
    times = {}
    for _ in range(REPEATS):
        for name, method, path in (
            ("GET /news/articles (200 headlines)", "GET", "/news/articles"),
            ("GET /news/feeds", "GET", "/news/feeds"),
            ("PUT /news/articles/{id}/like", "PUT", f"/news/articles/{next(unread)}/like"),
            ("GET /recommend/news, after a like", "GET", "/recommend/news"),
            ("GET /recommend/news, again", "GET", "/recommend/news"),
        ):
            reply = client.request(method, path).raise_for_status()
            times.setdefault(name, []).append(reply.elapsed.total_seconds() * 1000)
    return {name: statistics.median(values) for name, values in times.items()}


def main():
    corpus = read_corpus(Path(os.environ["PICKWELL_TEST_DATA"]) / "news" / "reuters21578.jsonl.gz")
    articles, columns = [article for article in corpus if article.title], []
    for feed_count in FEEDS:
        with tempfile.TemporaryDirectory() as folder:
            with open_context(*SERVICES, settings=settings_for(Path(folder))) as context:
                storing = fill(context, articles, feed_count)
            with (
                Server(folder) as server,
                httpx.Client(
                    base_url=server.url, headers=ADMIN, params={"user": "reader"}, timeout=120
                ) as client,
            ):
                times = measure(client)
                memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
        columns.append(times | {"storing an article": storing, "server memory, MB": memory})
    rows = [[name, *(f"{column[name]:.1f}" for column in columns)] for name in columns[0]]
    print_table(
        "News, median ms", ["", *(f"{count * ARTICLES_PER_FEED:,} articles" for count in FEEDS)], rows
    )


if __name__ == "__main__":
    main()
