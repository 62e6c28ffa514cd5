"""The survey's router: what peers, other readers and collectors offer, through the reader's own model."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, select

from pickwell.base.context import Context, Service
from pickwell.base.schema import Record
from pickwell.core.ranking import closest, rank
from pickwell.news.collectors import recently_added
from pickwell.news.keywords import matching
from pickwell.news.readers import note_visit, reader_record
from pickwell.news.reading import Headline, feeds_of, headline_fields, headlines_by_id, is_in_feeds
from pickwell.news.settings import NewsSettings
from pickwell.news.tables import (
    IS_PUBLIC,
    articles,
    collectors,
    finds,
    is_read_by,
    marks,
    peer_likes,
    peers,
)
from pickwell.news.tastes import StoryLibrary, Taste, Tastes

Channel = Literal["peer", "readers", "collector", "feeds", "keyword", "shared"]

# Until a reader has this many favourites, weaker matches and others' likes fill the list.
FAVOURITES_TO_TRUST = 5
WEAK_MATCH = 0.03
ENDORSEMENT = 0.05
KEYWORD_BONUS = 0.3
# Below this, two articles mostly share a few ordinary words, and not a subject.
CLOSE_COSINE = 0.12

MOST_OFFERS = 1_000

_OFFER = select(articles.c.story, articles.c.id.label("article"))


@dataclass(frozen=True, slots=True)
class Server:
    name: str
    url: str


@dataclass(frozen=True, slots=True)
class Recommended(Headline):
    score: float
    reason: str
    channel: Channel
    peer: Server | None
    """Where it was liked, by that server's own signed word."""
    via: Server | None
    """The peer that passed it on, if that is another."""


class _Offer(NamedTuple):
    article: int
    channel: Channel
    row: Record
    keyword: str | None = None

    @property
    def is_endorsed(self) -> bool:
        return self.channel in ("peer", "readers")


class Selection(Service):
    _tastes: Tastes

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._window = timedelta(days=NewsSettings.load().policy.offer_days)

    def recommend(self, reader: str, n: int = 20) -> list[Recommended]:
        return list(self.by_story(reader, n).values())

    def by_story(
        self, reader: str, n: int, exclude: Collection[int] = (), sure_only: bool = False
    ) -> dict[int, Recommended]:
        """Unread stories, best first. `sure_only` leaves out samples and a new reader's weak matches."""
        note_visit(self.context, reader)
        since = datetime.now(UTC) - self._window
        with self.database.read() as connection:
            record = reader_record(connection, reader)
            offered = _gather(connection, reader, since, with_samples=not sure_only)
            keywords = record.keywords if record else []
            has_taste = record is not None and record.marked_at is not None
            pool = recently_added(connection, since, reader) if keywords or has_taste else ()
        searched = {row[0]: row for row in pool}
        library = self._tastes.library_with(offered.keys() | searched.keys())
        if keywords:
            offered |= _keyword_offers(keywords, offered, searched, library)
        for story, article, feed in pool[:MOST_OFFERS] if has_taste else ():
            if feed and story not in offered:
                offered[story] = _Offer(article, "shared", searched[story])
        for story in exclude:
            offered.pop(story, None)

        # Readers with nothing stored share one empty model.
        taste = (
            self._tastes.of(reader, record.marked_at, library)
            if record
            else self._tastes.of("", None, library)
        )
        is_lenient = not sure_only and len(taste.favourites) < FAVOURITES_TO_TRUST
        fits, scores = _scores(offered, taste, is_lenient)
        stories = list(scores)
        best = [stories[position] for position in rank(np.array(list(scores.values())), n)]
        favourites = _closest_favourites([story for story in best if story in fits], taste, library)

        with self.database.read() as connection:
            wanted = [
                *(offered[story].article for story in best),
                *(article for article, _ in favourites.values()),
            ]
            rows = headlines_by_id(connection, reader, wanted)
        recommended = {}
        for story in best:
            row, (favourite, cosine) = rows.get(offered[story].article), favourites.get(story, (0, 0.0))
            if row and not (sure_only and row.sample):
                recommended[story] = _explained(
                    offered[story], row, scores[story], rows.get(favourite), cosine
                )
        return recommended


def _keyword_offers(
    keywords: list[str], offered: dict[int, _Offer], searched: dict[int, Record], library: StoryLibrary
) -> dict[int, _Offer]:
    stories = list(offered | searched)
    found = {}
    for position, keyword in matching(keywords, [library.words[story] for story in stories]).items():
        story = stories[position]
        offer = offered.get(story) or _Offer(searched[story].article, "keyword", searched[story])
        found[story] = offer._replace(keyword=keyword)
    return found


def _gather(connection: Connection, reader: str, since: datetime, with_samples: bool) -> dict[int, _Offer]:
    """For each story, the first channel that offers it."""
    own = in_feeds(connection, reader, feeds_of(connection, reader))
    with_samples = with_samples and any(row.sample for row in own)
    liked = liked_here(connection, reader, since)
    channels: dict[Channel, Iterable[Record]] = {
        "peer": liked_by_peers(connection, reader, since),
        "readers": (row for row in liked if with_samples or not row.sample),
        "collector": found_by_collectors(connection, reader, since),
        "feeds": (row for row in own if with_samples or not row.sample),
    }
    offered: dict[int, _Offer] = {}
    for channel, rows in channels.items():
        for row in rows:
            story, article = row[0], row[1]
            if story not in offered:
                offered[story] = _Offer(article, channel, row)
    return offered


def _scores(
    offered: dict[int, _Offer], taste: Taste, is_lenient: bool
) -> tuple[Collection[int], dict[int, float]]:
    """The stories that the model chose, and the scores of all that are worth showing."""
    threshold = min(WEAK_MATCH, taste.user.model.threshold) if is_lenient else None
    fits = taste.user.select(offered, threshold)
    scores = {
        story: fits.get(story, 0) + ENDORSEMENT * offer.is_endorsed + KEYWORD_BONUS * bool(offer.keyword)
        for story, offer in offered.items()
        if story in fits or offer.keyword or (is_lenient and offer.is_endorsed)
    }
    if is_lenient and not scores:
        scores = {story: 0 for story, offer in offered.items() if offer.channel == "feeds"}
    return fits.keys(), scores


def _closest_favourites(
    stories: list[int], taste: Taste, library: StoryLibrary
) -> dict[int, tuple[int, float]]:
    """For each story, the article among the reader's favourites that it is most like, and their cosine."""
    if not stories:
        return {}
    favourites = list(taste.favourites)
    cosines = (library.vectors(favourites) @ library.vectors(stories).T).toarray()
    return {
        story: (taste.favourites[favourites[at]], cosine)
        for story, (at, cosine) in zip(stories, closest(cosines), strict=True)
    }


def _explained(
    offer: _Offer, row: Record, score: float, favourite: Record | None, cosine: float
) -> Recommended:
    reasons, peer, via = [], None, None
    if offer.channel == "peer":
        peer, via = Server(offer.row.origin_name, offer.row.origin_url), Server(offer.row.name, offer.row.url)
        via = None if via == peer else via
        reasons.append(f"Liked on {peer.name}" + (f", passed on by {via.name}." if via else "."))
    elif offer.channel == "readers":
        reasons.append("Liked by another reader here.")
    elif offer.channel == "collector":
        reasons.append(f"Collected for the topic “{offer.row.label}”.")
    elif offer.channel == "shared":
        reasons.append("From a feed that another reader shares.")
    if offer.keyword:
        reasons.append(f"Matches your keyword “{offer.keyword}”.")
    if favourite and (cosine >= CLOSE_COSINE or not reasons):
        likeness = "Close to" if cosine >= CLOSE_COSINE else "Shares some words with"
        reasons.append(
            f"{likeness} “{favourite.title}”, which you {'liked' if favourite.liked else 'read at length'}."
        )
    reason = " ".join(reasons) or "Among the newest in your feeds."
    return Recommended(
        **headline_fields(row),
        score=round(score, 4),
        reason=reason,
        channel=offer.channel,
        peer=peer,
        via=via,
    )


def _unread(
    connection: Connection, reader: str, query: Select[*tuple[Any, ...]], newest: ColumnElement[Any]
) -> Sequence[Record]:
    query = query.where(~is_read_by(reader)).order_by(newest.desc(), articles.c.id.desc())
    return connection.execute(query.limit(MOST_OFFERS)).all()


def liked_by_peers(connection: Connection, reader: str, since: datetime) -> Sequence[Record]:
    query = (
        _OFFER.add_columns(peer_likes.c.origin_name, peer_likes.c.origin_url, peers.c.name, peers.c.url)
        .select_from(peer_likes.join(articles).join(peers))
        .where(peer_likes.c.received >= since, IS_PUBLIC)
    )
    return _unread(connection, reader, query, peer_likes.c.received)


def liked_here(connection: Connection, reader: str, since: datetime) -> Sequence[Record]:
    query = (
        _OFFER.add_columns(articles.c.sample)
        .join_from(marks, articles, marks.c.article == articles.c.id)
        .where(marks.c.liked, marks.c.marked_at >= since, marks.c.shared)
    )
    return _unread(connection, reader, query, marks.c.marked_at)


def found_by_collectors(connection: Connection, reader: str, since: datetime) -> Sequence[Record]:
    query = _OFFER.add_columns(collectors.c.label).select_from(finds.join(articles).join(collectors))
    return _unread(connection, reader, query.where(finds.c.found >= since), finds.c.found)


def in_feeds(connection: Connection, reader: str, feeds: Collection[int]) -> Sequence[Record]:
    query = _OFFER.add_columns(articles.c.sample).where(is_in_feeds(connection, feeds))
    return _unread(connection, reader, query, articles.c.published)
