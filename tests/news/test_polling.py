"""What the feed specs and HTTP ask of a reader, and pages that have no feed."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from harness.feeds import COCOA, feed_of, headlines, item, rss, subscribe
from pickwell.base.errors import InvalidInputError
from pickwell.news.feeds.opml import Outline, read_opml, write_opml
from pickwell.news.feeds.pages import advertised_feed
from pickwell.news.feeds.parse import parse_feed
from pickwell.news.feeds.poller import Poller
from pickwell.news.feeds.subscriptions import Subscriptions
from pickwell.news.readers import resume_polling
from pickwell.news.reading import Reading

URL = "https://news.example/feed"
FEED = feed_of(COCOA)


def poll(context, **ahead):
    return context.get(Poller).poll(datetime.now(UTC) + timedelta(**ahead))


def feeds(context, reader="ann"):
    return context.get(Subscriptions).of(reader)


def answer(status, body=b"", **headers):
    return lambda _: (status, {name.replace("_", "-"): value for name, value in headers.items()}, body)


@pytest.mark.parametrize("site", ["https"], indirect=True)
def test_a_feed_is_read_over_https_only_with_a_trusted_certificate(context, site, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(InvalidInputError, match="certificate"):
        subscribe(context, site, "ann", FEED)
    assert site.requests == []


@pytest.mark.parametrize("site", ["https"], indirect=True)
def test_a_proxys_203_over_https_is_a_feed(context, site):
    subscribe(context, site, "ann", answer(203, FEED))
    assert len(headlines(context, "ann")) == 3


@pytest.mark.parametrize(("status", "kept"), [(301, "/new"), (308, "/new"), (302, "/feed"), (307, "/feed")])
def test_only_a_permanent_redirect_is_remembered(context, site, status, kept):
    subscribe(context, site, "ann", FEED)
    before = headlines(context, "ann")
    site.pages |= {
        "/feed": answer(status, location="/new"),
        "/new": answer(302, location="/cdn"),
        "/cdn": FEED,
    }
    poll(context, hours=1)
    assert [feed.url for feed in feeds(context)] == [site.url + kept]
    assert headlines(context, "ann") == before
    assert context.get(Subscriptions).add("bob", f"{site.url}/feed").id == feeds(context)[0].id


def test_a_redirect_to_what_is_no_feed_is_not_remembered(context, site):
    subscribe(context, site, "ann", FEED)
    site.pages |= {"/feed": answer(301, location="/"), "/": b"<html><p>For sale</p></html>"}
    poll(context, hours=1)
    assert [(feed.url, bool(feed.error)) for feed in feeds(context)] == [(f"{site.url}/feed", True)]


def test_a_feed_that_moves_onto_a_known_one_joins_it(context, site):
    for reader, path in [("ann", "/feed"), ("bob", "/feed"), ("bob", "/new")]:
        subscribe(context, site, reader, FEED, path)
    site.pages["/feed"] = answer(301, location="/new")
    poll(context, hours=1)
    for reader in ("ann", "bob"):
        assert [(feed.url, feed.unread) for feed in feeds(context, reader)] == [(f"{site.url}/new", 3)]


def test_a_feed_that_is_gone_is_not_polled_until_its_reader_refreshes_it(context, site):
    subscribe(context, site, "ann", FEED)
    site.pages["/feed"] = answer(410)
    assert poll(context, hours=1) is None
    with context.database.write() as connection:
        resume_polling(connection, "ann", datetime.now(UTC))
    assert poll(context, days=9) is None
    assert (len(site.requests), "gone for good" in feeds(context)[0].error) == (2, True)
    assert subscribe(context, site, "ann", FEED).error is None
    assert poll(context) is not None


@pytest.mark.parametrize(
    ("ttl", "headers", "minutes"),
    [
        ("180", {}, 180),
        ("5", {"cache_control": "max-age=60"}, 30),
        ("soon", {"cache_control": "public, s-maxage=9, max-age=7200", "age": "600"}, 110),
        ("", {"cache_control": "no-cache, max-age=7200"}, 30),
        ("99999999999", {}, 24 * 60),
    ],
)
def test_a_site_is_left_alone_for_as_long_as_it_asks_up_to_a_day(context, site, ttl, headers, minutes):
    subscribe(context, site, "ann", answer(200, rss(f"<ttl>{ttl}</ttl>", item("Story")), **headers))
    # The second time, the feed is the same and is not parsed.
    for due in poll(context), poll(context, days=2):
        assert round((due - datetime.now(UTC)) / timedelta(minutes=1)) == minutes


@pytest.mark.parametrize(
    ("zone", "hour"), [("CEST", 10), ("cet", 11), ("JST", 3), ("EDT", 16), ("+0200", 10)]
)
def test_named_time_zones(zone, hour):
    [entry] = parse_feed(rss(item("T", pubDate=f"Mon, 01 Jul 2024 12:00:00 {zone}")), URL).entries
    assert entry.published == datetime(2024, 7, 1, hour, tzinfo=UTC)


def test_a_podcast_links_to_its_audio():
    enclosure = '<enclosure url="/1.mp3" type="audio/mpeg" length="1"/>'
    xml = rss(item("One", "Notes", link="https://news.example/1").replace("</item>", f"{enclosure}</item>"))
    attached = [
        {"url": "/1.mp3", "mime_type": "audio/mpeg"},
        {"url": "javascript:x", "mime_type": "audio/ogg"},
    ]
    as_json = json.dumps({"items": [{"title": "One", "content_text": "Notes", "attachments": attached}]})
    for data in xml, as_json.encode():
        [entry] = parse_feed(data, URL).entries
        assert (entry.text, entry.html.count("<a ")) == ("Notes", 1)
        assert 'href="https://news.example/1.mp3"' in entry.html


def test_discovery_reads_the_whole_page_and_prefers_a_sure_type(context, site):
    languages = b'<link rel="alternate" hreflang="x" href="/x">' * 300
    json_link = b'<LINK REL="Alternate" TYPE="application/json" HREF="/feed.json">'
    rss_link = b'<link rel="alternate" type="application/rss+xml" href="/rss">'
    start = b"<!DOCTYPE html>" + languages + json_link + b"<script>" + b"{};" * 200_000 + b"</script>"
    assert advertised_feed(start, URL) == "https://news.example/feed.json"
    site.pages["/rss"] = FEED
    assert subscribe(context, site, "ann", start + rss_link, "/channel").url == f"{site.url}/rss"


def page(*paragraphs, menu="Home"):
    text = "".join(f"<p>{each}</p>" for each in paragraphs)
    return (
        f"<html><head><title>Town pool</title></head><body><header>{menu}</header><nav>{menu}</nav>"
        f"<div>{text}</div><script>n = '{menu}'</script><footer>{menu}</footer></body></html>"
    ).encode()


def test_a_watched_page_yields_a_headline_when_its_main_text_changes(context, site):
    def titles_after(*paragraphs, **options):
        site.pages["/pool"] = page(*paragraphs, **options)
        poll(context, hours=1)
        return [each.title for each in context.get(Reading).headlines("ann", show="unread").items]

    with pytest.raises(InvalidInputError) as refused:
        subscribe(context, site, "ann", page("Open daily.", "Updated 2 hours ago"), "/pool")
    assert refused.value.details["can_watch"]
    watched = context.get(Subscriptions).add("ann", f"{site.url}/pool", watch=True)
    assert (watched.title, watched.watch, watched.unread) == ("Town pool", True, 0)

    assert titles_after("Updated 3 hours ago", "Open <b>daily</b>.", menu="Offers") == []
    assert titles_after("Closed for &lt;repairs&gt;.", "Updated a minute ago") == ["Closed for <repairs>."]
    article = context.get(Reading).article("ann", headlines(context, "ann")["Closed for <repairs>."].id)
    assert (
        article.html == "<p>Closed for &lt;repairs&gt;.</p><h3>No longer on the page</h3><p>Open daily.</p>"
    )
    assert article.url.startswith(f"{site.url}/pool#")
    titles_after("Open daily.", "Updated a minute ago")
    assert len(titles_after("Closed for &lt;repairs&gt;.", "Updated a minute ago")) == 3
    opml = context.get(Subscriptions).export_opml("ann")
    assert b"xmlUrl" not in opml
    assert read_opml(opml) == [Outline(watched.url, "Town pool", is_page=True)]
    [refusal] = context.get(Subscriptions).import_opml("bob", opml).refusals
    assert watched.url in refusal.reason


def test_a_watched_page_that_has_become_a_feed_can_be_followed_as_one(context, site):
    site.pages["/feed"] = page("Coming soon.")
    context.get(Subscriptions).add("ann", f"{site.url}/feed", watch=True)
    assert not subscribe(context, site, "ann", FEED).watch


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(answer(200, b"%PDF", content_type="application/pdf"), "another kind"), (page(), "no text")],
)
def test_what_cannot_be_watched_is_refused(context, site, reply, cause):
    site.pages["/"] = reply
    with pytest.raises(InvalidInputError, match=cause):
        context.get(Subscriptions).add("ann", site.url, watch=True)


def test_a_followed_feed_takes_its_folder_from_opml_or_from_its_reader(context, site):
    feed, service = subscribe(context, site, "ann", FEED), context.get(Subscriptions)
    for folder in "Trade", "":
        service.import_opml("ann", write_opml([Outline(feed.url, "Cocoa", folder)]))
        assert feeds(context)[0].folder == "Trade"
    assert service.change("ann", feed.id, folder=" Food\n").folder == "Food"
    assert service.change("ann", feed.id, shared=True).folder == "Food"
