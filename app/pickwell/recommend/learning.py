"""The slow steps, which the service stores and the evaluation repeats in each fold."""

from dataclasses import replace

import numpy as np

from pickwell.configurator.configurator import Configurator
from pickwell.core.ranking import rank
from pickwell.recommend.auto.fitting import FEWEST_PROFILES, fit_settings
from pickwell.recommend.auto.settings import Settings
from pickwell.recommend.profiles import Profiles

CHECKED_SALES = 20_000
"""So many distinct configurations, the best sellers, are checked against the rules."""
GROWTH = 1.25
ARTIFICIAL_EFFORT = 0.35


def is_due(orders: int, learned_from: int) -> bool:
    """Counts follow every order at once. Settings change slowly, so they wait for a quarter more."""
    return orders >= FEWEST_PROFILES and not learned_from / GROWTH < orders < learned_from * GROWTH


def with_rules_checked(orders: Profiles, configurator: Configurator) -> Profiles:
    rows = rank(orders.weights, CHECKED_SALES, allowed=~orders.discontinued)
    valid = configurator.completable(orders.codes(rows).astype(np.int32), ignore_stock=True)
    return replace(orders, broken=np.sort(orders.keys[rows[~valid]]))


def fit_artificial(profiles: Profiles) -> Settings:
    """With less effort than orders get, as this is part of every import and reseeding."""
    return fit_settings(profiles, ARTIFICIAL_EFFORT)
