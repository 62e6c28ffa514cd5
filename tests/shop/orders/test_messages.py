"""Emails and webhooks, against real servers on loopback."""

from contextlib import ExitStack
from datetime import timedelta

import httpx
import pytest
from fastapi.testclient import TestClient

from harness.databases import copy_sqlite, postgres_database, settings_for
from harness.forks import ForkedServer
from harness.mailbox import Mailbox, write_certificate
from harness.receiver import Receiver
from harness.server import ADMIN, eventually
from harness.small_shop import GAMES, OFFICE, publish_small_shop
from pickwell.base.context import open_context
from pickwell.base.errors import InvalidInputError
from pickwell.base.settings import PREFIX
from pickwell.shop.orders import outbox
from pickwell.shop.orders.outbox import Outbox
from pickwell.web.app import create_app
from tests.shop.orders.shop import Shop

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")

SHOP_ADDRESS = "orders@shop.example"
TYPED = {name: f"Typed {name} ż" for name in ("name", "phone", "address", "note", "company", "vat_number")}


@pytest.fixture(scope="module")
def served(demo_sqlite, tmp_path_factory):
    folder = tmp_path_factory.mktemp("messages")
    certificate = write_certificate(folder)
    with (
        pytest.MonkeyPatch.context() as patch,
        Mailbox("tls", certificate) as mailbox,
        Receiver() as receiver,
    ):
        patch.setenv("SSL_CERT_FILE", str(certificate))
        for name, value in (mailbox.settings | receiver.settings | {"order_email": SHOP_ADDRESS}).items():
            patch.setenv(PREFIX + name.upper(), str(value))
        settings = settings_for(copy_sqlite(demo_sqlite, folder).data_dir, public_url="https://shop.example")
        with TestClient(create_app(settings)) as client:
            yield client, mailbox, receiver


@pytest.fixture
def shop(served, tmp_path):
    shop = Shop(served[0], tmp_path)
    _, shop.mailbox, shop.receiver = served
    shop.mailbox.messages.clear()
    return shop


def states(client, order):
    """Oldest first, once each has been tried."""

    def tried():
        listed = client.get(f"/admin/messages?order={order['id']}", headers=ADMIN).json()["messages"]
        return all(each["attempts"] for each in listed) and listed

    return [(each["channel"], each["state"]) for each in reversed(eventually(tried))]


def sent_to(mailbox, address):
    return [message for message in mailbox.messages if message["To"] == address]


def test_shop_buyer_and_receiver_hear_of_each_step_and_the_buyer_gets_nothing_typed(shop):
    shop.client.put("/admin/seller", json={"name": "Sklep Żółw", "terms": "Pay in 14 days."}, headers=ADMIN)
    key = {"Idempotency-Key": shop.name}
    for _ in range(2):
        order = shop.order(OFFICE, key, customer=TYPED | {"email": "ann@example.org"}, quantity=2).json()
    replies = [order, *(shop.change(order, step).json() for step in ("confirm", "confirm", "cancel"))]
    assert {state for _, state in states(shop.client, order)} == {"sent"}

    events = shop.receiver.events_of(order)
    assert [event["type"] for event in events] == ["order.placed", "order.confirmed", "order.cancelled"]
    assert [event["data"] for event in events] == [order, order | {"status": "confirmed"}, replies[-1]]
    (own,) = sent_to(shop.mailbox, SHOP_ADDRESS)
    assert own["Subject"] == f"New order {order['reference']}: 2 × Small PC, €400.98"
    assert own["Reply-To"] == "ann@example.org"
    assert all(text in own.get_content() for text in TYPED.values())
    buyers = sent_to(shop.mailbox, "ann@example.org")
    assert [message["Subject"].split()[2] for message in buyers] == ["received", "confirmed", "cancelled"]
    for message in buyers:
        whole = f"{list(message.values())}{message.get_content()}"
        assert "Typed" not in whole
        for part in (f"https://shop.example/orders/{order['id']}/page", "Slow CPU", "€400.98", "Sklep Żółw"):
            assert part in whole


def test_an_order_with_a_token_gives_one_email_each_and_a_refused_one_gives_none(shop):
    order = shop.order(GAMES, ADMIN, customer={"email": "bob@example.org"}, quantity=2).json()
    assert sorted(states(shop.client, order)) == [
        (channel, "sent") for channel in ("buyer_email", "shop_email", "webhook", "webhook")
    ]
    before = shop.client.get("/admin/messages", headers=ADMIN).json()["counts"]
    assert shop.order(GAMES, ADMIN).status_code == 409
    assert shop.client.get("/admin/messages", headers=ADMIN).json()["counts"] == before

    shop.client.put("/admin/seller", json={"emails_buyers": False}, headers=ADMIN)
    quiet = shop.order(customer={"email": "bob@example.org"}).json()
    shop.client.put("/admin/seller", json={}, headers=ADMIN)
    assert "buyer_email" not in dict(states(shop.client, quiet))


def test_an_order_waits_for_no_receiver_and_its_events_keep_their_order_through_an_outage(shop):
    receiver = shop.receiver
    receiver.is_open.clear()
    receiver.status, arrived = 500, len(receiver.arrived)
    order = shop.order().json()
    eventually(lambda: len(receiver.arrived) > arrived)
    receiver.status = 204
    assert shop.change(order, "cancel").is_success
    eventually(lambda: sent_to(shop.mailbox, SHOP_ADDRESS))
    receiver.is_open.set()
    eventually(lambda: len(receiver.events_of(order)) == 2)
    refused, placed, cancelled = receiver.arrived[arrived:]
    assert (refused, cancelled["type"]) == (placed, "order.cancelled")


def test_what_cannot_be_delivered_is_listed_and_can_be_tried_again(shop, monkeypatch):
    monkeypatch.setattr(outbox, "PATIENCE", timedelta(0))
    shop.mailbox.recipient_answer, shop.receiver.status = "550 No such user", 503
    order = shop.order(customer={"email": "cy@example.org"}).json()
    assert {state for _, state in states(shop.client, order)} == {"failed"}
    failed = shop.client.get("/admin/messages?state=failed", headers=ADMIN).json()["messages"]
    assert [each["cause"][-4:] for each in failed] == ["503.", "550.", "550."]

    shop.mailbox.recipient_answer, shop.receiver.status = "250 OK", 204
    shop.client.delete(f"/admin/orders/{order['id']}/customer", headers=ADMIN)
    assert shop.client.post("/admin/messages/retry", json={}, headers=ADMIN).json() == {"count": 3}
    eventually(lambda: [state for _, state in states(shop.client, order)] == ["sent", "withheld", "sent"])
    assert "cy@" not in f"{shop.receiver.events_of(order)}{[m.as_string() for m in shop.mailbox.messages]}"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"WEBHOOK_URL": "http://127.0.0.1/hook", "WEBHOOK_SECRET": ""}, "needs PICKWELL_WEBHOOK_SECRET"),
        ({"WEBHOOK_URL": "http://127.0.0.1/hook", "WEBHOOK_SECRET": "my secret!"}, "base64"),
        ({"WEBHOOK_URL": "127.0.0.1/hook"}, "PICKWELL_WEBHOOK_URL"),
        ({"ORDER_EMAIL": SHOP_ADDRESS, "SMTP_HOST": ""}, "needs PICKWELL_SMTP_HOST"),
        ({"ORDER_EMAIL": "a@b.example, c@d.example"}, "one address"),
    ],
)
def test_a_setting_that_would_lose_messages_is_refused_at_the_start(served, monkeypatch, settings, cause):
    for name, value in settings.items():
        monkeypatch.setenv(PREFIX + name, value)
    with pytest.raises(InvalidInputError, match=cause):
        Outbox(served[0].app.state.context)


def test_two_replicas_lose_nothing_through_an_outage_and_a_kill(postgres_server, demo_postgres, tmp_path):
    certificate = write_certificate(tmp_path)
    mailbox, receiver = Mailbox("starttls", certificate), Receiver()
    with ExitStack() as stack:
        url = stack.enter_context(postgres_database(postgres_server, demo_postgres))
        with open_context(settings=settings_for(tmp_path / "command", url)) as context:
            publish_small_shop(context, tmp_path / "small")
        settings = mailbox.settings | receiver.settings | {"database_url": url, "order_email": SHOP_ADDRESS}
        doomed, other = (
            ForkedServer(tmp_path / name, variables={"SSL_CERT_FILE": str(certificate)}, **settings)
            for name in "ab"
        )

        def place(server, number):
            body = {"product": "small", "selections": OFFICE, "customer": {"email": f"b{number}@example.org"}}
            return httpx.post(f"{server.url}/orders", json=body, timeout=60).raise_for_status().json()

        # The mail server is down, and the receiver hangs. Only the first replica can be the one that waits.
        receiver.is_open.clear()
        receiver.status = 500
        stack.enter_context(receiver)
        stack.enter_context(doomed)
        stack.callback(other.start(wait=False).stop)
        orders = [place(doomed, number) for number in range(4)]
        eventually(lambda: receiver.arrived)
        other.wait_until_ready()
        orders += [place(server, 4 + number) for number, server in enumerate([doomed, other] * 3)]
        doomed.process.kill()
        receiver.status = 204
        receiver.is_open.set()
        stack.enter_context(mailbox)
        for order in orders:
            httpx.post(f"{other.url}/orders/{order['id']}/confirm", headers=ADMIN, timeout=60)

        def counts():
            return httpx.get(f"{other.url}/admin/messages", headers=ADMIN, timeout=60).json()["counts"]

        eventually(lambda: counts()["sent"] == 5 * len(orders), 120)
        assert "@example.org" not in other.output
    for number, order in enumerate(orders):
        assert [event["type"] for event in receiver.events_of(order)] == ["order.placed", "order.confirmed"]
        subjects = [message["Subject"] for message in sent_to(mailbox, f"b{number}@example.org")]
        assert subjects == [
            f"We have {done} your order {order['reference']}" for done in ("received", "confirmed")
        ]
    assert (
        len({message["Message-ID"] for message in mailbox.messages})
        == len(mailbox.messages)
        == 3 * len(orders)
    )
