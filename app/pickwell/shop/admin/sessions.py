"""Browser sessions for the admin, so that the token itself is never kept in a browser."""

import hmac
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

    def _signed(self, purpose: str, cookie: str) -> str:
        # Keyed with the admin token, so that changing the token ends every session.
        key = self._access.admin_token.encode()
        return hmac.new(key, f"{purpose}:{cookie}".encode(), "sha256").hexdigest()
