import re
from datetime import UTC, datetime, timedelta

import pytest
from fastapi.testclient import TestClient

from harness.databases import dump_rows
from harness.feeds import COCOA, COPPER, feed_of, subscribe
from harness.mailbox import Mailbox
from harness.server import eventually
from pickwell.base.errors import NotFoundError, RateLimitError, UnavailableError
from pickwell.movies.films import Film
from pickwell.movies.scorers.content_based import Taste
from pickwell.movies.service import Movies
from pickwell.movies.viewers import Viewers
from pickwell.news import digests as digests_module
from pickwell.news.digests import Digests
from pickwell.news.own_data import OwnData
from pickwell.news.readers import Preferences
from pickwell.web.app import create_app

PUBLIC_URL = "https://pickwell.example"


def link(mailbox, action):
    return re.search(rf"{PUBLIC_URL}(/news/digest/{action}\S+)", mailbox.messages[-1].get_content())[1]


@pytest.fixture
def mailbox(monkeypatch):
    with Mailbox() as mailbox:
        for name, value in mailbox.settings.items():
            monkeypatch.setenv(f"PICKWELL_{name.upper()}", str(value))
        yield mailbox


@pytest.fixture
def digests(context, site, mailbox):
    context.settings = context.settings.model_copy(update={"public_url": PUBLIC_URL})
    subscribe(context, site, "bob", feed_of(COCOA[:1] + COPPER), shared=True)
    context.get(Preferences).change("ann", keywords=["cocoa"])
    return context.get(Digests)


def send(digests, **ahead):
    digests.send_due(datetime.now(UTC) + timedelta(**ahead))


def film(name, *genres):
    return Film(name.replace(" ", "-"), name, name, 2020, genres)


def confirmed(digests, mailbox):
    digests.request("ann", "ann@example.org")
    digests.confirm(link(mailbox, "confirm").partition("=")[2])
    mailbox.messages.clear()


def test_from_asking_to_unsubscribing(demo_settings, site, mailbox):
    site.pages["/feed"] = feed_of([("Cocoa <b>café</b>", "Beans."), *COPPER])
    settings = demo_settings.model_copy(update={"public_url": PUBLIC_URL})
    with TestClient(create_app(settings), PUBLIC_URL) as client:
        client.post("/news/feeds", json={"url": f"{site.url}/feed"})
        add_films = client.app.state.context.get(Movies).add_films
        add_films([film("Old Cocoa")])
        client.patch("/news/reader", json={"keywords": ["cocoa"]})
        client.put("/news/digest", json={"email": "ann@example.org"})
        add_films([film("Cocoa Road"), film("Tin Road")])
        assert "Confirm" in client.get(link(mailbox, "confirm")).text
        assert not client.get("/news/digest").json()["confirmed"]

        assert "You are subscribed" in client.post(link(mailbox, "confirm")).text
        [digest] = eventually(lambda: mailbox.messages[1:], 120)
        assert (digest["To"], digest.get_content_type()) == ("ann@example.org", "text/plain")
        assert "Cocoa café" in digest.get_content()
        assert "Cocoa Road (2020)" in digest.get_content()
        assert not re.search("Copper|Old Cocoa|Tin Road", digest.get_content())
        assert digest["List-Unsubscribe"] == f"<{PUBLIC_URL}{link(mailbox, 'unsubscribe')}>"

        client.get(link(mailbox, "unsubscribe"))
        whole = link(mailbox, "unsubscribe")
        for cut in (whole[:-3], whole.partition("?")[0]):
            for reply in (client.get(cut), client.post(cut)):
                assert (reply.status_code, "stopped nothing" in reply.text) == (404, True)
        assert client.get("/news/digest").json()["confirmed"]
        assert "You are unsubscribed" in client.post(whole, data={"List-Unsubscribe": "One-Click"}).text
        assert client.get("/news/digest").json()["email"] is None


def test_a_link_stops_every_digest_to_its_address_and_an_old_one_says_that_it_does_not(
    digests, mailbox, monkeypatch
):
    monkeypatch.setattr(digests_module, "BETWEEN_CONFIRMATIONS", timedelta(0))
    tokens = []
    for reader, email in (("ann", "ann"), ("ann", "ann"), ("ann's phone", "Ann"), ("bob", "bob")):
        digests.request(reader, f"{email}@example.org")
        tokens.append(link(mailbox, "confirm").partition("=")[2])
    with pytest.raises(NotFoundError):
        digests.unsubscribe(tokens[0])
    digests.unsubscribe(tokens[1])
    assert [digests.status(each).email for each in ("ann", "ann's phone", "bob")] == [
        None,
        None,
        "bob@example.org",
    ]


@pytest.mark.parametrize("way", ["link", "settings", "delete it all"])
def test_no_address_or_hash_of_one_is_left(digests, mailbox, way):
    before = dump_rows(digests.context)
    for email in ("typo@example.org", "ann@example.org"):
        digests.request("bob", email)
    if way == "link":
        digests.unsubscribe(link(mailbox, "confirm").partition("=")[2])
    else:
        (digests.cancel if way == "settings" else digests.context.get(OwnData).forget)("bob")
    for name, rows in dump_rows(digests.context).items():
        assert set(rows) <= set(before[name]), name


def test_an_unconfirmed_address_gets_one_email_whose_link_expires(digests, mailbox, monkeypatch):
    digests.request("ann", "ann@example.org")
    with pytest.raises(RateLimitError):
        digests.request("someone else", "ANN@example.org")
    send(digests, days=2)
    assert len(mailbox.messages) == 1
    monkeypatch.setattr(digests_module, "CONFIRMATION_LIFE", timedelta(0))
    with pytest.raises(NotFoundError):
        digests.confirm(link(mailbox, "confirm").partition("=")[2])


def test_a_digest_comes_when_due_and_only_with_something_new(digests, mailbox, site):
    confirmed(digests, mailbox)
    send(digests)
    send(digests, days=1.1)
    subscribe(digests.context, site, "bob", feed_of(COCOA[:2]))
    send(digests, days=1.5)
    assert len(mailbox.messages) == 1
    send(digests, days=2.2)
    told = [[title for title, _ in COCOA if title in message.get_content()] for message in mailbox.messages]
    assert told == [[COCOA[0][0]], [COCOA[1][0]]]


def test_a_failing_mail_server_loses_nothing(digests, mailbox):
    mailbox.answer = "451 Later"
    with pytest.raises(UnavailableError):
        digests.request("ann", "ann@example.org")
    assert digests.status("ann").email is None
    mailbox.answer = "250 OK"
    confirmed(digests, mailbox)
    mailbox.answer = "451 Later"
    send(digests)
    mailbox.answer = "250 OK"
    send(digests, minutes=16)
    assert COCOA[0][0] in mailbox.messages[0].get_content()


def test_by_default_nothing_is_sent_without_encryption(context, mailbox, monkeypatch):
    monkeypatch.delenv("PICKWELL_SMTP_SECURITY")
    context.settings = context.settings.model_copy(update={"public_url": PUBLIC_URL})
    with pytest.raises(UnavailableError):
        context.get(Digests).request("ann", "ann@example.org")
    assert mailbox.messages == []


@pytest.mark.parametrize("between", ["stop", "another address"])
def test_asking_again_soon_gives_a_link_that_works(digests, mailbox, between):
    digests.request("ann", "ann@example.org")
    digests.cancel("ann") if between == "stop" else digests.request("ann", "other@example.org")
    confirmed(digests, mailbox)
    assert (digests.status("ann").email, digests.status("ann").confirmed) == ("ann@example.org", True)


def test_a_film_fan_gets_the_new_films_of_their_genres(digests, mailbox):
    movies = digests.context.get(Movies)
    movies.seed()
    digests.context.get(Viewers).state_taste("ann", Taste(("Western",), ("Horror",)))
    confirmed(digests, mailbox)
    movies.add_films([film("Dust", "Western"), film("Bones", "Western", "Horror"), film("Tea", "Drama")])
    digests.send_due(datetime.now(UTC))
    [digest] = mailbox.messages
    assert re.findall(r"\* (.+) \(", digest.get_content().partition("New films")[2]) == ["Dust"]


def test_no_digest_links_to_films_while_the_shop_shows_none(digests, mailbox):
    movies = digests.context.get(Movies)
    movies.seed()
    digests.context.get(Viewers).state_taste("ann", Taste(("Western",)))
    confirmed(digests, mailbox)
    movies.add_films([film("Dust", "Western")])
    digests.context.switched_off.add("films")
    digests.send_due(datetime.now(UTC))
    [digest] = mailbox.messages
    assert "/movies/" not in digest.get_content()
