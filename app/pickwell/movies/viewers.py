"""What each user has told the film recommender. It is read afresh for each request, so it counts at once."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import Connection, Table

from pickwell.base import limits
from pickwell.base.allowances import Allowance, Source, spend_storage
from pickwell.base.context import Service
from pickwell.base.errors import ConflictError, InvalidInputError, NotFoundError
from pickwell.movies.events import Event, EventType
from pickwell.movies.lists import Lists, Profile
from pickwell.movies.matching import UploadReport, match_export
from pickwell.movies.ratings import History
from pickwell.movies.readers.exports import read_export
from pickwell.movies.scale import Scale
from pickwell.movies.scorers.content_based import Taste
from pickwell.movies.service import Movies
from pickwell.movies.snapshot import Snapshot
from pickwell.movies.storage import imported, tables
from pickwell.movies.storage import ratings as stored_ratings
from pickwell.movies.storage import viewers as stored
from pickwell.movies.storage.catalogue import EVIDENCE

COMMENTS = Allowance("comments", limits.ANONYMOUS_COMMENTS_PER_DAY, days=1)


class Viewers(Service):
    _movies: Movies

    def lists(
        self, user: str | None, ratings: Mapping[str, float] | None = None, taste: Taste | None = None
    ) -> Lists:
        """`ratings` and `taste` stand in for the user's own. What the user has seen or hidden stays out."""
        snapshot = self._movies.snapshot
        profile = self._profile(snapshot, user)
        if ratings:
            given = Profile.of_ratings(snapshot, ratings)
            profile = replace(profile, history=given.history, excluded=[*profile.excluded, *given.excluded])
        if taste is not None:
            profile = replace(profile, taste=_checked(snapshot, taste))
        return Lists(snapshot, profile, self._movies.picks(snapshot))

    def _profile(self, snapshot: Snapshot, user: str | None) -> Profile:
        if user is None:
            return Profile()
        with self.database.read() as connection:
            ratings, viewer = stored_ratings.of_user(connection, user), stored.find_viewer(connection, user)
            hidden = stored.own_rows(connection, tables.hidden, viewer.key) if viewer else ()
            activities = stored.activities(connection, viewer.key) if viewer else []
        scale, position_of = snapshot.scale, snapshot.by_key
        ends = (scale.low, scale.high)
        rated = {
            film: scale.stars(rating if (low, high) == ends else scale.convert(rating, Scale(low, high)))
            for film, rating, low, high, _ in ratings
        }
        stars = {done.film: done.stars for done in activities if done.stars} | rated
        listed = [key for key in stars if key in position_of]
        history = History.of(
            [position_of[key] for key in listed],
            [stars[key] for key in listed],
            np.array([key in rated for key in listed], bool),
        )
        excluded = [*rated, *(row.film for row in hidden), *(done.film for done in activities if done.seen)]
        return Profile(
            history, taste_in(viewer), [position_of[key] for key in excluded if key in position_of]
        )

    def rate(self, user: str, film_id: str, rating: float | None, source: Source = None) -> None:
        """`None` takes the rating back."""
        snapshot = self._movies.snapshot
        film = snapshot.key_of(film_id)
        if rating is None:
            with self._writing_evidence() as connection:
                imported.delete_for_good(connection, user, film)
                stored.delete_own(connection, tables.ratings, user, film)
            return
        snapshot.scale.check(rating, "rating")
        with self._writing_evidence() as connection:
            imported.withdraw(connection, user, [film])
            row = _rating_row(film, rating, snapshot.scale, time.time(), source)
            _write(connection, tables.ratings, user, source, row)

    def hide(self, user: str, film_id: str, hidden: bool, source: Source = None) -> None:
        film = self._movies.snapshot.key_of(film_id)
        with self.database.write() as connection:
            if hidden:
                _write(connection, tables.hidden, user, source, {"film": film})
            else:
                stored.delete_own(connection, tables.hidden, user, film)

    def comment(
        self, user: str, film_id: str, text: str | None, author: str = "", source: Source = None
    ) -> None:
        """A user has one comment on a film. `None` takes it back."""
        film = self._movies.snapshot.key_of(film_id)
        with self.database.write() as connection:
            if text is None:
                stored.delete_own(connection, tables.comments, user, film)
            else:
                row = {"film": film, "text": text, "author": author, "at": time.time()}
                _write(connection, tables.comments, user, source, row, text, author)
                COMMENTS.spend(connection, source)

    def remove_comment(self, comment: int) -> None:
        with self.database.write() as connection:
            if not stored.delete_comment(connection, comment):
                raise NotFoundError(f"There is no comment {comment}.", field="comment", value=comment)

    def taste(self, user: str) -> Taste:
        with self.database.read() as connection:
            return taste_in(stored.find_viewer(connection, user))

    def state_taste(self, user: str, taste: Taste, source: Source = None) -> None:
        checked = _checked(self._movies.snapshot, taste)
        with self.database.write() as connection:
            if checked:
                text = msgspec.json.encode(checked).decode()
                stored.write_taste(connection, stored.claim_viewer(connection, user, source), text)
                spend_storage(connection, source, 1, user, text)
            elif viewer := stored.find_viewer(connection, user):
                stored.write_taste(connection, viewer.key, None)

    def record(self, user: str, events: Sequence[Event], source: Source = None) -> int:
        """Stores all or none, and returns how many were new. Without an id, an event's content is its id."""
        snapshot = self._movies.snapshot
        rows = []
        for event in events:
            if event.type == "time_spent" and not event.seconds:
                raise InvalidInputError("A time_spent event needs its seconds.", field="seconds")
            film = snapshot.keys[snapshot.position(event.movie, "movie")]
            rows.append(_event_row(film, event.type, event.seconds, time.time(), event.id))
        with self._writing_evidence() as connection:
            viewer = stored.claim_viewer(connection, user, source)
            earlier = stored.events_with_ids(connection, viewer, [row["id"] for row in rows])
            known = {row.id: (row.film, row.type, row.seconds) for row in earlier}
            for row in rows:
                content = (row["film"], row["type"], row["seconds"])
                if known.setdefault(row["id"], content) != content:
                    raise ConflictError("Another event already has this id.", field="id", value=row["id"])
            new = known.keys() - {row.id for row in earlier}
            # An id is stored in the index too.
            spend_storage(connection, source, len(new), *new, *new)
            stored.add_events(connection, viewer, rows)
        return len(new)

    def forget_events(self, user: str, film_id: str, kind: EventType | None = None) -> None:
        film = self._movies.snapshot.key_of(film_id)
        with self._writing_evidence() as connection:
            stored.delete_own(connection, tables.events, user, film, **({"type": kind} if kind else {}))

    def upload(self, user: str, data: bytes, name: str, source: Source = None) -> UploadReport:
        """A rating that is newer than the export's stands."""
        export, snapshot = read_export(data, name), self._movies.snapshot
        matched, unmatched = match_export(export, snapshot)
        ratings, viewings = [], []
        for position, entry in matched.items():
            film, at = snapshot.keys[position], entry.time or time.time()
            if entry.rating is None:
                viewings.append(_event_row(film, "viewed", 0, at))
            else:
                ratings.append(_rating_row(film, entry.rating, export.scale, at, source))
        with self._writing_evidence() as connection:
            viewer = stored.claim_viewer(connection, user, source)
            own = stored_ratings.of_user(connection, user)
            rated_at, given = {film: at for film, *_, at in own}, {row[:-1] for row in own}
            seen = {done.film for done in stored.activities(connection, viewer) if done.viewed}
            later = [row for row in ratings if row["at"] >= rated_at.get(row["film"], 0)]
            changed = [row for row in ratings if _given(row) not in given]
            rated = sum(_given(row) not in given for row in later)
            viewings = [row for row in viewings if row["film"] not in seen]
            spend_storage(connection, source, rated + len(viewings), user)
            imported.withdraw(connection, user, [row["film"] for row in later])
            stored.write_own(connection, tables.ratings, viewer, later)
            stored.add_events(connection, viewer, viewings)
        unchanged = len(matched) - len(changed) - len(viewings)
        return UploadReport(export.source, rated, len(changed) - rated, len(viewings), unchanged, unmatched)

    def forget(self, user: str) -> None:
        with self._writing_evidence() as connection:
            imported.delete_for_good(connection, user)
            stored.delete_viewer(connection, user)

    @contextmanager
    def _writing_evidence(self) -> Iterator[Connection]:
        with self.database.write() as connection:
            self.context.changes.announce(connection, EVIDENCE)
            yield connection


def _write(
    connection: Connection, table: Table, user: str, source: Source, row: dict[str, Any], *texts: str
) -> None:
    stored.write_own(connection, table, stored.claim_viewer(connection, user, source), [row])
    spend_storage(connection, source, 1, user, *texts)


def taste_in(viewer: stored.Viewer | None) -> Taste:
    return msgspec.json.decode(viewer.taste, type=Taste) if viewer and viewer.taste else Taste()


def _checked(snapshot: Snapshot, taste: Taste) -> Taste:
    wanted = snapshot.genres(taste.genres, "taste.genres")
    return Taste(wanted, snapshot.genres(taste.avoided_genres, "taste.avoided_genres"), taste.keywords)


def _rating_row(film: int, rating: float, scale: Scale, at: float, source: Source) -> dict[str, Any]:
    return {"film": film, "rating": rating, "low": scale.low, "high": scale.high, "at": at, "source": source}


def _given(row: Mapping[str, Any]) -> tuple[int, float, float, float]:
    return row["film"], row["rating"], row["low"], row["high"]


def _event_row(
    film: int, kind: str, seconds: float, at: float, event_id: str | None = None
) -> dict[str, Any]:
    event_id = event_id or f"{kind}:{film}:{float(seconds)}"
    return {"id": event_id, "film": film, "type": kind, "seconds": seconds, "at": at}
