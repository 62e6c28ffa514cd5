"""The news reader, its peers and its simulator.

At scale 10: 200,000 articles in 2,000 feeds, 1,000 readers, 450 peers, and a corpus of 215,000 articles. The
reader who is timed has 950 feeds. That, the peers and the 5,000 simulated users are at or near their limits.
"""

import re
from datetime import UTC, datetime
from itertools import count, islice

from benchmarks.service import news_inputs as inputs
from harness.browser import chromium
from harness.databases import settings_for
from harness.feeds import Site
from harness.mailbox import Mailbox
from harness.server import eventually
from pickwell.base import limits
from pickwell.base.access import ADMIN_CLIENT, client_user, visitor_user
from pickwell.base.context import open_context
from pickwell.news.feeds.opml import Outline, write_opml
from pickwell.news.peers.messages import INBOX_PATH, Invitation, Like, Recommend, SharedArticle, Signer
from pickwell.news.peers.node import Identity, new_token
from pickwell.shop.services import SERVICES
from pickwell.web.users import COOKIE

FEEDS, READERS, PEERS, CORPUS, SIMULATED_USERS = 200, 100, 45, 21_500, 1_000
VISITOR = "v" * 43
LOOPBACK = {"allowed_networks": "127.0.0.1/32"}


def measure(meter):
    def size(demo, each):
        return max(demo, round(each * meter.scale))

    source = inputs.stories(meter.rng)
    with Site() as site, Mailbox() as mailbox:
        site.pages[INBOX_PATH] = lambda _: (204, {}, b"")
        with (
            open_context(*SERVICES, settings=settings_for(meter.data_dir)) as context,
            context.database.write() as connection,
        ):
            heavy = (
                visitor_user(VISITOR),
                *(client_user(ADMIN_CLIENT, name) for name in ("example", "diligent")),
            )
            if meter.scale:
                inputs.fill(connection, source, meter.rng, site.url, size(1, FEEDS), heavy, size(1, READERS))
            signers = inputs.add_buddies(connection, site.url, min(size(1, PEERS), limits.PEERS - 50))
        with meter.serve("news", **LOOPBACK, **mailbox.settings) as visit:
            page(visit)
            reading(visit)
            peer_routes(visit, site, source, signers)
            visit.pages(("/admin#peers", "/admin#peers", ".listing"), admin=True)
            digest(visit, mailbox)
            subscribing(
                visit, site, source, entries=min(size(20, 100), 1_000), feeds=min(size(10, 100), 1_000)
            )
            visit.route("GET /me/news")
            visit.route("DELETE /me/news", repeats=1)
        peer_commands(meter, site)

    corpus = inputs.write_corpus(meter.scratch / "large.jsonl", source, size(2_000, CORPUS))
    few = "--min-articles", 2
    meter.command("evaluate news", corpus, *few, "--users", 10, case="large corpus, 10 users")
    corpus = inputs.write_corpus(meter.scratch / "small.jsonl", source, 1_000)
    users = min(size(100, SIMULATED_USERS), limits.SIMULATED_USERS)
    meter.command("evaluate news", corpus, *few, "--users", users, "--days", 3, case="many users, 3 days")


def page(visit):
    visit.route("GET /recommend/news", case="the first of a process", repeats=1)
    with chromium() as browser:
        tab = browser.new_page(base_url=visit.server.url)
        tab.context.add_cookies([{"name": COOKIE, "value": VISITOR, "url": visit.server.url}])

        def load(path, selector):
            tab.goto(path, wait_until="commit")
            tab.locator(selector).first.wait_for()

        for path, selector in (
            ("/news", ".headline"),
            ("/news?view=recommended", ".headline"),
            ("/news/digest/confirm?token=t", "form"),
        ):
            visit.time(
                f"Page {path}",
                lambda _, path=path, selector=selector: load(path, selector),
                prepare=lambda _: tab.goto("about:blank"),
                repeats=5,
            )


def reading(visit):
    for show in ("all", "liked", "unread"):
        listed = visit.route("GET /news/articles", lambda _, show=show: {"params": {"show": show}}, case=show)
    ids = [item["id"] for item in listed.json()["items"]]

    def article(turn):
        return {"id": ids[turn % len(ids)]}

    def after_a_like(turn):
        visit.send("PUT /news/articles/{id}/like", **article(turn))
        return {}

    visit.route("GET /news/feeds")
    diligent = {"params": {"user": "diligent", "show": "unread"}}
    for name in ("GET /news/articles", "GET /recommend/news"):
        visit.route(name, lambda _: diligent, case="with everything read")
    visit.route("GET /recommend/news", after_a_like, case="after a like", repeats=8)
    visit.route("GET /recommend/news", case="again")
    visit.route("GET /recommend/news", lambda turn: {"params": {"user": f"new {turn}"}}, case="a new reader")
    visit.route("GET /news/articles/{id}", article)
    for name in ("DELETE {}/like", "PUT {}/like", "DELETE {}/read", "PUT {}/read"):
        visit.route(name.format("/news/articles/{id}"), article, repeats=8)
    visit.route("POST /news/read", lambda _: {"json": {"ids": ids[: len(ids) // 2]}}, repeats=1)
    for name in ("GET /news/reader", "GET /admin/news/collectors", "GET /news/opml"):
        visit.route(name)
    visit.route("PATCH /news/reader", lambda _: {"json": {"sharing": True}})


def invitation_from(site, number):
    key = Signer(b"new" + number.to_bytes(29)).key
    return str(Invitation(url=site.url, name=f"New peer {number}", key=key, token="token"))


def peer_routes(visit, site, source, signers):
    own_key = Invitation.read(visit.route("POST /admin/news/invitations").json()["invitation"]).key

    def join(turn):
        return {"json": {"invitation": invitation_from(site, turn)}}

    def letter(turn):
        peer = Identity(signers[turn % len(signers)], site.url, "Peer")
        title, text, _ = next(source)
        article = SharedArticle(url=None, title=title, text=text, source="Feed", published=datetime.now(UTC))
        like = peer.signer.sign(Like(card=peer.signer.sign(peer.card()), article=article))
        signed = peer.letter(own_key, new_token(), Recommend(like=like, ttl=1))
        return {"json": None, "content": signed}

    def share(article):
        before = len(site.requests)
        visit.send("PUT /news/articles/{id}/like", id=article["id"])
        eventually(lambda: len(site.requests) > before)

    visit.route("POST /admin/news/peers", join, repeats=10)
    unread = visit.send("GET /news/articles", params={"show": "unread"}).json()["items"]
    visit.time("A like reaches a peer", share, prepare=unread.__getitem__, repeats=1)
    visit.route("POST /news/peers/inbox", letter)
    peers = visit.route("GET /admin/news/peers").json()["items"]
    visit.route("DELETE /admin/news/peers/{id}", lambda turn: {"id": peers[-1 - turn]["id"]}, repeats=5)


def digest(visit, mailbox):
    def confirm(link):
        before = len(mailbox.messages)
        visit.client.post(link).raise_for_status()
        eventually(lambda: len(mailbox.messages) > before)

    visit.route("PUT /news/digest", lambda turn: {"json": {"email": f"r{turn}@example.org"}}, repeats=5)
    link = re.search(r"http\S+", mailbox.messages[-1].get_content())[0]
    # So that there is something to tell on the demo data too, whose samples are never sent.
    visit.send("PATCH /news/reader", json={"keywords": [inputs.word(0)]})
    visit.time("A confirmed digest arrives", confirm, prepare=lambda _: link, repeats=1)
    visit.route("GET /news/digest")
    visit.route("DELETE /news/digest", repeats=1)


def subscribing(visit, site, source, entries, feeds):
    numbers = count()

    def new_feed(entries):
        path = f"/new/{next(numbers)}"
        site.pages[path] = inputs.feed(source, entries)
        return site.url + path

    def new_page():
        path = f"/page/{next(numbers)}"
        paragraphs = "".join(f"<p>{text}</p>" for _, text, _ in islice(source, entries))
        page = f"<!doctype html><title>Page</title><main>{paragraphs}</main>".encode()
        site.pages[path] = lambda _: (200, {"Content-Type": "text/html"}, page)
        return site.url + path

    url = visit.route("POST /news/feeds", lambda _: {"json": {"url": new_feed(entries)}}, repeats=5).json()[
        "url"
    ]
    visit.route("POST /news/feeds", lambda _: {"json": {"url": url}}, case="unchanged")
    visit.route(
        "POST /news/feeds", lambda _: {"json": {"url": new_page(), "watch": True}}, case="watch", repeats=5
    )
    own = visit.send("GET /news/feeds").json()["items"]
    visit.route(
        "PATCH /news/feeds/{id}", lambda turn: {"id": own[0]["id"], "json": {"shared": turn % 2 == 1}}
    )
    visit.route("DELETE /news/feeds/{id}", lambda turn: {"id": own[turn]["id"]}, repeats=min(5, len(own)))

    importer = {"params": {"user": "importer"}}
    opml = write_opml([Outline(new_feed(10)) for _ in range(feeds)])
    requests = len(site.requests) + feeds

    def polled(_):
        visit.send("POST /news/opml", content=opml, **importer)
        eventually(lambda: len(site.requests) >= requests, 600)
        eventually(
            lambda: all(f["unread"] for f in visit.send("GET /news/feeds", **importer).json()["items"])
        )

    visit.time("Imported feeds of 10 articles are all fetched", polled, repeats=1)
    visit.route(
        "POST /news/opml", lambda turn: {"content": opml, "params": {"user": f"copier {turn}"}}, repeats=3
    )


def peer_commands(meter, site):
    settings = {"public_url": site.url, **LOOPBACK}
    meter.command("peers invite", **settings)
    meter.command("peers join", invitation_from(site, limits.PEERS), **settings)
    meter.command("peers list")
    meter.command("peers remove", 1)
