"""This server as a peer: its identity, and the agent that serves all its readers."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random
from time import time
from urllib.parse import urlsplit

from sqlalchemy import Connection, select

from pickwell.base.context import Context, Service
from pickwell.base.schema import Record, save_row
from pickwell.news.agents.agent import Agent, Feedback, Message, MonitoredUser, Trail
from pickwell.news.agents.library import LEADING_CHARACTERS
from pickwell.news.feeds.markup import in_paragraphs
from pickwell.news.peers import queries
from pickwell.news.peers.messages import (
    Body,
    Card,
    Letter,
    Like,
    LikedToo,
    Recommend,
    SharedArticle,
    Signed,
    Signer,
)
from pickwell.news.settings import NewsSettings, public_url
from pickwell.news.tables import articles, trails

OUTBOX_TOPIC = "news.outbox"
THIS_NODE = 0
REMEMBERED_STORIES = 500
KEY_BYTES = 32


@dataclass(frozen=True, slots=True)
class Identity:
    signer: Signer
    url: str
    name: str

    def card(self) -> Card:
        return Card(url=self.url, name=self.name, issued=time())

    def letter(self, to: str, nonce: str, body: Body, introduction: Signed | None = None) -> str:
        letter = Letter(to=to, nonce=nonce, sender=self.card(), introduction=introduction, body=body)
        return self.signer.sign(letter).model_dump_json()


@dataclass(frozen=True, slots=True)
class Subject:
    """The article that the agent's messages are about, and the like that they pass on."""

    article: Record
    like: Signed
    is_liked_here: bool = False

    def body(self, message: Message) -> Body:
        if isinstance(message, Feedback):
            return LikedToo(url_key=self.article.url_key, lead_key=self.article.lead_key)
        return Recommend(like=self.like, ttl=message.ttl)


class Node(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.settings = NewsSettings.load()

    def establish(self, connection: Connection) -> Identity:
        """Makes the key pair when the first peer is invited or joined."""
        url = public_url(self.context.settings)
        return self.identity(queries.establish_node(connection, secrets.token_bytes(KEY_BYTES), url))

    def identity(self, node: Record) -> Identity:
        url = self.context.settings.public_url or node.url
        return Identity(Signer(node.private_key), url, self.settings.news_name or urlsplit(url).netloc)

    def share(self, connection: Connection, article: int, now: datetime) -> None:
        """Queues a sharing reader's like for the neighbours, in the like's own transaction."""
        if (node := queries.this_node(connection)) is None:
            return
        identity, row = self.identity(node), whole_article(connection, article)
        shared = SharedArticle(
            url=row.url,
            title=row.title,
            text=in_paragraphs(row.html)[:LEADING_CHARACTERS],
            source=row.source,
            published=row.published,
            sample=row.sample,
        )
        like = identity.signer.sign(Like(card=identity.signer.sign(identity.card()), article=shared))
        with self.agent(connection, subject=Subject(row, like, is_liked_here=True)) as agent:
            agent.share(row.story, now.timestamp())

    @contextmanager
    def agent(
        self, connection: Connection, users: Sequence[MonitoredUser] = (), subject: Subject | None = None
    ) -> Iterator[Agent]:
        """The agent as it was stored. Afterwards it is stored again, with its messages in the outbox."""
        # Also makes every other worker's agent wait for this commit.
        self.context.changes.announce(connection, OUTBOX_TOPIC)
        sent: list[tuple[int, Message]] = []
        agent = Agent(THIS_NODE, users, self.settings.policy, lambda *call: sent.append(call), Random())
        known = {peer for peer, relation in queries.relations(connection).items() if relation != "removed"}
        _restore_neighbours(agent, queries.this_node(connection), known)
        if subject and (row := queries.trail_of(connection, subject.article.story)):
            agent.trails[row.story] = Trail(row.offered.timestamp(), row.sender, set(row.holders))

        yield agent

        neighbours = [
            {
                "peer": peer,
                "good": peer in agent.neighbours.good,
                "stories": sorted(agent.neighbours.documents(peer))[-REMEMBERED_STORIES:],
            }
            for peer in agent.neighbours.memories
        ]
        queries.update_node(connection, neighbours=neighbours)
        for story, trail in agent.trails.items():
            offered = datetime.fromtimestamp(trail.offered, UTC)
            save_row(
                connection,
                trails,
                story=story,
                offered=offered,
                sender=trail.sender,
                holders=sorted(trail.holders),
            )
        if subject:
            now = datetime.now(UTC)
            rows = [
                {
                    "peer": peer,
                    "nonce": new_token(),
                    "queued": now,
                    "body": subject.body(message).model_dump_json(),
                    "liked_article": subject.article.id if subject.is_liked_here else None,
                }
                for peer, message in sent
                if peer in known
            ]
            queries.enqueue(connection, rows)


def new_token() -> str:
    return secrets.token_urlsafe(24)


def _restore_neighbours(agent: Agent, node: Record | None, known: set[int]) -> None:
    """Good ones first. The setting for their number may have changed since they were stored."""
    stored = [each for each in (node.neighbours if node else ()) if each["peer"] in known]
    for each in sorted(stored, key=lambda each: not each["good"]):
        agent.befriend(each["peer"], each["stories"])


def whole_article(connection: Connection, article: int) -> Record:
    return connection.execute(select(articles).where(articles.c.id == article)).one()
