"""A page of an attribute's values in Paper III's order: the configurator's choice, valid, the rest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN, Choices
from pickwell.configurator.check import difference
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline

STATES = ("selected", "default", "valid", "undecided", "incompatible")
_SELECTED, _DEFAULT, _VALID, _UNDECIDED, _INCOMPATIBLE = range(len(STATES))


@dataclass(frozen=True)
class Option:
    state: str
    confirmed: bool
    build_price: int | None
    price_difference: int | None


def list_options(
    configurator: Configurator,
    choices: Choices,
    attribute: int,
    candidates: NDArray[np.intp],
    page: slice,
    budget: int | None,
    fitting_only: bool,
    deadline: Deadline,
) -> tuple[int, dict[int, Option]]:
    """How many candidates are listed in all, and those on the page. Within a state they keep their order."""
    found = configurator.valid_values(choices, attributes=[attribute], budget=budget, deadline=deadline)
    states = np.select(
        [found.valid[attribute], found.undecided[attribute]], [_VALID, _UNDECIDED], _INCOMPATIBLE
    )
    cheapest = configurator.cheapest(choices, budget=budget, deadline=deadline)
    if cheapest is not None:
        states[cheapest[attribute]] = _DEFAULT
    if choices[attribute] != OPEN:
        states[choices[attribute]] = _SELECTED
    if fitting_only:
        candidates = candidates[states[candidates] != _INCOMPATIBLE]
    shown = candidates[np.argsort(states[candidates], kind="stable")][page].tolist()
    confirmed = configurator.confirmed_values(
        choices, [attribute], budget=budget, deadline=deadline, known=found
    )
    prices = configurator.build_prices(choices, {attribute: shown}, deadline=deadline)[attribute]
    base = None if cheapest is None else configurator.price(cheapest)
    return len(candidates), {
        value: Option(
            STATES[states[value]],
            bool(confirmed[attribute][value]),
            price,
            difference(price, base),
        )
        for value, price in zip(shown, prices, strict=True)
    }
