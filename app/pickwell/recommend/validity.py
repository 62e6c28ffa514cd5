"""What the configurator allows, as a factor on each value's score."""

import numpy as np

from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import NONE_ID
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.kernels.exploring import INCOMPATIBLE, VALID
from pickwell.core.ranking import artificial_share
from pickwell.recommend.kernels import Rows
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.value_layout import Floats, ValueLayout

UNCONFIRMED = 0.02
"""The factor for a valid part whose fit cannot be checked, because a spec is missing."""
DOUBT_WORTH = 10.0
"""That doubt counts as this many orders."""


def fit_factors(
    configurator: Configurator,
    layout: ValueLayout,
    choices: Choices,
    attributes: Rows,
    budget: int | None = None,
    deadline: Deadline | None = None,
    hopeful: bool = False,
) -> Floats:
    """On the flat axis: 1 for a confirmed fit, 0 for what is not valid. No attribute is all 0.

    What the deadline leaves undecided counts as valid only if `hopeful`.
    """
    asked = attributes.tolist()
    if not asked and not configurator.is_valid(choices, budget=budget, deadline=deadline):
        raise configurator.refusal(choices, budget, deadline)
    verdicts = configurator.valid_values(choices, asked, budget=budget, deadline=deadline)
    allowed = verdicts.verdicts != INCOMPATIBLE if hopeful else verdicts.verdicts == VALID
    factors: Floats = allowed.astype(np.float64)
    lost = attributes[layout.totals(factors)[attributes] == 0].tolist()
    if lost:
        if verdicts.undecided[lost[0]].any():
            raise DeadlineError
        others = choices.copy()
        others[lost[0]] = OPEN
        raise configurator.refusal(others, budget, deadline)
    listed = configurator.product.attributes
    # What a shopper needs is no less likely because a part lacks a spec.
    if doubtful := sorted(a for a in configurator.lacking_specs.intersection(asked) if listed[a].category):
        confirmed = configurator.confirmed_values(choices, doubtful, budget=budget, deadline=deadline)
        for attribute in doubtful:
            own = factors[layout.span(attribute)]
            own *= np.where(confirmed[attribute], 1, UNCONFIRMED)
            if listed[attribute].values[0].id == NONE_ID and own[1:].any():
                # Leaving a part out passes every check, which is no merit: it counts as the average part.
                own[0] = min(own[0], own[1:][own[1:] > 0].mean())
    return factors


def with_trust(factors: Floats, orders: Profiles) -> Floats:
    """The doubt about an attribute's unconfirmed parts fades as shoppers order them all the same."""
    doubted = (factors > 0) & (factors < 1)
    if not doubted.any():
        return factors
    doubt = artificial_share(orders.layout.totals(orders.value_counts * doubted), DOUBT_WORTH)
    return np.maximum(factors, doubted * orders.layout.spread(1 - doubt))


def among_valid(layout: ValueLayout, scores: Floats, factors: Floats) -> Floats:
    """Shares of the valid values alone, none of which is zero."""
    return layout.shares(np.maximum(scores, 1e-30) * factors)
