"""Artificial profiles for a product that is being published, or soon afterwards if they take too long."""

import logging
from datetime import datetime
from functools import partial
from math import inf
from time import thread_time

from sqlalchemy import Connection, select

from pickwell.base.children import Children
from pickwell.base.context import Context, Service, in_own_context
from pickwell.base.errors import ConflictError
from pickwell.base.progress import Progress, silent
from pickwell.configurator import solver
from pickwell.configurator.deadline import DeadlineError
from pickwell.genesis import inference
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
        self._child = Children()

    def start(self) -> None:
        self.repeat("sampling profiles", self._catch_up, TOPIC)

    def stop(self) -> None:
        self._child.stop()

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
        """In a child, as a large catalogue would keep the GIL from requests and from the help's index."""
        for name, count in self.owed().items():
            task = partial(_settle, name, count)
            if cause := self._child.run(in_own_context, self.context.settings, task, silent):
                logger.warning("%s gets no artificial profiles: %s", name, cause)
            self.context.changes.poll()
            return now
        return None

    def settle(self, name: str, count: int) -> str | None:
        """Stores the profiles that are owed, however long they take. Gives the cause if there are none."""
        if (live := self._products.find(name)) is None:
            return None
        profiles: PreparedProfiles | int
        try:
            profiles, cause = self._sampled(live, count), None
        except (ConflictError, DeadlineError) as error:
            profiles, cause = 0, error.message
        with self._products.changing(name) as newest:
            # A newer version needs profiles of its own, and a reseeding meanwhile has the last word.
            if newest and newest.version == live.version and name in self.owed():
                with self.database.write() as connection:
                    self.store(connection, name, profiles)
        return cause

    def _sampled(self, live: LiveProduct, count: int, seconds: float = inf) -> PreparedProfiles:
        # Compiling is not on the clock.
        solver.warm_up()
        inference.warm_up()
        deadline = thread_time() + seconds

        def check(_share: float) -> None:
            if deadline <= thread_time():
                raise _InterruptedError

        batch = artificial_profiles(live.configurator, count, progress=check)
        return self._recommendations.prepare_artificial(batch)


def _settle(name: str, count: int, context: Context, _: Progress) -> str | None:
    return context.get(Sampling).settle(name, count)
