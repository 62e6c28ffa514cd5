"""Uses a release as a shop would, and keeps what it stored and answered, for test_releases.py.

python -m harness.record_release PATH/TO/THE/RELEASE'S/pickwell POSTGRES_URL tests/operations/releases/FORMAT
"""

import json
import lzma
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from harness.databases import postgres_database
from harness.feeds import COCOA, COPPER, Site, feed_of
from harness.mailbox import Mailbox
from harness.server import ADMIN, Server, eventually
from harness.small_shop import GAMES, OFFICE, write_small_shop

FILES = {
    "prices.csv": "sku,price,stock,shop_id\nfast,240,3,112\nhdd,35,,32\n",
    "sales.csv": "order,date,use,cpu,board\n1,2026-03-14,games,fast,b\n2,2026-03-15,office,slow,007\n",
    "films.csv": "id,title,year,genres\nheat,Heat,1995,Crime\nup,Up,2009,Animation\nronin,Ronin,1998,Crime\n"
    "amelie,Amélie,2001,Comedy\n",
    "ratings.csv": "user,movie,rating,date\n1,heat,5,2024-01-15\n1,ronin,4,2024-01-16\n2,up,3,2024-02-01\n",
}
COOKIE = {"Cookie": "pickwell_visitor=" + "visitor" * 6}
LOOPBACK = "127.0.0.1/32"
# These follow the clock, the settings or the algorithms, and not what was stored.
UNSTORED = {"available", "predicted_rating", "next", "exported_at", "distributions", "legend"}


class Recording:
    def __init__(self, server, command, folder):
        self.server, self.command, self.folder = server, command, folder
        self.client = httpx.Client(base_url=server.url, timeout=120)
        self.answers, self.notes = [], {}

    def run(self, *arguments):
        subprocess.run([*self.command, *arguments], env=self.server.environment, cwd=self.folder, check=True)

    def send(self, request, headers=ADMIN, body=None):
        reply = self.client.request(*request.split(), headers=headers, json=body)
        self.client.cookies.clear()
        assert reply.is_success, (request, reply.text)
        return reply.json() if reply.content.startswith(b"{") else None

    def job(self, request, body):
        job = self.send(request, body=body)["id"]
        eventually(lambda: self.send(f"GET /admin/jobs/{job}")["state"] == "done", 120)

    def keep(self, request, headers=ADMIN, body=None):
        self.answers.append({"request": request, "headers": headers, "body": body})

    def ask_all(self):
        """After a restart, so that the answers come from the database as it is left."""
        self.server.stop()
        self.server.start()
        for asked in self.answers:
            asked["reply"] = _stored_only(self.send(**asked))


def _stored_only(reply):
    if isinstance(reply, dict):
        return {name: _stored_only(value) for name, value in reply.items() if name not in UNSTORED}
    return [_stored_only(value) for value in reply] if isinstance(reply, list) else reply


def use_shop(it, key):
    def order(selections, headers):
        customer = {"name": "Tëst Customer", "email": "customer@example.org", "address": "1 Road\nTown"}
        body = {"product": "small", "selections": selections, "customer": customer}
        return it.send("POST /orders", headers, body)["id"], body

    it.run("import", "product", "small", "small")
    eventually(lambda: it.client.get("/products/small").is_success)
    order(GAMES, key)
    it.run("import", "prices", "small", "prices.csv", "--apply")
    it.job("PATCH /admin/products/small", {"cart_link": "https://other.example/c/{items}", "vat_percent": 19})
    it.job("PUT /admin/genesis/products/small/nodes/use", {"rows": [[20, 80]]})
    it.run("import", "orders", "small", "sales.csv")
    for target, profiles in {"small": "40", "pc": "30", "bike": "20"}.items():
        it.run("reseed", target, "--profiles", profiles)

    # Of the three fast processors in the price list, this leaves one.
    retried = key | {"Idempotency-Key": "checkout-1"}
    confirmed, body = order(GAMES, retried)
    late, cancelled, pending = order(GAMES, {})[0], order(GAMES, key)[0], order(OFFICE, {})[0]
    it.send(f"POST /orders/{cancelled}/cancel", key)
    it.send(f"POST /orders/{late}/confirm", key)
    it.notes |= {"pending_order": pending, "build_with_one_left": GAMES, "sales_file": FILES["sales.csv"]}

    it.keep("POST /orders", retried, body)
    it.keep(f"GET /orders/{confirmed}", {})
    it.keep("POST /cart", {}, {"product": "small", "selections": GAMES})
    for path in ("orders", "keys", "products", "products/small", "products/pc", "genesis/products/small"):
        it.keep(f"GET /admin/{path}")
    for attribute in ("cpu", "board", "second_drive"):
        it.keep(f"GET /products/small/attributes/{attribute}", {})
    for name, selections in {"pc": {"computer_type": "games"}, "bike": {}}.items():
        it.notes[f"cheapest_{name}"] = {
            "selections": selections,
            "price": it.send(
                "POST /configurator/complete",
                {},
                {"product": name, "selections": selections, "goal": "cheapest"},
            )["price"],
        }


def use_films(it, key):
    it.run(
        "import", "movies", "films.csv", "--ratings", "ratings.csv", "--scale", "1", "5", "--client", "shop"
    )
    eventually(lambda: it.client.get("/movies/ronin").is_success)
    for query, headers in (("", COOKIE), ("?user=1", key)):
        it.send(f"PUT /movies/up/rating{query}", headers, {"rating": 4})
        it.send(f"PUT /movies/amelie/hidden{query}", headers)
        it.send(f"PUT /movies/up/comment{query}", headers, {"text": "Très bon.", "author": "A viewer"})
        it.send(f"POST /me/movies/events{query}", headers, {"events": [{"movie": "heat", "type": "bought"}]})
    it.send("PUT /me/movies/taste", COOKIE, {"genres": ["Crime"]})
    it.send("PUT /admin/movies/ronin/pick", body={"note": "The car chases."})
    it.run("reseed", "movies", "--profiles", "20")
    it.keep("GET /me/movies", COOKIE)
    for path in (
        "me/movies?user=1",
        "me/movies?user=2",
        "catalogue/movies",
        "movies/up",
        "movies/up/comments",
    ):
        it.keep(f"GET /{path}", key)
    it.keep("GET /admin/movies/picks")


def use_news(it, key, site, mailbox, peer):
    site.pages = {
        "/cocoa": feed_of(COCOA, title="Cocoa"),
        "/copper?token=s3cret": feed_of(COPPER, title="Copper"),
    }
    it.send(
        "POST /admin/news/peers", body=httpx.post(f"{peer.url}/admin/news/invitations", headers=ADMIN).json()
    )
    readers = {"/cocoa": ("", COOKIE), "/copper?token=s3cret": ("?user=1", key)}
    for path, (query, headers) in readers.items():
        it.send(f"POST /news/feeds{query}", headers, {"url": site.url + path})
        it.send(f"PATCH /news/reader{query}", headers, {"sharing": not query, "keywords": ["cocoa"]})
        liked, read, _ = it.send(f"GET /news/articles{query}", headers)["items"]
        it.send(f"PUT /news/articles/{liked['id']}/like{query}", headers)
        it.send(f"PUT /news/articles/{read['id']}/read{query}", headers, {"seconds": 120})
    it.send("PUT /news/digest", COOKIE, {"email": "reader@example.org", "every_days": 7})
    it.send("POST " + re.search(r"/news/digest/confirm\S+", mailbox.messages[-1].get_content())[0], {})
    eventually(lambda: not it.send("GET /admin/news/peers")["items"][0]["waiting"])
    for query, headers in readers.values():
        for path in ("me/news", "news/feeds", "news/articles", "news/reader", "news/digest"):
            it.keep(f"GET /{path}{query}", headers)
    it.keep(f"GET /news/articles/{liked['id']}?user=1", key)
    it.keep("GET /news/articles?user=newcomer", key)
    it.keep("GET /admin/news/peers")


def record(command, peer, target, database_url=None):
    with TemporaryDirectory() as scratch, Site() as site, Mailbox() as mailbox:
        folder = Path(scratch)
        write_small_shop(folder / "small")
        for name, text in FILES.items():
            (folder / name).write_text(text, encoding="utf-8")
        settings = {"database_url": database_url, "allowed_networks": LOOPBACK, **mailbox.settings}
        with Server(folder / "data", command=command, **settings) as server:
            it = Recording(server, command, folder)
            it.send(f"DELETE /admin/keys/{it.send('POST /admin/keys', body={'client': 'gone'})['id']}")
            key = {
                "Authorization": f"Bearer {it.send('POST /admin/keys', body={'client': 'shop'})['secret']}"
            }
            use_shop(it, key)
            use_films(it, key)
            use_news(it, key, site, mailbox, peer)
            it.ask_all()
        it.run("backup", "backup")
        stored = _dump(database_url) if database_url else _vacuumed(folder / "data" / "pickwell.sqlite3")
        target.mkdir(parents=True, exist_ok=True)
        (target / "database.xz").write_bytes(lzma.compress(stored))
        (target / "backup.xz").write_bytes(lzma.compress((folder / "backup").read_bytes()))
        answers = json.dumps({"answers": it.answers, **it.notes}, ensure_ascii=False)
        (target / "answers.json.xz").write_bytes(lzma.compress(answers.encode()))


def _vacuumed(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("VACUUM")
    return path.read_bytes()


def _dump(url):
    """Plain SQL, without the comments and the commands that only psql knows."""
    dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", "--no-privileges", url])
    return re.sub(rb"(?m)^(--|\\(un)?restrict ).*\n", b"", dump)


def main(program, postgres_server, target):
    with (
        TemporaryDirectory() as folder,
        Server(folder, command=[program], allowed_networks=LOOPBACK, news_name="Peer") as peer,
        postgres_database(postgres_server) as url,
    ):
        record([program], peer, Path(target, "sqlite"))
        record([program], peer, Path(target, "postgresql"), url)


if __name__ == "__main__":
    main(*sys.argv[1:])
