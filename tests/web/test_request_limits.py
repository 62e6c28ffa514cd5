import pytest

from pickwell.base import limits

CHECK = "/configurator/check"
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="session")
def database_kind():
    return "sqlite"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"budget": NaN}', "not valid JSON"),
        (b'{"product": "\\ud800"}', "not valid JSON"),
        (b'{"product": "\xff"}', "not valid JSON"),
        (b'{"product": "a\\u0000"}', "NUL"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"budget": "lots"}', "budget"),
        (b'{"budget": 1' + b"0" * 5_000 + b"}", "not valid JSON"),
    ],
    ids=range(7),
)
def test_a_bad_body_is_refused_with_its_cause(client, body, cause):
    reply = client.post(CHECK, content=body, headers=JSON)
    assert (reply.status_code, reply.headers["content-type"]) == (422, "application/problem+json")
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("media_type", ["application/json", "application/x-www-form-urlencoded"])
def test_a_body_over_the_limit_is_refused(client, chunked, media_type):
    body = b" " * limits.REQUEST_BYTES + b"{}"
    reply = client.post(
        CHECK, content=iter([body]) if chunked else body, headers={"Content-Type": media_type}
    )
    assert reply.status_code == 413


@pytest.mark.parametrize("path", ["/", "/docs", "/products/pc", "/static/base.css", "/missing"])
def test_every_reply_has_the_security_policy(client, path):
    assert "default-src 'self'" in client.get(path).headers["content-security-policy"]
