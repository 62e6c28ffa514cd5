import ssl
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from ipaddress import ip_address

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from harness.server import free_port
from pickwell.base.errors import InvalidInputError, UnavailableError
from pickwell.base.mail import Mailer, MailSettings, email_address

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """A self-signed one for 127.0.0.1, with its key, which this process trusts."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Mail")
    now, day = datetime.now(UTC), timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, SHA256())
    )
    path = tmp_path / "mail.pem"
    path.write_bytes(
        signed.public_bytes(Encoding.PEM)
        + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    return path


class Relay:
    """Takes mail only from a sender who has logged in over TLS."""

    def __init__(self):
        self.received, self.logins, self.answer = [], [], "250 OK"

    def authenticate(self, server, _session, _envelope, _mechanism, given):
        self.logins.append(given.login)
        is_encrypted = server.transport.get_extra_info("ssl_object") is not None
        return AuthResult(success=is_encrypted and tuple(given) == (b"news", b"secret"), handled=False)

    async def handle_RCPT(self, _server, session, envelope, address, _options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return self.answer if session.authenticated else "530 Log in"

    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        self.received.append(envelope.content)
        return "250 OK"


@contextmanager
def relay_and_mailer(certificate, security="starttls", password="secret"):
    relay, tls = Relay(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    options = {"ssl_context": tls, "auth_require_tls": False} if security == "tls" else {"tls_context": tls}
    server = Controller(
        relay, "127.0.0.1", free_port(), ready_timeout=60, authenticator=relay.authenticate, **options
    )
    settings = MailSettings(
        smtp_host="127.0.0.1",
        smtp_port=server.port,
        smtp_security=security,
        smtp_user="news",
        smtp_password=password,
        smtp_from="news@pickwell.example",
    )
    server.start()
    try:
        yield relay, Mailer(settings)
    finally:
        server.stop()


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_goes_encrypted_after_a_login_and_in_lines_that_mime_allows(certificate, security):
    text, link = "Café " * 100, f"<https://pickwell.example/{'x' * 100}>"
    with relay_and_mailer(certificate, security) as (relay, mailer):
        mailer.send("ann@example.org", "Hello", text, {"List-Unsubscribe": link})
    [raw] = relay.received
    assert message_from_bytes(raw, policy=policy.default).get_content().strip() == text.strip()
    head, _, body = raw.partition(b"\r\n\r\n")
    assert link.encode() in head
    assert max(map(len, body.splitlines())) <= 76


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_a_server_that_is_not_trusted_never_sees_the_password(certificate, security, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with relay_and_mailer(certificate, security) as (relay, mailer), pytest.raises(UnavailableError):
        mailer.send("ann@example.org", "Hello", "Text")
    assert relay.logins == relay.received == []


@pytest.mark.parametrize(("password", "cause"), [("mistyped", "535"), ("sécret", "not ASCII")])
def test_a_failed_login_is_logged_without_the_password(certificate, caplog, password, cause):
    with relay_and_mailer(certificate, password=password) as (_, mailer), pytest.raises(UnavailableError):
        mailer.send("ann@example.org", "Hello", "Text")
    [logged] = [record.getMessage() for record in caplog.records if record.name.startswith("pickwell")]
    assert cause in logged
    assert password not in logged


@pytest.mark.parametrize(
    ("answer", "kind"), [("450 Greylisted", UnavailableError), ("550 No such user", InvalidInputError)]
)
def test_only_a_final_refusal_is_blamed_on_the_address(certificate, answer, kind):
    with relay_and_mailer(certificate) as (relay, mailer), pytest.raises(kind):
        relay.answer = answer
        mailer.send("ann@example.org", "Hello", "Text")


@pytest.mark.parametrize(
    "typed", ["ann", "a@b.example\r\nBcc: c@d.example", "a@b.example, c@d.example", "<a@b.example>"]
)
def test_what_is_not_one_address_is_refused(typed):
    with pytest.raises(InvalidInputError):
        email_address(typed)
