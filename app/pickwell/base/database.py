"""Transactions and cross-process locks, alike on SQLite and PostgreSQL."""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from pickwell.base.errors import InvalidInputError
from pickwell.base.settings import Settings

SQLITE_FILE = "pickwell.sqlite3"
APPLICATION_NAME = "pickwell"
_SQLITE_ARGUMENTS = {"timeout": 120}
_POSTGRES_ARGUMENTS = {"connect_timeout": 5, "application_name": APPLICATION_NAME}
_AFTER_COMMIT = "after_commit"


class Database:
    def __init__(self, settings: Settings) -> None:
        self.folder = settings.data_dir
        self._url = _url(settings)
        self.is_sqlite = self._url.get_backend_name() == "sqlite"
        # SQLite has one writer at a time. Threads queue here, since its own wait is a slow poll.
        self._sqlite_writer = threading.RLock()
        self.engine = self.new_engine()

    def new_engine(self) -> Engine:
        engine = create_engine(
            self._url,
            connect_args=_SQLITE_ARGUMENTS if self.is_sqlite else _POSTGRES_ARGUMENTS,
            pool_pre_ping=not self.is_sqlite,
            max_overflow=-1 if self.is_sqlite else 15,
            hide_parameters=True,
        )
        if self.is_sqlite:
            event.listen(engine, "connect", _configure_sqlite)
        return engine

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Queries that all see the same moment."""
        with self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, durable when the block ends and undone if it raises. Do not nest."""
        actions: list[Callable[[], None]] = []
        with ExitStack() as stack:
            if self.is_sqlite:
                stack.enter_context(self._sqlite_writer)
            connection = stack.enter_context(self.engine.begin())
            connection.execution_options(**{_AFTER_COMMIT: actions})
            if self.is_sqlite:
                # A deferred transaction that reads first cannot wait for the write lock.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
        for action in actions:
            action()

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        """Exclude other threads, workers and replicas; yields whether it did. Dies with its process."""
        with (self._file_lock if self.is_sqlite else self._advisory_lock)(name, wait) as held:
            yield held

    @contextmanager
    def _file_lock(self, name: str, wait: bool) -> Iterator[bool]:
        with ExitStack() as stack:
            held = False
            with suppress(Timeout):
                path = self.folder / "locks" / f"{_lock_key(name):08x}"
                stack.enter_context(FileLock(path, blocking=wait))
                held = True
            yield held

    @contextmanager
    def _advisory_lock(self, name: str, wait: bool) -> Iterator[bool]:
        key = _lock_key(name)
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            take = func.pg_advisory_lock(key) if wait else func.pg_try_advisory_lock(key)
            held = connection.scalar(select(take)) is not False
            try:
                yield held
            finally:
                # A lost connection has released the lock already.
                with suppress(DBAPIError):
                    if held:
                        connection.execute(select(func.pg_advisory_unlock(key)))

    def close(self) -> None:
        self.engine.dispose()


def after_commit(connection: Connection, action: Callable[[], None]) -> None:
    """Run `action` once the `Database.write` block that gave `connection` has committed."""
    connection.get_execution_options()[_AFTER_COMMIT].append(action)


def _lock_key(name: str) -> int:
    return zlib.crc32(name.encode())


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir / SQLITE_FILE))
    with suppress(ArgumentError, ValueError):
        url = make_url(settings.database_url.get_secret_value())
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
    raise InvalidInputError("PICKWELL_DATABASE_URL must look like postgresql://user:password@host/database.")


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # The driver would begin transactions late, and not at all for DDL; `Database` begins them itself.
    connection.isolation_level = None
    # Only some builds of SQLite overwrite what is deleted, such as an erased customer, unasked.
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
