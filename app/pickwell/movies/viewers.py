"""What each user has told the film recommender. It is read afresh for each request, so it counts at once."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import Connection

from pickwell.base.context import Service
from pickwell.base.errors import ConflictError, InvalidInputError, NotFoundError
from pickwell.movies.events import Event
from pickwell.movies.lists import Lists, Profile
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
from pickwell.movies.uploads import UploadReport, match_export


class Viewers(Service):
    _movies: Movies

    @property
    def _snapshot(self) -> Snapshot:
        return self._movies.snapshot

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

    def rate(self, user: str, film_id: str, rating: float | None) -> None:
        """`None` takes the rating back."""
        snapshot = self._snapshot
        film = film_key(snapshot, film_id)
        if rating is not None:
            snapshot.scale.check(rating, "rating")
        with self._writing(user, evidence=True) as (connection, viewer):
            imported.withdraw(connection, user, [film])
            if rating is None:
                stored.delete_own(connection, tables.ratings, viewer, film)
            else:
                row = _rating_row(film, rating, snapshot.scale, time.time())
                stored.write_own(connection, tables.ratings, viewer, [row])

    def hide(self, user: str, film_id: str, hidden: bool) -> None:
        film = film_key(self._snapshot, film_id)
        with self._writing(user) as (connection, viewer):
            if hidden:
                stored.write_own(connection, tables.hidden, viewer, [{"film": film}])
            else:
                stored.delete_own(connection, tables.hidden, viewer, film)

    def comment(self, user: str, film_id: str, text: str | None, author: str = "") -> None:
        """A user has one comment on a film. `None` takes it back."""
        film = film_key(self._snapshot, film_id)
        with self._writing(user) as (connection, viewer):
            if text is None:
                stored.delete_own(connection, tables.comments, viewer, film)
            else:
                row = {"film": film, "text": text, "author": author, "at": time.time()}
                stored.write_own(connection, tables.comments, viewer, [row])

    def remove_comment(self, comment: int) -> None:
        with self.database.write() as connection:
            if not stored.delete_comment(connection, comment):
                raise NotFoundError(f"There is no comment {comment}.", field="comment", value=comment)

    def state_taste(self, user: str, taste: Taste) -> None:
        checked = _checked(self._snapshot, taste)
        with self._writing(user) as (connection, viewer):
            stored.write_taste(connection, viewer, msgspec.json.encode(checked).decode() if checked else None)

    def record(self, user: str, events: Sequence[Event]) -> int:
        """Stores all or none, and returns how many were new. Without an id, an event's content is its id."""
        snapshot = self._snapshot
        rows = []
        for event in events:
            if event.type == "time_spent" and not event.seconds:
                raise InvalidInputError("A time_spent event needs its seconds.", field="seconds")
            film = snapshot.keys[snapshot.position(event.movie, "movie")]
            rows.append(_event_row(film, event.type, event.seconds, time.time(), event.id))
        with self._writing(user, evidence=True) as (connection, viewer):
            earlier = stored.events_with_ids(connection, viewer, [row["id"] for row in rows])
            known = {row.id: (row.film, row.type, row.seconds) for row in earlier}
            for row in rows:
                content = (row["film"], row["type"], row["seconds"])
                if known.setdefault(row["id"], content) != content:
                    raise ConflictError("Another event already has this id.", field="id", value=row["id"])
            stored.add_events(connection, viewer, rows)
        return len(known) - len(earlier)

    def upload(self, user: str, data: bytes, name: str) -> UploadReport:
        """A rating that is newer than the export's stands."""
        export, snapshot = read_export(data, name), self._snapshot
        matched, unmatched = match_export(export, snapshot)
        ratings, viewings = [], []
        for position, entry in matched.items():
            film, at = snapshot.keys[position], entry.time or time.time()
            if entry.rating is None:
                viewings.append(_event_row(film, "viewed", 0, at))
            else:
                ratings.append(_rating_row(film, entry.rating, export.scale, at))
        with self._writing(user, evidence=True) as (connection, viewer):
            rated_at = {film: at for film, *_, at in stored_ratings.of_user(connection, user)}
            later = [row for row in ratings if row["at"] >= rated_at.get(row["film"], 0)]
            imported.withdraw(connection, user, [row["film"] for row in later])
            stored.write_own(connection, tables.ratings, viewer, later)
            stored.add_events(connection, viewer, viewings)
        return UploadReport(export.source, len(later), len(ratings) - len(later), len(viewings), unmatched)

    def forget(self, user: str) -> None:
        with self.database.write() as connection:
            self.context.changes.announce(connection, EVIDENCE)
            imported.withdraw(connection, user)
            stored.delete_viewer(connection, user)

    @contextmanager
    def _writing(self, user: str, *, evidence: bool = False) -> Iterator[tuple[Connection, int]]:
        with self.database.write() as connection:
            if evidence:
                self.context.changes.announce(connection, EVIDENCE)
            yield connection, stored.claim_viewer(connection, user)


def film_key(snapshot: Snapshot, film_id: str) -> int:
    return snapshot.keys[snapshot.position(film_id, "id", NotFoundError)]


def taste_in(viewer: stored.Viewer | None) -> Taste:
    return msgspec.json.decode(viewer.taste, type=Taste) if viewer and viewer.taste else Taste()


def _checked(snapshot: Snapshot, taste: Taste) -> Taste:
    wanted = snapshot.genres(taste.genres, "taste.genres")
    return Taste(wanted, snapshot.genres(taste.avoided_genres, "taste.avoided_genres"), taste.keywords)


def _rating_row(film: int, rating: float, scale: Scale, at: float) -> dict[str, Any]:
    return {"film": film, "rating": rating, "low": scale.low, "high": scale.high, "at": at}


def _event_row(
    film: int, kind: str, seconds: float, at: float, event_id: str | None = None
) -> dict[str, Any]:
    event_id = event_id or f"{kind}:{film}:{float(seconds)}"
    return {"id": event_id, "film": film, "type": kind, "seconds": seconds, "at": at}
