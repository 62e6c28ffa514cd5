import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from harness.databases import copy_sqlite
from harness.forks import ForkedServer
from tests.page.shopper import DESKTOP, PHONE, Shopper

expect.set_options(timeout=30_000)


@pytest.fixture
def new_shopper(browser):
    """Opens a window on a server. The test fails if anything reaches that window's console."""
    shoppers = []

    def create(server, width=DESKTOP, keyboard=False, **options):
        viewport = {"width": width, "height": 900 if width == DESKTOP else 700}
        context = browser.new_context(base_url=server.url, viewport=viewport, locale="en-IE", **options)
        shoppers.append(Shopper(context.new_page(), keyboard))
        return shoppers[-1]

    yield create
    for shopper in shoppers:
        shopper.page.context.close()
    assert [line for shopper in shoppers for line in shopper.console] == []


@pytest.fixture(
    params=[(width, keyboard) for width in (DESKTOP, PHONE) for keyboard in (False, True)],
    ids=lambda param: f"{param[0]}-{'keyboard' if param[1] else 'mouse'}",
)
def mode(request):
    """Each width, with each way of working the page."""
    return request.param


@pytest.fixture
def anyone(mode, new_shopper, server):
    return new_shopper(server, *mode)


@pytest.fixture
def shopper(new_shopper, server):
    return new_shopper(server)


@pytest.fixture(scope="session")
def web_shop(tmp_path_factory):
    """The folder and the port of a static site on loopback, which stands for a shop's own."""
    folder = tmp_path_factory.mktemp("web-shop")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield folder, site.server_port
        site.shutdown()


@pytest.fixture(scope="session")
def own_server(demo_sqlite, tmp_path_factory, web_shop):
    """A server to import products into, which the web shop may embed."""
    data_dir = copy_sqlite(demo_sqlite, tmp_path_factory.mktemp("page")).data_dir
    with ForkedServer(data_dir, allowed_origins=f"http://127.0.0.1:{web_shop[1]}") as server:
        yield server
