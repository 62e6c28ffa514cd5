"""Every route against its own OpenAPI description: its example works, and generated input breaks nothing."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests
import schemathesis
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from harness.databases import copy_sqlite, settings_for
from harness.examples import examples_of
from harness.mailbox import Mailbox
from harness.pictures import picture
from harness.server import ADMIN, ADMIN_TOKEN, eventually
from pickwell.base.resources import resource_folder
from pickwell.base.settings import PREFIX
from pickwell.catalog.formats import read_product
from pickwell.news.http import Http, Reply
from pickwell.news.peers.messages import Invitation, Join, Signer
from pickwell.news.peers.node import Identity, new_token
from pickwell.shop.admin import service as admin_service
from pickwell.shop.publishing import Publishing
from pickwell.web.app import create_app

DOCUMENT = create_app().openapi()
SCHEMA = schemathesis.openapi.from_dict(DOCUMENT)
EXAMPLES = examples_of(DOCUMENT)
BY_NAME = {example.name: example for example in EXAMPLES}
CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
FEED = b"<rss><channel><title>Feed</title><item><title>Story</title><guid>1</guid></item></channel></rss>"

PEER = Identity(Signer(bytes(32)), "https://peer.example", "Peer")

MADE_BY = {
    "/orders/": "POST /orders",
    "/admin/orders/": "POST /orders",
    "/news/feeds/": "POST /news/feeds",
    "/admin/jobs/": "POST /admin/uploads",
    "/admin/uploads/": "POST /admin/uploads",
    "/pictures/": "POST /admin/pictures",
    "/admin/keys/": "POST /admin/keys",
    "/admin/news/peers/": "POST /admin/news/peers",
}


def run_here(function, *arguments, progress):
    return function(*arguments, progress)


@pytest.fixture(scope="module")
def offline(demo_sqlite, tmp_path_factory):
    """The app with its only way out replaced, so that generated addresses reach no host."""
    data_dir = copy_sqlite(demo_sqlite, tmp_path_factory.mktemp("openapi")).data_dir
    with pytest.MonkeyPatch.context() as patch, Mailbox() as mailbox:
        for name, value in mailbox.settings.items():
            patch.setenv(PREFIX + name.upper(), str(value))
        patch.setattr(Http, "get", lambda _, url, headers: Reply(url, 200, {}, FEED))
        patch.setattr(Http, "post_json", lambda _, url, body: Reply(url, 204, {}, b""))
        # A process for each job would take a second each.
        patch.setattr(admin_service, "Children", lambda: SimpleNamespace(run=run_here, stop=lambda: None))
        app = create_app(settings_for(data_dir, public_url="https://shop.example"))
        with TestClient(app, headers=ADMIN) as client:
            yield client


def finished(client, job):
    def ended():
        state = client.get(f"/admin/jobs/{job['id']}", headers=ADMIN).json()
        return state if state["state"] != "running" else None

    return eventually(ended, 120)


def give_shop_ids(client):
    product = BY_NAME["POST /cart"].options["json"]["product"]
    parts = read_product(resource_folder("seed") / product).parts().values()
    rows = (f"{part.id},shop-{part.id}" for category in parts for part in category)
    upload = BY_NAME["POST /admin/uploads"].changed(
        params={"product": product}, content="\n".join(["sku,shop id", *rows])
    )
    preview = finished(client, upload.send(client).json())["result"]
    finished(client, client.post(f"/admin/uploads/{preview['upload']}/apply").json())
    return {}


def trial_product(client):
    lamp = read_product(Path(__file__).parents[1] / "cases/products/lamp")
    client.app.state.context.get(Publishing).publish("trial", lamp, "A trial")
    return {}


def posted_comment(client):
    BY_NAME["PUT /movies/{id}/comment"].send(client)
    return {"comment": BY_NAME["GET /movies/{id}/comments"].send(client).json()["comments"][0]["id"]}


def rated_order(client):
    order = BY_NAME["POST /orders"].send(client).json()
    BY_NAME["PUT /orders/{id}/rating"].changed(id=order["id"]).send(client)
    return {"id": order["id"]}


def stored_picture(client):
    (edit,) = BY_NAME["PATCH /admin/products/{product}/pictures"].options["json"]
    return {"json": [edit | {"picture": client.post("/admin/pictures", content=picture()).json()["id"]}]}


def joining_letter(client):
    invitation = Invitation.read(BY_NAME["POST /admin/news/invitations"].send(client).json()["invitation"])
    return {"json": json.loads(PEER.letter(invitation.key, new_token(), Join(token=invitation.token)))}


# What no example can hold: a secret, a signature, a file or a shop's own data.
SET_UP = {
    "POST /admin/pictures": lambda _: {"content": picture()},
    "PATCH /admin/products/{product}/pictures": stored_picture,
    "POST /cart": give_shop_ids,
    "DELETE /admin/products/{product}": trial_product,
    "POST /me/movies/uploads": lambda _: {"files": {"file": b"Name,Year,Rating\nAlien,1979,5\n"}},
    "DELETE /admin/movies/comments/{comment}": posted_comment,
    "PUT /admin/orders/{id}/comment": rated_order,
    "POST /news/peers/inbox": joining_letter,
    "POST /admin/news/peers": lambda _: {
        "json": {"invitation": str(Invitation(url=PEER.url, name="Peer", key=PEER.signer.key, token="t"))}
    },
    "POST /admin/session": lambda _: {"json": {"token": ADMIN_TOKEN}},
}


def id_for(client, example):
    (maker,) = (name for prefix, name in MADE_BY.items() if example.template.startswith(prefix))
    made = ready(client, BY_NAME[maker]).send(client).json()
    if maker == "POST /admin/uploads":
        result = finished(client, made)["result"]
        return result["upload"] if example.template.startswith("/admin/uploads/") else made["id"]
    return made["id"]


def ready(client, example):
    ids = {name: id_for(client, example) for name, value in example.path_values.items() if value is None}
    return example.changed(**ids | (SET_UP[example.name](client) if example.name in SET_UP else {}))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_example_of_each_route_works(offline, example):
    example = ready(offline, example)
    reply = example.send(offline)
    assert reply.is_success, reply.text
    case = SCHEMA[example.template][example.method].Case(path_parameters=example.path_values)
    case.validate_response(reply, checks=CHECKS)
    if reply.status_code == 202:
        assert finished(offline, reply.json())["state"] == "done"


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_generated_requests_get_no_server_error(offline, example, request):
    operation = SCHEMA[example.template][example.method]
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

    @settings(
        max_examples=request.config.getoption("--api-examples"),
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases)
    def send(case):
        arguments = case.as_transport_kwargs(base_url=str(offline.base_url), headers=ADMIN)
        generated = requests.Request(**arguments).prepare()
        # The test client refuses to build a longer address.
        assume(len(generated.url) < 60_000)
        reply = offline.request(
            generated.method, generated.url, headers=generated.headers, content=generated.body
        )
        case.validate_response(reply, checks=CHECKS)
        if reply.status_code == 202:
            assert "log has the cause" not in (finished(offline, reply.json())["error"] or "")

    send()
