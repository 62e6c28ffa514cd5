from contextlib import contextmanager

import pytest

from harness.mailbox import Mailbox, write_certificate
from pickwell.base.errors import InvalidInputError, UnavailableError
from pickwell.base.mail import Mailer, MailSettings, email_address

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """One that this process trusts."""
    monkeypatch.setenv("SSL_CERT_FILE", str(path := write_certificate(tmp_path)))
    return path


@contextmanager
def relay_and_mailer(certificate, security="starttls", password="secret"):
    with Mailbox(security, certificate) as relay:
        yield relay, Mailer(MailSettings(**relay.settings | {"smtp_password": password}))


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_goes_encrypted_after_a_login_and_in_lines_that_mime_allows(certificate, security):
    text, link = "Café " * 100, f"<https://pickwell.example/{'x' * 100}>"
    with relay_and_mailer(certificate, security) as (relay, mailer):
        mailer.send("ann@example.org", "Hello", text, {"List-Unsubscribe": link})
    [raw] = relay.received
    assert relay.messages[0].get_content().strip() == text.strip()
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
        relay.recipient_answer = answer
        mailer.send("ann@example.org", "Hello", "Text")


@pytest.mark.parametrize(
    "typed", ["ann", "a@b.example\r\nBcc: c@d.example", "a@b.example, c@d.example", "<a@b.example>"]
)
def test_what_is_not_one_address_is_refused(typed):
    with pytest.raises(InvalidInputError):
        email_address(typed)
