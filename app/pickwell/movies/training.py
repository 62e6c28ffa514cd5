"""Trains a snapshot on what the database holds."""

import time

import numpy as np
from sqlalchemy import Connection

from pickwell.base.context import Context
from pickwell.base.progress import Progress, silent
from pickwell.movies.model import Trainer
from pickwell.movies.ratings import Ratings, counted
from pickwell.movies.scale import Scale
from pickwell.movies.settings import MovieSettings
from pickwell.movies.snapshot import FORMAT, Snapshot, pack
from pickwell.movies.storage import catalogue as stored
from pickwell.movies.storage import ratings, snapshots
from pickwell.movies.storage.snapshots import Training
from pickwell.movies.storage.viewers import activities, sources
from pickwell.movies.titles import Titles

TOPIC = "movies:snapshot"
REST_FACTOR = 10
"""Between two trainings in the background lies at least this many times the last one's duration."""


def train(context: Context, progress: Progress = silent) -> None:
    """Does nothing if the snapshot already holds all the evidence."""
    database = context.database
    with database.lock("movie training"):
        started = time.time()
        with database.read() as connection:
            recipe, revision = stored.read_recipe(connection), stored.evidence_revision(connection)
            last = snapshots.read_training(connection)
            if recipe is None or _is_current(last, revision):
                return
            listed = [row for row in stored.read_films(connection) if row.position is not None]
            films, keys = [row.film for row in listed], [row.key for row in listed]
            real = _read_ratings(connection, keys, recipe.scale)
        progress(0.05)
        trainer = Trainer(films, recipe.scale, MovieSettings.load())
        progress(0.25)
        model = trainer.train(real, recipe.profiles, recipe.seed, recipe.scheme)
        progress(0.9)
        added = np.array([row.added_at for row in listed])
        counts = (recipe.profiles, real.user_count)
        snapshot = Snapshot(films, keys, added, recipe.scale, *counts, Titles.of(films), model)
        generation = last.generation + 1 if last else 0
        snapshots.write_parts(database, generation, pack(snapshot))
        with database.write() as connection:
            context.changes.announce(connection, TOPIC)
            now = time.time()
            snapshots.write_training(connection, Training(FORMAT, revision, now, now - started, generation))
        snapshots.drop_unused_parts(database)
    progress(1)


def is_due(connection: Connection) -> bool:
    last = snapshots.read_training(connection)
    if last is None or _is_current(last, stored.evidence_revision(connection)):
        return False
    return time.time() - last.trained_at >= REST_FACTOR * last.seconds


def _is_current(training: Training | None, revision: int) -> bool:
    return training is not None and (training.format, training.revision) == (FORMAT, revision)


def _read_ratings(connection: Connection, keys: list[int], scale: Scale) -> Ratings:
    users, given = ratings.of_everyone(connection, scale)
    columns = [users, given["film"], scale.stars(given["rating"]), given["at"]]
    if inferred := [done for done in activities(connection) if done.stars]:
        # A rating overrules events.
        overruled = np.isin([done.viewer << 32 | done.film for done in inferred], users << 32 | given["film"])
        more = zip(*((done.viewer, done.film, done.stars, done.first_at) for done in inferred), strict=True)
        columns = [np.append(old, np.array(new)[~overruled]) for old, new in zip(columns, more, strict=True)]
    explicit = np.arange(len(columns[0])) < len(given)
    users, films, stars, times = columns
    position_of = np.full(max(*keys, films.max(initial=0)) + 1, -1, np.int32)
    position_of[keys] = np.arange(len(keys))
    positions = position_of[films]
    kept = (positions >= 0) & counted(users, films, sources(connection))
    return Ratings.of(users[kept], positions[kept], stars[kept], len(keys), times[kept], explicit[kept])
