"""Every route against its own OpenAPI description: its example works, and generated input breaks nothing."""

import pytest
import requests
import schemathesis
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from pickwell.admin import service as admin_service
from pickwell.context import open_context
from pickwell.news.http import Http, Reply
from pickwell.web.app import create_app
from tests.support.databases import copy_sqlite, settings_for
from tests.support.examples import examples_of
from tests.support.server import ADMIN, eventually

DOCUMENT = create_app().openapi()
SCHEMA = schemathesis.openapi.from_dict(DOCUMENT)
EXAMPLES = examples_of(DOCUMENT)
CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
FEED = b"<rss><channel><title>Feed</title><item><title>Story</title><guid>1</guid></item></channel></rss>"

# These take a secret, a file, another server or a shop's own data, and have tests of their own.
REFUSED_WITHOUT_SET_UP = {
    "POST /cart": 409,
    "POST /me/movies/uploads": 400,
    "DELETE /admin/movies/comments/{comment}": 404,
    "PUT /news/digest": 409,
    "POST /news/peers/inbox": 422,
    "POST /admin/news/peers": 422,
    "DELETE /admin/news/peers/{id}": 404,
    "POST /admin/session": 401,
}
MADE_BY = {
    "/orders/": "POST /orders",
    "/admin/orders/": "POST /orders",
    "/news/feeds/": "POST /news/feeds",
    "/admin/jobs/": "POST /admin/uploads",
    "/admin/uploads/": "POST /admin/uploads",
    "/admin/keys/": "POST /admin/keys",
}


def run_here(settings, task, progress, _stopping):
    with open_context(settings=settings) as context:
        return task(context, progress)


@pytest.fixture(scope="module")
def offline(demo_sqlite, tmp_path_factory):
    """The app with its only way out replaced, so that generated addresses reach no host."""
    data_dir = copy_sqlite(demo_sqlite, tmp_path_factory.mktemp("openapi")).data_dir
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Http, "get", lambda _, url, headers: Reply(url, 200, {}, FEED))
        patch.setattr(Http, "post_json", lambda _, url, body: Reply(url, 204, {}, b""))
        # A process for each job would take a second each.
        patch.setattr(admin_service, "run_in_child", run_here)
        app = create_app(settings_for(data_dir, public_url="https://shop.example"))
        with TestClient(app, headers=ADMIN) as client:
            yield client


def finished(client, job):
    def ended():
        state = client.get(f"/admin/jobs/{job['id']}", headers=ADMIN).json()
        return state if state["state"] != "running" else None

    return eventually(ended, 120)


def id_for(client, example):
    maker = next((name for prefix, name in MADE_BY.items() if example.template.startswith(prefix)), None)
    if maker is None:
        return "unknown"
    made = next(other for other in EXAMPLES if other.name == maker).send(client).json()
    if maker == "POST /admin/uploads":
        result = finished(client, made)["result"]
        return result["upload"] if example.template.startswith("/admin/uploads/") else made["id"]
    return made["id"]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_example_of_each_route_works(offline, example):
    ids = {name: id_for(offline, example) for name, value in example.path_values.items() if value is None}
    reply = example.changed(**ids).send(offline)
    if example.name in REFUSED_WITHOUT_SET_UP:
        assert reply.status_code == REFUSED_WITHOUT_SET_UP[example.name]
    else:
        assert reply.is_success, reply.text
    case = SCHEMA[example.template][example.method].Case(path_parameters=example.path_values | ids)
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
