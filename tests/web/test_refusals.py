import httpx
import pytest

from harness.server import ADMIN
from pickwell.base import limits
from pickwell.base.faults import unreachable_in_words
from pickwell.web.users import COOKIE

BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}


@pytest.fixture(scope="session")
def database_kind():
    return "sqlite"


@pytest.mark.parametrize(
    ("path", "body", "fault"),
    [
        ("/configurator/complete", {"goal": "cheepest"}, ("goal", "cheepest", "cheapest")),
        ("/configurator/check", {"selection": {}}, ("selection", "selection", "selections")),
        ("/configurator/repair", {"kep": {}}, ("kep", "kep", "keep")),
        ("/recommend/value", {}, ("path", "/recommend/value", "/recommend/values")),
    ],
)
def test_a_mistyped_name_gets_the_nearest_one(client, path, body, fault):
    problem = client.post(path, json=body).json()
    assert (problem["field"], problem["value"], problem["nearest"]) == fault


def test_a_name_like_no_other_gets_no_suggestion_in_words(client):
    problem = client.post("/configurator/check", json={"selections": {"qqq": "x"}}).json()
    assert problem["detail"] == "Unknown attribute 'qqq'."


@pytest.mark.parametrize(
    ("path", "body", "detail"),
    [
        (
            "/orders",
            {"selections": {}, "customer": {"email": "ann@home"}},
            "The email must be an address such as name@example.com.",
        ),
        ("/configurator/check", {"budget": -1}, "The field “budget” must be at least 0."),
        ("/configurator/check", {"budget": "lots"}, "The field “budget” must be a whole number."),
        ("/configurator/check", {"attributes": [1]}, "The field “attributes” must be a text."),
        ("/news/feeds", {}, "The field “url” is missing."),
    ],
)
def test_a_malformed_request_is_refused_in_plain_words(client, path, body, detail):
    assert client.post(path, json=body).json()["detail"] == detail


def test_a_failed_secure_connection_is_told_without_its_code(server):
    with pytest.raises(httpx.ConnectError, match="SSL") as failure:
        httpx.get(server.url.replace("http:", "https:"), trust_env=False)
    words = unreachable_in_words(failure.value, "a.example")
    assert words == "Could not connect to a.example securely. It may not offer https."


def test_the_start_of_several_routes_lists_them(client):
    detail = client.post("/recommend", json={}).json()["detail"]
    assert all(f"/recommend/{name}" in detail for name in ("values", "configurations", "movies", "news"))


@pytest.mark.parametrize(
    ("path", "way_on"),
    [("/nothing", "/?product=bike"), ("/products/%3Cb%3E", "/?product=pc"), ("/news/x", "/news")],
)
def test_a_browser_is_refused_with_a_page_that_leads_on(client, path, way_on):
    reply = client.get(path, headers=BROWSER)
    assert (reply.status_code, reply.headers["content-type"]) == (404, "text/html; charset=utf-8")
    assert f'class="button" href="{way_on}"' in reply.text
    assert "<b>" not in reply.text


def test_head_is_answered_as_get(client):
    reply = client.head("/health")
    assert (reply.status_code, reply.content) == (200, b"")


def test_a_visitors_cookie_is_renewed_and_never_cached(fresh_client):
    first = fresh_client.get("/news/articles")
    later = fresh_client.get("/news/articles")
    assert later.cookies[COOKIE] == first.cookies[COOKIE]
    assert "private" in later.headers["cache-control"]


def test_guessing_tokens_is_limited_but_one_stale_key_is_not(fresh_client):
    def status(token):
        return fresh_client.get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code

    key = fresh_client.post("/admin/keys", json={"client": "shop"}, headers=ADMIN).json()["secret"]
    guesses = range(limits.WRONG_TOKENS_PER_MINUTE)
    assert {status("revoked") for _ in [*guesses, *guesses]} == {401}
    assert [status(guess) for guess in guesses][-2:] == [401, 429]
    assert fresh_client.get("/metrics", headers=ADMIN).status_code == 429
    assert status(key) == 200
