"""The build with the highest sum of gains within a budget, by branch and bound on the solver's network.

Each decision takes one offer, which sets one variable or all those of a quantity. The search keeps a list of
the offers still in play. Its bound charges for money at the rate at which each decision's favourite just fits
the budget (a Lagrangian multiplier), and an offer that falls further behind its favourite than the bound lies
above the best build so far leaves the list.
"""

from math import inf
from typing import NamedTuple, Self

import numpy as np

from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import Attribute, Product, Value
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.kernels.domains import changed, has, intersect, is_late, set_guess
from pickwell.configurator.kernels.dominance import drop_dominated
from pickwell.configurator.kernels.native import (
    Floats,
    Ints,
    copy,
    inlined,
    kernel,
    lowest_bit,
    routine,
    shifted,
)
from pickwell.configurator.kernels.programs import program_holds
from pickwell.configurator.kernels.propagation import load, propagate
from pickwell.configurator.kernels.search import begin
from pickwell.configurator.kernels.search import search as search_build
from pickwell.configurator.kernels.space import ANY_COST, NOTHING, UNLIMITED, Space
from pickwell.configurator.kernels.tables import table_holds
from pickwell.configurator.solver import WitnessSolver

TOLERANCE = 1e-9
EXACT_WORK = 400_000
SLACK = 0.001
"""After n times `EXACT_WORK`, a search settles for n squared times this much below the best."""
_FRUITLESS_ROUNDS = 2
_FIRST_GAP, _LAST_GAP = 0.05, 2.0
_MOST_CUTS = 30
_ANY_RATE = 1e3
"""At this rate, a unit of cost outweighs any gain."""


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


class _Search(NamedTuple):
    """Offers are numbered through all decisions."""

    states: Ints
    """By depth. The solver's own stay free for its searches."""
    gains: Floats
    costs: Ints
    owners: Ints
    variables: Ints
    values: Ints
    spans: Ints
    """0 where the decision has one variable."""
    classes: Ints
    """That of the offer's first variable."""
    deciders: Ints
    """By variable."""
    grouped: Ints
    """The variables that share a decision."""
    takers: Ints
    """By variable: the offers in play that set it."""
    urgency: Floats
    """By decision: the order in which to take them. Above 0 for those worth taking to close a gap."""
    tops: Floats
    """By decision: the gain of its favourite, less the charge for its cost."""
    in_play: Ints
    """Each depth has the first `counts[depth]`. Dropping one swaps it to the end."""
    counts: Ints
    branches: Ints
    sizes: Ints
    """By decision: its offers in play."""
    filled: Ints
    """By decision: its grouped variables that cannot be 0."""
    favourites: Ints
    over: Ints
    under: Ints
    """The favourites on either side of the budget."""
    best: Ints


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
    search = _laid_out(solver, space.choices[: space.variable_count], aim, limit)
    known = _offers_of(search, np.where(space.choices == OPEN, space.representative[witness], space.choices))
    if len(known) == len(search.urgency):
        search.best[search.owners[known]] = known
    rate = _maximise(space, root.state, search, limit, is_needed, deadline.words)
    if search.best[0] < 0:
        if deadline.has_passed:
            raise DeadlineError
        return None
    build = np.zeros(space.variable_count, np.int32)
    for offer in search.best[: len(search.urgency)].tolist():
        last = search.variables[offer]
        build[last + 1 - max(search.spans[offer], 1) : last + 1] = search.values[offer]
    return Optimum(build[:attributes], rate * solver.costs.unit)


def _laid_out(solver: WitnessSolver, chosen: Ints, aim: Aim, limit: int) -> _Search:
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
    return _Search(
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


def _offers_of(search: _Search, point: Ints) -> Ints:
    """Those that make up a point. A decision that mixes values has none."""
    found = np.flatnonzero(point[search.variables] == search.values)
    variables, values, spans = (
        search.variables[found],
        search.values[found],
        np.maximum(search.spans[found], 1),
    )
    filled = np.bincount(search.deciders, point > 0)[search.owners[found]]
    is_whole = (filled == spans * (values > 0)) & (spans <= 2) & (point[variables - spans + 1] == values)
    return found.compress(is_whole)


def warm_up() -> None:
    """Compiles the kernel, or loads it from numba's cache."""
    solver = WitnessSolver(Product("", (Attribute("a", "", "", (Value("a", ""),)),)), [], 0)
    aim = Aim(Offers.plain(solver), np.zeros(1), np.zeros(0), np.zeros(1), 0.0)
    best_build(solver, solver.no_choices, aim, UNLIMITED, Deadline())


@routine
def _drop(offers: Ints, count: int, position: int) -> int:
    offers[position], offers[count - 1] = offers[count - 1], offers[position]
    return count - 1


@inlined
def _class_of(s: Space, variable: int, value: int) -> int:
    return int(s.value_class[s.value_start[variable] + value])


@routine
def _narrow(s: Space, state: Ints, search: _Search, count: int, limit: int) -> bool:
    """Leave the state only the classes of the offers in play, and propagate."""
    sizes, takers = search.sizes, search.takers
    for word in range(s.word_start[s.variable_count]):
        s.candidates[word] = 0
    for variable in search.grouped:
        takers[variable] = sizes[search.deciders[variable]] = 0
    for position in range(count):
        offer = search.in_play[position]
        chosen = search.classes[offer]
        s.candidates[chosen >> 6] |= 1 << (chosen & 63)
        if search.spans[offer]:
            sizes[search.owners[offer]] += 1
            for variable in range(search.variables[offer], search.variables[offer] - search.spans[offer], -1):
                chosen = _class_of(s, variable, search.values[offer])
                s.candidates[chosen >> 6] |= 1 << (chosen & 63)
                takers[variable] += 1
    for variable in search.grouped:
        if takers[variable] < sizes[search.deciders[variable]]:
            chosen = _class_of(s, variable, 0)
            s.candidates[chosen >> 6] |= 1 << (chosen & 63)
    for variable in range(s.variable_count):
        if intersect(s, state, variable, s.candidates) and not changed(s, state, variable):
            return False
    return propagate(s, state, limit) != NOTHING


@routine
def _is_left(s: Space, state: Ints, search: _Search, offer: int) -> bool:
    """For an offer of several variables."""
    filled = search.filled[search.owners[offer]]
    for variable in range(search.variables[offer], search.variables[offer] - search.spans[offer], -1):
        if not has(state, _class_of(s, variable, search.values[offer])):
            return False
        filled -= not has(state, _class_of(s, variable, 0))
    return bool(filled == 0)


@routine
def _agree(s: Space, state: Ints, search: _Search, depth: int, limit: int) -> bool:
    """Narrow the state to the offers, and drop those that lose a class, until both stay as they are."""
    offers, owners, sizes = shifted(search.in_play, 0), search.owners, search.sizes
    count, is_settled = search.counts[depth], False
    while not is_settled:
        if not _narrow(s, state, search, count, limit):
            return False
        for decision in range(len(search.tops)):
            sizes[decision] = search.filled[decision] = 0
        for variable in search.grouped:
            search.filled[search.deciders[variable]] += not has(state, _class_of(s, variable, 0))
        is_settled = True
        for position in range(count - 1, -1, -1):
            offer = offers[position]
            if (
                _is_left(s, state, search, offer)
                if search.spans[offer]
                else has(state, search.classes[offer])
            ):
                sizes[owners[offer]] += 1
            else:
                count, is_settled = _drop(offers, count, position), is_settled and not search.spans[offer]
        s.clock[0] += count >> 5
    search.counts[depth] = count
    return True


@routine
def _favour(s: Space, search: _Search, depth: int, rate: float) -> tuple[float, int]:
    """The total gain and cost of the favourites at this rate."""
    offers, owners, gains, costs, tops = (
        search.in_play,
        search.owners,
        search.gains,
        search.costs,
        search.tops,
    )
    favourites, gain, cost = search.favourites, 0.0, 0
    for decision in range(len(tops)):
        tops[decision] = -inf
    for position in range(search.counts[depth]):
        offer = offers[position]
        net = gains[offer] - rate * costs[offer]
        if net > tops[owners[offer]]:
            tops[owners[offer]], favourites[owners[offer]] = net, offer
    for decision in range(len(tops)):
        gain, cost = gain + gains[favourites[decision]], cost + costs[favourites[decision]]
    s.clock[0] += 1 + (search.counts[depth] >> 5)
    return gain, cost


@routine
def _bound(s: Space, search: _Search, depth: int, limit: int, to_beat: float) -> tuple[float, float]:
    """The most that a build in play can gain, and the rate that proves it. Sets `over` and `under`."""
    favourites, over, under = shifted(search.favourites, 0), shifted(search.over, 0), shifted(search.under, 0)
    decisions = len(search.tops)
    over_gain, over_cost = _favour(s, search, depth, 0.0)
    copy(favourites, over, decisions)
    if over_cost <= limit or over_gain <= to_beat:
        copy(favourites, under, decisions)
        return over_gain, 0.0
    under_gain, under_cost = _favour(s, search, depth, _ANY_RATE)
    copy(favourites, under, decisions)
    bound, rate = -inf, 0.0
    for _ in range(_MOST_CUTS if under_cost <= limit else 0):
        rate = max(0.0, (over_gain - under_gain) / (over_cost - under_cost))
        gain, cost = _favour(s, search, depth, rate)
        bound = gain + rate * (limit - cost)
        if bound <= to_beat or not under_cost < cost < over_cost:
            break
        if cost > limit:
            over_gain, over_cost = gain, cost
        else:
            under_gain, under_cost = gain, cost
        copy(favourites, over if cost > limit else under, decisions)
    return bound, rate


@routine
def _drop_laggards(search: _Search, depth: int, rate: float, room: float) -> bool:
    offers, owners, gains, tops = shifted(search.in_play, 0), search.owners, search.gains, search.tops
    before = count = search.counts[depth]
    for position in range(before - 1, -1, -1):
        offer = offers[position]
        if tops[owners[offer]] - (gains[offer] - rate * search.costs[offer]) >= room:
            count = _drop(offers, count, position)
    search.counts[depth] = count
    return bool(count < before)


@routine
def _gain(search: _Search, offers: Ints) -> float:
    gain = 0.0
    for decision in range(len(search.tops)):
        gain += search.gains[offers[decision]]
    return gain


@routine
def _more_urgent(search: _Search, decision: int, other: int) -> int:
    is_open = search.sizes[decision] > 1
    return decision if is_open and (other < 0 or search.urgency[decision] > search.urgency[other]) else other


@routine
def _offender(s: Space, state: Ints, search: _Search) -> int:
    """The most urgent decision of the constraints that `under` breaks, or -1 if it is a build."""
    for variable in search.grouped:
        set_guess(s, variable, _class_of(s, variable, 0))
    for decision in range(len(search.tops)):
        offer = search.under[decision]
        for variable in range(
            search.variables[offer], search.variables[offer] - max(search.spans[offer], 1), -1
        ):
            set_guess(s, variable, _class_of(s, variable, search.values[offer]))
    found = -1
    for word in range(s.constraint_words):
        remaining = state[s.active_at + word]
        while remaining:
            constraint = word * 64 + lowest_bit(remaining)
            remaining ^= 1 << (constraint & 63)
            is_table = s.row_words[constraint] > 0
            s.clock[0] += 1
            if not (
                table_holds(s, constraint, s.guess) if is_table else program_holds(s, constraint, s.guess)
            ):
                for column in range(s.column_start[constraint], s.column_start[constraint + 1]):
                    found = _more_urgent(search, search.deciders[s.column_variable[column]], found)
    return found


@routine
def _next_decision(search: _Search, decision: int, rate: float) -> int:
    """The most urgent of this one and those that may close the gap between `under` and the bound."""
    for other in range(len(search.tops)):
        if search.over[other] != search.under[other] or (rate > 0 and 0 < search.urgency[other] < inf):
            decision = _more_urgent(search, other, decision)
    return decision


@routine
def _try(s: Space, state: Ints, search: _Search, depth: int, decision: int) -> None:
    """Set up the next depth, in which the decision has its offer of `under` alone."""
    offers, owners, count = shifted(search.in_play, 0), search.owners, search.counts[depth]
    tried = search.branches[depth] = search.under[decision]
    copy(state, shifted(state, s.state_size), s.state_size)
    for position in range(count - 1, -1, -1):
        if owners[offers[position]] == decision and offers[position] != tried:
            count = _drop(offers, count, position)
    search.counts[depth + 1] = count


@routine
def _rule_out(s: Space, state: Ints, search: _Search, depth: int) -> None:
    """Drop the offer that was tried, and those that gain no more, cost no less and fit nowhere else."""
    offers, gains, costs = shifted(search.in_play, 0), search.gains, search.costs
    tried, count, undominated = search.branches[depth], search.counts[depth], shifted(state, s.state_size)
    variable = search.variables[tried]
    copy(state, undominated, s.state_size)
    drop_dominated(s, undominated, variable, search.classes[tried], UNLIMITED)
    for position in range(count - 1, -1, -1):
        offer = offers[position]
        is_alike = search.variables[offer] == variable and max(search.spans[offer], search.spans[tried]) <= 1
        is_no_better = gains[offer] <= gains[tried] + TOLERANCE and costs[offer] >= costs[tried]
        if offer == tried or (is_alike and is_no_better and not has(undominated, search.classes[offer])):
            count = _drop(offers, count, position)
    search.counts[depth] = count


@routine
def _is_empty(s: Space, state: Ints, limit: int, deadline: Ints) -> bool:
    """The bound knows no rule, and so cannot tell when the money left buys nothing that fits."""
    copy(state, shifted(s.states, s.state_size), s.state_size)
    return search_build(s, limit, UNLIMITED, deadline) == NOTHING


@routine
def _descend(s: Space, search: _Search, limit: int, hoped: float, patience: int, deadline: Ints) -> float:
    """Improves on `search.best` among the builds that gain more than is `hoped`, and gives its gain.

    Without any build, it gives up after so many rounds.
    """
    depth, start = 1, s.clock[0]
    best_gain = _gain(search, search.best) if search.best[0] >= 0 else -inf
    while depth > 0 and not is_late(s, deadline):
        state, decision = shifted(search.states, depth * s.state_size), -1
        rounds = (s.clock[0] - start) // EXACT_WORK
        if rounds >= patience and best_gain == -inf:
            break
        to_beat, bound, rate = max(best_gain + TOLERANCE, hoped) + SLACK * rounds**2, -inf, 0.0
        if _agree(s, state, search, depth, limit):
            bound, rate = _bound(s, search, depth, limit, to_beat)
        if bound > to_beat:
            if _drop_laggards(search, depth, rate, bound - to_beat):
                continue
            decision, gain = _offender(s, state, search), _gain(search, search.under)
            if decision < 0 and gain > best_gain + TOLERANCE:
                best_gain = gain
                copy(shifted(search.under, 0), shifted(search.best, 0), len(search.tops))
                continue
            is_empty = decision >= 0 and _is_empty(s, state, limit, deadline)
            decision = -1 if is_empty else _next_decision(search, decision, rate)
        if decision >= 0:
            _try(s, state, search, depth, decision)
            depth += 1
            continue
        for word in range(s.constraint_words):
            s.pending[word] = 0
        depth -= 1
        if depth > 0:
            _rule_out(s, shifted(search.states, depth * s.state_size), search, depth)
    return best_gain


@kernel
def _maximise(s: Space, root: Ints, search: _Search, limit: int, is_needed: bool, deadline: Ints) -> float:
    """Improves on the build, if any, in `search.best`, and gives the rate at the root.

    It first hopes for a build close to the bound, which leaves few offers in play, and then for ever less.
    """
    begin(s)
    state, time = shifted(search.states, 0), shifted(deadline, 0)
    if load(s, shifted(root, 0), limit, -1) == NOTHING:
        return 0.0
    copy(s.states, state, s.state_size)
    search.counts[0] = len(search.in_play)
    if not _agree(s, state, search, 0, limit):
        return 0.0
    bound, rate = _bound(s, search, 0, limit, -inf)
    gap, start = _FIRST_GAP, s.clock[0]
    while bound > -inf:
        copy(state, shifted(state, s.state_size), s.state_size)
        search.counts[1] = search.counts[0]
        _favour(s, search, 1, rate)
        _drop_laggards(search, 1, rate, gap)
        patience = UNLIMITED if is_needed else _FRUITLESS_ROUNDS
        if _descend(s, search, limit, bound - gap, patience, time) >= bound - gap or is_late(s, time):
            break
        gap = 2 * gap if gap < _LAST_GAP and s.clock[0] - start < EXACT_WORK else inf
    return rate
