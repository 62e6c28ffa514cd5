"""Artificial profiles for a product that is being published, or soon afterwards if they take too long."""

import logging
import threading
from datetime import datetime
from functools import cache
from math import inf
from time import thread_time

from sqlalchemy import Connection, select

from pickwell.base.context import Context, Service
from pickwell.base.errors import ConflictError
from pickwell.configurator.deadline import DeadlineError
from pickwell.recommend.training import artificial_profiles
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.shop.recommendations.service import TOPIC, PreparedProfiles, Recommendations
from pickwell.shop.recommendations.snapshot import ARTIFICIAL
from pickwell.shop.recommendations.storage import recommender_parts, write_part

PUBLISHING_SECONDS = 10.0
"""Of the processor's time, so that a busy machine gives the same result as an idle one."""
OWED = "artificial_owed"
"""A part without data. While it is newer than the artificial profiles, so many are still to be sampled."""

logger = logging.getLogger(__name__)


class _InterruptedError(Exception):
    pass


class Sampling(Service):
    _products: Products
    _recommendations: Recommendations

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._stopping = threading.Event()

    def start(self) -> None:
        self.repeat("sampling profiles", self._catch_up, TOPIC)

    def stop(self) -> None:
        self._stopping.set()

    def for_publishing(self, live: LiveProduct, count: int) -> PreparedProfiles | int:
        """For `store`: the profiles or, if they were not ready in time, how many are owed."""
        try:
            return self._sampled(live, count, PUBLISHING_SECONDS)
        except ConflictError:
            return 0
        except (_InterruptedError, DeadlineError):
            return count

    def store(self, connection: Connection, name: str, profiles: PreparedProfiles | int) -> None:
        """The stored profiles stay until there are new ones."""
        if isinstance(profiles, PreparedProfiles):
            self._recommendations.replace_artificial(connection, name, profiles)
        else:
            revision = self.context.changes.announce(connection, TOPIC + name)
            write_part(connection, name, OWED, revision, profiles, b"")

    def owed(self) -> dict[str, int]:
        """How many profiles each product is waiting for, if any."""
        owed, stored = recommender_parts.alias(), recommender_parts.c
        newer = select(stored.part).where(
            stored.product == owed.c.product, stored.part == ARTIFICIAL, stored.revision > owed.c.revision
        )
        query = select(owed.c.product, owed.c.profiles).where(
            owed.c.part == OWED, owed.c.profiles > 0, ~newer.exists()
        )
        with self.database.read() as connection:
            return dict(connection.execute(query).all())

    def _catch_up(self, now: datetime) -> datetime | None:
        for name, count in self.owed().items():
            self.context.changes.poll()
            if (live := self._products.find(name)) is None:
                continue
            profiles: PreparedProfiles | int = 0
            try:
                profiles = self._sampled(live, count)
            except (ConflictError, DeadlineError) as error:
                logger.warning("%s gets no artificial profiles: %s", name, error.message)
            except _InterruptedError:
                return None
            with self._products.changing(name) as newest:
                # A newer version needs profiles of its own, and a reseeding meanwhile has the last word.
                if newest and newest.version == live.version and name in self.owed():
                    with self.database.write() as connection:
                        self.store(connection, name, profiles)
            return now
        return None

    def _sampled(self, live: LiveProduct, count: int, seconds: float = inf) -> PreparedProfiles:
        started = cache(thread_time)  # At the first report, when the solver has been compiled.

        def check(_share: float) -> None:
            if self._stopping.is_set() or started() + seconds <= thread_time():
                raise _InterruptedError

        batch = artificial_profiles(live.configurator, count, progress=check)
        return self._recommendations.prepare_artificial(batch)
