"""Sending email over SMTP."""

import logging
import re
import smtplib
import ssl
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr
from typing import Literal

from pydantic import Field, SecretStr

from pickwell.base.errors import ConflictError, InvalidInputError, UnavailableError
from pickwell.base.settings import EnvironmentSettings

TIMEOUT_SECONDS = 10
ADDRESS_CHARACTERS = 254
PERMANENT = 500
_ADDRESS = re.compile(r"[\w!#$&'*+/^`{|}~-]+(\.[\w!#$&'*+/^`{|}~-]+)*@[a-z\d-]+(\.[a-z\d-]+)+", re.ASCII)

logger = logging.getLogger(__name__)


class MailSettings(EnvironmentSettings):
    smtp_host: str | None = None
    smtp_port: int = Field(default=587, ge=1, le=65535)
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    smtp_user: str | None = None
    smtp_password: SecretStr = SecretStr("")
    smtp_from: str | None = None

    @property
    def can_send(self) -> bool:
        return bool(self.smtp_host and self.smtp_from)


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a message was not taken, in words for the log and the admin."""

    cause: str
    is_final: bool = False


def email_address(typed: str) -> str:
    """One plain address, with nothing that a header could read as a second one."""
    mailbox, _, domain = typed.strip().rpartition("@")
    address = ""
    # The codec checks lengths only after work that is quadratic in them.
    if len(domain) <= ADDRESS_CHARACTERS:
        with suppress(ValueError):
            address = f"{mailbox}@{domain.encode('idna').decode().lower()}"
    if len(address) > ADDRESS_CHARACTERS or not _ADDRESS.fullmatch(address):
        raise InvalidInputError("This is not an email address.", field="email")
    return address


def _is_final(error: Exception) -> bool:
    """Whether this message is refused for good. A code below 500 means "later", as in greylisting."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code >= PERMANENT for code, _ in error.recipients.values())
    return isinstance(error, smtplib.SMTPDataError) and error.smtp_code >= PERMANENT


def _cause(error: Exception) -> str:
    """Without the address or, in an encoding error, the password."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return f"The mail server refused the recipient with {min(error.recipients.values())[0]}."
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return f"The mail server refused the user name or password with {error.smtp_code}."
    if isinstance(error, smtplib.SMTPResponseException):
        refused = "sender" if isinstance(error, smtplib.SMTPSenderRefused) else "message"
        return f"The mail server refused the {refused} with {error.smtp_code}."
    if isinstance(error, UnicodeError):
        return "The user name or password is not ASCII."
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"The mail server's certificate is not trusted: {error.verify_message}"
    if isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError):
        return "The mail server lacks this security or login. Check PICKWELL_SMTP_SECURITY and the port."
    return f"The mail server cannot be reached: {getattr(error, 'strerror', None) or error}"


class Mailer:
    def __init__(self, settings: MailSettings) -> None:
        if not settings.smtp_host or not settings.smtp_from:
            raise ConflictError(
                "This server sends no email: PICKWELL_SMTP_HOST and PICKWELL_SMTP_FROM are not set."
            )
        self._settings, self._host, self._sender = settings, settings.smtp_host, settings.smtp_from

    def send(self, to: str, subject: str, text: str, headers: Mapping[str, str] | None = None) -> None:
        if failure := self.attempt(to, subject, text, headers):
            if failure.is_final:
                raise InvalidInputError("The mail server refuses to send to this address.", field="email")
            raise UnavailableError("The mail server did not take the message. Try again later.")

    def attempt(
        self, to: str, subject: str, text: str, headers: Mapping[str, str] | None = None, key: str = ""
    ) -> Failure | None:
        """Plain text only, so nothing in it can act as markup. Tries with one `key` share a Message-ID."""
        domain = parseaddr(self._sender)[1].rpartition("@")[2] or "localhost"
        # Only ASCII can go as it is, in long lines. Anything encoded has to keep to 76 characters.
        long_lines = SMTP.clone(max_line_length=998)
        message = EmailMessage(long_lines if text.isascii() else SMTP)
        message.set_content(text, cte=None if text.isascii() else "base64")
        message.policy = long_lines  # A folded List-Unsubscribe would be encoded, and so unusable.
        standing = {
            "From": self._sender,
            "To": to,
            "Subject": subject,
            "Date": formatdate(),
            "Message-ID": f"<{key}@{domain}>" if key else make_msgid(domain=domain),
            "Auto-Submitted": "auto-generated",
        }
        for name, value in {**standing, **(headers or {})}.items():
            message[name] = value
        try:
            with self._connect() as server:
                if self._settings.smtp_security == "starttls":
                    server.starttls(context=ssl.create_default_context())
                if self._settings.smtp_user:
                    server.login(self._settings.smtp_user, self._settings.smtp_password.get_secret_value())
                server.send_message(message, to_addrs=[to])
        except (OSError, UnicodeError) as error:
            logger.warning("Could not send email: %s", _cause(error))
            return Failure(_cause(error), _is_final(error))
        return None

    def _connect(self) -> smtplib.SMTP:
        place = self._host, self._settings.smtp_port
        if self._settings.smtp_security == "tls":
            return smtplib.SMTP_SSL(*place, timeout=TIMEOUT_SECONDS, context=ssl.create_default_context())
        return smtplib.SMTP(*place, timeout=TIMEOUT_SECONDS)
