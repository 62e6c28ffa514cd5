"""A mail server on loopback that keeps what it is sent."""

import ssl
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from ipaddress import ip_address

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from harness.server import free_port


def write_certificate(folder):
    """A self-signed one for 127.0.0.1, with its key. SSL_CERT_FILE makes a process trust it."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Mail")
    now, day = datetime.now(UTC), timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, SHA256())
    )
    path = folder / "mail.pem"
    path.write_bytes(
        signed.public_bytes(Encoding.PEM)
        + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    return path


class Mailbox:
    """With "starttls" or "tls", it takes mail only from a sender who has logged in over TLS."""

    def __init__(self, security="none", certificate=None):
        self.received, self.messages, self.logins = [], [], []
        self.answer = self.recipient_answer = "250 OK"
        self._options = {}
        self.settings = {
            "smtp_host": "127.0.0.1",
            "smtp_port": free_port(),
            "smtp_security": security,
            "smtp_from": "News <news@pickwell.example>",
        }
        if security != "none":
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            implicit = {"ssl_context": tls, "auth_require_tls": False}
            self._options = implicit if security == "tls" else {"tls_context": tls}
            self._options["authenticator"] = self._authenticate
            self.settings |= {"smtp_user": "news", "smtp_password": "secret"}

    def _authenticate(self, server, _session, _envelope, _mechanism, given):
        self.logins.append(given.login)
        is_encrypted = server.transport.get_extra_info("ssl_object") is not None
        return AuthResult(success=is_encrypted and tuple(given) == (b"news", b"secret"), handled=False)

    async def handle_RCPT(self, _server, session, envelope, address, _options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return self.recipient_answer if session.authenticated or not self._options else "530 Log in"

    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        if self.answer.startswith("250"):
            self.received.append(envelope.content)
            self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.answer

    def __enter__(self):
        port = self.settings["smtp_port"]
        self._controller = Controller(self, "127.0.0.1", port, ready_timeout=60, **self._options)
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()
