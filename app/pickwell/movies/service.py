"""The film catalogue and its model: importing, reseeding, and the snapshot that requests are served from."""

import logging
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count

import numpy as np

from pickwell.base import limits
from pickwell.base.access import ADMIN_CLIENT, client_user
from pickwell.base.children import Children
from pickwell.base.context import Context, Service, in_own_context
from pickwell.base.errors import InvalidInputError, NotFoundError, UnavailableError
from pickwell.base.progress import Progress, silent
from pickwell.base.resources import resource_folder
from pickwell.core.ranking import rank
from pickwell.movies import training
from pickwell.movies.films import Film, with_genres_alike
from pickwell.movies.genesis.schemes import check_scheme
from pickwell.movies.matching import predecessors
from pickwell.movies.model import DEFAULT_PROFILES
from pickwell.movies.readers.dataset import Dataset, read_dataset
from pickwell.movies.scale import Scale
from pickwell.movies.scorers.content_based import Taste
from pickwell.movies.settings import MovieSettings, Scheme
from pickwell.movies.snapshot import FORMAT, Snapshot, unpack
from pickwell.movies.storage import catalogue as stored
from pickwell.movies.storage import snapshots
from pickwell.movies.storage.catalogue import EVIDENCE, Recipe, StoredFilm
from pickwell.movies.storage.imported import RATING, any_user, replace_imported

PICKS = "movies:picks"

logger = logging.getLogger(__name__)


class Movies(Service):
    seeded_as = "Movies"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._snapshot: Snapshot | None = None
        self._picks: Mapping[int, str] | None = None
        self._is_serving = False
        # An admin waits for the trainer, so only the retrainer runs at low priority.
        self._trainer, self._retrainer = Children(niceness=0), Children()
        self._loading = threading.RLock()
        context.changes.subscribe(training.TOPIC, self._reload)
        context.changes.subscribe(PICKS, lambda _: self._load_picks())

    def seed(self) -> None:
        with self.database.read() as connection:
            imported = stored.read_recipe(connection) is not None
        if not imported:
            self.replace_catalogue(read_dataset(resource_folder("seed") / "movies"))

    def start(self) -> None:
        self._load()
        self._load_picks()
        self._is_serving = True
        self.repeat(
            "movie retraining", self._retrain, rest_seconds=MovieSettings.load().movie_retrain_seconds
        )

    def stop(self) -> None:
        self._trainer.stop()
        self._retrainer.stop()

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshot or self._load()

    def picks(self, snapshot: Snapshot) -> dict[int, str]:
        """The editor's note by film position, newest first."""
        picks = self._load_picks() if self._picks is None else self._picks
        return {snapshot.by_key[key]: note for key, note in picks.items() if key in snapshot.by_key}

    def pick(self, film_id: str, note: str | None) -> None:
        """Makes a film an editor's pick, or, without a note, no longer."""
        key = self.snapshot.key_of(film_id)
        with self.database.write() as connection:
            self.context.changes.announce(connection, PICKS)
            stored.write_pick(connection, key, note, time.time())

    def added_since(
        self, since: datetime, keywords: Sequence[str], taste: Taste | None = None, limit: int = 10
    ) -> list[Film]:
        """Films that came after `since` and have a wanted genre or all the words of a keyword, best first."""
        snapshot, taste = self.snapshot, taste or Taste()
        content = snapshot.model.content
        genres = content.share_of_genres(taste.genres)
        matching = genres > 0
        for keyword in keywords:
            matching |= content.with_all_words(keyword)
        matching &= (content.share_of_genres(taste.avoided_genres) == 0) & (
            snapshot.added > since.timestamp()
        )
        fit = genres + content.match_words(" ".join(keywords)) + snapshot.model.blend.signals.quality / 10
        return [snapshot.films[position] for position in rank(fit, limit, allowed=matching)]

    def replace_catalogue(
        self, dataset: Dataset, client: str | None = None, progress: Progress = silent
    ) -> int:
        """The dataset's users become `client`'s users, or the admin's. What people have entered here is kept.

        Without a file of ratings, those imported before are kept too, and so is their scale.
        Returns how many of its ratings were left out because their users have deleted them.
        """
        deleted = self._store(dataset, client)
        progress(0.1)
        self._train(lambda share: progress(0.1 + 0.9 * share))
        return deleted

    def scale_of_imported(self) -> Scale | None:
        """`None` if there are no imported ratings."""
        with self.database.read() as connection:
            recipe = stored.read_recipe(connection)
            return recipe.scale if recipe and any_user(connection) else None

    def _store(self, dataset: Dataset, client: str | None) -> int:
        with self.database.lock("movie catalogue"):
            with self.database.read() as connection:
                old, rater = stored.read_films(connection), any_user(connection)
            is_of_other = rater and not rater.startswith(client_user(ADMIN_CLIENT, ""))
            if dataset.has_ratings_file and is_of_other and client is None:
                raise InvalidInputError(
                    "The ratings imported before are those of an API client's users, who would lose them. "
                    f"Name that client with --client, or give --client {ADMIN_CLIENT}."
                )
            listed = sum(row.position is not None for row in old)
            earlier = predecessors(dataset.films, [row.film for row in old], listed)
            rows = _placed(dataset.films, [None if at is None else old[at] for at in earlier], old)
            rows = [StoredFilm(row.key, at, row.added_at, row.film) for at, row in enumerate(rows)]
            keys = np.array([row.key for row in rows], np.int32)[dataset.rated]
            given = np.rec.fromarrays([keys, dataset.values, dataset.times], RATING).view(np.ndarray)
            users = [client_user(client or ADMIN_CLIENT, user) for user in dataset.user_ids]
            with self.database.write() as connection:
                self.context.changes.announce(connection, EVIDENCE)
                stored.write_films(connection, rows, only=True)
                if not dataset.has_ratings_file and any_user(connection):
                    return 0
                recipe = stored.read_recipe(connection) or Recipe(dataset.scale, DEFAULT_PROFILES, 0)
                stored.write_recipe(connection, replace(recipe, scale=dataset.scale))
                return replace_imported(connection, users, dataset.users, given)

    def add_films(self, films: Sequence[Film], *, wait: bool = True) -> None:
        """A known id replaces that film's details. Without `wait`, they count from the next retraining."""
        if len({film.id for film in films}) < len(films):
            raise InvalidInputError("Two of the films have the same id.", field="films")
        with self.database.lock("movie catalogue"):
            with self.database.read() as connection:
                old = stored.read_films(connection)
            by_id = {row.film.id: row for row in old if row.position is not None}
            if len(by_id.keys() | {film.id for film in films}) > limits.FILMS:
                raise InvalidInputError(f"A catalogue has at most {limits.FILMS:,} films.", field="films")
            films = with_genres_alike(films, [row.film for row in by_id.values()])
            rows = _placed([_amended(film, by_id) for film in films], _rows_of(films, by_id, old), old)
            with self.database.write() as connection:
                self.context.changes.announce(connection, EVIDENCE)
                stored.write_films(connection, rows, only=False)
        if wait:
            self._train(silent)

    def reseed(
        self, profiles: int | None, seed: int, progress: Progress = silent, scheme: Scheme | None = None
    ) -> int:
        """Without a `scheme`, the last one stays."""
        profiles = DEFAULT_PROFILES if profiles is None else profiles
        if scheme:
            with self.database.read() as connection:
                films = [row.film for row in stored.read_films(connection) if row.position is not None]
            check_scheme(scheme, films, MovieSettings.load().movie_list_weights)
        with self.database.write() as connection:
            self.context.changes.announce(connection, EVIDENCE)
            recipe = stored.read_recipe(connection)
            if recipe is None:
                raise NotFoundError("There are no films yet.")
            stored.write_recipe(
                connection, replace(recipe, profiles=profiles, seed=seed, scheme=scheme or recipe.scheme)
            )
        self._train(progress)
        return profiles

    def _train(self, progress: Progress) -> None:
        if not self._is_serving:
            training.train(self.context, progress)
            return
        try:
            self._train_in(self._trainer, progress)
        except (UnavailableError, RuntimeError) as error:
            logger.exception("Training the film model failed")
            raise UnavailableError("The change is stored, and counts from the next training.") from error

    def _retrain(self, now: datetime) -> datetime:
        with self.database.read() as connection:
            is_due = training.is_due(connection)
        if is_due:
            self._train_in(self._retrainer, silent)
        return now

    def _train_in(self, child: Children, progress: Progress) -> None:
        """Returns once this process serves the new snapshot."""
        child.run(in_own_context, self.context.settings, training.train, progress=progress)
        self.context.changes.poll()

    def _reload(self, _topic: str) -> None:
        if self._snapshot:
            self._load()

    def _load(self) -> Snapshot:
        # If a replica of another release stored the snapshot, a running server keeps its own.
        while not (snapshot := self._read() or self._snapshot):
            self.seed()
            training.train(self.context)
        return snapshot

    def _read(self) -> Snapshot | None:
        with self._loading:
            with self.database.read() as connection:
                last = snapshots.read_training(connection)
                if last is None or last.format != FORMAT:
                    return None
                snapshot = unpack(snapshots.read_parts(connection, last.generation))
            snapshot.warm_up()
            self._snapshot = snapshot
            return snapshot

    def _load_picks(self) -> Mapping[int, str]:
        with self.database.read() as connection:
            self._picks = stored.read_picks(connection)
        return self._picks


def _amended(film: Film, listed: Mapping[str, StoredFilm]) -> Film:
    """Keeps what only an import can tell of a film."""
    if film.id not in listed:
        return film
    old = listed[film.id].film
    others = film.other_titles or old.other_titles
    return replace(
        film,
        ranks=old.ranks | film.ranks,
        actors=film.actors or old.actors,
        other_titles=others,
        imdb_id=film.imdb_id or old.imdb_id,
    )


def _rows_of(
    films: Sequence[Film], listed: Mapping[str, StoredFilm], old: Sequence[StoredFilm]
) -> list[StoredFilm | None]:
    """Each film's row in the catalogue or, for one that returns, from before it left."""
    gone = [row for row in old if row.position is None]
    returning = predecessors(films, [row.film for row in gone], 0)
    return [
        listed.get(film.id) or (None if at is None else gone[at])
        for film, at in zip(films, returning, strict=True)
    ]


def _placed(
    films: Sequence[Film], earlier: Sequence[StoredFilm | None], old: Sequence[StoredFilm]
) -> list[StoredFilm]:
    """Each film in its earlier row, or in a new one. Those without a position go to the end."""
    keys = count(max((row.key for row in old), default=0) + 1)
    positions = count(sum(row.position is not None for row in old))
    now = time.time()
    rows = (row or StoredFilm(next(keys), None, now, film) for film, row in zip(films, earlier, strict=True))
    return [
        StoredFilm(row.key, next(positions) if row.position is None else row.position, row.added_at, film)
        for film, row in zip(films, rows, strict=True)
    ]
