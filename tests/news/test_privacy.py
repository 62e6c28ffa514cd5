"""What reaches other readers, and what is left when it is taken back. Peers are in test_peers.py."""

from datetime import UTC, datetime

import pytest

from harness.databases import dump_rows
from harness.feeds import COCOA, COPPER, TAKINGS_BACK, feed_of, headlines, item, like, rss, subscribe
from pickwell.base.errors import NotFoundError
from pickwell.news import collectors
from pickwell.news.collectors import Collectors
from pickwell.news.feeds.poller import Poller
from pickwell.news.feeds.subscriptions import Subscriptions
from pickwell.news.own_data import OwnData
from pickwell.news.readers import Preferences
from pickwell.news.reading import Reading
from pickwell.news.selection import Selection
from pickwell.news.service import News

SECRET = "/u8Kq2xZp9LmN4vTb.rss"
TITLES = [title for title, _ in COCOA]


def channels(context, reader="bob"):
    return {each.title: each.channel for each in context.get(Selection).recommend(reader)}


def topics(context):
    context.get(Collectors).review(datetime.now(UTC))
    return context.get(Collectors).topics()


@pytest.fixture
def shared_like(context, site):
    """Ann's feed and her liked article, both shared and made into a topic."""
    feed = subscribe(context, site, "ann", feed_of(COCOA), SECRET, shared=True)
    context.get(Preferences).change("ann", sharing=True)
    like(context, "ann", TITLES[0])
    assert len(topics(context)) == 1
    assert channels(context)[TITLES[0]] == "readers"
    return feed.id, headlines(context, "ann")[TITLES[0]].id


def test_a_feed_reaches_nobody_until_it_is_shared_whatever_its_address(context, site):
    feed = subscribe(context, site, "ann", feed_of(COCOA), SECRET)
    context.get(Preferences).change("ann", sharing=True)
    context.get(Preferences).change("bob", keywords=["beans"])
    like(context, "ann", TITLES[0])
    article = headlines(context, "ann")[TITLES[0]].id
    assert (feed.shared, topics(context), channels(context)) == (False, [], {})
    for action in (context.get(Reading).article, context.get(Reading).like):
        with pytest.raises(NotFoundError):
            action("bob", article)

    context.get(Subscriptions).change("ann", feed.id, True)
    assert subscribe(context, site, "ann", feed_of(COCOA), SECRET).shared, "a refresh changes nothing"
    assert (topics(context), channels(context)) == ([], dict.fromkeys(TITLES, "keyword"))

    context.get(Reading).read("bob", article)
    context.get(Subscriptions).change("ann", feed.id, False)
    assert channels(context) == {}
    with pytest.raises(NotFoundError):
        context.get(Reading).article("bob", article)


def test_a_like_reaches_nobody_unless_its_reader_shares_likes_and_that_feed(context, site):
    subscribe(context, site, "cy", feed_of(COCOA), shared=True)
    subscribe(context, site, "ann", feed_of(COCOA))
    like(context, "cy", TITLES[0])
    for reader in ("ann", "cy"):
        context.get(Preferences).change(reader, sharing=True)
    like(context, "ann", TITLES[1])
    assert (topics(context), channels(context)) == ([], {})


def test_a_reader_who_shares_nothing_still_gets_what_fits_from_shared_feeds(context, site):
    subscribe(context, site, "ann", feed_of(COCOA[1:] + COPPER), "/ann", shared=True)
    subscribe(context, site, "bob", feed_of(COCOA[:1]), "/bob")
    like(context, "bob", TITLES[0])
    assert channels(context) == dict.fromkeys(TITLES[1:], "shared")


def test_a_private_like_or_a_long_reading_teaches_no_topic(context, shared_like):
    found = {each.title: each.id for each in headlines(context, "ann").values()}
    context.get(Reading).like("bob", found[TITLES[1]])
    context.get(Reading).read("ann", found[TITLES[2]], seconds=500)
    assert [topic.examples for topic in topics(context)] == [1]


@pytest.mark.parametrize("way", TAKINGS_BACK)
def test_a_like_that_is_taken_back_takes_its_topic_along(context, shared_like, way):
    TAKINGS_BACK[way](context.get, *shared_like)
    assert (context.get(Collectors).topics(), channels(context)) == ([], {})
    assert topics(context) == []


def test_a_like_taken_back_during_a_review_makes_no_topic(context, shared_like, monkeypatch):
    context.get(Reading).unlike("ann", shared_like[1])
    like(context, "ann", TITLES[0])

    def collect(found_by, *_):
        context.get(OwnData).forget("ann")
        return [[] for _ in found_by]

    monkeypatch.setattr(collectors, "collect", collect)
    assert topics(context) == []


def test_a_topic_stays_while_another_reader_shares_its_like(context, shared_like):
    context.get(Preferences).change("cy", sharing=True)
    context.get(Reading).like("cy", shared_like[1])
    context.get(Reading).unlike("ann", shared_like[1])
    assert (len(context.get(Collectors).topics()), channels(context)[TITLES[0]]) == (1, "readers")


def test_deleting_a_reader_leaves_every_table_as_it_was(context, site):
    context.seed(News)
    subscribe(context, site, "bob", feed_of(COPPER), "/both")
    before = dump_rows(context)
    context.get(Preferences).change("ann", sharing=True, keywords=["cocoa"])
    like(context, "ann", "What a sourdough starter needs")
    left = subscribe(context, site, "ann", rss(item("From a feed that she left")), "/left")
    like(context, "ann", "From a feed that she left")
    context.get(Subscriptions).remove("ann", left.id)
    subscribe(context, site, "ann", feed_of(COCOA), SECRET, shared=True)
    context.get(Subscriptions).import_opml("ann", context.get(Subscriptions).export_opml("bob"))
    like(context, "ann", TITLES[0])
    assert topics(context)
    context.get(OwnData).forget("ann")
    assert dump_rows(context) == before


def test_an_address_goes_with_its_last_subscriber_and_a_liked_article_stays(context, site):
    body = rss(item("Letter", '<a href="#note">Dear reader</a>'), item("Linked", link="#2"), item("Unliked"))
    for reader in ("ann", "bob"):
        feed = subscribe(context, site, reader, body, SECRET)
    for title in ("Letter", "Linked"):
        like(context, "ann", title)
    is_stored = []
    for reader in ("ann", "bob"):
        context.get(Subscriptions).remove(reader, feed.id)
        is_stored.append([text in str(dump_rows(context)) for text in (SECRET, "Unliked")])
    assert is_stored == [[True, True], [False, False]]
    kept = headlines(context, "ann", show="liked")["Letter"].id
    assert "Dear reader" in context.get(Reading).article("ann", kept).html
    with pytest.raises(NotFoundError):
        context.get(Reading).article("bob", kept)


def test_a_feed_that_is_left_while_it_is_fetched_stores_nothing(context, site, caplog):
    before = dump_rows(context)
    subscribe(context, site, "ann", rss(), SECRET)
    site.pages[SECRET] = lambda _: context.get(OwnData).forget("ann") or (200, {}, feed_of(COCOA))
    context.get(Poller).poll(datetime(2999, 1, 1, tzinfo=UTC))
    assert (dump_rows(context), caplog.text) == (before, "")
