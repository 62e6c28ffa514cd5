"""Everything that answers requests about one product, as an immutable value."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.lowering import lower
from pickwell.catalog.model import Product
from pickwell.genesis.network import softened
from pickwell.genesis.prior import Prior
from pickwell.genesis.prior_file import PRIOR_FILE, read_prior
from pickwell.recommend.auto.model import IdScorer, Settings, default_settings
from pickwell.recommend.auto.parts import Descriptions, PartModel, PartScorer
from pickwell.recommend.blend import DEFAULT_PRIOR_WORTH, GENESIS_WORTH, Blend
from pickwell.recommend.kernels import Rows
from pickwell.recommend.network.observations import Observations, Structure
from pickwell.recommend.network.scorer import NetworkScorer
from pickwell.recommend.network.structure import affordable, starting_structure
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import DEFAULT_NEIGHBOURS, Algorithm, ValueScorer
from pickwell.recommend.value_layout import Floats, ValueLayout
from pickwell.recommend.voters import MostPopularChoice, NaiveBayesVoter, WeightedMajorityVoter

VOTERS = {
    "weighted_majority_voter": WeightedMajorityVoter,
    "naive_bayes_voter": NaiveBayesVoter,
    "most_popular_choice": MostPopularChoice,
}
PRIOR_DOUBT = 0.02
"""The prior has zeros, and a shopper may well choose what it rules out."""


class ProductFacts:
    """What follows from a product version alone, worked out when first needed."""

    def __init__(self, product: Product) -> None:
        self.product = product = lower(product)
        self.layout = ValueLayout(
            [attribute.id for attribute in product.attributes],
            [[value.id for value in attribute.values] for attribute in product.attributes],
        )
        self.has_network = PRIOR_FILE in product.documents
        self.descriptions = Descriptions(product, self.layout)

    @cached_property
    def prior(self) -> Prior:
        return read_prior(self.product)

    @cached_property
    def prior_scorer(self) -> NetworkScorer:
        return NetworkScorer(self.layout, Prior(softened(self.prior.network, PRIOR_DOUBT), self.prior.ties))

    @cached_property
    def prior_states(self) -> Rows:
        """On the flat axis: a number for each value's state in the prior, different for each attribute."""
        states = np.concatenate([tie.states for tie in self.prior.ties])
        return states + self.layout.attribute_of * (int(states.max()) + 1)

    @cached_property
    def names(self) -> NDArray[np.object_]:
        """Two rows along the flat axis: ids and labels."""
        values = [value for attribute in self.product.attributes for value in attribute.values]
        return np.array([[value.id for value in values], [value.label for value in values]], object)

    @cached_property
    def prices(self) -> Floats:
        """On the flat axis. An unknown price is NaN."""
        prices = [value.price for attribute in self.product.attributes for value in attribute.values]
        return np.array(prices, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Recommender:
    facts: ProductFacts
    orders: Profiles
    artificial: Profiles
    order_settings: Settings
    artificial_settings: Settings
    structure: Structure | None = None
    """The learned structure of `bayesian_network`, once there is one."""
    parts: PartModel | None = None
    """The second stage of `auto`, once it is fitted."""

    @classmethod
    def empty(cls, facts: ProductFacts) -> "Recommender":
        nobody, defaults = Profiles.empty(facts.layout), default_settings(len(facts.layout.sizes))
        return cls(facts, nobody, nobody, defaults, defaults)

    def with_orders(self, orders: Profiles) -> "Recommender":
        """Keeps the scorer of the artificial profiles, which no order changes."""
        after = replace(self, orders=orders)
        if "_artificial_auto_scorer" in vars(self):
            vars(after)["_artificial_auto_scorer"] = self._artificial_auto_scorer
        return after

    def scorer(self, algorithm: Algorithm = "auto", k: int = DEFAULT_NEIGHBOURS) -> Blend:
        return self._auto_blend if algorithm == "auto" else self._blend(algorithm, k)

    @cached_property
    def _auto_blend(self) -> Blend:
        return self._blend("auto", DEFAULT_NEIGHBOURS)

    def _blend(self, algorithm: Algorithm, k: int) -> Blend:
        real: ValueScorer | None = None
        artificial: ValueScorer | None = None
        if len(self.orders.present):
            if algorithm in VOTERS:
                real = VOTERS[algorithm](self.orders, k)
            elif algorithm == "auto" and self.parts is not None:
                real = PartScorer(self.orders, self.order_settings, self.parts)
            elif algorithm == "auto":
                real = IdScorer(self.orders, self.order_settings)
            else:
                real = self._network_scorer
        if len(self.artificial.present):
            if algorithm in VOTERS:
                artificial = VOTERS[algorithm](self.artificial, k)
            elif algorithm == "auto":
                artificial = self._artificial_auto_scorer
            else:
                artificial = self.facts.prior_scorer
        worth = GENESIS_WORTH if self.facts.has_network else DEFAULT_PRIOR_WORTH
        return Blend(self.orders, real, artificial, worth, self._support if real and artificial else None)

    @cached_property
    def _support(self) -> Floats:
        """The prior tells its states apart and no more, so an order of any part of a state counts."""
        states = self.facts.prior_states
        return np.bincount(states, self.orders.value_counts).astype(float)[states]

    @cached_property
    def _artificial_auto_scorer(self) -> IdScorer:
        return IdScorer(self.artificial, self.artificial_settings)

    def search_start(self) -> tuple[Observations, Structure]:
        cases = Observations.of(self.orders)
        return cases, starting_structure(cases, self.facts.prior)

    @cached_property
    def _network_scorer(self) -> NetworkScorer:
        if self.structure is None:
            cases, structure = self.search_start()
        else:
            cases = Observations.of(self.orders)
            structure = affordable(cases, self.structure)
        return NetworkScorer(self.facts.layout, cases.fitted(structure))
