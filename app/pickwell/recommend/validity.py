"""What the configurator allows, as a factor on each value's score."""

from collections.abc import Iterator

import numpy as np

from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.lowering import source_of
from pickwell.catalog.model import NONE_ID
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import DeadlineError
from pickwell.configurator.faceted import Faceted
from pickwell.core.ranking import artificial_share
from pickwell.recommend.kernels import Rows
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.value_layout import Floats, ValueLayout

UNCONFIRMED = 0.02
"""The factor for a valid part whose fit cannot be checked, because a spec is missing."""
DOUBT_WORTH = 10.0
"""That doubt counts as this many orders."""
PEERS_TRIED = 64


def fit_factors(
    solver: Faceted, layout: ValueLayout, choices: Choices, attributes: Rows, hopeful: bool = False
) -> Floats:
    """On the flat axis: 1 for a confirmed fit, 0 for what is not valid. None of these facets is all 0.

    `choices` are the solver's. What the deadline leaves undecided counts as valid only if `hopeful`.
    """
    configurator, facets, asked = solver.configurator, solver.facets, attributes.tolist()
    if not asked and not solver.is_valid(choices):
        raise configurator.refusal(choices, solver.budget, solver.deadline)
    fits = solver.fits(choices, asked)
    factors: Floats = (fits.possible if hopeful else fits.valid).astype(np.float64)
    if not facets.is_plain:
        factors *= layout.spread(np.bincount(attributes, minlength=len(layout.sizes)))
    for lost in attributes[layout.totals(factors)[attributes] == 0].tolist():
        if fits.possible[layout.span(lost)].any():
            raise DeadlineError
        others = choices.copy()
        if lost not in facets.bundles:
            others[facets.variables[lost]] = OPEN
        raise configurator.refusal(others, solver.budget, solver.deadline)
    listed, lacking = facets.product.attributes, configurator.flags.lacking_specs
    # What a shopper needs is no less likely because a part lacks a spec.
    if doubtful := [
        facet
        for facet in sorted(asked if lacking else ())
        if source_of(listed[facet]).category and not lacking.isdisjoint(facets.variables_of(facet).tolist())
    ]:
        confirmed = solver.confirmed(choices, doubtful)
        for attribute in doubtful:
            own = factors[layout.span(attribute)]
            own *= np.where(confirmed[layout.span(attribute)], 1, UNCONFIRMED)
            if listed[attribute].values[0].id == NONE_ID and own[1:].any():
                # Leaving a part out passes every check, which is no merit: it counts as the average part.
                own[0] = min(own[0], own[1:][own[1:] > 0].mean())
    return factors


def misfit_chances(configurator: Configurator, choices: Choices) -> Iterator[tuple[int, Floats]]:
    """Where a chosen part lacks a spec: an open variable, and the chance that each of its values won't fit.

    That is the share of the parts with the spec that the value is not known to fit.
    """
    lacking = {variable for variable in configurator.flags.lacking_specs if choices[variable] != OPEN}
    rulebook, variables = configurator.rulebook, configurator.product.attributes
    for parsed in rulebook.rules if lacking else ():
        unknown = [variable for variable in parsed.scope if variable in lacking]
        open_ = [variable for variable in parsed.scope if choices[variable] == OPEN]
        if parsed.rule.severity != "error" or len(open_) != 1:
            continue
        values = {at: choices[at] for at in parsed.scope} | {
            open_[0]: np.arange(len(variables[open_[0]].values))
        }
        is_unchecked = np.isnan(rulebook.evaluator.grid(parsed.expression, values))
        for variable in unknown if is_unchecked.any() else ():
            size = len(variables[variable].values)
            peers = np.arange(size)[:: 1 + size // PEERS_TRIED, None]
            outcomes = rulebook.evaluator.grid(parsed.expression, values | {variable: peers})[:, is_unchecked]
            if len(known := outcomes[~np.isnan(outcomes).all(axis=1)]):
                chances = np.zeros(len(is_unchecked))
                chances[is_unchecked] = (known != 1).mean(axis=0)
                yield open_[0], chances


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
