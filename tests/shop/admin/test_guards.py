import re
from datetime import timedelta

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import select

from harness.server import ADMIN, ADMIN_TOKEN
from pickwell.base import limits
from pickwell.base.access import Access, api_keys
from pickwell.shop.admin import sessions
from pickwell.web.auth import RateLimits

# A route must refuse strangers unless it is named here.
OPEN = re.compile(
    r"GET (/|/docs|/openapi\.json|/health(/live)?|/products(/.*)?|/help(/.*)?|/theme/.*|/admin/login)"
    r"|GET /pictures/.*"
    r"|GET /orders/\{id\}(/page|/quote\.pdf)?|PUT /orders/\{id\}/rating"
    r"|POST (/configurator/\w+|/recommend/\w+|/products/.*/(options|values|retired|ratings)|/orders|/cart)"
    # Films and news are no shop data. Their routes act for the visitor's own cookie.
    r"|\w+ (/recommend|/me|/catalogue)?/(movies|news)(/.*)?"
)
WRONG = [
    {},
    {"Authorization": "Bearer wrong"},
    {"Authorization": ADMIN_TOKEN},
    {"Cookie": "pickwell_admin=wrong"},
]


@pytest.fixture(autouse=True)
def stranger(client):
    client.cookies.clear()
    client.app.state.context.get(RateLimits).__init__(client.app.state.context)


def log_in(client, token=ADMIN_TOKEN, **headers):
    return client.post("/admin/session", json={"token": token}, headers=headers)


def new_key(client):
    return client.post("/admin/keys", json={"client": "Web shop"}, headers=ADMIN).json()


def bearer(key):
    return {"Authorization": f"Bearer {key['secret']}"}


def send(client, method, path, headers, **query):
    address = re.sub(r"\{.*?\}", "pc", path)
    body = None if method == "GET" else {"token": "wrong"}
    return client.request(method, address, headers=headers, params=query, json=body, follow_redirects=False)


def test_every_route_with_shop_data_refuses_a_missing_or_wrong_token(client):
    routes = [
        (method, route.path)
        for route in iter_route_contexts(client.app.routes)
        for method in route.methods or ()
    ]
    guarded = [
        (method, path)
        for method, path in routes
        if method != "HEAD" and not OPEN.fullmatch(f"{method} {path}")
    ]
    assert {("GET", "/metrics"), ("POST", "/admin/genesis/reseed"), ("GET", "/admin/orders/export")} < set(
        guarded
    )
    key = bearer(new_key(client))
    for method, path in guarded:
        for headers in [*WRONG, key] if path.startswith("/admin") else WRONG:
            reply = send(client, method, path, headers)
            is_sent_to_login = path == "/admin" and reply.headers.get("location") == "/admin/login"
            assert reply.status_code in (401, 403) or is_sent_to_login, (method, path, headers)


def test_no_route_acts_for_a_named_user_without_a_token(client):
    naming = [
        (method.upper(), path)
        for path, operations in client.get("/openapi.json").json()["paths"].items()
        for method, operation in operations.items()
        if any(parameter["name"] == "user" for parameter in operation.get("parameters", ()))
    ]
    assert ("GET", "/recommend/news") in naming
    for method, path in naming:
        for headers in WRONG[:2]:
            assert send(client, method, path, headers, user="someone").status_code == 401, (method, path)


def test_a_session_changes_nothing_without_its_csrf_token(client):
    others = log_in(client).json()["csrf_token"]
    login = log_in(client)
    assert {"HttpOnly", "SameSite=lax", "Path=/admin"} <= set(login.headers["set-cookie"].split("; "))
    assert ADMIN_TOKEN not in login.headers["set-cookie"]
    own = {"X-CSRF-Token": login.json()["csrf_token"]}
    attempts = [{}, {"X-CSRF-Token": others}, own | {"Sec-Fetch-Site": "same-site"}, own]
    statuses = [client.post("/admin/keys", json={"client": "a"}, headers=h).status_code for h in attempts]
    assert statuses == [403, 403, 403, 201]
    assert log_in(client, **{"Sec-Fetch-Site": "cross-site"}).status_code == 403
    page = client.get("/admin")
    assert own["X-CSRF-Token"] in page.text
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_a_session_ends_by_logout_by_age_and_with_a_new_token(client, monkeypatch):
    def admitted(login):
        cookie = {"Cookie": f"pickwell_admin={login.cookies['pickwell_admin']}"}
        return client.get("/admin/keys", headers=cookie).status_code == 200

    kept, left = log_in(client), log_in(client)
    assert (
        client.delete("/admin/session", headers={"X-CSRF-Token": left.json()["csrf_token"]}).status_code
        == 204
    )
    assert (admitted(kept), admitted(left)) == (True, False)
    monkeypatch.setattr(sessions, "LIFETIME", timedelta(seconds=-1))
    assert not admitted(log_in(client))
    monkeypatch.setattr(client.app.state.context.get(Access), "admin_token", "another")
    assert not admitted(kept)


def test_guessing_at_the_login_is_cut_off(client):
    statuses = {log_in(client, f"guess {n}").status_code for n in range(limits.FAILED_LOGINS_PER_MINUTE)}
    assert (statuses, log_in(client).status_code) == ({401}, 429)


def test_a_key_is_shown_once_stored_hashed_and_can_be_revoked(client):
    key = new_key(client)
    with client.app.state.context.database.read() as connection:
        assert key["secret"] not in str(connection.execute(select(api_keys)).all())
    assert key["secret"] not in client.get("/admin/keys", headers=ADMIN).text
    assert client.get("/metrics", headers=bearer(key)).status_code == 200
    assert log_in(client, key["secret"]).status_code == 401
    assert client.delete(f"/admin/keys/{key['id']}", headers=ADMIN).status_code == 204
    assert client.get("/metrics", headers=bearer(key)).status_code == 401
