"""What one process shares: its settings, its database and one instance of each service."""

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from inspect import get_annotations
from typing import Any, ClassVar, TypeVar, cast

from sqlalchemy import Column, Connection, String, Table, insert, select
from sqlalchemy.exc import DatabaseError, OperationalError

from pickwell.base.changes import Changes
from pickwell.base.database import Database
from pickwell.base.errors import UnavailableError
from pickwell.base.jobs import Job, Work
from pickwell.base.migrate import migrate
from pickwell.base.progress import Progress
from pickwell.base.schema import metadata
from pickwell.base.settings import Settings
from pickwell.base.watchdog import PostgresWatchdog, SqliteWatchdog

# Which features have had their demo data, so that what an admin removed does not come back.
seeded = Table("seeded", metadata, Column("service", String, primary_key=True))


def seeded_services(connection: Connection) -> set[str]:
    return set(connection.scalars(select(seeded.c.service)))


def mark_seeded(connection: Connection, service: str) -> None:
    connection.execute(insert(seeded).values(service=service))


class Service:
    """A feature's entry point for routes and commands.

    It names the services that it needs as annotated attributes, such as `_products: Products`, and is given
    them. Commands never call `start`, so until then a service loads its data on first use.
    """

    seeded_as: ClassVar[str | None] = None
    """The name under which databases record that `seed` has run. It is stored, so it must never change."""

    def __init__(self, context: "Context") -> None:
        self.context = context
        self.database = context.database
        self._repeated: list[Job] = []
        for name, kind in get_annotations(type(self)).items():
            if isinstance(kind, type) and issubclass(kind, Service):
                setattr(self, name, context.get(kind))

    def seed(self) -> None:
        """Store demo data, once per database. It runs again if the process died before it returned."""

    def start(self) -> None:
        """Get ready to serve at full speed: load snapshots, and `repeat` background work."""

    def stop(self) -> None:
        """End what `start` began, and interrupt whatever its jobs may be waiting for."""

    def repeat(self, name: str, work: Work, *topics: str, rest_seconds: float = 0) -> Job:
        """Does `work` now, when it says that it is due, and after changes to these topics."""
        job = Job(self.database, name, work, rest_seconds)
        for topic in topics:
            self.context.changes.subscribe(topic, job.wake)
        self._repeated.append(job)
        job.start()
        return job

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            self.start()
            yield
        finally:
            for job in self._repeated:
                job.stop()
            self.stop()
            for job in self._repeated:
                job.join()


ServiceT = TypeVar("ServiceT", bound=Service)


class Context:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.database = Database(settings)
        self.watchdog = (SqliteWatchdog if self.database.is_sqlite else PostgresWatchdog)(self.database)
        try:
            migrate(self.database)
        except DatabaseError as error:
            raise UnavailableError(f"Cannot open the database: {error.orig}") from error
        self.changes = Changes(self.database)
        self.switched_off: set[str] = set()
        """The sections that the shop does not show, such as "news"."""
        self._services: dict[type[Service], Service] = {}
        self._creating = threading.RLock()

    def get(self, kind: type[ServiceT]) -> ServiceT:
        if kind not in self._services:
            with self._creating:
                if kind not in self._services:
                    self._services[kind] = kind(self)
        return cast(ServiceT, self._services[kind])

    def seed(self, *kinds: type[Service]) -> None:
        with self.database.lock("seed"):
            with self.database.read() as connection:
                done = seeded_services(connection)
            for kind in kinds:
                if kind.seeded_as and kind.seeded_as not in done:
                    self.get(kind).seed()
                    with self.database.write() as connection:
                        mark_seeded(connection, kind.seeded_as)

    @contextmanager
    def running(self, *kinds: type[Service]) -> Iterator[None]:
        """Start these services in order, and follow other processes' changes."""
        with ExitStack() as outermost, ExitStack() as stack:
            for kind in kinds:
                stack.enter_context(self.get(kind).running())
            # It ends last, so that a frozen database does not hold up the services' end.
            outermost.enter_context(self.watchdog.watching())
            self.changes.start()
            stack.callback(self.changes.stop)
            yield


@contextmanager
def open_context(*seeded: type[Service], settings: Settings | None = None) -> Iterator[Context]:
    """A migrated database, holding the demo data of the services named if it is new."""
    context = Context(settings or Settings.load())
    try:
        context.seed(*seeded)
        yield context
    except OperationalError as error:
        raise UnavailableError(f"The database failed: {error.orig}") from error
    finally:
        context.database.close()


Task = Callable[[Context, Progress], Any]
"""Picklable, as a module's function or a `partial` of one is. So is its result."""


def in_own_context(settings: Settings, task: Task, progress: Progress) -> Any:
    """What a child process runs, for a task that needs the database."""
    # With the default of 700, over a quarter of a large import goes on collections that find nothing.
    gc.set_threshold(20_000)
    with open_context(settings=settings) as context:
        return task(context, progress)
