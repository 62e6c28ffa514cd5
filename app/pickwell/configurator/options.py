"""A page of an attribute's values in Paper III's order: the configurator's choice, valid, the rest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pickwell.configurator.asked import Asked
from pickwell.configurator.check import difference
from pickwell.configurator.kernels.exploring import UNDECIDED, VALID
from pickwell.configurator.start import starting_build, starting_prices
from pickwell.configurator.survey import Survey

STATES = ("selected", "default", "valid", "undecided", "incompatible")
_SELECTED, _DEFAULT, _VALID, _UNDECIDED, _INCOMPATIBLE = range(len(STATES))


@dataclass(frozen=True)
class Option:
    state: str
    confirmed: bool
    build_price: int | None
    price_difference: int | None


@dataclass(frozen=True)
class CountedOption(Option):
    quantities: list[list[int]]


def list_options(
    asked: Asked,
    attribute: int,
    candidates: NDArray[np.intp],
    page: slice,
    fitting_only: bool,
    by_state: bool,
    avoid_notes: bool,
) -> tuple[int, dict[int, Option]]:
    """How many candidates are listed in all, and those on the page. Within a state they keep their order."""
    if not asked.index.value_ids[attribute]:
        return 0, {}
    configurator, survey, variables = asked.configurator, Survey(asked, [attribute]), asked.index.variables
    verdicts = survey.verdicts(attribute)
    states = np.select([verdicts == VALID, verdicts == UNDECIDED], [_VALID, _UNDECIDED], _INCOMPATIBLE)
    cheapest = configurator.cheapest(asked.choices, budget=asked.budget, deadline=asked.deadline)
    base = None
    if cheapest is not None:
        build = starting_build(asked, cheapest, avoid_notes)
        base = configurator.price(build if avoid_notes else cheapest)
        states[[*variables.units(attribute, build.tolist())]] = _DEFAULT
    states[[*variables.units(attribute, asked.choices.tolist())]] = _SELECTED
    if fitting_only:
        candidates = candidates[states[candidates] != _INCOMPATIBLE]
    if by_state:
        candidates = candidates[np.argsort(states[candidates], kind="stable")]
    shown = candidates[page].tolist()
    confirmed = survey.confirmed(listed := {attribute: shown})
    prices = starting_prices(asked, survey, listed) if avoid_notes else survey.prices(listed)
    options = {}
    for value, is_confirmed, price in zip(shown, confirmed[attribute], prices[attribute], strict=True):
        facts = STATES[states[value]], is_confirmed, price, difference(price, base)
        options[value] = (
            CountedOption(*facts, survey.quantities(attribute, value) if verdicts[value] == VALID else [])
            if variables.attributes[attribute].quantity
            else Option(*facts)
        )
    return len(candidates), options
