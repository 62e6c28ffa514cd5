"""The best build within a budget: lays out a product's offers for `kernels.maximising`."""

from math import inf
from typing import NamedTuple, Self

import numpy as np

from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import Attribute, Product, Value
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.kernels.maximising import TOLERANCE, Contest, maximise
from pickwell.configurator.kernels.native import (
    Floats,
    Ints,
)
from pickwell.configurator.kernels.space import ANY_COST, UNLIMITED
from pickwell.configurator.solver import WitnessSolver


class Optimum(NamedTuple):
    build: Choices
    rate: float
    """About what one more minor unit of budget would gain."""


class Offers(NamedTuple):
    """An offer gives a value to some variables of its decision, and 0 to the others."""

    variables: Ints
    values: Ints
    spans: Ints
    """How many variables get the value, from that one down."""
    heads: Ints
    """By variable: the one that stands for its decision."""

    @classmethod
    def plain(cls, solver: WitnessSolver) -> Self:
        starts = np.array(solver.value_start)
        variables = np.repeat(heads := np.arange(solver.attribute_count), np.diff(starts))
        return cls(variables, np.arange(starts[-1]) - starts[variables], np.ones_like(variables), heads)


class Aim(NamedTuple):
    offers: Offers
    gains: Floats
    """By offer. Minus infinity rules one out."""
    note_gains: Floats
    """For the two values of each flag."""
    urgency: Floats
    """By variable."""
    rate: float
    """What each minor unit of a known price loses, charges included."""


def best_build(
    solver: WitnessSolver, choices: Choices, aim: Aim, limit: int, deadline: Deadline, is_needed: bool = True
) -> Optimum | None:
    """Past the deadline, the best build so far. A decision's variables are all chosen, or none to a value."""
    root, attributes = solver.counting_notes, solver.attribute_count
    if aim.rate and solver.costs.charges and solver.costs.charges.digits:
        limit = min(limit, ANY_COST)
    # The solver is far better at proving that there is none, and its build gives the search one to beat.
    if not solver.has_build(root, choices, limit, deadline):
        return None
    witness, space = solver.last_point(), solver.prepared(root, limit)
    space.choices[:attributes] = choices
    contest = _laid_out(solver, space.choices[: space.variable_count], aim, limit)
    known = _offers_of(contest, np.where(space.choices == OPEN, space.representative[witness], space.choices))
    if len(known) == len(contest.urgency):
        contest.best[contest.owners[known]] = known
    rate = maximise(space, root.state, contest, limit, is_needed, deadline.words)
    if contest.best[0] < 0:
        if deadline.has_passed:
            raise DeadlineError
        return None
    build = np.zeros(space.variable_count, np.int32)
    for offer in contest.best[: len(contest.urgency)].tolist():
        last = contest.variables[offer]
        build[last + 1 - max(contest.spans[offer], 1) : last + 1] = contest.values[offer]
    return Optimum(build[:attributes], rate * solver.costs.unit)


def _laid_out(solver: WitnessSolver, chosen: Ints, aim: Aim, limit: int) -> Contest:
    """Flags, digits and what is chosen are each a decision of their own."""
    space, attributes, offers = solver.space, solver.attribute_count, aim.offers
    starts, everything = space.value_start, np.arange(space.variable_count)
    is_offered = np.isin(everything, offers.heads[chosen[:attributes] == OPEN])
    heads = np.append(offers.heads, everything[attributes:])
    live = np.flatnonzero(is_offered[heads[offers.variables]] & (aim.gains > -inf))
    rest = np.flatnonzero(~is_offered[heads])
    heads[rest] = rest
    deciders = (np.cumsum(heads == everything) - 1)[heads]
    sizes = np.where(chosen[rest] == OPEN, np.diff(starts)[rest], 1)
    own = np.repeat(rest, sizes)
    own_values = np.arange(len(own)) - np.repeat(sizes.cumsum() - sizes, sizes) + np.maximum(chosen[own], 0)
    note_gains = np.concatenate([[0], aim.note_gains, [0]])
    own_gains = note_gains.take(starts[own] + own_values - starts[attributes] + 1, mode="clip")

    variables, values = np.append(offers.variables[live], own), np.append(offers.values[live], own_values)
    spans, owners = np.append(offers.spans[live], np.ones_like(own)), deciders[variables]
    places, empty = starts[variables] + values, space.value_cost[starts[:-1]]
    bases = np.zeros(deciders.max() + 1, np.int64)
    np.add.at(bases, deciders, empty)
    costs = bases[owners] + spans * (space.value_cost[places] - empty[variables])
    gains = np.append(aim.gains[live], own_gains) - aim.rate * (
        costs % solver.costs.unpriced // solver.costs.unit
    )
    is_grouped = np.bincount(deciders) > 1
    digits = -1.0 - np.arange(space.variable_count - space.first_digit)
    urgency = np.concatenate([aim.urgency, np.full(solver.flag_count, inf), digits])
    return Contest(
        np.empty((len(bases) + 3) * space.state_size, np.int64),
        # Of equals, the first in the file.
        gains - np.arange(len(gains)) * (TOLERANCE / 1e4),
        *(
            costs,
            owners,
            variables,
            values,
            spans * is_grouped[owners],
            space.value_class[places].astype(np.int64),
        ),
        *(deciders, np.flatnonzero(is_grouped[deciders]), np.zeros_like(deciders)),
        *(urgency[heads == everything], np.zeros(len(bases)), np.flatnonzero(costs <= limit)),
        *np.full((8, len(bases) + 3), -1),
    )


def _offers_of(contest: Contest, point: Ints) -> Ints:
    """Those that make up a point. A decision that mixes values has none."""
    found = np.flatnonzero(point[contest.variables] == contest.values)
    variables, values, spans = (
        contest.variables[found],
        contest.values[found],
        np.maximum(contest.spans[found], 1),
    )
    filled = np.bincount(contest.deciders, point > 0)[contest.owners[found]]
    is_whole = (filled == spans * (values > 0)) & (spans <= 2) & (point[variables - spans + 1] == values)
    return found.compress(is_whole)


def warm_up() -> None:
    """Compiles the kernel, or loads it from numba's cache."""
    solver = WitnessSolver(Product("", (Attribute("a", "", "", (Value("a", ""),)),)), [], 0)
    aim = Aim(Offers.plain(solver), np.zeros(1), np.zeros(0), np.zeros(1), 0.0)
    best_build(solver, solver.no_choices, aim, UNLIMITED, Deadline())
