"""Checks a peer's letter, and hands it to the agent."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial

from sqlalchemy import Connection, select

from pickwell.base import limits
from pickwell.base.access import digest
from pickwell.base.allowances import Source
from pickwell.base.context import Context, Service
from pickwell.base.errors import ConflictError, ForbiddenError, InvalidInputError, UnauthorizedError
from pickwell.base.rate_limit import RateLimit
from pickwell.base.schema import Record, save_row
from pickwell.news.agents.agent import PATIENCE_DAYS, Feedback, MonitoredUser, Recommendation
from pickwell.news.agents.library import LEADING_CHARACTERS
from pickwell.news.feeds.ingest import ARTICLES_TOPIC, Origin, identities_sharing, store_shared
from pickwell.news.feeds.markup import as_html
from pickwell.news.feeds.parse import make_entry, plausible
from pickwell.news.feeds.poller import ARTICLE_BYTES
from pickwell.news.peers import queries
from pickwell.news.peers.messages import Card, Join, Letter, Like, LikedToo, Recommend, Signed, parsed
from pickwell.news.peers.node import THIS_NODE, Node, Subject, whole_article
from pickwell.news.tables import peer_likes, readers
from pickwell.news.tastes import Tastes

CLOCK_SKEW_SECONDS = 300
# A like may have waited in two outboxes.
LIKE_SECONDS = 2 * PATIENCE_DAYS * 86_400
CARD_SECONDS = 30 * 86_400
CONSULTED_READERS = 8

Pay = Callable[[Connection], None]
"""Called in the transaction that stores a letter, so that a refused one costs nothing."""


class Inbox(Service):
    _node: Node
    _tastes: Tastes

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._rate = RateLimit("messages", limits.PEER_MESSAGES_PER_MINUTE)

    def receive(self, data: bytes, source: Source = None) -> None:
        signed, now = parsed(Signed, data), datetime.now(UTC)
        letter = signed.open(Letter)
        with self.database.read() as connection:
            node, known = queries.this_node(connection), queries.peer_with_key(connection, signed.key)
            is_replay = queries.has_receipt(connection, signed.key, letter.nonce)
        if (
            node is None
            or letter.to != (own_key := self._node.identity(node).signer.key)
            or signed.key == own_key
        ):
            raise ForbiddenError("The message is addressed to another server.")
        if abs(now.timestamp() - letter.sender.issued) > CLOCK_SKEW_SECONDS:
            raise UnauthorizedError("The message is old, or one of the two clocks is wrong.")
        if is_replay:
            raise _replayed()
        if isinstance(letter.body, Join):
            self._join(signed.key, letter, letter.body, now)
            return
        if known and known.relation == "buddy":
            self._rate.count(signed.key)
            source = None
        else:
            self._check_introduction(letter, known, node, now)
            # Keys cost nothing to make, so all who were not invited share one rate, and pay by address.
            self._rate.count("introduced")
        pay = partial(ARTICLE_BYTES.spend, source=source, amount=len(data))
        if isinstance(letter.body, Recommend):
            self._recommend(signed.key, letter, letter.body, now, pay)
        else:
            self._liked_too(signed.key, letter, letter.body, now, pay)

    def _check_introduction(self, letter: Letter, known: Record | None, node: Record, now: datetime) -> None:
        """A stranger shows this server's own card, which it can only have had from a like that reached it."""
        if self._node.settings.news_meet_peers:
            if known and known.relation == "introduced":
                return
            if not known and letter.introduction and letter.introduction.key == letter.to:
                issued = letter.introduction.open(Card).issued
                if issued > max(node.cards_from, now.timestamp() - CARD_SECONDS):
                    return
        raise _not_a_peer()

    def _join(self, key: str, letter: Letter, join: Join, now: datetime) -> None:
        with self.database.write() as connection, self._node.agent(connection) as agent:
            known = queries.peer_with_key(connection, key)
            # A buddy may ask again: the first answer can have been lost.
            if not queries.use_invitation(connection, digest(join.token), now) and not (
                known and known.relation == "buddy"
            ):
                raise ForbiddenError("The invitation is unknown, used or expired.")
            self._rate.count(key)
            queries.save_peer(connection, key, **_contact(letter.sender, now), relation="buddy")
            agent.befriend(self._accept(connection, key, letter, now).id)

    def _liked_too(self, key: str, letter: Letter, body: LikedToo, now: datetime, pay: Pay) -> None:
        keys = {name: [value] if value else [] for name, value in body.model_dump(exclude={"kind"}).items()}
        with self.database.write() as connection, self._node.agent(connection) as agent:
            pay(connection)
            sender = self._accept(connection, key, letter, now)
            for copy in identities_sharing(connection, keys)[:1]:
                agent.receive(Feedback(sender.id, copy.story), now.timestamp())

    def _recommend(self, key: str, letter: Letter, body: Recommend, now: datetime, pay: Pay) -> None:
        like = body.like.open(Like)
        card = like.card.open(Card)
        if (
            like.card.key != body.like.key
            or not -CLOCK_SKEW_SECONDS < now.timestamp() - card.issued < LIKE_SECONDS
        ):
            raise InvalidInputError("The like is too old, or bears another server's card.", field="like")
        shared = like.article
        entry = make_entry(
            None, shared.url, shared.title, _as_article(shared.text), plausible(shared.published)
        )
        # Stored first, so that the models can be consulted with no lock held. Until the second
        # transaction nobody is offered it, and a retry finds it again.
        with self.database.write() as connection:
            self.context.changes.announce(connection, ARTICLES_TOPIC)
            pay(connection)
            if (author := queries.peer_with_key(connection, body.like.key)) and author.relation == "removed":
                return
            story, article = store_shared(
                connection, Origin(None, shared.source, sample=shared.sample), entry, now
            )
            subject = Subject(whole_article(connection, article), body.like)
        users = self._sharing_users(story)

        with self.database.write() as connection, self._node.agent(connection, users, subject) as agent:
            sender = self._accept(connection, key, letter, now)
            origin = THIS_NODE if body.like.key == letter.to else self._meet(connection, like.card, card, now)
            if origin != THIS_NODE:
                liked_at = {"origin_name": card.name, "origin_url": card.url, "received": now}
                save_row(connection, peer_likes, article=article, via=sender.id, **liked_at)
            if sender.relation == "buddy" and len(agent.neighbours.memories) < agent.neighbours.size:
                agent.befriend(sender.id)
            hops_made = 1 if body.like.key == key else 2
            ttl = min(body.ttl, agent.policy.ttl - hops_made)
            agent.receive(
                Recommendation(sender.id, sender.id if origin is None else origin, story, ttl),
                now.timestamp(),
            )

    def _sharing_users(self, story: int) -> list[MonitoredUser]:
        """Only readers who share may sway which peers this node turns to, since the peers can see that."""
        with self.database.read() as connection:
            sharers = latest_sharers(connection, CONSULTED_READERS)
        if not sharers:
            return []
        library = self._tastes.library_with([story])
        return [self._tastes.of(reader.id, reader.marked_at, library).user for reader in sharers]

    def _accept(self, connection: Connection, key: str, letter: Letter, now: datetime) -> Record:
        """Records the letter as received, and its sender as alive."""
        if not queries.add_receipt(connection, key, letter.nonce, now):
            raise _replayed()
        if not queries.peer_with_key(connection, key):
            self._add_stranger(connection, key, letter.sender, now)
        sender = queries.peer_with_key(connection, key)
        if sender is None:
            raise ForbiddenError(f"This server knows {limits.PEERS:,} peers, and takes no more.")
        if sender.relation == "removed":
            raise _not_a_peer()
        queries.update_peer(connection, sender.id, **_contact(letter.sender, now), retry_at=None)
        return sender

    def _meet(self, connection: Connection, signed: Signed, card: Card, now: datetime) -> int | None:
        """The peer that a like came from, if the agent may turn to it."""
        known = queries.peer_with_key(connection, signed.key)
        if not self._node.settings.news_meet_peers:
            return known.id if known and known.relation == "buddy" else None
        peer = known.id if known else self._add_stranger(connection, signed.key, card, now)
        if peer is not None:
            queries.update_peer(connection, peer, card=signed.model_dump_json())
        return peer

    def _add_stranger(self, connection: Connection, key: str, card: Card, now: datetime) -> int | None:
        if len(queries.relations(connection)) >= limits.PEERS:
            return None
        return queries.save_peer(connection, key, **_contact(card, now), relation="introduced")


def _contact(card: Card, now: datetime) -> dict[str, object]:
    return {"url": card.url.rstrip("/"), "name": card.name, "heard_at": now}


def _not_a_peer() -> ForbiddenError:
    return ForbiddenError("The sender is not a peer of this server.")


def _replayed() -> ConflictError:
    return ConflictError("This message was received before.")


def latest_sharers(connection: Connection, limit: int) -> Sequence[Record]:
    query = select(readers).where(readers.c.sharing, readers.c.marked_at.is_not(None))
    return connection.execute(query.order_by(readers.c.marked_at.desc()).limit(limit)).all()


def _as_article(text: str) -> str:
    """Peers send only the opening of a long article."""
    if len(text) < LEADING_CHARACTERS:
        return as_html(text)
    return as_html(
        f"{text.rpartition(' ')[0] or text}…\n\nThis is only the opening. The original has the rest."
    )
