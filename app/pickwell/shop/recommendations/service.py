"""Recommendations for configurable products, from one snapshot in memory for each."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import numpy as np
from sqlalchemy import Connection

from pickwell.base.children import Children
from pickwell.base.context import Context, Service
from pickwell.base.errors import ConflictError
from pickwell.base.jobs import Job
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.genesis import inference
from pickwell.recommend.auto.fitting import fit_settings
from pickwell.recommend.auto.model import IdScorer, default_settings
from pickwell.recommend.auto.parts import fit_parts
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.engine import Engine
from pickwell.recommend.evidence import pooled_remainders
from pickwell.recommend.network.structure import search_structure
from pickwell.recommend.profiles import Profiles, thin
from pickwell.recommend.questions import Algorithm, Questions
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.training import fit_artificial, with_rules_checked
from pickwell.recommend.value_layout import ValueLayout
from pickwell.shop.products import service as catalog
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.shop.recommendations import storage as stored
from pickwell.shop.recommendations.records import BatchRecord, FitRecord, StructureRecord, encode
from pickwell.shop.recommendations.snapshot import (
    ARTIFICIAL,
    ARTIFICIAL_FIT,
    ORDER_FIT,
    STRUCTURE,
    SalesPiece,
    Snapshot,
)

TOPIC = "profiles:"
SEARCH_NICENESS = 10
REHEARSAL_WORK = 1_000_000


@dataclass(frozen=True, slots=True)
class ProfileCounts:
    real: int
    artificial: int


@dataclass(frozen=True, slots=True)
class PreparedProfiles:
    count: int
    parts: Mapping[str, bytes]


class Recommendations(Service):
    _products: Products

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._snapshots: dict[str, Snapshot] = {}
        self._locks: dict[str, threading.Lock] = {}
        self._rehearsed: dict[str, int] = {}
        self._learner: Job | None = None
        self._to_learn: set[tuple[Callable[[str], None], str]] = set()
        self._searcher = Children(niceness=SEARCH_NICENESS)
        context.changes.subscribe(TOPIC, self._profiles_changed)
        context.changes.subscribe(catalog.TOPIC, self._product_changed)

    def start(self) -> None:
        self._learner = self.repeat("learning from orders", self._learn_next)
        for name in self._products.names():
            self._load(live := self._products.get(name))
            self._rehearse(live)
        _warm_up()

    def stop(self) -> None:
        self._searcher.stop()

    def engine(self, name: str) -> Engine:
        """The product as it is on sale now. Cheap, so that each request makes its own."""
        live = self._products.get(name)
        return Engine(live.configurator, live.index, partial(self.recommender, live), live.version)

    def add_sales(self, connection: Connection, name: str, sales: Sequence[SalesPiece]) -> None:
        """Like every write here, this commits with the caller's transaction and then counts at once."""
        revision = self.context.changes.announce(connection, TOPIC + name)
        for number, piece in enumerate(sales):
            stored.add_sales(connection, name, revision, number, *piece)

    def withdraw_sales(self, connection: Connection, name: str, sales: Sequence[SalesPiece]) -> None:
        """Takes back sales, given with the selections and dates that they were added with."""
        self.add_sales(connection, name, [piece._replace(sales=-piece.sales) for piece in sales])

    @staticmethod
    def prepare_artificial(batch: ConfigurationBatch) -> PreparedProfiles:
        """The slow part of `replace_artificial`, to be done before the transaction."""
        record = BatchRecord.of(batch)
        # The record names only the values in use, which spares hashing a whole catalogue.
        settings = fit_artificial(
            Profiles.of(ValueLayout(batch.attributes, batch.vocabularies), record.batch())
        )
        fit = FitRecord.of(batch.attributes, settings, len(batch))
        return PreparedProfiles(len(batch), {ARTIFICIAL: encode(record), ARTIFICIAL_FIT: encode(fit)})

    def replace_artificial(self, connection: Connection, name: str, profiles: PreparedProfiles) -> None:
        revision = self.context.changes.announce(connection, TOPIC + name)
        for part, data in profiles.parts.items():
            stored.write_part(connection, name, part, revision, profiles.count, data)

    def stored_counts(self, connection: Connection, name: str) -> ProfileCounts:
        real = stored.summarise_sales(connection, name)[0]
        return ProfileCounts(real, stored.profiles_in_part(connection, name, ARTIFICIAL))

    def counts(self, name: str) -> ProfileCounts:
        recommender = self.recommender(self._products.get(name))
        return ProfileCounts(recommender.orders.total, recommender.artificial.total)

    def distributions(self, name: str) -> dict[str, dict[str, ProfileCounts]]:
        """How many profiles hold each value that any holds, by attribute id and value id."""
        recommender = self.recommender(self._products.get(name))
        layout, pools = recommender.facts.layout, (recommender.orders, recommender.artificial)
        counts = np.array([pool.value_counts for pool in pools], int).T
        found = {}
        for attribute, (id_, ids) in enumerate(zip(layout.attribute_ids, layout.value_ids, strict=True)):
            own = counts[layout.span(attribute)]
            found[id_] = {
                ids[v]: ProfileCounts(*own[v].tolist()) for v in np.flatnonzero(own.any(axis=1)).tolist()
            }
        return found

    def learn(self, name: str) -> None:
        """Fits `auto` if the orders or the product have changed enough. A server does so by itself."""
        with self.database.lock(f"fit:{name}"):
            live = self._products.get(name)
            snapshot = self._load(live, may_learn=False)
            if snapshot.needs_fit():
                orders = with_rules_checked(snapshot.recommender.orders, live.configurator)
                settings = fit_settings(orders)
                parts = fit_parts(snapshot.recommender.facts.descriptions, orders, settings)
                fit = FitRecord.of(snapshot.recommender.facts.layout.attribute_ids, settings, orders.total)
                fit.sample, fit.part_weights = BatchRecord.of(parts.sample), parts.weights
                fit.version, fit.broken_keys = live.version, orders.broken.astype("<u8").tobytes()
                self._store_part(name, ORDER_FIT, orders.total, encode(fit))

    def _learn_structure(self, name: str) -> None:
        live = self._products.get(name)
        snapshot = self._load(live, may_learn=False)
        if snapshot.needs_search():
            structure = self._searcher.run(search_structure, *snapshot.recommender.search_start())
            orders = snapshot.recommender.orders.total
            record = StructureRecord.of(snapshot.recommender.facts.layout.attribute_ids, structure, orders)
            self._store_part(name, STRUCTURE, orders, encode(record))

    def _learn_soon(self, learn: Callable[[str], None], name: str) -> None:
        if self._learner is not None:
            self._to_learn.add((learn, name))
            self._learner.wake()

    def _learn_next(self, now: datetime) -> datetime | None:
        if self._to_learn:
            learn, name = self._to_learn.pop()
            learn(name)
        return now if self._to_learn else None

    def _store_part(self, name: str, part: str, profiles: int, data: bytes) -> None:
        with self.database.write() as connection:
            revision = self.context.changes.announce(connection, TOPIC + name)
            stored.write_part(connection, name, part, revision, profiles, data)

    def recommender(self, live: LiveProduct, algorithm: Algorithm = "auto") -> Recommender:
        snapshot = self._snapshots.get(live.name)
        if snapshot is None or snapshot.version != live.version:
            snapshot = self._load(live)
        # The search is costly and most shops never use its result, so it waits to be asked for.
        if algorithm == "bayesian_network" and snapshot.needs_search():
            self._learn_soon(self._learn_structure, live.name)
        return snapshot.recommender

    def _profiles_changed(self, topic: str) -> None:
        name = topic.removeprefix(TOPIC)
        if (self._learner is not None or name in self._snapshots) and (live := self._products.find(name)):
            self._load(live)

    def _product_changed(self, topic: str) -> None:
        if self._learner is not None and (live := self._products.find(topic.removeprefix(catalog.TOPIC))):
            self.recommender(live)
            self._rehearse(live)

    def _rehearse(self, live: LiveProduct) -> None:
        """A version's first advice sets up merits and beliefs, which for long lists outlasts a deadline."""
        if live.product.merits and self._rehearsed.get(live.name) != live.version:
            self._rehearsed[live.name] = live.version
            with suppress(ConflictError, DeadlineError):
                self.engine(live.name).recommend_configurations(n=1, deadline=Deadline(REHEARSAL_WORK))

    def _load(self, live: LiveProduct, *, may_learn: bool = True) -> Snapshot:
        with self._locks.setdefault(live.name, threading.Lock()):
            newest = snapshot = self._snapshots.get(live.name)
            if snapshot is None or snapshot.version != live.version:
                snapshot = Snapshot.start(live, snapshot)
            with self.database.read() as connection:
                snapshot = snapshot.updated(connection, live.name)
            snapshot.recommender.scorer()  # Builds the default scorer now, and not in a request.
            if newest is None or newest.version <= live.version:
                self._snapshots[live.name] = snapshot
            elif newest.revision < snapshot.revision:
                # A caller that held on to an older version must not leave the newest behind.
                with self.database.read() as connection:
                    self._snapshots[live.name] = newest.updated(connection, live.name)
        if may_learn and snapshot.needs_fit():
            self._learn_soon(self.learn, live.name)
        return snapshot


def _warm_up() -> None:
    """Compiles the kernels, or loads them from numba's cache."""
    inference.warm_up()
    batch = ConfigurationBatch.from_selections([{"attribute": "value"}])
    profiles = Profiles.of(ValueLayout(batch.attributes, batch.vocabularies), batch)
    IdScorer(profiles, default_settings(1)).score(Questions.about(np.zeros(1, np.int32), profiles.present))
    profiles.matching(np.zeros(1, dtype=np.int32))
    pooled_remainders(profiles.layout, profiles.value_counts)
    thin(np.zeros(3, dtype=np.int64), profiles.counts, limit=2)
