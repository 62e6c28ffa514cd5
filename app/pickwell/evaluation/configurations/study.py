"""Cross-validation: each fold is predicted by recommenders that have learned only from the others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pickwell.base.errors import InvalidInputError
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import Product, Value
from pickwell.configurator.configurator import Configurator
from pickwell.evaluation.configurations.protocol import Outcomes, Result, replay
from pickwell.genesis.sampler import DEFAULT_PROFILES, sample_profiles
from pickwell.recommend.auto.fitting import fit_settings
from pickwell.recommend.batch import MISSING, ConfigurationBatch
from pickwell.recommend.learning import fit_artificial, is_due, with_rules_checked
from pickwell.recommend.network.search import search_structure
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import DEFAULT_NEIGHBOURS, Algorithm
from pickwell.recommend.recency import known_days, present_for, recency_weights
from pickwell.recommend.recommender import ProductFacts, Recommender


class Entrant(NamedTuple):
    algorithm: Algorithm
    orders: int | None = None
    """How many of the training sales it may learn from; by default, all."""
    genesis: bool = False


def split_into_folds(files: Sequence[ConfigurationBatch], count: int, seed: int) -> list[ConfigurationBatch]:
    """Each of several files is a fold; a single one is split at random."""
    folds = [file for file in files if len(file)]
    if len(folds) == 1:
        rows = np.random.default_rng(seed).permutation(len(folds[0]))
        folds = [folds[0].take(part) for part in np.array_split(rows, min(count, len(rows)))]
    if len(folds) < 2:
        raise InvalidInputError(
            "An evaluation needs at least two sales: one to learn from, and one to predict."
        )
    return folds


def without_rules(product: Product, sales: ConfigurationBatch) -> Product:
    """The attributes that the sales have, with every value that they name."""
    columns = dict(zip(sales.attributes, zip(sales.vocabularies, sales.codes.T, strict=True), strict=True))
    attributes = []
    for attribute in product.attributes:
        if attribute.id in columns and (columns[attribute.id][1] != MISSING).any():
            known = {value.id for value in attribute.values}
            others = [Value(id_, id_) for id_ in columns[attribute.id][0] if id_ not in known]
            attributes.append(replace(attribute, values=(*attribute.values, *others)))
    return replace(product, attributes=tuple(attributes), rules=(), tables=(), computed=(), performance=None)


def _restocked(product: Product) -> Product:
    """Today's stock says nothing about what a past shopper could choose."""
    attributes = [
        replace(attribute, values=tuple(replace(value, stock=None) for value in attribute.values))
        for attribute in product.attributes
    ]
    return replace(product, attributes=tuple(attributes))


@dataclass
class Study:
    product: Product
    folds: Sequence[ConfigurationBatch]
    constrained: bool
    k: int = DEFAULT_NEIGHBOURS
    seed: int = 0

    def run(
        self,
        entrants: Sequence[Entrant],
        sales_per_fold: int | None = None,
        advance: Callable[[int], None] = lambda _: None,
    ) -> dict[Entrant, Result]:
        """Empty if no sale has a step that counts. `advance` is told of each sale replayed."""
        outcomes: dict[Entrant, Outcomes] = {}
        for fold, sales in enumerate(self._test_sales):
            if len(sales):
                scorers = {
                    entrant: recommender.scorer(entrant.algorithm, self.k)
                    for entrant, recommender in self._trained(fold, entrants)
                }
                random = np.random.default_rng([self.seed, fold, 1])
                configurator = self._configurator if self.constrained else None
                replay(
                    scorers,
                    outcomes,
                    fold,
                    sales[:sales_per_fold],
                    self._facts.layout,
                    configurator,
                    random,
                    advance,
                )
        return {entrant: outcomes[entrant].result() for entrant in entrants if entrant in outcomes}

    def replayed(self, sales_per_fold: int | None = None) -> int:
        return sum(len(sales[:sales_per_fold]) for sales in self._test_sales)

    def _trained(self, fold: int, entrants: Sequence[Entrant]) -> Iterator[tuple[Entrant, Recommender]]:
        sales = ConfigurationBatch.concatenate([other for n, other in enumerate(self.folds) if n != fold])
        shuffled = np.random.default_rng([self.seed, fold, 2]).permutation(len(sales))
        for size in dict.fromkeys(entrant.orders for entrant in entrants):
            alike = [entrant for entrant in entrants if entrant.orders == size]
            recommender = self._learned(sales.take(shuffled[:size]), {entrant.algorithm for entrant in alike})
            for entrant in alike:
                yield entrant, self._seeded(recommender) if entrant.genesis else recommender

    def _learned(self, sales: ConfigurationBatch, algorithms: set[Algorithm]) -> Recommender:
        """What a server holds once it has learned from these sales."""
        recommender = Recommender.empty(self._facts)
        if not len(sales):
            return recommender
        days = known_days(sales.days(), datetime.now(UTC).date())
        weights = recency_weights(days, present_for(days.max().item()))
        orders = recommender.orders.added(sales, np.ones(len(sales)), weights)
        if not is_due(orders.total, 0):
            return replace(recommender, orders=orders)
        if self.constrained:
            orders = with_rules_checked(orders, self._configurator)
        recommender = replace(recommender, orders=orders)
        if "auto" in algorithms:
            recommender = replace(recommender, order_settings=fit_settings(orders))
        if "bayesian_network" in algorithms:
            recommender = replace(recommender, structure=search_structure(*recommender.search_start()))
        return recommender

    def _seeded(self, recommender: Recommender) -> Recommender:
        genesis = self._genesis
        return replace(
            recommender, artificial=genesis.artificial, artificial_settings=genesis.artificial_settings
        )

    @cached_property
    def _genesis(self) -> Recommender:
        facts = ProductFacts(self.product)
        builds = sample_profiles(self._configurator, facts.prior, DEFAULT_PROFILES, self.seed)
        batch = ConfigurationBatch(facts.layout.attribute_ids, facts.layout.value_ids, builds)
        profiles = Profiles.of(self._facts.layout, batch)
        return replace(
            Recommender.empty(self._facts), artificial=profiles, artificial_settings=fit_artificial(profiles)
        )

    @cached_property
    def _configurator(self) -> Configurator:
        return Configurator(_restocked(self.product))

    @cached_property
    def _facts(self) -> ProductFacts:
        if self.constrained:
            return ProductFacts(self.product)
        return ProductFacts(without_rules(self.product, ConfigurationBatch.concatenate(self.folds)))

    @cached_property
    def _test_sales(self) -> list[Choices]:
        """For each fold, the sales to replay, in random order."""
        layout, found = self._facts.layout, []
        for fold, batch in enumerate(self.folds):
            sales = batch.recode(layout.attribute_ids, layout.value_positions).astype(np.int32)
            if self.constrained:
                sales = sales[(sales != OPEN).sum(axis=1) == (batch.codes != MISSING).sum(axis=1)]
                sales = sales[self._configurator.completable(sales)]
            found.append(np.random.default_rng([self.seed, fold, 0]).permutation(sales))
        return found
