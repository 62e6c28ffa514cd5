"""Name lookups and connections are both mocks here: nothing is sent."""

import socket

import httpcore
import pytest
from ssrfguard.httpx import AsyncSafeBackend

from harness.databases import settings_for
from pickwell.base.context import open_context
from pickwell.news.http import FetchError, Http

PUBLIC = "93.184.216.34"
NAMES = {
    "public.example": [PUBLIC],
    "intranet.example": ["10.1.2.3"],
    "localhost": ["127.0.0.1"],
    "mixed.example": [PUBLIC, "192.168.0.1"],
}
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi"
PRIVATE = [
    "http://127.0.0.1:8000/",
    "http://localhost/",
    "http://[::1]/",
    "http://[::ffff:10.0.0.1]/",
    "http://169.254.1.1/",
    "http://2130706433/",
    "http://0.0.0.0/",
    "http://intranet.example/",
    "http://mixed.example/",
]


class MockNetwork:
    def __init__(self):
        self.replies, self.connected = [OK], []

    def look_up(self, host, port, *_, **__):
        addresses = NAMES.get(host, [host])
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in addresses]

    async def connect(self, addresses, *_):
        self.connected.append(str(addresses[0].ip))
        return httpcore.AsyncMockStream([self.replies.pop(0)])


@pytest.fixture(autouse=True)
def network(monkeypatch):
    mock = MockNetwork()
    monkeypatch.setattr(socket, "getaddrinfo", mock.look_up)
    monkeypatch.setattr(AsyncSafeBackend, "_first_reachable", mock.connect)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a real connection was tried"))
    return mock


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    with open_context(settings=settings_for(tmp_path_factory.mktemp("data"))) as context:
        yield context


def redirect(url):
    return f"HTTP/1.1 302 Found\r\nLocation: {url}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n".encode()


def test_a_public_address_is_fetched_past_any_proxy_setting(context, network, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://intranet.example:3128")
    assert Http(context).get("http://public.example:8080/", {}).body == b"hi"
    assert network.connected == [PUBLIC]


@pytest.mark.parametrize("url", PRIVATE)
def test_a_private_address_is_refused(context, network, url):
    http = Http(context)
    for request in (lambda: http.get(url, {}), lambda: http.post_json(url, "{}")):
        with pytest.raises(FetchError, match="PICKWELL_ALLOWED_NETWORKS"):
            request()
    assert network.connected == []


@pytest.mark.parametrize("url", [*PRIVATE, "file:///etc/hosts"])
def test_a_redirect_to_one_is_refused_too(context, network, url):
    network.replies = [redirect(url), OK]
    with pytest.raises(FetchError):
        Http(context).get("http://public.example/", {})
    assert network.connected == [PUBLIC]


def test_an_allowed_network_opens_that_one_alone(context, network, monkeypatch):
    monkeypatch.setenv("PICKWELL_ALLOWED_NETWORKS", "10.1.0.0/16, fd00::/8")
    network.replies = [redirect("http://intranet.example/"), OK]
    assert Http(context).get("http://public.example/", {}).url == "http://intranet.example/"
    with pytest.raises(FetchError, match="private"):
        Http(context).get("http://localhost/", {})
    assert network.connected == [PUBLIC, "10.1.2.3"]


def test_a_mistyped_name_is_named(context, network, monkeypatch):
    def look_up(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    with pytest.raises(FetchError, match=r"typo\.example could not be found"):
        context.get(Http).get("http://typo.example/", {})


def test_redirects_end(context, network):
    network.replies = [redirect("http://public.example/")] * 9
    with pytest.raises(FetchError, match="redirects"):
        Http(context).get("http://public.example/", {})
