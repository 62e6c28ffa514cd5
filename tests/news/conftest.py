import pytest

from harness.feeds import Site


@pytest.fixture
def site(monkeypatch):
    """A local web server, on a network that the admin allows."""
    monkeypatch.setenv("PICKWELL_ALLOWED_NETWORKS", "127.0.0.1/32")
    with Site() as site:
        yield site
