"""How each process learns that the database holds something newer than its snapshots."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from sqlalchemy import BigInteger, Column, Connection, String, Table, select
from sqlalchemy.exc import SQLAlchemyError

from pickwell.base.database import Database, after_commit
from pickwell.base.schema import metadata, upsert

POLL_SECONDS = 0.4
LOADING_THREADS = 8

logger = logging.getLogger(__name__)

revisions = Table(
    "revisions",
    metadata,
    Column("topic", String, primary_key=True),
    Column("number", BigInteger, nullable=False),
)


class Changes:
    """A counter per topic, raised by writers and polled by a thread, so that requests need no query."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._subscribers: list[tuple[str, Callable[[str], object]]] = []
        self._delivered = self._current()
        self._locks: dict[str, threading.RLock] = {}
        self._stopping = threading.Event()
        self._poller = threading.Thread(target=self._poll_until_stopped, name="changes", daemon=True)

    def subscribe(self, prefix: str, callback: Callable[[str], object]) -> None:
        """Call `callback(topic)` after changes to topics with this prefix.

        Several changes may arrive as one call, and a call that raises is made again. Calls for one topic
        take turns; calls for different topics may run at once.
        """
        self._subscribers.append((prefix, callback))

    def announce(self, connection: Connection, topic: str) -> int:
        """Mark `topic` as changed by this transaction, and return its new number.

        Other writers of the topic wait from here to the commit, so numbers rise in commit order: stamp
        rows with one to load them incrementally. This process's subscribers have run when `write` ends.
        """
        raised = (
            upsert(connection, revisions)
            .values(topic=topic, number=1)
            .on_conflict_do_update(index_elements=["topic"], set_={"number": revisions.c.number + 1})
            .returning(revisions.c.number)
        )
        number: int = connection.execute(raised).scalar_one()
        after_commit(connection, partial(self._deliver, topic, number))
        return number

    def poll(self) -> None:
        """Deliver now what other processes have changed."""
        for topic, number in self._waiting():
            self._deliver(topic, number)

    def start(self) -> None:
        self._poller.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._poller.is_alive():
            self._poller.join()

    def _current(self) -> dict[str, int]:
        with self._database.read() as connection:
            return {row.topic: row.number for row in connection.execute(select(revisions))}

    def _waiting(self) -> list[tuple[str, int]]:
        return [(topic, n) for topic, n in self._current().items() if n > self._delivered.get(topic, 0)]

    def _deliver(self, topic: str, number: int) -> None:
        with self._locks.setdefault(topic, threading.RLock()):
            if number <= self._delivered.get(topic, 0):
                return
            try:
                for prefix, callback in self._subscribers:
                    if topic.startswith(prefix):
                        callback(topic)
            except Exception:
                # The write stands, so its caller must not fail. The next poll tries again.
                logger.exception("Could not load the change to %s", topic)
            else:
                self._delivered[topic] = number

    def _poll_until_stopped(self) -> None:
        # Each topic loads in its own thread, so that a large import does not hold up news of an order.
        loading: dict[str, Future[None]] = {}
        with ThreadPoolExecutor(LOADING_THREADS, "changes") as threads:
            while not self._stopping.wait(POLL_SECONDS):
                with suppress(SQLAlchemyError):  # The watchdog reports it.
                    for topic, number in self._waiting():
                        if topic not in loading or loading[topic].done():
                            loading[topic] = threads.submit(self._deliver, topic, number)
