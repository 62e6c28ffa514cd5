"""Making and ending friendships between servers."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import Literal

from pickwell.base.access import digest
from pickwell.base.context import Service
from pickwell.base.errors import InvalidInputError, NotFoundError
from pickwell.news.http import FetchError, Http
from pickwell.news.peers import queries
from pickwell.news.peers.courier import refusal_in
from pickwell.news.peers.messages import INBOX_PATH, Invitation, Join
from pickwell.news.peers.node import Node, new_token
from pickwell.news.tables import row_id

INVITATION_LIFE = timedelta(days=7)


@dataclass(frozen=True, slots=True)
class Peer:
    id: str
    name: str
    url: str
    relation: Literal["buddy", "introduced", "removed"]
    role: Literal["good", "potential"] | None
    """Its place among the agent's neighbours, who alone are sent likes."""
    waiting: int
    """Messages in the outbox."""
    heard_at: datetime
    error: str | None


class Buddies(Service):
    _http: Http
    _node: Node

    def invite(self) -> str:
        token = new_token()
        with self.database.write() as connection:
            identity = self._node.establish(connection)
            queries.add_invitation(connection, digest(token), datetime.now(UTC) + INVITATION_LIFE)
        return str(Invitation(url=identity.url, name=identity.name, key=identity.signer.key, token=token))

    def join(self, text: str) -> Peer:
        invitation, node = Invitation.read(text), self._node
        url = invitation.url.rstrip("/")
        with self.database.write() as connection:
            identity = node.establish(connection)
        if invitation.key == identity.signer.key:
            raise InvalidInputError("This is this server's own invitation.", field="invitation")
        letter = identity.letter(invitation.key, new_token(), Join(token=invitation.token))
        try:
            reply = self._http.post_json(url + INBOX_PATH, letter)
            if reply.status != HTTPStatus.NO_CONTENT:
                raise FetchError(refusal_in(reply))
        except FetchError as error:
            raise InvalidInputError(f"Could not join {url}. {error.message}", field="invitation") from None
        with self.database.write() as connection, node.agent(connection) as agent:
            contact = {"url": url, "name": invitation.name, "heard_at": datetime.now(UTC), "error": None}
            joined = queries.save_peer(connection, invitation.key, **contact, relation="buddy")
            agent.befriend(joined)
        return next(peer for peer in self.peers() if peer.id == str(joined))

    def peers(self) -> list[Peer]:
        with self.database.read() as connection:
            rows, node = queries.all_peers(connection), queries.this_node(connection)
        roles: dict[int, Literal["good", "potential"]] = {
            each["peer"]: "good" if each["good"] else "potential"
            for each in (node.neighbours if node else ())
        }
        return [
            Peer(
                str(row.id),
                row.name,
                row.url,
                row.relation,
                roles.get(row.id),
                row.waiting,
                row.heard_at,
                row.error,
            )
            for row in rows
        ]

    def remove(self, peer: str) -> None:
        number = row_id(peer)
        with self.database.write() as connection, self._node.agent(connection) as agent:
            if number not in queries.relations(connection):
                raise NotFoundError("There is no such peer.", field="id", value=peer)
            agent.forget(number)
            queries.clear(connection, number)
            queries.delete_likes_via(connection, number)
            queries.update_peer(connection, number, relation="removed", error=None)
            # The cards that it holds must not let it back in under a new key.
            queries.update_node(connection, cards_from=datetime.now(UTC).timestamp())
