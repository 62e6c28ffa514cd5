"""Browser sessions for the admin, so that the token itself is never kept in a browser."""

import hmac
import re
import secrets
from datetime import UTC, datetime, timedelta

from pickwell.base.access import Access
from pickwell.base.context import Service
from pickwell.shop.admin import storage as stored

LIFETIME = timedelta(hours=12)


class Sessions(Service):
    _access: Access

    def open(self) -> str:
        """The new session's cookie value."""
        cookie, now = secrets.token_urlsafe(32), datetime.now(UTC)
        with self.database.write() as connection:
            stored.add_session(connection, self._signed("session", cookie), now, now + LIFETIME)
        return cookie

    def is_open(self, cookie: str) -> bool:
        with self.database.read() as connection:
            return stored.has_session(connection, self._signed("session", cookie), datetime.now(UTC))

    def close(self, cookie: str) -> None:
        with self.database.write() as connection:
            stored.delete_session(connection, self._signed("session", cookie))

    def csrf_token(self, cookie: str) -> str:
        return self._signed("csrf", cookie)

    def preview_pass(self, expiry: int | None = None) -> str:
        """Shows hidden products, and nothing else. The busiest routes can check it without a query."""
        expiry = int((datetime.now(UTC) + LIFETIME).timestamp()) if expiry is None else expiry
        return f"{expiry}.{self._signed('preview', str(expiry))}"

    def is_preview_pass(self, cookie: str) -> bool:
        expiry = int(found[0]) if (found := re.match("[0-9]{1,12}", cookie)) else 0
        is_signed = hmac.compare_digest(cookie.encode(), self.preview_pass(expiry).encode())
        return is_signed and expiry > datetime.now(UTC).timestamp()

    def _signed(self, purpose: str, cookie: str) -> str:
        # Keyed with the admin token, so that changing the token ends every session.
        key = self._access.admin_token.encode()
        return hmac.new(key, f"{purpose}:{cookie}".encode(), "sha256").hexdigest()
