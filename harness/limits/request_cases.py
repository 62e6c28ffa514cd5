"""Requests past a limit of size or rate, for the shop and the films."""

from itertools import count, islice

from harness.databases import settings_for
from harness.limits.inputs import repeated, zipped
from harness.limits.rig import Cases, Cut, Request
from harness.server import ADMIN, eventually
from pickwell.base import limits
from pickwell.base.allowances import Sources
from pickwell.base.context import open_context
from pickwell.shop.orders.service import PENDING_ORDERS
from pickwell.web.routes.orders import EXAMPLE_BUILD

case = Cases()

FAR = 10**12


def visitor(number):
    """Headers as from a proxy on loopback, so that each case has an allowance of its own."""
    return {"X-Forwarded-For": f"192.0.2.{number}"}


def flood(rig, limit, requests):
    """Sends requests until one is turned away, and returns the next. A new minute may begin meanwhile."""
    assert any(rig.send(request).status_code == 429 for request in islice(requests, 3 * limit))
    return next(requests)


def ratings_upload(content):
    return Request("POST", "/me/movies/uploads", params={"user": "fan"}, files={"file": ("ratings", content)})


@case("HEADER_BYTES", "One header, 1,000 times the limit")
def _(_rig, limit):
    return Request("GET", "/health", {"X-Long": "a" * 1000 * limit})


@case("REQUEST_VALUES", "As many wrong items as a body has room for")
def _(_rig, _limit):
    return Request("POST", "/configurator/check", json={"attributes": [1] * (limits.REQUEST_BYTES // 3 - 10)})


@case("REQUEST_VALUES", "Parts in `among`, twice the limit")
def _(_rig, limit):
    return Request("POST", "/configurator/check", json={"among": {"cpu": ["ryzen-5-5500"] * 2 * limit}})


@case("REQUEST_VALUES", "Parts in an order's `owned`, twice the limit")
def _(_rig, limit):
    return Request("POST", "/orders", json=EXAMPLE_BUILD | {"owned": {"cpu": ["ryzen-5-5500"] * 2 * limit}})


@case("REQUEST_BYTES", "JSON of no stated length, 100 times the limit")
def _(_rig, limit):
    json = {"Content-Type": "application/json"}
    return Request("POST", "/configurator/check", json, content=repeated(b" ", 100 * limit))


@case("REQUEST_BYTES", "The same, labelled as plain text")
def _(_rig, limit):
    text = {"Content-Type": "text/plain"}
    return Request("POST", "/configurator/check", text, content=repeated(b" ", 100 * limit))


@case("UPLOAD_BYTES", "A price list of no stated length, 10 times the limit")
def _(_rig, limit):
    return Request("POST", "/admin/uploads?kind=prices", content=repeated(b"a", 10 * limit))


@case("UPLOADED_RATINGS_BYTES", "A zipped export that unpacks to 10 times the limit")
def _(_rig, limit):
    return ratings_upload(zipped({"ratings.csv": repeated(b"a", 10 * limit)}))


@case("UPLOADED_RATINGS", "As many rows as an upload has room for")
def _(_rig, _limit):
    return ratings_upload(b"Name,Year,Rating\n" + b"Alien,1979,5\n" * (limits.UPLOADED_RATINGS_BYTES // 14))


@case("ID_CHARACTERS", "A customer's name, 1,000 times the limit")
def _(_rig, limit):
    return Request("POST", "/orders", json=EXAMPLE_BUILD | {"customer": {"name": "a" * 1000 * limit}})


@case("QUERY_CHARACTERS", "A help search, 20 times the limit")
def _(_rig, limit):
    return Request("GET", "/help", params={"q": "a" * 20 * limit})


@case("FILTERS", "100 times the limit")
def _(_rig, limit):
    return Request("POST", "/products/pc/attributes/cpu/options", json={"filter": ["price>1"] * 100 * limit})


@case("COMMENT_CHARACTERS", "A comment, 100 times the limit")
def _(_rig, limit):
    return Request("PUT", "/movies/alien-1979/comment?user=fan", json={"text": "a" * 100 * limit})


@case("PAGE_SIZE", "A trillion films")
def _(_rig, _limit):
    return Request("POST", "/recommend/movies", json={"n": FAR})


@case("CONFIGURATIONS", "A trillion builds")
def _(_rig, _limit):
    return Request("POST", "/recommend/configurations", json={"n": FAR})


@case("NEIGHBOURS", "A trillion")
def _(_rig, _limit):
    return Request("POST", "/recommend/values", json={"algorithm": "naive_bayes_voter", "k": FAR})


@case("PROFILES", "A trillion")
def _(_rig, _limit):
    return Request("POST", "/admin/genesis/reseed", json={"target": "pc", "profiles": FAR})


@case("ORDER_QUANTITY", "A trillion")
def _(_rig, _limit):
    return Request("POST", "/orders", json=EXAMPLE_BUILD | {"quantity": FAR})


@case("ANONYMOUS_QUOTES_PER_MINUTE", "One more")
def _(rig, limit):
    return flood(rig, limit, (Request("GET", "/orders/unknown/quote.pdf", visitor(24)) for _ in count()))


@case("ANONYMOUS_ORDERS_PER_MINUTE", "One more")
def _(rig, limit):
    return flood(rig, limit, (Request("POST", "/orders", visitor(1), json=EXAMPLE_BUILD) for _ in count()))


@case("ANONYMOUS_ORDERS_PER_DAY", "One more, after another process took the day's")
def _(rig, limit):
    with open_context(settings=settings_for(rig.server.data_dir)) as context:
        source = context.get(Sources).of(*visitor(23).values())
        with context.database.write() as connection:
            PENDING_ORDERS.spend(connection, source, limit - 1)
    order = Request("POST", "/orders", visitor(23), json=EXAMPLE_BUILD)
    assert rig.send(order).status_code == 201
    return order


@case("ORDER_EMAILS_PER_MAILBOX_PER_DAY", "Two more, each to another spelling of one address")
def _(rig, limit):
    def counts():
        return rig.send(Request("GET", "/admin/messages")).json()["counts"]

    def kept():
        eventually(lambda: not counts()["waiting"])
        return counts()["sent"]

    *orders, last = (
        Request(
            "POST",
            "/orders",
            visitor(100 + n),
            json=EXAMPLE_BUILD | {"customer": {"email": f"A.nn+{n}@example.org"}},
        )
        for n in range(limit + 2)
    )
    for order in orders:
        rig.send(order).raise_for_status()
    return Cut(last, kept)


@case("ANONYMOUS_WRITES_PER_MINUTE", "One more")
def _(rig, limit):
    flood(rig, limit, (Request("DELETE", "/news/digest", visitor(2)) for _ in count()))
    return Request("PUT", "/movies/alien-1979/rating", visitor(2), json={"rating": 4})


@case("ANONYMOUS_BYTES_PER_WEEK", "More events, each batch under a new cookie")
def _(rig, limit):
    events = [{"movie": "alien-1979", "type": "viewed", "id": f"{n:0200}"} for n in range(limits.PAGE_SIZE)]
    batch = Request("POST", "/me/movies/events", visitor(21), json={"events": events})
    return flood(rig, limit // 100_000, (batch for _ in count()))


@case("ANONYMOUS_COMMENTS_PER_DAY", "One more")
def _(rig, limit):
    comment = Request("PUT", "/movies/alien-1979/comment", visitor(22), json={"text": "Again."})
    return flood(rig, limit, (comment for _ in count()))


@case("FAILED_LOGINS_PER_MINUTE", "One more")
def _(rig, limit):
    return flood(
        rig, limit, (Request("POST", "/admin/session", visitor(3), json={"token": "wrong"}) for _ in count())
    )


@case("WRONG_TOKENS_PER_MINUTE", "One more")
def _(rig, limit):
    tokens = (visitor(4) | {"Authorization": f"Bearer wrong-{n}"} for n in count())
    return flood(rig, limit, (Request("GET", "/admin/keys", headers) for headers in tokens))


@case("ADMIN_JOBS", "One more upload")
def _(rig, limit):
    # Jobs take turns, and the first holds up the others while another process has the lock that it needs.
    rig.hold_lock("past sales:bike")
    upload = Request("POST", "/admin/uploads?kind=orders&product=bike", ADMIN, content=b"riding\nroad\n")
    return flood(rig, limit, (upload for _ in count()))
