"""Finds out whether the database can take an order, and frees the threads that wait for a frozen one."""

import logging
import shutil
import socket
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakSet

from sqlalchemy import delete, event, insert
from sqlalchemy.engine import ExceptionContext

from pickwell.base.changes import revisions
from pickwell.base.database import Database

SILENT = "The database does not answer."
FULL = "The database cannot store anything: its disk is full, or it is read-only."

PROBE_SECONDS = 1.5
TICK_SECONDS = 0.5
PATIENT_TICKS = 6
"""Counted, and not read from the clock, so that a pause of this process is not blamed on the database."""
ROOM_BYTES = 250_000
"""What a few orders take."""

_SQLITE_CANNOT_WRITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)
_POSTGRES_CANNOT_WRITE = ("53100", "53400", "25006")  # The disk is full, a quota is met, or it is a standby.
_PROBE = (
    # The rows do not fit in that memory, so they need room on the disk, yet leave nothing behind.
    "SELECT set_config('work_mem', '64kB', true)",
    "SELECT count(*) FROM generate_series(1, 5000)",
    "SHOW transaction_read_only",
)

logger = logging.getLogger(__name__)


def fault_of(error: BaseException) -> str:
    """What an error of the database means to a caller."""
    cause = getattr(error, "orig", error)
    cannot_write = (
        getattr(cause, "sqlite_errorcode", 0) & 0xFF in _SQLITE_CANNOT_WRITE
        or getattr(cause, "sqlstate", None) in _POSTGRES_CANNOT_WRITE
    )
    return FULL if cannot_write else SILENT


class Watchdog(ABC):
    def __init__(self, database: Database) -> None:
        self.fault: str | None = None
        """Why the last probe failed."""
        self._database = database
        self._stopping = threading.Event()

    @contextmanager
    def watching(self) -> Iterator[None]:
        thread = threading.Thread(target=self._watch, name="watchdog", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            thread.join()

    @abstractmethod
    def _watch(self) -> None:
        """Probes and reports until it is stopped."""

    def _report(self, fault: str | None) -> None:
        if fault != self.fault:
            logger.warning(fault or "The database works again.")
        self.fault = fault


class SqliteWatchdog(Watchdog):
    """Looks at the free space. It writes only after a write has failed, to see when that is over."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._write_failed = False
        event.listen(database.engine, "handle_error", self._note)

    def _note(self, failure: ExceptionContext) -> None:
        if fault_of(failure.original_exception) == FULL:
            self._write_failed = True
            self._report(FULL)

    def _watch(self) -> None:
        while not self._stopping.wait(PROBE_SECONDS):
            try:
                if self._write_failed:
                    with self._database.write() as connection:
                        connection.execute(insert(revisions).values(topic=" " * ROOM_BYTES, number=-1))
                        connection.execute(delete(revisions).where(revisions.c.number == -1))
                    self._write_failed = False
                free = shutil.disk_usage(self._database.folder).free
                self._report(FULL if free < ROOM_BYTES else None)
            except Exception as error:
                self._report(fault_of(error))


class PostgresWatchdog(Watchdog):
    """Closes the connections that wait for a frozen server, which TCP and the server itself never would.

    A timeout on every statement would end long imports too. So only a probe is timed, which has a
    connection of its own and waits for no lock.
    """

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._frozen, self._silent_ticks = False, 0
        self._connections: WeakSet[Any] = WeakSet()
        self._lock = threading.Lock()
        self._engine = database.new_engine()
        event.listen(database.engine, "do_connect", self._refuse_while_frozen)
        for engine in (database.engine, self._engine):
            event.listen(engine, "connect", self._note)

    def _note(self, connection: Any, _record: object) -> None:
        with self._lock:
            self._connections.add(connection)

    def _refuse_while_frozen(self, dialect: Any, *_: object) -> None:
        if self._frozen:
            raise dialect.loaded_dbapi.OperationalError(SILENT)

    def _watch(self) -> None:
        with ThreadPoolExecutor(1, "watchdog") as prober:
            while not self._stopping.wait(TICK_SECONDS if self.fault else PROBE_SECONDS):
                probe = prober.submit(self._probe)
                while not wait([probe], TICK_SECONDS).done:
                    self._silent_ticks += 1
                    if self._silent_ticks >= PATIENT_TICKS:
                        self._frozen = True
                        self._report(SILENT)
                        self._hang_up()
                self._frozen = self._silent_ticks >= PATIENT_TICKS
                self._report(probe.result())
        self._engine.dispose()

    def _probe(self) -> str | None:
        self._silent_ticks = 0
        try:
            with self._engine.connect() as connection:
                for statement in _PROBE:
                    answer = connection.exec_driver_sql(statement).scalar_one()
                    self._silent_ticks = 0
        except Exception as error:
            return fault_of(error)
        return FULL if answer == "on" else None

    def _hang_up(self) -> None:
        """Shuts each connection that awaits an answer, so that its thread gets an `OperationalError`."""
        from psycopg import Error, pq

        with self._lock:
            connections = list(self._connections)
        for connection in connections:
            with suppress(Error, OSError), socket.socket(fileno=socket.dup(connection.fileno())) as line:
                # Asked after taking the socket, whose number a closed connection may have passed on.
                if connection.info.transaction_status == pq.TransactionStatus.ACTIVE:
                    line.shutdown(socket.SHUT_RDWR)
