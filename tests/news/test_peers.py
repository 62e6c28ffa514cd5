"""Nodes in one process, each behind a small loopback server, with their couriers run by hand."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from time import time

import pytest

from harness.databases import copy_sqlite, dump_rows
from harness.feeds import COCOA, COPPER, TAKINGS_BACK, feed_of, headlines, like, subscribe
from harness.server import eventually
from pickwell.base import limits
from pickwell.base.allowances import Allowance
from pickwell.base.context import open_context
from pickwell.base.errors import (
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    PickwellError,
    RateLimitError,
    UnauthorizedError,
)
from pickwell.news.agents.agent import Agent
from pickwell.news.feeds.subscriptions import Subscriptions
from pickwell.news.peers.buddies import Buddies
from pickwell.news.peers.courier import Courier
from pickwell.news.peers.inbox import Inbox
from pickwell.news.peers.messages import INBOX_PATH, Card, Letter, Like, LikedToo, Recommend, Signed, Signer
from pickwell.news.peers.node import Identity, Node, new_token
from pickwell.news.peers.queries import this_node
from pickwell.news.readers import Preferences
from pickwell.news.reading import Reading
from pickwell.news.selection import Selection

TITLES = [title for title, _ in COCOA]
FEEDBACK = LikedToo(url_key=None, lead_key=None)
STRANGER = Identity(Signer(b"s" * 32), "https://stranger.example", "Stranger")


class LocalNode:
    def __init__(self, context, site, name):
        self.context, self.site, self.is_up, self.received = context, site, True, []
        self.url = context.settings.public_url
        site.pages[f"/{name}{INBOX_PATH}"] = self._answer
        self.peers = context.get(Buddies).peers

    def _answer(self, request):
        if not self.is_up:
            return 502, {}, b""
        self.received.append(request.body)
        try:
            self.receive(request.body)
        except PickwellError as error:
            return error.status, {}, json.dumps({"detail": error.message}).encode()
        return 204, {}, b""

    def receive(self, data):
        self.context.get(Inbox).receive(data)

    @property
    def identity(self):
        with self.context.database.write() as connection:
            return self.context.get(Node).establish(connection)

    def join(self, other):
        return self.context.get(Buddies).join(other.context.get(Buddies).invite())

    def share(self, number, path="/feed", shared=True):
        subscribe(self.context, self.site, "ann", feed_of(COCOA + COPPER), path, shared)
        self.context.get(Preferences).change("ann", sharing=True)
        like(self.context, "ann", TITLES[number])

    def deliver(self, **ahead):
        return self.context.get(Courier).deliver(datetime.now(UTC) + timedelta(**ahead))

    def recommended(self, reader="new"):
        return {each.title: each for each in self.context.get(Selection).recommend(reader)}


@pytest.fixture
def chain(site, empty_settings, empty_sqlite, tmp_path):
    """a - b - c - d as far as asked. The second runs on each kind of database."""
    with ExitStack() as stack:

        def make(length):
            nodes = []
            for name in "abcd"[:length]:
                settings = empty_settings if name == "b" else copy_sqlite(empty_sqlite, tmp_path / name)
                settings = settings.model_copy(update={"public_url": f"{site.url}/{name}"})
                nodes.append(LocalNode(stack.enter_context(open_context(settings=settings)), site, name))
                if len(nodes) > 1:
                    nodes[-1].join(nodes[-2])
            return nodes

        yield make


@pytest.mark.parametrize("site", ["http", "https"], indirect=True)
def test_a_like_travels_two_hops_and_names_where_it_came_from(chain):
    a, b, c, d = chain(4)
    a.share(0)
    for node in (a, b, c, d):
        node.deliver()
    near, far = b.recommended()[TITLES[0]], c.recommended()[TITLES[0]]
    assert (near.peer.url, near.via, far.peer.url, far.via.url) == (a.url, None, a.url, b.url)
    assert far.url == headlines(a.context, "ann")[TITLES[0]].url
    assert d.recommended() == {}
    assert b'"ann' not in b.received[-1]


def test_a_peers_article_keeps_its_paragraphs_and_says_when_it_is_cut(chain, site):
    a, b = chain(2)
    stories = [("Short", "<p>One.</p><p>Two.</p>"), ("Long", "<p>Cocoa beans ripen slowly.</p>" * 300)]
    subscribe(a.context, site, "ann", feed_of(stories), shared=True)
    a.context.get(Preferences).change("ann", sharing=True)
    for title, _ in stories:
        like(a.context, "ann", title)
    a.deliver()
    short, long = (
        b.context.get(Reading).article("new", b.recommended()[title].id).html for title, _ in stories
    )
    assert short == "<p>One.</p><p>Two.</p>"
    assert long.startswith("<p>Cocoa beans ripen slowly.</p>" * 100)
    assert long.endswith("…</p><p>This is only the opening. The original has the rest.</p>")


def test_nothing_leaves_but_a_sharing_readers_like_of_a_public_article(chain, site):
    a, b = chain(2)
    a.share(0)
    a.deliver()
    subscribe(b.context, site, "bob", feed_of(COCOA), shared=True)
    like(b.context, "bob", TITLES[0])
    like(b.context, "bob", TITLES[1])
    b.context.get(Preferences).change("bob", sharing=True)
    b.context.get(Reading).read("bob", headlines(b.context, "bob")[TITLES[2]].id, seconds=500)
    b.share(2, "/paid", shared=False)
    assert [peer.waiting for peer in b.peers()] == [0]


@pytest.mark.parametrize("way", TAKINGS_BACK)
def test_a_queued_like_that_is_taken_back_is_not_sent_but_a_peers_is_passed_on(chain, way):
    a, b, c = chain(3)
    a.share(1)
    a.deliver()
    b.share(0)
    [feed] = b.context.get(Subscriptions).of("ann")
    TAKINGS_BACK[way](b.context.get, feed.id, headlines(b.context, "ann")[TITLES[0]].id)
    assert len(dump_rows(b.context)["news_trails"]) == 1
    b.deliver()
    assert (a.recommended().keys(), c.recommended().keys()) == ({TITLES[1]}, {TITLES[1]})


def test_a_like_taken_back_during_a_delivery_stays_and_goes_when_it_is_given_again(chain, site):
    a, b = chain(2)
    b.share(0)
    b.share(1)
    second = headlines(b.context, "ann")[TITLES[1]].id
    site.pages[f"/a{INBOX_PATH}"] = lambda asked: (
        b.context.get(Reading).unlike("ann", second) or a._answer(asked)
    )
    b.deliver()
    assert list(a.recommended()) == TITLES[:1]
    b.share(1)
    b.deliver()
    assert set(a.recommended()) == set(TITLES[:2])


def test_a_like_in_return_is_feedback_and_a_good_origin_becomes_a_neighbour(chain, monkeypatch):
    monkeypatch.setattr(Agent, "_explores", lambda _: False)
    a, b, c = chain(3)
    c.share(1)
    a.share(0)
    a.deliver()
    b.deliver()
    assert [(peer.url, peer.relation, peer.role) for peer in c.peers()][1:] == [(a.url, "introduced", "good")]
    c.context.get(Reading).like("ann", c.recommended("ann")[TITLES[0]].id)
    c.share(2)
    c.deliver()
    assert a.recommended()[TITLES[2]].peer.url == c.url
    with b.context.database.read() as connection:
        assert [len(each["stories"]) for each in this_node(connection).neighbours] == [1, 3]


def test_the_outbox_waits_for_a_peer_and_backs_off(chain):
    a, b = chain(2)
    a.is_up = False
    b.share(0)
    b.share(1)
    waits = []
    for _ in range(3):
        now = datetime.now(UTC) + timedelta(hours=len(waits))
        b.context.get(Courier).deliver(now)
        waits.append((b.context.get(Courier).deliver(now) - now).seconds)
    assert waits == [1, 2, 4]
    assert (b.peers()[0].waiting, b.peers()[0].error) == (2, "The peer answered with status 502.")
    a.is_up = True
    b.deliver(days=1)
    assert set(a.recommended()) == set(TITLES[:2])
    assert (b.peers()[0].waiting, b.peers()[0].error) == (0, None)


def test_a_peer_that_hangs_holds_up_no_other(chain, site):
    a, b, c = chain(3)
    is_hanging, may_answer = threading.Event(), threading.Event()

    def hang(_):
        is_hanging.set()
        may_answer.wait(60)
        return 502, {}, b""

    site.pages[f"/a{INBOX_PATH}"] = hang
    b.share(0)
    with ThreadPoolExecutor() as pool:
        pool.submit(b.deliver)
        is_hanging.wait(60)
        eventually(c.recommended)
        b.share(1)
        try:
            eventually(lambda: TITLES[1] in c.recommended())
            assert b.peers()[0].error is None
        finally:
            may_answer.set()
    assert (a.recommended(), b.peers()[0].waiting) == ({}, 2)


def test_a_dead_peer_is_forgotten_until_it_speaks(chain):
    a, b = chain(2)
    a.is_up = False
    b.share(0)
    for hour in range(12):
        b.deliver(hours=hour)
    assert b.peers()[0].role == "good"
    b.deliver(days=8)
    b.share(1)
    assert (b.peers()[0].role, b.peers()[0].waiting) == (None, 0)
    a.share(2)
    a.deliver()
    assert b.peers()[0].role == "good"


def test_forged_replayed_stale_and_misdirected_letters_are_refused(chain):
    a, b, c = chain(3)
    a.share(0)
    a.deliver()
    real = Signed.model_validate_json(b.received[-1])
    letter, signer, to = real.open(Letter), a.identity.signer, b.identity.signer.key
    altered = letter.body.like.model_copy(
        update={"payload": letter.body.like.payload.replace("Ghana", "Spam")}
    )
    borrowed = STRANGER.signer.sign(letter.body.like.open(Like))
    stale = letter.model_copy(
        update={"nonce": "new", "sender": Card(url=a.url, name="", issued=time() - 400)}
    )
    refused = [
        (ConflictError, real.model_dump_json()),
        (
            UnauthorizedError,
            real.model_copy(update={"payload": real.payload.replace(letter.nonce, "x")}).model_dump_json(),
        ),
        (
            UnauthorizedError,
            STRANGER.signer.sign(letter).model_copy(update={"key": signer.key}).model_dump_json(),
        ),
        (UnauthorizedError, signer.sign(stale).model_dump_json()),
        (UnauthorizedError, a.identity.letter(to, "n1", Recommend(like=altered, ttl=0))),
        (InvalidInputError, a.identity.letter(to, "n2", Recommend(like=borrowed, ttl=0))),
        (ForbiddenError, a.identity.letter(c.identity.signer.key, "n3", FEEDBACK)),
        (ForbiddenError, STRANGER.letter(to, "n4", letter.body)),
        (ForbiddenError, STRANGER.letter(to, "n5", letter.body, STRANGER.signer.sign(b.identity.card()))),
        (InvalidInputError, "[]"),
    ]
    for kind, data in refused:
        with pytest.raises(kind):
            b.receive(data.encode())
    assert (list(b.recommended()), len(b.peers())) == (TITLES[:1], 2)


def test_a_peer_cannot_raise_the_time_to_live_or_send_markup(chain):
    a, b, c = chain(3)
    a.share(0)
    a.deliver()
    real = Signed.model_validate_json(b.received[-1]).open(Letter).body.like.open(Like)
    real.article.title, real.article.url, real.article.text = "<b>Hi</b>\0", None, "<script>x()</script>"
    b.receive(
        a.identity.letter(b.identity.signer.key, "n", Recommend(like=a.identity.signer.sign(real), ttl=99))
    )
    b.deliver()
    assert Signed.model_validate_json(c.received[-1]).open(Letter).body.ttl == 0
    article = c.context.get(Reading).article("new", c.recommended()["<b>Hi</b>"].id)
    assert article.html == "<p>&lt;script&gt;x()&lt;/script&gt;</p>"


def test_a_peer_over_its_rate_is_refused_and_no_other(chain, monkeypatch):
    monkeypatch.setattr(limits, "PEER_MESSAGES_PER_MINUTE", 3)
    a, b, c = chain(3)
    with pytest.raises(RateLimitError):
        for _ in range(8):
            b.receive(a.identity.letter(b.identity.signer.key, new_token(), FEEDBACK))
    b.receive(c.identity.letter(b.identity.signer.key, new_token(), FEEDBACK))


def test_a_stranger_pays_for_its_letters_by_address_and_a_buddy_does_not(chain, monkeypatch):
    monkeypatch.setattr("pickwell.news.peers.inbox.ARTICLE_BYTES", Allowance("bytes", 1, days=7))
    a, b = chain(2)
    card, to = b.identity.signer.sign(b.identity.card()), b.identity.signer.key
    b.context.get(Inbox).receive(a.identity.letter(to, new_token(), FEEDBACK), source=1)
    with pytest.raises(RateLimitError):
        b.context.get(Inbox).receive(STRANGER.letter(to, new_token(), FEEDBACK, card), source=1)


def test_an_invitation_is_good_for_one_server(chain):
    a, b, c = chain(3)
    invitation = a.context.get(Buddies).invite()
    for _ in range(2):
        assert c.context.get(Buddies).join(f" {invitation[:50]}\n{invitation[50:]}").relation == "buddy"
    a.context.get(Buddies).remove(a.peers()[0].id)
    for node, text, cause in ((b, invitation, "used"), (a, invitation, "own"), (b, invitation[:-9], "whole")):
        with pytest.raises(InvalidInputError, match=cause):
            node.context.get(Buddies).join(text)


def test_a_removed_peer_stays_out_also_under_a_new_key(chain):
    a, b = chain(2)
    a.share(0)
    a.deliver()
    card, to = b.identity.signer.sign(b.identity.card()), b.identity.signer.key
    b.context.get(Buddies).remove(b.peers()[0].id)
    assert b.recommended() == {}
    for sender in (a.identity, STRANGER):
        with pytest.raises(ForbiddenError):
            b.receive(sender.letter(to, new_token(), FEEDBACK, card))


def test_a_node_can_keep_to_its_buddies(chain, monkeypatch):
    monkeypatch.setenv("PICKWELL_NEWS_MEET_PEERS", "false")
    a, b, c = chain(3)
    c.share(1)
    a.share(0)
    a.deliver()
    b.deliver()
    assert c.recommended("ann")[TITLES[0]].peer.url == a.url
    assert [peer.url for peer in c.peers()] == [b.url]
    with pytest.raises(ForbiddenError):
        c.receive(
            STRANGER.letter(c.identity.signer.key, "n", FEEDBACK, c.identity.signer.sign(c.identity.card()))
        )
