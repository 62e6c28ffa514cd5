"""Empties the outbox, and gives up on peers that stay silent."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial
from http import HTTPStatus

from pydantic import BaseModel, TypeAdapter

from pickwell.base.context import Service
from pickwell.base.jobs import work_off
from pickwell.base.schema import Record
from pickwell.news.agents.agent import PATIENCE_DAYS
from pickwell.news.http import FetchError, Http, Reply
from pickwell.news.peers import queries
from pickwell.news.peers.messages import INBOX_PATH, Body, Line, Signed
from pickwell.news.peers.node import Node

PEERS_AT_ONCE = 8
MESSAGES_PER_TURN = 10
LONGEST_WAIT_SECONDS = 900
# So that this server's own downtime is not held against a peer.
TRIES_BEFORE_FORGETTING = 10
PATIENCE = timedelta(days=PATIENCE_DAYS)
# Delivered, delivered before, or never to be accepted.
SETTLED = (
    HTTPStatus.NO_CONTENT,
    HTTPStatus.CONFLICT,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    HTTPStatus.UNPROCESSABLE_ENTITY,
)

_BODY: TypeAdapter[Body] = TypeAdapter(Body)


class Courier(Service):
    _http: Http
    _node: Node

    def deliver(self, now: datetime) -> datetime | None:
        """Sends to the peers that are due, and says when to come back."""

        def awaited() -> Sequence[Record]:
            with self.database.read() as connection:
                return queries.awaited_peers(connection)

        work_off(
            lambda: [peer for peer in awaited() if (peer.retry_at or now) <= now],
            partial(self._deliver_to, now),
            PEERS_AT_ONCE,
        )
        return min((peer.retry_at or now for peer in awaited()), default=None)

    def _deliver_to(self, now: datetime, peer: Record) -> None:
        """In order, up to the first failure."""
        with self.database.read() as connection:
            node = queries.this_node(connection)
        assert node is not None
        identity = self._node.identity(node)
        introduction = (
            Signed.model_validate_json(peer.card) if peer.card and peer.relation != "buddy" else None
        )
        for _ in range(MESSAGES_PER_TURN):
            # One at a time, as a like may be taken back while the one before it is on its way.
            with self.database.read() as connection:
                if (message := queries.next_for(connection, peer.id)) is None:
                    return
            letter = identity.letter(peer.key, message.nonce, _BODY.validate_json(message.body), introduction)
            try:
                reply = self._http.post_json(peer.url + INBOX_PATH, letter)
                if reply.status not in SETTLED:
                    raise FetchError(refusal_in(reply), reply.wait_seconds)
            except FetchError as error:
                self._fail(peer.key, error, message.queued, now)
                return
            with self.database.write() as connection:
                queries.dequeue(connection, message.id)
                queries.update_peer(connection, peer.id, failures=0, retry_at=None, error=None)

    def _fail(self, key: str, error: FetchError, queued: datetime, now: datetime) -> None:
        with self.database.write() as connection:
            if (peer := queries.peer_with_key(connection, key)) is None:
                return
            if now - queued < PATIENCE or peer.failures < TRIES_BEFORE_FORGETTING:
                wait = min(max(2 ** min(peer.failures, 16), error.wait_seconds), LONGEST_WAIT_SECONDS)
                retry_at = now + timedelta(seconds=wait)
                queries.update_peer(
                    connection, peer.id, failures=peer.failures + 1, retry_at=retry_at, error=error.message
                )
                return
            with self._node.agent(connection) as agent:
                agent.forget(peer.id)
            if peer.relation == "introduced":
                queries.delete_peer(connection, peer.id)
            else:
                # A buddy's key stays trusted, so it is a neighbour again as soon as it sends a like.
                queries.clear(connection, peer.id)
                forgotten = f"Forgotten after {PATIENCE_DAYS} days without an answer."
                queries.update_peer(connection, peer.id, failures=0, retry_at=None, error=forgotten)


class _Problem(BaseModel):
    detail: Line


def refusal_in(reply: Reply) -> str:
    try:
        return f"The peer answered {reply.status}: {_Problem.model_validate_json(reply.body).detail}"
    except ValueError:
        return f"The peer answered with status {reply.status}."
