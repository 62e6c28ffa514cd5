import pytest

from harness.feeds import Site
from harness.mailbox import write_certificate


@pytest.fixture
def site(request, monkeypatch, tmp_path):
    """A local web server, on a network that the admin allows. With the parameter "https", over TLS."""
    monkeypatch.setenv("PICKWELL_ALLOWED_NETWORKS", "127.0.0.1/32")
    # Also without TLS, as each node would otherwise load all public authorities.
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate := write_certificate(tmp_path)))
    with Site(certificate if getattr(request, "param", None) == "https" else None) as site:
        yield site
