"""Cross-validation: each fold is predicted by recommenders that have learned only from the others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final, Literal, NamedTuple

import numpy as np

from pickwell.base.errors import InvalidInputError
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import Product, Value
from pickwell.catalog.stock import without_stock
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.faceted import Faceted
from pickwell.evaluation.configurations.protocol import Outcomes, Result, replay
from pickwell.recommend.batch import MISSING, ConfigurationBatch, units_in
from pickwell.recommend.faceting import by_facet
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import DEFAULT_NEIGHBOURS, Algorithm, Questions, ValueScorer
from pickwell.recommend.recommender import ProductFacts, Recommender
from pickwell.recommend.training import artificial_profiles, with_artificial, with_sales, with_structure
from pickwell.recommend.value_layout import Floats

Method = Algorithm | Literal["best_sellers"]
BEST_SELLERS: Final = "best_sellers"


@dataclass(frozen=True)
class BestSellers:
    """The baseline: each value's share of the sales, whatever is selected."""

    orders: Profiles

    def score(self, questions: Questions) -> Floats:
        return np.tile(self.orders.layout.shares(self.orders.value_counts), (len(questions.targets), 1))


class Entrant(NamedTuple):
    algorithm: Method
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
            named = () if attribute.number else columns[attribute.id][0]
            if attribute.quantity:
                named = list({id_: None for cell in named for id_ in units_in(cell)})
            others = [Value(id_, id_) for id_ in named if id_ not in known]
            attributes.append(
                replace(attribute, values=(*attribute.values, *others), show_if=attribute.show_if and "true")
            )
    return replace(
        product, attributes=tuple(attributes), rules=(), tables=(), charges=(), computed=(), performance=None
    )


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
                scorers = dict(self._scorers(fold, entrants))
                random = np.random.default_rng([self.seed, fold, 1])
                solver = Faceted(self._configurator, self._facts.facets) if self.constrained else None
                sample, layout = sales[:sales_per_fold], self._facts.layout
                replay(scorers, outcomes, fold, sample, layout, solver, random, advance)
        return {entrant: outcomes[entrant].result() for entrant in entrants if entrant in outcomes}

    def replayed(self, sales_per_fold: int | None = None) -> int:
        return sum(len(sales[:sales_per_fold]) for sales in self._test_sales)

    def _scorers(self, fold: int, entrants: Sequence[Entrant]) -> Iterator[tuple[Entrant, ValueScorer]]:
        sales = ConfigurationBatch.concatenate([other for n, other in enumerate(self.folds) if n != fold])
        shuffled = np.random.default_rng([self.seed, fold, 2]).permutation(len(sales))
        for size in dict.fromkeys(entrant.orders for entrant in entrants):
            alike = [entrant for entrant in entrants if entrant.orders == size]
            recommender = self._learned(sales.take(shuffled[:size]), {entrant.algorithm for entrant in alike})
            for entrant in alike:
                if entrant.algorithm == BEST_SELLERS:
                    yield entrant, BestSellers(recommender.orders)
                else:
                    served = self._seeded(recommender) if entrant.genesis else recommender
                    yield entrant, served.scorer(entrant.algorithm, self.k)

    def _learned(self, sales: ConfigurationBatch, algorithms: set[Method]) -> Recommender:
        rules = self._configurator if self.constrained else None
        recommender = with_sales(Recommender.empty(self._facts), sales, rules, fit="auto" in algorithms)
        return with_structure(recommender) if "bayesian_network" in algorithms else recommender

    def _seeded(self, recommender: Recommender) -> Recommender:
        genesis = self._genesis
        return replace(
            recommender, artificial=genesis.artificial, artificial_settings=genesis.artificial_settings
        )

    @cached_property
    def _genesis(self) -> Recommender:
        batch = artificial_profiles(self._configurator, seed=self.seed)
        return with_artificial(Recommender.empty(self._facts), batch)

    @cached_property
    def _configurator(self) -> Configurator:
        # Today's stock says nothing about what a past shopper could choose.
        return Configurator(without_stock(self.product))

    @cached_property
    def _facts(self) -> ProductFacts:
        if self.constrained:
            return ProductFacts(self.product)
        return ProductFacts(without_rules(self.product, ConfigurationBatch.concatenate(self.folds)))

    @cached_property
    def _test_sales(self) -> list[Choices]:
        """For each fold, the sales to replay, in random order."""
        facets, layout, found = self._facts.facets, self._facts.layout, []
        for fold, written in enumerate(self.folds):
            batch = by_facet(facets, written)
            sales = batch.recode(layout.attribute_ids, layout.value_positions).astype(np.int32)
            if self.constrained:
                sales = sales[(sales != OPEN).sum(axis=1) == (batch.codes != MISSING).sum(axis=1)]
                sales = sales[self._configurator.completable(facets.placed(sales, closed=False))]
            found.append(np.random.default_rng([self.seed, fold, 0]).permutation(sales))
        return found
