"""Keeps a server's snapshot up to date. Training has a process of its own, so requests never wait."""

import logging
import os
import subprocess
import sys
import threading
import time

from sqlalchemy.exc import SQLAlchemyError

from pickwell.base.context import Context
from pickwell.base.errors import UnavailableError
from pickwell.movies import training
from pickwell.movies.settings import MovieSettings
from pickwell.movies.storage.catalogue import evidence_revision
from pickwell.movies.storage.snapshots import read_training

REST_FACTOR = 10
"""Between two trainings lies at least this many times the last one's duration."""

logger = logging.getLogger(__name__)


class Retrainer:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._interval = MovieSettings.load().movie_retrain_seconds
        self._stopping = threading.Event()
        self._children: set[subprocess.Popen[str]] = set()
        self._spawning = threading.Lock()
        self._thread = threading.Thread(target=self._watch, name="movie retraining", daemon=True)
        self._thread.start()

    def train_now(self, *options: str) -> None:
        """Returns once this process serves the new snapshot."""
        with self._spawning:
            if self._stopping.is_set():
                raise UnavailableError(
                    "The server is stopping. The change is stored, and counts from its restart."
                )
            command = [sys.executable, "-P", "-m", training.__name__, *options]
            child = subprocess.Popen(command, env=self._environment(), stderr=subprocess.PIPE, text=True)
            self._children.add(child)
        complaint = child.communicate()[1]
        with self._spawning:
            self._children.discard(child)
        if child.returncode:
            if not self._stopping.is_set():
                logger.error("Training the film model failed: %s", complaint)
            raise UnavailableError("The change is stored, but training failed and will be tried again.")
        self._context.changes.poll()

    def stop(self) -> None:
        with self._spawning:
            self._stopping.set()
            for child in self._children:
                child.terminate()
        self._thread.join()

    def _environment(self) -> dict[str, str]:
        settings = self._context.settings
        return os.environ | {
            "PICKWELL_DATA_DIR": str(settings.data_dir),
            "PICKWELL_DATABASE_URL": settings.database_url.get_secret_value()
            if settings.database_url
            else "",
            "OPENBLAS_NUM_THREADS": "1",
        }

    def _watch(self) -> None:
        while not self._stopping.wait(self._interval):
            try:
                with self._context.database.lock("movie retraining", wait=False) as held:
                    if held and self._is_due():
                        self.train_now(training.IN_BACKGROUND)
            except (SQLAlchemyError, UnavailableError, OSError) as error:
                logger.warning("The film model was not retrained: %s", type(error).__name__)

    def _is_due(self) -> bool:
        with self._context.database.read() as connection:
            last, revision = read_training(connection), evidence_revision(connection)
        if last is None or training.is_current(last, revision):
            return False
        return time.time() - last.trained_at >= REST_FACTOR * last.seconds
