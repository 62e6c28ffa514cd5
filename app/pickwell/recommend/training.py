"""The slow steps, which a shop stores, and which scripts and evaluations take in memory."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from pickwell.base.progress import Progress, silent
from pickwell.catalog.facets import Facets
from pickwell.configurator.configurator import Configurator
from pickwell.core.ranking import rank
from pickwell.genesis.sampler import DEFAULT_PROFILES, DEFAULT_SEED
from pickwell.genesis.seeding import profiles_for
from pickwell.recommend.auto.fitting import FEWEST_PROFILES, fit_settings
from pickwell.recommend.auto.model import WIDEST, Settings, default_settings
from pickwell.recommend.auto.parts import fit_parts
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.faceting import batch_of
from pickwell.recommend.network.structure import search_structure
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.recency import known_days, present_for, recency_weights
from pickwell.recommend.recommender import Recommender

CHECKED_SALES = 20_000
"""So many distinct configurations, the best sellers, are checked against the rules."""
GROWTH = 1.25
ARTIFICIAL_EFFORT = 0.35


def is_due(orders: int, learned_from: int) -> bool:
    """Counts follow every order at once. Settings change slowly, so they wait for a quarter more."""
    return orders >= FEWEST_PROFILES and not learned_from / GROWTH < orders < learned_from * GROWTH


def with_rules_checked(orders: Profiles, configurator: Configurator) -> Profiles:
    rows = rank(orders.weights, CHECKED_SALES, allowed=~orders.discontinued)
    assert orders.layout.facets is not None
    valid = configurator.completable(
        orders.layout.facets.placed(orders.codes(rows), closed=False), ignore_stock=True
    )
    return replace(orders, broken=np.sort(orders.keys[rows[~valid]]))


def fit_artificial(profiles: Profiles) -> Settings:
    """With less effort than orders get, as this is part of every import and reseeding."""
    if (attributes := len(profiles.layout.sizes)) > WIDEST:
        # The few steps that a fit could afford would hardly move them.
        return default_settings(attributes)
    return fit_settings(profiles, ARTIFICIAL_EFFORT)


def artificial_profiles(
    configurator: Configurator,
    count: int = DEFAULT_PROFILES,
    seed: int = DEFAULT_SEED,
    progress: Progress = silent,
) -> ConfigurationBatch:
    builds = profiles_for(configurator, count, seed, progress)
    return batch_of(Facets(configurator.product), builds)


def with_artificial(recommender: Recommender, batch: ConfigurationBatch) -> Recommender:
    profiles = Profiles.of(recommender.facts.layout, batch)
    return replace(recommender, artificial=profiles, artificial_settings=fit_artificial(profiles))


def with_sales(
    recommender: Recommender, sales: ConfigurationBatch, rules: Configurator | None, *, fit: bool = True
) -> Recommender:
    """What a server holds once it has learned from these sales. Only `auto` needs the `fit`."""
    if not len(sales):
        return recommender
    days = known_days(sales.days(), datetime.now(UTC).date())
    weights = recency_weights(days, present_for(days.max().item()))
    orders = recommender.orders.added(sales, np.ones(len(sales)), weights)
    if not is_due(orders.total, 0):
        return replace(recommender, orders=orders)
    if rules is not None:
        orders = with_rules_checked(orders, rules)
    if not fit:
        return replace(recommender, orders=orders)
    settings, descriptions = fit_settings(orders), recommender.facts.descriptions
    parts = descriptions.model(fit_parts(descriptions, orders, settings))
    return replace(recommender, orders=orders, order_settings=settings, parts=parts)


def with_structure(recommender: Recommender) -> Recommender:
    """With the structure of `bayesian_network` searched, if there are orders enough."""
    if not is_due(recommender.orders.total, 0):
        return recommender
    return replace(recommender, structure=search_structure(*recommender.search_start()))
