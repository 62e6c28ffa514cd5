"""The page that holds the port until the server is ready."""

import socket

import httpx
import pytest
from playwright.sync_api import expect

from harness.databases import copy_sqlite
from harness.server import Server
from pickwell.base.context import open_context
from pickwell.base.errors import UnavailableError
from pickwell.web.starting import StartingPage


def test_clients_are_told_to_wait_and_the_port_is_freed():
    starting = StartingPage("127.0.0.1", 0)
    starting.step = "Seeding"
    with httpx.Client(base_url=f"http://127.0.0.1:{starting.port}") as client:
        assert client.get("/health/live").json() == {"status": "alive"}
        for reply in client.get("/health"), client.post("/orders"):
            assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
            assert reply.json()["detail"] == "Pickwell is starting. Seeding."
    with pytest.raises(UnavailableError, match="Cannot listen"):
        StartingPage("127.0.0.1", starting.port)
    starting.close()
    starting.close()
    socket.create_server(("127.0.0.1", starting.port)).close()


def test_a_browser_sees_the_step_and_then_the_page_that_it_asked_for(browser, demo_sqlite, tmp_path):
    settings = copy_sqlite(demo_sqlite, tmp_path)
    server, page = Server(settings.data_dir), browser.new_page()
    try:
        # The server waits here as it would for its own seeding.
        with open_context(settings=settings) as context, context.database.lock("seed"):
            server.start(wait=False).wait_until_ready(path="/health/live")
            page.goto(f"{server.url}/movies")
            expect(page.get_by_role("status")).to_contain_text("Preparing the database", timeout=60_000)
        expect(page.get_by_role("navigation").first).to_be_visible(timeout=60_000)
        assert page.url == f"{server.url}/movies"
    finally:
        server.stop()
