"""Trains a snapshot on what the database holds. Run as a program, it does so once."""

import os
import sys
import time
from collections.abc import Callable

import numpy as np
from sqlalchemy import Connection

from pickwell.context import Context, open_context
from pickwell.movies.model import Learner
from pickwell.movies.ratings import Ratings
from pickwell.movies.scale import Scale
from pickwell.movies.settings import MovieSettings
from pickwell.movies.snapshot import FORMAT, Snapshot, pack
from pickwell.storage.movies import catalogue as stored
from pickwell.storage.movies.bulk import all_ratings
from pickwell.storage.movies.viewers import activities

TOPIC = "movies:snapshot"
IN_BACKGROUND = "--in-background"
NICENESS = 5

Progress = Callable[[float], None]
"""Is told the share of the work that is done."""


def train(context: Context, progress: Progress) -> None:
    """Does nothing if the snapshot already holds all the evidence."""
    with context.database.lock("movie training"):
        started = time.time()
        with context.database.read() as connection:
            recipe, revision = stored.read_recipe(connection), stored.evidence_revision(connection)
            if recipe is None or is_current(stored.read_training(connection), revision):
                return
            listed = [row for row in stored.read_films(connection) if row.position is not None]
            films, keys = [row.film for row in listed], [row.key for row in listed]
            real = _read_ratings(connection, keys, recipe.scale)
        progress(0.15)
        learner = Learner(films, recipe.scale, MovieSettings.load())
        progress(0.3)
        model = learner.train(real, recipe.profiles, recipe.seed)
        progress(0.9)
        added = np.array([row.added_at for row in listed])
        packed = pack(Snapshot(films, keys, added, recipe.scale, recipe.profiles, real.user_count, model))
        training = stored.Training(FORMAT, revision, time.time(), time.time() - started)
        with context.database.write() as connection:
            context.changes.announce(connection, TOPIC)
            stored.write_snapshot(connection, training, packed)
    progress(1)


def is_current(training: stored.Training | None, revision: int) -> bool:
    return training is not None and (training.format, training.revision) == (FORMAT, revision)


def _read_ratings(connection: Connection, keys: list[int], scale: Scale) -> Ratings:
    viewers, films, values, lows, highs, times = all_ratings(connection).T
    for row in np.flatnonzero((lows != scale.low) | (highs != scale.high)):
        values[row] = scale.convert(values[row], Scale(lows[row], highs[row]))
    inferred = [(done.viewer, done.film, done.stars, done.first_at, False) for done in activities(connection)]
    rated = np.column_stack([viewers, films, scale.stars(values), times, np.ones(len(times))])
    rows = np.concatenate([rated, np.reshape(inferred, (-1, rated.shape[1]))])
    rows = rows[np.isin(rows[:, 1], keys) & (rows[:, 2] > 0)]
    pairs = rows[:, 0].astype(np.int64) << 32 | rows[:, 1].astype(np.int64)
    # Ratings come first, so they overrule events.
    viewers, films, stars, times, explicit = rows[np.unique(pairs, return_index=True)[1]].T
    order = np.argsort(keys)
    positions = order[np.searchsorted(keys, films, sorter=order)]
    return Ratings.of(viewers, positions, stars, len(keys), times, explicit > 0)


if __name__ == "__main__":
    if IN_BACKGROUND in sys.argv and hasattr(os, "nice"):
        os.nice(NICENESS)
    with open_context() as opened:
        train(opened, lambda _: None)
