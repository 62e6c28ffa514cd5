"""Feeds, subscriptions, email and peers past a limit. Every address is that of the rig's own site."""

import gzip
import json
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from harness.databases import settings_for
from harness.feeds import item, rss
from harness.limits.inputs import numbered, repeated
from harness.limits.request_cases import flood, visitor
from harness.limits.rig import Cases, Cut, Request
from harness.server import ADMIN
from pickwell.base import limits
from pickwell.base.allowances import Sources
from pickwell.base.context import open_context
from pickwell.news.digests import CONFIRMATIONS
from pickwell.news.feeds.poller import ARTICLE_BYTES
from pickwell.news.peers.messages import INBOX_PATH, Invitation, Join, LikedToo, Signer
from pickwell.news.peers.node import Identity, Node, new_token
from pickwell.news.peers.queries import this_node
from pickwell.web.users import COOKIE

case = Cases()

FEEDBACK = LikedToo(url_key=None, lead_key=None)


def subscription(rig, reader, page):
    rig.site.pages[f"/{reader}"] = page
    return Request("POST", f"/news/feeds?user={reader}", json={"url": f"{rig.site.url}/{reader}"})


def opml(rig, reader, feeds, headers=None):
    outlines = b"".join(numbered(f'<outline xmlUrl="{rig.site.url}/{reader}/%d"/>'.encode(), feeds))
    content = b"<opml><body>%b</body></opml>" % outlines
    return Request(
        "POST", "/news/opml" + ("" if headers else f"?user={reader}"), headers or ADMIN, content=content
    )


def get(rig, path):
    return rig.send(Request("GET", path)).json()


def peer(rig, number):
    return Identity(Signer(number.to_bytes(32)), rig.site.url, f"Peer {number}")


def post(letter):
    return Request("POST", INBOX_PATH, {"Content-Type": "application/json"}, content=letter)


def befriend(rig, friend):
    """The server's key."""
    invitation = Invitation.read(rig.send(Request("POST", "/admin/news/invitations")).json()["invitation"])
    rig.send(
        post(friend.letter(invitation.key, new_token(), Join(token=invitation.token)))
    ).raise_for_status()
    return invitation.key


@case("KEYWORDS_PER_READER", "100 times the limit")
def _(_rig, limit):
    return Request(
        "PATCH", "/news/reader?user=keen", json={"keywords": [f"w{n}" for n in range(100 * limit)]}
    )


@case("FEED_BYTES", "A gzipped feed that unpacks to 10 times the limit")
def _(rig, limit):
    packed = gzip.compress(b" " * (10 * limit), 1)
    return subscription(rig, "packed", lambda _: (200, {"Content-Encoding": "gzip"}, packed))


@case("FEED_BYTES", "A feed without end")
def _(rig, _limit):
    return subscription(rig, "endless", lambda _: (200, {}, (b" " * 100_000 for _ in count())))


@case("FEED_SECONDS", "A feed that sends a byte a second")
def _(rig, _limit):
    drops = (b" " for _ in count() if not time.sleep(1))
    return subscription(rig, "dripping", lambda _: (200, {}, drops))


@case("FEED_PARSE_SECONDS", "A feed on which the parser takes quadratic time")
def _(rig, _limit):
    return subscription(rig, "slow", b"<?xml version='1.0'?>" + b"\n" * 200_000 + b"<!---->" + rss())


@case("ANONYMOUS_FEED_SECONDS_PER_MINUTE", "One more feed after four slow ones")
def _(rig, limit):
    def wish(number):
        return Request("POST", "/news/feeds", visitor(5), json={"url": f"{rig.site.url}/slow/{number}"})

    for number in range(5):
        rig.site.pages[f"/slow/{number}"] = lambda _: time.sleep(limit / 4 + 0.1) or (404, {}, b"")
    get(rig, "/health")  # The server starts on first use, which must not be in four threads at once.
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(rig.send, map(wish, range(4))))
    return wish(4)


@case("FEED_TAGS", "As many as a feed has room for")
def _(rig, _limit):
    return subscription(rig, "tags", rss("<a>" * (limits.FEED_BYTES // 3 - 100)))


@case("FEED_OBJECTS", "As many as a feed has room for")
def _(rig, _limit):
    return subscription(rig, "objects", b'{"items": [%b{}]}' % (b"{}," * (limits.FEED_BYTES // 3 - 100)))


@case("FEED_ENTRIES", "10 times the limit")
def _(rig, limit):
    feed = json.dumps({"items": [{"id": n, "title": f"Story {n}"} for n in range(10 * limit)]}).encode()
    return Cut(
        subscription(rig, "entries", feed), lambda: get(rig, "/news/feeds?user=entries")["items"][0]["unread"]
    )


@case("ARTICLE_CHARACTERS", "40 times the limit")
def _(rig, limit):
    def kept():
        (headline,) = get(rig, "/news/articles?user=long")["items"]
        return len(get(rig, f"/news/articles/{headline['id']}?user=long")["html"])

    return Cut(subscription(rig, "long", rss(item("Long", "word " * 8 * limit))), kept)


@case("OPML_BYTES", "A file of no stated length, 100 times the limit")
def _(_rig, limit):
    return Request("POST", "/news/opml?user=large", content=repeated(b" ", 100 * limit))


@case("FEEDS_PER_READER", "An OPML file, 25 times the limit")
def _(rig, limit):
    return opml(rig, "many", 25 * limit)


@case("CONFIRMATION_EMAILS_PER_MINUTE", "One more")
def _(rig, limit):
    wishes = (Request("PUT", f"/news/digest?user=r{n}", json={"email": f"r{n}@example.org"}) for n in count())
    return flood(rig, limit, wishes)


def use_up(rig, allowance, number):
    """The headers of a visitor who has spent it all."""
    headers = visitor(number)
    with open_context(settings=settings_for(rig.server.data_dir)) as context:
        source = context.get(Sources).of(headers["X-Forwarded-For"])
        with context.database.write() as connection:
            allowance.spend(connection, source, allowance.most)
    return headers


@case("ANONYMOUS_ARTICLE_BYTES_PER_WEEK", "One more feed")
def _(rig, _limit):
    rig.site.pages["/unpaid"] = rss(*(item(f"Story {n}", "word " * 5_000) for n in range(20)))
    return Request(
        "POST", "/news/feeds", use_up(rig, ARTICLE_BYTES, 31), json={"url": f"{rig.site.url}/unpaid"}
    )


@case("ANONYMOUS_CONFIRMATIONS_PER_DAY", "One more")
def _(rig, _limit):
    return Request("PUT", "/news/digest", use_up(rig, CONFIRMATIONS, 32), json={"email": "more@example.org"})


@case("ANONYMOUS_SHARED_LIKES_PER_WEEK", "Ten more")
def _(rig, limit):
    def kept():
        own = rig.send(Request("GET", "/me/news", fan)).json()
        return sum(each["shared"] for each in own["read"])

    fan = visitor(33) | {"Cookie": f"{COOKIE}={'f' * 40}"}
    rig.site.pages["/likeable"] = rss(*(item(f"Likeable {n}") for n in range(limit + 10)))
    rig.send(Request("POST", "/news/feeds", fan, json={"url": f"{rig.site.url}/likeable", "shared": True}))
    rig.send(Request("PATCH", "/news/reader", fan, json={"sharing": True}))
    listed = rig.send(Request("GET", f"/news/articles?limit={limit + 10}", fan)).json()["items"]
    *likes, last = (Request("PUT", f"/news/articles/{each['id']}/like", fan) for each in listed)
    for like in likes:
        rig.send(like).raise_for_status()
    return Cut(last, kept)


@case("PEER_MESSAGE_BYTES", "4 times the limit")
def _(_rig, limit):
    return post(b" " * 4 * limit + b"{}")


@case("PEERS", "One more stranger")
def _(rig, limit):
    key = befriend(rig, peer(rig, 0))
    # A stranger has the server's card from a like that reached it. Here it is signed with the stored key.
    with open_context(settings=settings_for(rig.server.data_dir)) as context, context.database.read() as read:
        own = context.get(Node).identity(this_node(read))
    card = own.signer.sign(own.card())
    calls = [post(peer(rig, n).letter(key, new_token(), FEEDBACK, card)) for n in range(1, limit + 1)]
    for call in calls[len(get(rig, "/admin/news/peers")["items"]) :]:
        rig.send(call).raise_for_status()
    return calls[0]


@case("PEER_MESSAGES_PER_MINUTE", "One more")
def _(rig, limit):
    friend = peer(rig, 0)
    key = befriend(rig, friend)
    return flood(rig, limit, (post(friend.letter(key, new_token(), FEEDBACK)) for _ in count()))


@case("ANONYMOUS_FEEDS", "One more OPML file, each under a new cookie")
def _(rig, limit):
    for reader in range(limit // limits.FEEDS_PER_READER):
        rig.send(opml(rig, f"reader{reader}", limits.FEEDS_PER_READER, visitor(34))).raise_for_status()
    return opml(rig, "one-more", 1, visitor(34))


@case("FEEDS_PER_NODE", "One more reader's OPML file")
def _(rig, limit):
    for reader in range(limit // limits.FEEDS_PER_READER - 1):
        rig.send(opml(rig, f"reader{reader}", limits.FEEDS_PER_READER)).raise_for_status()
    rig.send(opml(rig, "nearly", limits.FEEDS_PER_READER // 2)).raise_for_status()
    return opml(rig, "last", limits.FEEDS_PER_READER)
