import pytest

from harness.server import ADMIN
from harness.small_shop import publish_small_shop
from pickwell.base.children import Children


@pytest.fixture
def admin(client, monkeypatch, tmp_path):
    def run_here(_, function, *arguments, progress):
        return function(*arguments, progress)

    monkeypatch.setattr(Children, "run", run_here)
    monkeypatch.setattr(client, "headers", ADMIN)
    publish_small_shop(client.app.state.context, tmp_path)
    return client
