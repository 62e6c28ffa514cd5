"""Runs a node's collection agents on its stored articles and likes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from pickwell.base.context import Service
from pickwell.core.text.tokens import STOP_WORDS, words
from pickwell.news.agents.collection import PROBATION_DAYS, Collector, collect, renew
from pickwell.news.storage import collectors as stored
from pickwell.news.storage.offers import recently_added
from pickwell.news.tastes import Tastes

LATEST_LIKES = 500
LABEL_WORDS = 3
DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Topic:
    id: str
    label: str
    born: datetime
    examples: int


class Collectors(Service):
    _tastes: Tastes

    def topics(self) -> list[Topic]:
        with self.database.read() as connection:
            rows = stored.all_collectors(connection)
        return [Topic(str(row.id), row.label, row.born, len(row.examples)) for row in rows]

    def review(self, now: datetime) -> None:
        """Passes feedback back, retires and starts collectors, and lets each pick recent articles."""
        # As long as the probation, so that a retired collector's own first likes cannot bring it back.
        since = now - PROBATION_DAYS * DAY
        with self.database.read() as connection:
            rows = stored.all_collectors(connection)
            likes = stored.public_likes(connection, since, LATEST_LIKES)
            if not rows and not likes:
                return
            verdicts = stored.verdicts_on_finds(connection, since)
            recent = {row.story: row.article for row in recently_added(connection, since)}

        living = {row.id: Collector(row.examples, (now - row.born) / DAY) for row in rows}
        for verdict in verdicts:
            living[verdict.collector].hear(
                verdict.reader, verdict.story, verdict.liked or verdict.read_at_length
            )
        likers = defaultdict(set)
        for like in likes:
            likers[like.story].add(like.reader)
        vectors = self._tastes.shelf(recent).vectors
        retired, started = renew(living, likers, vectors)
        kept = {number: collector for number, collector in living.items() if number not in retired}
        finds = collect([*kept.values(), *started], list(recent), vectors)

        titles = {like.story: like.title for like in likes}
        with self.database.write() as connection:
            stored.retire(connection, retired)
            for row in rows:
                if row.id in kept and kept[row.id].examples != row.examples:
                    stored.save_examples(connection, row.id, kept[row.id].examples)
            numbers = [
                stored.add_collector(
                    connection, _label(titles[each] for each in new.examples), now, new.examples
                )
                for new in started
            ]
            for number, stories in zip([*kept, *numbers], finds, strict=True):
                stored.add_finds(connection, number, {story: recent[story] for story in stories}, now)


def _label(titles: Iterable[str]) -> str:
    found = Counter(
        word for title in titles for word in words(title) if word not in STOP_WORDS and word.isalpha()
    )
    return ", ".join(sorted(found, key=lambda word: (-found[word], -len(word)))[:LABEL_WORDS])
