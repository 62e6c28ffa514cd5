"""Writes profiles to the database, and brings a process's recommender up to date with it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.kernels import Weights
from pickwell.recommend.profiles import PackedRows, Profiles
from pickwell.recommend.recency import aged, known_days, present_for, recency_weights
from pickwell.recommend.recommender import ProductFacts, Recommender
from pickwell.recommend.training import is_due
from pickwell.shop.products.service import LiveProduct
from pickwell.shop.recommendations import storage as stored
from pickwell.shop.recommendations.records import (
    BatchRecord,
    FitRecord,
    StructureRecord,
    decode,
    encode,
    joined_singles,
)

ARTIFICIAL, ARTIFICIAL_FIT, ORDER_FIT, STRUCTURE = "artificial", "artificial_fit", "order_fit", "structure"
PIECE_ROWS = 100_000
JOINED_ORDERS = 10_000
MERGED_ROWS = 500_000


class SalesPiece(NamedTuple):
    sales: int
    newest_day: date
    data: bytes


def pack_sales(batch: ConfigurationBatch, weight: float = 1.0) -> list[SalesPiece]:
    """The stored form. For many sales this is slow, so it should come before the transaction."""
    dated = replace(batch, dates=known_days(batch.days(), datetime.now(UTC).date()))
    pieces = (dated.take(slice(start, start + PIECE_ROWS)) for start in range(0, len(batch), PIECE_ROWS))
    return [
        SalesPiece(len(piece), piece.days().max().item(), encode(BatchRecord.of(piece, weight)))
        for piece in pieces
    ]


@dataclass(frozen=True, eq=False)
class Snapshot:
    version: int
    recommender: Recommender
    revision: int = 0
    present: np.datetime64 | None = None
    fit: FitRecord | None = None
    searched_orders: int = 0
    """How many orders the network's structure was learned from."""

    @classmethod
    def start(cls, live: LiveProduct, previous: "Snapshot | None" = None) -> "Snapshot":
        """For a new product version. The previous profiles carry over if no id has changed."""
        facts = ProductFacts(live.product)
        if previous is not None:
            old, new = previous.recommender.facts.layout, facts.layout
            if (old.attribute_ids, old.value_ids) == (new.attribute_ids, new.value_ids):
                if live.version > previous.version:
                    # They would otherwise hold on to the version that they were loaded with.
                    for profiles in (previous.recommender.orders, previous.recommender.artificial):
                        profiles.layout.facets = facts.facets
                return replace(
                    previous, version=live.version, recommender=replace(previous.recommender, facts=facts)
                )
        return cls(live.version, Recommender.empty(facts))

    def needs_fit(self) -> bool:
        fit = self.fit
        learned_from = fit.profiles if fit and fit.version >= self.version and fit.sample else 0
        return is_due(self.recommender.orders.total, learned_from)

    def needs_search(self) -> bool:
        return is_due(self.recommender.orders.total, self.searched_orders)

    def updated(self, connection: Connection, name: str) -> "Snapshot":
        parts = stored.read_parts(connection, name, self.revision)
        return self._with_sales(connection, name)._with_parts(parts)

    def _with_sales(self, connection: Connection, name: str) -> "Snapshot":
        newest = stored.summarise_sales(connection, name, self.revision)[1]
        if newest is None:
            return self
        orders, revision, present = self.recommender.orders, self.revision, self.present
        if present is None or present_for(newest) > present:
            since, present = present, present_for(newest)
            if since is not None:
                orders = orders.reweighted(aged(orders.weights, orders.counts, since, present))
        waiting: list[PackedRows] = []
        for last, batch, signs, worths in _batches(stored.read_sales(connection, name, revision)):
            if sum(len(piece.keys) for piece in waiting) >= max(MERGED_ROWS, len(orders) // 4):
                orders, waiting = orders.merged(PackedRows.joined(waiting)), []
            weights = signs * recency_weights(batch.days(), present, worths)
            waiting.append(PackedRows.of(orders.layout, batch, signs, weights))
            revision = last
        orders = orders.merged(PackedRows.joined(waiting))
        return replace(
            self, recommender=self.recommender.with_orders(orders), revision=revision, present=present
        )

    def _with_parts(self, parts: dict[str, tuple[int, bytes]]) -> "Snapshot":
        snapshot, recommender = self, self.recommender
        layout = recommender.facts.layout
        for part, (revision, data) in parts.items():
            if part == ARTIFICIAL:
                profiles = Profiles.of(layout, decode(data, type=BatchRecord).batch())
                recommender = replace(recommender, artificial=profiles)
            elif part == ARTIFICIAL_FIT:
                settings = decode(data, type=FitRecord).settings(layout.attribute_ids)
                recommender = replace(recommender, artificial_settings=settings)
            elif part == ORDER_FIT:
                fit = decode(data, type=FitRecord)
                orders = replace(recommender.orders, broken=np.frombuffer(fit.broken_keys, "<u8"))
                settings, part_fit = fit.settings(layout.attribute_ids), fit.parts()
                model = recommender.facts.descriptions.model(part_fit) if part_fit else None
                recommender = replace(recommender, orders=orders, order_settings=settings, parts=model)
                snapshot = replace(snapshot, fit=fit)
            elif part == STRUCTURE:
                learned = decode(data, type=StructureRecord)
                recommender = replace(recommender, structure=learned.structure(layout.attribute_ids))
                snapshot = replace(snapshot, searched_orders=learned.profiles)
            snapshot = replace(snapshot, revision=max(snapshot.revision, revision))
        return replace(snapshot, recommender=recommender) if parts else self


def _batches(
    rows: Iterator[tuple[int, int, bytes]],
) -> Iterator[tuple[int, ConfigurationBatch, Weights, Weights]]:
    """Last revision, sales, signs and weights, with runs of single orders joined."""
    for single, run in groupby(rows, key=lambda row: abs(row[1]) == 1):
        while group := list(islice(run, JOINED_ORDERS if single else 1)):
            records = [decode(data, type=BatchRecord) for _, _, data in group]
            batch = joined_singles(records) if single else records[0].batch()
            signs, weights = np.sign([float(row[1]) for row in group]), [record.weight for record in records]
            yield group[-1][0], batch, np.resize(signs, len(batch)), np.resize(weights, len(batch))
