"""The admin token and API keys, checked from memory. Of a key, only a hash is stored."""

import hashlib
import hmac
import secrets
import tempfile
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from sqlalchemy import Column, String, Table, func, insert, literal, select, update

from pickwell.base import limits
from pickwell.base.context import Context, Service
from pickwell.base.errors import InvalidInputError, NotFoundError
from pickwell.base.schema import UtcDateTime, metadata

ADMIN_CLIENT = "admin"
VISITOR = "visitor:"
TOKEN_FILE = "admin-token"
TOPIC = "api_keys"

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    Column("client", String, nullable=False),
    Column("digest", String, nullable=False, unique=True),
    Column("created_at", UtcDateTime, nullable=False),
    Column("revoked_at", UtcDateTime),
)


@dataclass(frozen=True)
class ApiKey:
    id: str
    client: str
    digest: str
    created_at: datetime
    revoked_at: datetime | None = None


@dataclass(frozen=True)
class Caller:
    client: str
    """Names the caller's own set of user ids. A replacement key for the same client keeps them."""
    is_admin: bool = False


def digest(secret: str) -> str:
    # Secrets here are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def client_user(client: str, user: str) -> str:
    """The stored id of one of a client's own users."""
    return f"client:{digest(client)[:16]}:{user}"


def visitor_user(cookie: str) -> str:
    """The stored id of a visitor, from which the cookie cannot be recovered."""
    return f"{VISITOR}{digest(cookie)[:32]}"


class Access(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.token_file = context.settings.data_dir / TOKEN_FILE
        self._clients: dict[str, str] = {}
        context.changes.subscribe(TOPIC, lambda _: self._load_keys())

    def start(self) -> None:
        self._load_keys()

    @cached_property
    def admin_token(self) -> str:
        if self.context.settings.admin_token is not None:
            return self.context.settings.admin_token.get_secret_value()
        with self.database.lock("admin token"):
            if not self.token_file.exists() or not self.token_file.read_text().strip():
                # A temporary file is readable by its owner only, from its first byte.
                with tempfile.NamedTemporaryFile("w", dir=self.token_file.parent, delete=False) as file:
                    file.write(secrets.token_urlsafe(32) + "\n")
                Path(file.name).replace(self.token_file)
        return self.token_file.read_text().strip()

    def identify(self, secret: str) -> Caller | None:
        given = digest(secret)
        if hmac.compare_digest(given, digest(self.admin_token)):
            return Caller(ADMIN_CLIENT, is_admin=True)
        return Caller(self._clients[given]) if given in self._clients else None

    def keys(self) -> list[ApiKey]:
        with self.database.read() as connection:
            return [ApiKey(*row) for row in connection.execute(select(api_keys).order_by("created_at"))]

    def create_key(self, client: str) -> tuple[ApiKey, str]:
        """The stored record, and the secret, which cannot be shown again."""
        client = client.strip()
        if not 0 < len(client) <= limits.ID_CHARACTERS:
            raise InvalidInputError(
                f"Name the client in 1 to {limits.ID_CHARACTERS} characters.", field="client"
            )
        secret = f"pw_{secrets.token_urlsafe(32)}"
        key = ApiKey(secrets.token_hex(8), client, digest(secret), datetime.now(UTC))
        with self.database.write() as connection:
            connection.execute(insert(api_keys).values(asdict(key)))
            self.context.changes.announce(connection, TOPIC)
        return key, secret

    def revoke_key(self, key_id: str) -> None:
        revoked_at = func.coalesce(api_keys.c.revoked_at, literal(datetime.now(UTC), UtcDateTime))
        revoking = update(api_keys).where(api_keys.c.id == key_id).values(revoked_at=revoked_at)
        with self.database.write() as connection:
            if not connection.execute(revoking).rowcount:
                raise NotFoundError("There is no such API key.", field="id", value=key_id)
            self.context.changes.announce(connection, TOPIC)

    def _load_keys(self) -> None:
        self._clients = {key.digest: key.client for key in self.keys() if key.revoked_at is None}
