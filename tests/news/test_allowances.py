"""What one address can store, under any number of cookies, and how much it counts."""

from datetime import UTC, datetime, timedelta

import pytest
from fastapi.testclient import TestClient

from harness.databases import dump_rows
from harness.feeds import COCOA, COPPER, feed_of, headlines, item, rss, subscribe
from harness.mailbox import Mailbox
from pickwell.base import allowances, limits
from pickwell.base.allowances import Allowance
from pickwell.base.errors import RateLimitError, TooLargeError
from pickwell.news import collectors, digests
from pickwell.news.collectors import Collectors
from pickwell.news.feeds import poller
from pickwell.news.feeds.opml import Outline, write_opml
from pickwell.news.feeds.poller import Poller
from pickwell.news.feeds.subscriptions import Subscriptions
from pickwell.news.readers import Preferences
from pickwell.news.reading import Reading
from pickwell.news.selection import Selection
from pickwell.news.service import News
from pickwell.web.app import create_app

OFFICE, ELSEWHERE = 1, 2


def test_every_write_is_paid_for_and_taking_back_is_free(demo_settings, site, monkeypatch):
    site.pages["/feed"] = feed_of(COCOA)
    monkeypatch.setattr(News, "start", lambda _: None)
    with Mailbox() as mailbox:
        for name, value in mailbox.settings.items():
            monkeypatch.setenv(f"PICKWELL_{name.upper()}", str(value))
        settings = demo_settings.model_copy(update={"public_url": "http://testserver"})
        with TestClient(create_app(settings)) as client:
            client.patch("/news/reader", json={"sharing": True, "keywords": ["cocoa", "copper"]})
            feed = client.post("/news/feeds", json={"url": f"{site.url}/feed", "shared": True}).json()
            client.put("/news/articles/1/like")
            monkeypatch.setattr(digests, "CONFIRMATIONS", Allowance("emails", 1, days=1))
            asked = [client.put("/news/digest", json={"email": f"{name}@example.org"}) for name in "ab"]
            assert [reply.status_code for reply in asked] == [200, 429]
            monkeypatch.setattr(digests, "CONFIRMATIONS", Allowance("more emails", 99, days=1))

            monkeypatch.setattr(allowances, "STORAGE", Allowance("bytes", 1, days=7))
            for method, path, body in [
                ("PATCH", "/news/reader", {"sharing": False, "keywords": ["cocoa"]}),
                ("PATCH", f"/news/feeds/{feed['id']}", {"shared": False}),
                ("DELETE", "/news/articles/1/like", None),
                ("DELETE", f"/news/feeds/{feed['id']}", None),
                ("DELETE", "/me/news", None),
            ]:
                assert client.request(method, path, json=body).is_success, path

            before = dump_rows(client.app.state.context)
            for method, path, body, status in [
                ("PUT", "/news/articles/1/like", None, 429),
                ("PUT", "/news/articles/1/read", None, 429),
                ("POST", "/news/read", {"ids": []}, 429),
                ("PATCH", "/news/reader", {}, 429),
                ("POST", "/news/feeds", {"url": feed["url"]}, 429),
                ("POST", "/news/opml", "<opml></opml>", 429),
                ("PUT", "/news/digest", {"email": "c@example.org"}, 429),
                ("DELETE", "/news/articles/1/like", None, 204),
                ("DELETE", "/news/articles/1/read", None, 204),
            ]:
                client.cookies.clear()
                assert client.request(method, path, json=body).status_code == status, path
            assert (dump_rows(client.app.state.context), len(mailbox.messages)) == (before, 1)


def test_one_address_cannot_fill_the_servers_feeds_and_an_office_pays_once_for_each(
    context, site, monkeypatch
):
    def follow(reader, names, source):
        opml = write_opml(Outline(f"{site.url}/{name}") for name in names)
        return context.get(Subscriptions).import_opml(reader, opml, source).added

    monkeypatch.setattr(limits, "ANONYMOUS_FEEDS", 3)
    assert [follow(f"colleague {number}", "abc", OFFICE) for number in range(5)] == [3] * 5
    with pytest.raises(TooLargeError, match="your network"):
        follow("new cookie", "d", OFFICE)
    assert [follow("ann", "def", ELSEWHERE), follow("client", "ghij", None)] == [3, 4]
    assert follow("new cookie", "d", OFFICE) == 1, "the server has it anyway"


def test_articles_are_paid_for_also_in_the_background_by_a_subscriber_who_can(context, site, monkeypatch):
    def poll(title):
        site.pages["/feed"] = rss(item(title, "word " * 1_000))
        context.get(Poller).poll(datetime.now(UTC) + timedelta(days=2))
        return title in headlines(context, "ann"), context.get(Subscriptions).of("ann")[0].error

    monkeypatch.setattr(poller, "ARTICLE_BYTES", Allowance("bytes of articles", 12_000, days=7))
    add = context.get(Subscriptions).add
    site.pages = {"/feed": rss(), "/large": rss(item("Large", "word " * 3_000))}
    with pytest.raises(RateLimitError):
        add("ann", f"{site.url}/large", source=OFFICE)
    add("ann", f"{site.url}/feed", source=OFFICE)
    assert poll("First") == (True, None)
    is_stored, error = poll("Second")
    assert (is_stored, "from your network" in error) == (False, True)
    add("bob", f"{site.url}/feed", source=ELSEWHERE)
    assert poll("Second") == (True, None)


def like_from(context, reader, article, source):
    context.get(Preferences).change(reader, sharing=True)
    context.get(Reading).like(reader, article.id, source)


def test_likes_past_an_addresss_share_are_kept_but_reach_nobody(context, site, monkeypatch):
    monkeypatch.setattr(limits, "ANONYMOUS_SHARED_LIKES_PER_WEEK", 1)
    subscribe(context, site, "ann", feed_of(COCOA), shared=True)
    first, second, third = headlines(context, "ann").values()
    for reader, article, source in (("a", first, OFFICE), ("b", second, OFFICE), ("c", third, ELSEWHERE)):
        like_from(context, reader, article, source)
    assert list(headlines(context, "b", show="liked")) == [second.title]
    assert {each.id for each in context.get(Selection).recommend("new")} == {first.id, third.id}


def test_many_cookies_of_one_address_do_not_outvote_four_readers(context, site, monkeypatch):
    monkeypatch.setattr("pickwell.news.agents.collection.MOST_COLLECTORS", 1)
    subscribe(context, site, "ann", feed_of([COCOA[0], COPPER[0]]), shared=True)
    cocoa, copper = headlines(context, "ann").values()
    for number in range(20):
        like_from(context, f"cookie {number}", cocoa, OFFICE)
    for number in range(collectors.VOICES_PER_SOURCE + 1):
        like_from(context, f"reader {number}", copper, ELSEWHERE + number)
    context.get(Collectors).review(datetime.now(UTC))
    assert ["copper" in topic.label for topic in context.get(Collectors).topics()] == [True]
