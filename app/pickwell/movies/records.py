"""Reads back what users have entered: about one film for everybody, or all of it for its owner."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
from sqlalchemy import Connection

from pickwell.base.context import Service
from pickwell.movies.events import EventType
from pickwell.movies.films import Film
from pickwell.movies.filters import Eligible, Wanted
from pickwell.movies.lists import DIGITS
from pickwell.movies.scale import Scale
from pickwell.movies.scorers.content_based import Taste
from pickwell.movies.search import search
from pickwell.movies.service import Movies
from pickwell.movies.settings import Scheme
from pickwell.movies.snapshot import Snapshot
from pickwell.movies.storage import ratings as stored_ratings
from pickwell.movies.storage import tables
from pickwell.movies.storage import viewers as stored
from pickwell.movies.storage.catalogue import read_films
from pickwell.movies.viewers import Viewers, taste_in

KEYS_AT_ONCE = 10_000
TITLE_LEAD = 100


@dataclass(frozen=True, slots=True)
class Comment:
    id: int
    author: str
    text: str
    at: datetime
    own: bool


@dataclass(frozen=True, slots=True)
class FilmDetails:
    id: str
    title: str
    name: str
    year: int | None
    genres: tuple[str, ...]
    director: str
    actors: tuple[str, ...]
    plot: str
    average_rating: float | None
    """Of real users only."""
    rating_count: int
    editors_pick: str | None
    predicted_rating: float
    own_rating: float | None
    own_comment: Comment | None
    hidden: bool
    viewed: bool
    bought: bool


@dataclass(frozen=True, slots=True)
class NamedFilm:
    id: str
    name: str
    year: int | None
    listed: bool
    """False if the film has left the catalogue."""


@dataclass(frozen=True, slots=True)
class FilmPick:
    movie: NamedFilm
    note: str


@dataclass(frozen=True, slots=True)
class FilmComment:
    id: int
    movie: NamedFilm
    author: str
    text: str
    at: datetime


@dataclass(frozen=True, slots=True)
class OwnRating:
    movie: NamedFilm
    rating: float
    """On the catalogue's scale."""
    given: float
    given_scale: Scale
    at: datetime


@dataclass(frozen=True, slots=True)
class OwnEvent:
    movie: NamedFilm
    id: str
    type: EventType
    seconds: float
    at: datetime


@dataclass(frozen=True, slots=True)
class OwnComment:
    movie: NamedFilm
    author: str
    text: str
    at: datetime


@dataclass(frozen=True, slots=True)
class OwnData:
    ratings: list[OwnRating] = field(default_factory=list)
    events: list[OwnEvent] = field(default_factory=list)
    comments: list[OwnComment] = field(default_factory=list)
    hidden: list[NamedFilm] = field(default_factory=list)
    taste: Taste = field(default_factory=Taste)


@dataclass(frozen=True, slots=True)
class Catalogue:
    scale: Scale
    step: float
    genres: tuple[str, ...]
    film_count: int
    real_users: int
    artificial_profiles: int
    scheme: Scheme
    """Of user kNN's artificial neighbours."""
    items: list[Film]
    next_cursor: str | None


class Records(Service):
    _movies: Movies
    _viewers: Viewers

    def catalogue(self, title: str, offset: int, limit: int, cursor: str | None = None) -> Catalogue:
        """The films that match, or all: an exact title first, then other titles, each by fame."""
        snapshot = self._movies.snapshot
        order = snapshot.model.blend.signals.popularity
        if title.strip():
            by_title, found = search(snapshot, title)
            order = np.where(found, order + TITLE_LEAD * by_title, np.nan)
            order[snapshot.titles.match([title], None)] += TITLE_LEAD
        eligible = Eligible.of(snapshot, Wanted(cursor=cursor), ())
        ranked = eligible.best(order, offset + limit + 1).tolist()
        shown = ranked[: offset + limit]
        return Catalogue(
            snapshot.scale,
            snapshot.scale.step,
            snapshot.model.content.genre_names,
            *(len(snapshot.films), snapshot.real_users, snapshot.profiles),
            snapshot.model.scheme,
            [snapshot.films[position] for position in shown[offset:]],
            eligible.cursor_after([snapshot.keys[at] for at in shown]) if shown != ranked else None,
        )

    def details(self, user: str | None, film_id: str) -> FilmDetails:
        lists = self._viewers.lists(user)
        snapshot = lists.snapshot
        position = snapshot.find(film_id)
        key, film = snapshot.keys[position], snapshot.films[position]
        with self.database.read() as connection:
            count, average = stored_ratings.of_film(connection, key, snapshot.scale)
            viewer = _key_of(connection, user)
            commented, hidden, events = (
                stored.own_rows(connection, table, viewer, key) if viewer else ()
                for table in (tables.comments, tables.hidden, tables.events)
            )
        history = lists.profile.history
        own = snapshot.scale.rating(history.stars[history.explicit & (history.films == position)])
        return FilmDetails(
            *(film.id, film.title, film.name, film.year, film.genres, film.director, film.actors, film.plot),
            None if average is None else round(average, DIGITS),
            count,
            lists.picks.get(position),
            lists.predict([position])[0],
            next(iter(own.round(DIGITS).tolist()), None),
            next((Comment(row.id, row.author, row.text, _moment(row.at), True) for row in commented), None),
            bool(hidden),
            any(row.type == "viewed" for row in events),
            any(row.type == "bought" for row in events),
        )

    def comments(self, user: str | None, film_id: str, before: int | None, limit: int) -> list[Comment]:
        key = self._movies.snapshot.key_of(film_id)
        with self.database.read() as connection:
            viewer, rows = _key_of(connection, user), stored.newest_comments(connection, key, before, limit)
        return [Comment(row.id, row.author, row.text, _moment(row.at), row.viewer == viewer) for row in rows]

    def all_picks(self) -> list[FilmPick]:
        snapshot = self._movies.snapshot
        picks = ((snapshot.films[position], note) for position, note in self._movies.picks(snapshot).items())
        return [FilmPick(NamedFilm(film.id, film.name, film.year, True), note) for film, note in picks]

    def all_comments(self, before: int | None, limit: int) -> list[FilmComment]:
        snapshot = self._movies.snapshot
        with self.database.read() as connection:
            rows = stored.newest_comments(connection, None, before, limit)
            films = _named(connection, snapshot, {row.film for row in rows})
        return [FilmComment(row.id, films[row.film], row.author, row.text, _moment(row.at)) for row in rows]

    def own_data(self, user: str) -> OwnData:
        snapshot = self._movies.snapshot
        with self.database.read() as connection:
            ratings, viewer = stored_ratings.of_user(connection, user), stored.find_viewer(connection, user)
            events, comments, hidden = (
                stored.own_rows(connection, table, viewer.key) if viewer else ()
                for table in (tables.events, tables.comments, tables.hidden)
            )
            keys = {film for film, *_ in ratings} | {row.film for row in (*events, *comments, *hidden)}
            films = _named(connection, snapshot, keys)
        given = ((film, rating, Scale(low, high), at) for film, rating, low, high, at in ratings)
        return OwnData(
            [
                OwnRating(films[film], snapshot.scale.convert(rating, scale), rating, scale, _moment(at))
                for film, rating, scale, at in sorted(given, key=lambda row: -row[-1])
            ],
            [OwnEvent(films[row.film], row.id, row.type, row.seconds, _moment(row.at)) for row in events],
            [OwnComment(films[row.film], row.author, row.text, _moment(row.at)) for row in comments],
            [films[row.film] for row in hidden],
            taste_in(viewer),
        )


def _key_of(connection: Connection, user: str | None) -> int | None:
    viewer = stored.find_viewer(connection, user) if user else None
    return viewer.key if viewer else None


def _named(connection: Connection, snapshot: Snapshot, keys: set[int]) -> dict[int, NamedFilm]:
    gone = [key for key in keys if key not in snapshot.by_key]
    films = {key: snapshot.films[snapshot.by_key[key]] for key in keys if key in snapshot.by_key}
    for start in range(0, len(gone), KEYS_AT_ONCE):
        films |= {row.key: row.film for row in read_films(connection, gone[start : start + KEYS_AT_ONCE])}
    return {
        key: NamedFilm(film.id, film.name, film.year, key in snapshot.by_key) for key, film in films.items()
    }


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
