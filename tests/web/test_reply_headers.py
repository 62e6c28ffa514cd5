import mimetypes

import pytest
from fastapi.testclient import TestClient

from harness.databases import copy_sqlite
from harness.server import ADMIN_TOKEN
from pickwell.web.app import create_app

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"], scope="session")


def secure_cookies(client, site):
    replies = client.get(f"{site}/news"), client.post(f"{site}/admin/session", json={"token": ADMIN_TOKEN})
    return [reply.headers["set-cookie"].count("; Secure") for reply in replies]


def test_cookies_are_secure_if_the_request_or_the_public_address_is_https(client, demo_sqlite, tmp_path):
    assert secure_cookies(client, "http://testserver") == [0, 0]
    assert secure_cookies(client, "https://testserver") == [1, 1]
    settings = copy_sqlite(demo_sqlite, tmp_path).model_copy(update={"public_url": "https://shop.example"})
    with TestClient(create_app(settings)) as behind_a_proxy:
        assert secure_cookies(behind_a_proxy, "http://testserver") == [1, 1]


def test_scripts_and_styles_keep_their_type_whatever_the_system_says(client, monkeypatch):
    mimetypes.init()
    for path, media_type in {"embed.js": "text/javascript", "swagger-ui.css": "text/css"}.items():
        monkeypatch.setitem(mimetypes.types_map, path[path.index(".") :], "text/plain")
        assert mimetypes.guess_type(path)[0] == "text/plain"
        assert client.get(f"/static/{path}").headers["content-type"] == f"{media_type}; charset=utf-8"
