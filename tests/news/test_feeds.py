import gzip
import socket
import threading
from datetime import UTC, datetime, timedelta

import pytest

from harness.feeds import COCOA, COPPER, feed_of, headlines, item, like, rss, subscribe
from harness.server import eventually
from pickwell.base import limits
from pickwell.base.errors import InvalidInputError, NotFoundError, RateLimitError, TooLargeError
from pickwell.news.feeds import poller
from pickwell.news.feeds.opml import Outline, read_opml, write_opml
from pickwell.news.feeds.poller import Poller
from pickwell.news.feeds.subscriptions import Subscriptions
from pickwell.news.readers import resume_polling
from pickwell.news.reading import Reading
from pickwell.news.service import News

DATE = "Mon, 01 Jan 2024 10:00:00 GMT"
LATER = "Tue, 02 Jan 2024 10:00:00 GMT"


def poll(context, **ahead):
    return context.get(Poller).poll(datetime.now(UTC) + timedelta(**ahead))


def titles(context, reader="ann"):
    return [each.title for each in context.get(Reading).headlines(reader).items]


def test_samples_are_shown_until_the_first_subscription_and_never_fetched(context, site):
    context.seed(News)
    assert {each.sample for each in headlines(context, "ann").values()} == {True}
    assert poll(context, days=9) is None
    subscribe(context, site, "ann", feed_of(COCOA))
    assert titles(context) == [title for title, _ in COCOA]


def test_an_unchanged_feed_is_asked_for_conditionally_and_only_when_due(context, site):
    def page(request):
        asked = request.headers["If-None-Match"], request.headers["If-Modified-Since"]
        return (
            (304, {}, b"")
            if asked == ('"1"', DATE)
            else (200, {"ETag": '"1"', "Last-Modified": DATE}, feed_of(COCOA))
        )

    subscribe(context, site, "ann", page)
    poll(context, minutes=29)
    poll(context, minutes=31)
    assert [request.headers["If-None-Match"] for request in site.requests] == [None, '"1"']
    assert context.get(Subscriptions).of("ann")[0].error is None
    assert len(titles(context)) == 3


def test_a_feed_that_is_sent_again_unchanged_is_not_parsed_again(context, site, monkeypatch):
    subscribe(context, site, "ann", feed_of(COCOA))
    monkeypatch.setattr(poller, "parse_in_child", None)
    poll(context, days=1)
    assert (len(site.requests), context.get(Subscriptions).of("ann")[0].error) == (2, None)


def test_a_site_that_hangs_holds_up_no_other_feed(context, site):
    others = {f"/{number}": rss() for number in range(80)}
    fetched = threading.Event()

    def hanging(_):
        eventually(lambda: len(site.requests) > len(others))
        fetched.set()
        return 200, {}, rss()

    site.pages = {"/slow": hanging, **others}
    context.get(Subscriptions).import_opml("ann", write_opml(Outline(site.url + path) for path in site.pages))
    poll(context)
    assert fetched.is_set()
    assert {feed.error for feed in context.get(Subscriptions).of("ann")} == {None}


def test_feeds_rest_while_their_readers_stay_away(context, site):
    subscribe(context, site, "ann", feed_of(COCOA))
    context.get(News).clean(datetime.now(UTC) + timedelta(days=29))
    assert poll(context) is not None
    with context.database.write() as connection:
        resume_polling(connection, "ann", datetime.now(UTC) - timedelta(days=31))
    context.get(News).clean(datetime.now(UTC))
    site.pages["/feed"] = feed_of(COPPER)
    assert (poll(context, days=9), len(site.requests)) == (None, 1)
    assert len(titles(context)) == 3
    poll(context)
    assert len(titles(context)) == 6


def test_a_broken_feed_shows_its_error_backs_off_and_harms_no_other(context, site):
    broken = subscribe(context, site, "ann", feed_of(COCOA), "/broken")
    good = subscribe(context, site, "ann", rss(), "/good")
    site.pages |= {"/broken": b"<html>Moved</html>", "/good": feed_of(COPPER)}
    poll(context, days=1)
    errors = {feed.id: feed.error for feed in context.get(Subscriptions).of("ann")}
    assert errors[good.id] is None
    assert "not an RSS" in errors[broken.id]
    assert len(titles(context)) == 6

    context.get(Subscriptions).remove("ann", good.id)
    waits = []
    for page in (b"", b"", lambda _: (429, {"Retry-After": "36000"}, b""), feed_of(COCOA)):
        site.pages["/broken"] = page
        poll(context, days=2)
        waits.append(round((poll(context) - datetime.now(UTC)) / timedelta(minutes=30)))
    assert waits == [2, 4, 20, 1]
    assert context.get(Subscriptions).of("ann")[0].error is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            item("A", "a", guid="1", link="http://n.example/a"),
            item("B", "b", guid="1", link="http://n.example/b"),
        ),
        (
            item("A", "a", link="http://n.example/a"),
            item("B", "b", link="https://www.n.example/a/?utm_source=x"),
        ),
        (
            item("A", "a", guid="1", link="http://n.example/a"),
            item("B", "a", guid="2", link="http://n.example/a"),
        ),
        (
            item("A", "a", link="http://n.example/a", pubDate=DATE),
            item("B", "a", link="http://n.example/b", pubDate=DATE),
        ),
        (item("A", "a"), item("B", "a")),
    ],
    ids=["same id", "same link", "new id", "new link", "neither id nor link"],
)
def test_an_edited_article_stays_one_and_stays_read(context, site, before, after):
    subscribe(context, site, "ann", rss(before))
    original = headlines(context, "ann")["A"].id
    context.get(Reading).read("ann", original)
    subscribe(context, site, "ann", rss(after))
    assert [(each.id, each.title, each.read) for each in headlines(context, "ann").values()] == [
        (original, "B", True)
    ]


def test_entries_that_share_an_id_a_link_or_a_title_stay_apart(context, site):
    home = "https://n.example/"
    first = [
        item("A", "a", guid="1", link=home, pubDate=DATE),
        item("B", "b", guid="1", link=home, pubDate=LATER),
    ]
    subscribe(context, site, "ann", rss(*first, first[0]))
    subscribe(context, site, "ann", rss(*first))
    subscribe(context, site, "ann", rss(item("A", "next week", guid="2", link=home)))
    subscribe(context, site, "ann", rss(item("C", "c", guid="3", link=home)))
    assert titles(context) == ["C", "A", "B", "A"]


def test_one_story_from_two_feeds_shows_once_and_each_reader_gets_their_own_copy(context, site):
    subscribe(
        context, site, "ann", rss(item("Ours", link="https://n.example/a"), item(*COCOA[0], guid="1")), "/1"
    )
    other = rss(
        item("Theirs", link="http://n.example/a?utm_medium=rss"),
        item(*COCOA[0], link="https://wire.example/7"),
    )
    subscribe(context, site, "ann", other, "/2")
    subscribe(context, site, "bob", other, "/2")
    assert titles(context) == ["Ours", COCOA[0][0]]
    assert titles(context, "bob") == ["Theirs", COCOA[0][0]]
    like(context, "ann", "Ours")
    assert [feed.unread for feed in context.get(Subscriptions).of("ann")] == [1, 1]


def test_the_real_feeds_keep_every_entry_and_merge_two_formats_of_one_site(context, site, shared_data):
    folder = shared_data / "news" / "feeds"
    for _ in range(2):
        subscribe(context, site, "ann", (folder / "scriptingNews.rss").read_bytes())
    for name in ("DaringFireball.atom", "DaringFireball.json"):
        subscribe(context, site, "bob", (folder / name).read_bytes(), f"/{name}")
    assert (len(titles(context)), len(titles(context, "bob"))) == (50, 48)


def test_a_site_address_leads_to_its_feed(context, site):
    site.pages["/rss"] = lambda _: (200, {"Content-Encoding": "gzip"}, gzip.compress(feed_of(COCOA)))
    page = b'<html><head><link rel="alternate" type="application/rss+xml" href="rss"></head></html>'
    assert subscribe(context, site, "ann", page, "/").url == f"{site.url}/rss"
    assert len(titles(context)) == 3


def dripping():
    while not threading.Event().wait(0.02):
        yield b" "


@pytest.mark.parametrize(
    ("page", "seconds", "cause"),
    [
        (b" " * 2_000, 60, "larger"),
        (lambda _: (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 500_000)), 60, "larger"),
        (lambda _: (200, {}, dripping()), 0.1, "no full answer"),
        (lambda _: (500, {}, b""), 60, "500"),
    ],
    ids=["large", "large when unpacked", "slow", "failing"],
)
def test_a_feed_that_cannot_be_fetched_is_not_subscribed_to(context, site, monkeypatch, page, seconds, cause):
    monkeypatch.setattr(limits, "FEED_BYTES", 1_000)
    monkeypatch.setattr(limits, "FEED_SECONDS", seconds)
    with pytest.raises(InvalidInputError, match=cause):
        subscribe(context, site, "ann", page)
    assert context.get(Subscriptions).of("ann") == []


def test_a_site_that_is_down_says_so(context, site):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InvalidInputError, match="Could not connect"):
            context.get(Subscriptions).add("ann", f"http://127.0.0.1:{closed.getsockname()[1]}")


def test_a_visitor_is_charged_the_time_of_feeds_that_fail_too(context, site, monkeypatch):
    monkeypatch.setattr(limits, "ANONYMOUS_FEED_SECONDS_PER_MINUTE", 1e-6)
    for visitor, kind in ((1, InvalidInputError), (1, RateLimitError), (2, InvalidInputError)):
        with pytest.raises(kind):
            context.get(Subscriptions).add("ann", f"{site.url}/gone", source=visitor)
    assert len(site.requests) == 2


def test_an_import_reports_what_it_left_out_and_leaves_fetching_to_the_poller(context, site, monkeypatch):
    site.pages["/a"] = feed_of(COCOA)
    wanted = Outline(f"{site.url}/a", "Mine", "Food")
    data = write_opml([wanted, Outline("ftp://a.example/", "Old"), Outline("http://10.0.0.1/", "Inside")])
    subscriptions = context.get(Subscriptions)
    imported = subscriptions.import_opml("ann", data)
    assert (imported.added, [each.title for each in imported.refusals], site.requests) == (
        1,
        ["Old", "Inside"],
        [],
    )
    assert subscriptions.import_opml("ann", data).known == 1
    poll(context)
    assert len(titles(context)) == 3

    monkeypatch.setattr(limits, "FEEDS_PER_READER", 2)
    with pytest.raises(TooLargeError):
        subscriptions.import_opml("ann", write_opml([Outline(f"{site.url}/b"), Outline(f"{site.url}/c")]))
    assert read_opml(subscriptions.export_opml("ann")) == [wanted]


def test_old_articles_go_but_liked_ones_stay(context, site, monkeypatch):
    monkeypatch.setattr(limits, "FEED_ENTRIES", 3)
    feed = subscribe(context, site, "ann", feed_of(COCOA))
    like(context, "ann", COCOA[2][0])
    subscribe(context, site, "ann", feed_of(COPPER))
    assert titles(context) == [title for title, _ in [*COPPER, COCOA[2]]]
    gone = headlines(context, "ann")[COPPER[0][0]].id
    context.get(Subscriptions).remove("ann", feed.id)
    context.get(News).clean(datetime.now(UTC) + timedelta(days=40))
    assert list(headlines(context, "ann", show="liked")) == [COCOA[2][0]]
    with pytest.raises(NotFoundError):
        context.get(Reading).article("ann", gone)


def test_pages_follow_each_other_without_a_gap(context, site):
    subscribe(context, site, "ann", feed_of(COCOA + COPPER))
    first = context.get(Reading).headlines("ann", limit=4)
    second = context.get(Reading).headlines("ann", after=first.next, limit=4)
    assert ([each.title for each in first.items + second.items], second.next) == (titles(context), None)
