"""Everything that answers requests about one product, as an immutable value."""

from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pickwell.base.arrays import Mask
from pickwell.catalog.facets import Bundle, Facets
from pickwell.catalog.index import Choices
from pickwell.catalog.model import NONE_ID, Product
from pickwell.catalog.rulebook import Rulebook
from pickwell.catalog.surcharges import Surcharges
from pickwell.core.ranking import rank
from pickwell.genesis.network import softened
from pickwell.genesis.prior import Prior
from pickwell.genesis.prior_file import PRIOR_FILE, read_prior
from pickwell.recommend.auto.model import IdScorer, Settings, default_settings
from pickwell.recommend.auto.parts import Descriptions, PartModel, PartScorer
from pickwell.recommend.blend import DEFAULT_PRIOR_WORTH, GENESIS_WORTH, Blend
from pickwell.recommend.evidence import FEWEST_QUOTED
from pickwell.recommend.kernels import Rows
from pickwell.recommend.menu import Menu
from pickwell.recommend.network.observations import Observations, Structure
from pickwell.recommend.network.scorer import NetworkScorer
from pickwell.recommend.network.structure import affordable, starting_structure
from pickwell.recommend.profiles import Profiles, thin
from pickwell.recommend.questions import DEFAULT_NEIGHBOURS, Algorithm, ValueScorer
from pickwell.recommend.value_layout import Codes, Floats, ValueLayout
from pickwell.recommend.voters import MostPopularChoice, NaiveBayesVoter, WeightedMajorityVoter

VOTERS = {
    "weighted_majority_voter": WeightedMajorityVoter,
    "naive_bayes_voter": NaiveBayesVoter,
    "most_popular_choice": MostPopularChoice,
}
COUNTS_TRIED = 12
PRIOR_DOUBT = 0.02
"""The prior has zeros, and a shopper may well choose what it rules out."""


class ProductFacts:
    """What follows from a product version alone, worked out when first needed."""

    def __init__(self, product: Product) -> None:
        self.facets = Facets(product)
        self.product = product = self.facets.product
        """Its attributes are the facets, as are those of the profiles and scorers."""
        self.layout = ValueLayout(
            [attribute.id for attribute in product.attributes],
            [[value.id for value in attribute.values] for attribute in product.attributes],
            self.facets,
        )
        self.has_network = PRIOR_FILE in product.documents
        self.descriptions = Descriptions(product.attributes[: self.facets.leading], self.layout)

    @cached_property
    def prior(self) -> Prior:
        return read_prior(self.facets.lowered)

    @cached_property
    def menu(self) -> Menu:
        return Menu(self.facets, self.prior, self.prices)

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

    def charges(self, codes: Codes) -> Floats:
        """Their sum for each row of codes. One that a row leaves unknown counts at its mean."""
        total = np.zeros(len(codes))
        if self.facets.lowered.charges and len(codes):
            rulebook, builds = self._rulebook, self.facets.placed(codes.astype(np.int32))
            for charge in rulebook.charges:
                read = {variable: builds[:, variable] for variable in rulebook.scope(charge.expression)}
                amounts = rulebook.evaluator.grid(charge.expression, read)
                if (is_known := np.isfinite(amounts)).any():
                    total += np.where(is_known, amounts, amounts[is_known].mean())
        return total

    @cached_property
    def charged(self) -> Surcharges | None:
        return Surcharges(self.facets, self._rulebook) if self.facets.lowered.charges else None

    @cached_property
    def surcharges(self) -> Floats:
        """By offer of the menu: what it usually adds through charges."""
        menu, charged = self.menu, self.charged
        if charged is None:
            return np.zeros(menu.layout.values)
        return np.concatenate([*(charged.usual(f, *menu.of(f)) for f in range(self.facets.leading)), []])

    @cached_property
    def _rulebook(self) -> Rulebook:
        return Rulebook(replace(self.facets.lowered, rules=()))

    @cached_property
    def numbers(self) -> tuple[Mask, Mask]:
        """On the flat axis: the values of numbers other than "none" and the default; and the odd ones."""
        facets, (is_measure, is_odd) = self.facets, np.zeros((2, self.layout.values), np.bool_)
        for facet in facets.numbers:
            own = self.layout.span(facet)
            is_odd[own] = ~facets.round_numbers(facet)
            is_measure[own] = (self.names[0, own] != NONE_ID) & (
                np.arange(self.layout.sizes[facet]) != facets.defaults[facet]
            )
        return is_measure, is_odd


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

    @cached_property
    def guessed(self) -> Mask:
        """On the flat axis: the numbers that are nothing but a guess, or some other shopper's own."""
        guessed: Mask = self.facts.numbers[0] & (self.orders.value_counts < FEWEST_QUOTED)
        return guessed

    def guesses(self, build: Choices, judged: Container[int]) -> list[str]:
        """The numbers of which the solver's build has a `guessed` value, unless a merit chose it."""
        facets, layout = self.facts.facets, self.facts.layout
        return [
            layout.attribute_ids[facet]
            for facet in facets.numbers
            if facet not in judged and self.guessed[layout.starts[facet] + build[facets.variables[facet]]]
        ]

    def likely_counts(self, bundle: Bundle, parts: Rows) -> Rows:
        """For each of a bundle's values, the counts worth trying: first those in which it was ordered."""
        orders, amount = self.orders, bundle.amounts[0]
        chances = self.facts.prior.ties[amount].shares + orders.value_counts[orders.layout.span(amount)]
        chances[bundle.counts] += 1e-9 / bundle.counts
        counts = 1 + rank(chances[1:], COUNTS_TRIED, allowed=chances[1:] > 0)
        votes = np.zeros((len(bundle.source.values), len(chances)))
        rows, weights = thin(np.arange(len(orders)), orders.weights / orders.unit)
        value, count = orders.codes(rows)[:, [bundle.kinds[0], amount]].T
        known = (value >= bundle.first_part) & (count > 0)
        np.add.at(votes, (value[known] - bundle.first_part, count[known]), weights[known])
        keys = votes[parts][:, counts] + chances[counts] / chances.sum()
        return counts[np.argsort(-keys, axis=1, kind="stable")]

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
