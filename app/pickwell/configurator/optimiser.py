"""The build with the highest sum of gains within a budget, by branch and bound on the solver's network.

The search keeps a list of the values still in play. Its bound charges for money at the rate at which each
variable's favourite just fits the budget (a Lagrangian multiplier), and a value that falls further behind
its favourite than the bound lies above the best build so far leaves the list.
"""

from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import Attribute, Product, Value
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.kernels.domains import changed, has, intersect, is_late
from pickwell.configurator.kernels.dominance import drop_dominated
from pickwell.configurator.kernels.native import Floats, Ints, copy, kernel, lowest_bit, routine, shifted
from pickwell.configurator.kernels.programs import program_holds
from pickwell.configurator.kernels.propagation import load, propagate
from pickwell.configurator.kernels.search import begin, fork
from pickwell.configurator.kernels.space import NOTHING, UNLIMITED, Space
from pickwell.configurator.kernels.tables import table_holds
from pickwell.configurator.solver import WitnessSolver

TOLERANCE = 1e-9
EXACT_WORK = 400_000
SLACK = 0.001
"""After n times `EXACT_WORK`, a search settles for n squared times this much below the best."""
_MOST_CUTS = 30
_ANY_RATE = 1e3
"""At this rate, a unit of cost outweighs any gain."""


class Optimum(NamedTuple):
    build: Choices
    rate: float
    """About what one more minor unit of budget would gain."""


class _Search(NamedTuple):
    """Values are numbered through all variables."""

    gains: Floats
    owners: Ints
    urgency: Floats
    """By variable: the order in which to decide them. Above 0 for those worth deciding to close a gap."""
    tops: Floats
    """By variable: the gain of its favourite, less the charge for its cost."""
    values: Ints
    """Each depth has the first `counts[depth]` in play. Dropping one swaps it to the end."""
    counts: Ints
    branches: Ints
    sizes: Ints
    """By variable: its values in play."""
    favourites: Ints
    over: Ints
    under: Ints
    """The favourites on either side of the budget."""
    best: Ints


def best_build(
    solver: WitnessSolver, choices: Choices, gains: Floats, urgency: ArrayLike, limit: int, deadline: Deadline
) -> Optimum | None:
    """`gains` covers the values of all attributes and then of all flags; minus infinity rules a value out.

    Past the deadline, the best build so far.
    """
    root, attributes = solver.counting_notes, solver.attribute_count
    # The solver is far better at proving that there is none, and its build gives the search one to beat.
    if not solver.has_build(root, choices, limit, deadline):
        return None
    space = solver.prepared(root, limit)
    starts, variables = space.value_start, space.variable_count
    owners = np.repeat(np.arange(variables), np.diff(starts))
    positions, chosen = np.arange(len(owners)) - starts[owners], space.choices.copy()
    chosen[:attributes] = choices
    gains = np.pad(gains, (0, len(owners) - len(gains)))
    is_open = chosen[owners] == OPEN
    in_play = np.where(is_open, gains > -inf, chosen[owners] == positions) & (space.value_cost <= limit)
    search = _Search(
        # Of equals, the first in the file.
        np.where(is_open, gains - positions * (TOLERANCE / 1e4), 0),
        owners,
        np.concatenate(
            [urgency, np.full(solver.flag_count, inf), -1.0 - np.arange(variables - space.first_digit)]
        ),
        np.zeros(variables),
        np.flatnonzero(in_play),
        *np.full((7, variables + 3), -1),
    )
    known = starts[:-1] + np.where(chosen == OPEN, space.representative[solver.last_point()], chosen)
    if in_play[known].all():
        search.best[:variables] = known
    space.choices[:] = chosen
    rate = _maximise(space, root.state, search, limit, deadline.words)
    if search.best[0] >= 0:
        return Optimum(positions[search.best[:attributes]].astype(np.int32), rate * solver.costs.unit)
    if deadline.has_passed:
        raise DeadlineError
    return None


def warm_up() -> None:
    """Compiles the kernel, or loads it from numba's cache."""
    solver = WitnessSolver(Product("", (Attribute("a", "", "", (Value("a", ""),)),)), [], 0)
    best_build(solver, solver.no_choices, np.zeros(1), np.zeros(1), UNLIMITED, Deadline())


@routine
def _drop(values: Ints, count: int, position: int) -> int:
    values[position], values[count - 1] = values[count - 1], values[position]
    return count - 1


@routine
def _agree(s: Space, state: Ints, search: _Search, depth: int, limit: int) -> bool:
    """Leave the state only the classes in play, propagate, and drop the values that lost theirs."""
    values, owners, sizes = shifted(search.values, 0), search.owners, search.sizes
    count = search.counts[depth]
    for word in range(s.word_start[s.variable_count]):
        s.candidates[word] = 0
    for position in range(count):
        chosen = s.value_class[values[position]]
        s.candidates[chosen >> 6] |= 1 << (chosen & 63)
    for variable in range(s.variable_count):
        sizes[variable] = 0
        if intersect(s, state, variable, s.candidates) and not changed(s, state, variable):
            return False
    if propagate(s, state, limit) == NOTHING:
        return False
    for position in range(count - 1, -1, -1):
        if has(state, s.value_class[values[position]]):
            sizes[owners[values[position]]] += 1
        else:
            count = _drop(values, count, position)
    search.counts[depth] = count
    return True


@routine
def _favour(s: Space, search: _Search, depth: int, rate: float) -> tuple[float, int]:
    """The total gain and cost of the favourites at this rate."""
    values, owners, gains, tops = search.values, search.owners, search.gains, search.tops
    favourites, gain, cost = search.favourites, 0.0, 0
    for variable in range(s.variable_count):
        tops[variable] = -inf
    for position in range(search.counts[depth]):
        value = values[position]
        net = gains[value] - rate * s.value_cost[value]
        if net > tops[owners[value]]:
            tops[owners[value]], favourites[owners[value]] = net, value
    for variable in range(s.variable_count):
        gain, cost = gain + gains[favourites[variable]], cost + s.value_cost[favourites[variable]]
    s.clock[0] += 1 + (search.counts[depth] >> 5)
    return gain, cost


@routine
def _bound(s: Space, search: _Search, depth: int, limit: int, to_beat: float) -> tuple[float, float]:
    """The most that a build in play can gain, and the rate that proves it. Sets `over` and `under`."""
    favourites, over, under = shifted(search.favourites, 0), shifted(search.over, 0), shifted(search.under, 0)
    over_gain, over_cost = _favour(s, search, depth, 0.0)
    copy(favourites, over, s.variable_count)
    if over_cost <= limit or over_gain <= to_beat:
        copy(favourites, under, s.variable_count)
        return over_gain, 0.0
    under_gain, under_cost = _favour(s, search, depth, _ANY_RATE)
    copy(favourites, under, s.variable_count)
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
        copy(favourites, over if cost > limit else under, s.variable_count)
    return bound, rate


@routine
def _drop_laggards(s: Space, search: _Search, depth: int, rate: float, room: float) -> bool:
    values, owners, gains, tops = shifted(search.values, 0), search.owners, search.gains, search.tops
    before = count = search.counts[depth]
    for position in range(before - 1, -1, -1):
        value = values[position]
        if tops[owners[value]] - (gains[value] - rate * s.value_cost[value]) >= room:
            count = _drop(values, count, position)
    search.counts[depth] = count
    return bool(count < before)


@routine
def _gain(s: Space, search: _Search, point: Ints) -> float:
    gain = 0.0
    for variable in range(s.variable_count):
        gain += search.gains[point[variable]]
    return gain


@routine
def _more_urgent(search: _Search, variable: int, other: int) -> int:
    is_open = search.sizes[variable] > 1
    return variable if is_open and (other < 0 or search.urgency[variable] > search.urgency[other]) else other


@routine
def _offender(s: Space, state: Ints, search: _Search) -> int:
    """The most urgent variable of the constraints that `under` breaks, or -1 if it is a build."""
    for variable in range(s.variable_count):
        s.guess[variable] = s.value_class[search.under[variable]]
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
                    found = _more_urgent(search, s.column_variable[column], found)
    return found


@routine
def _try(s: Space, state: Ints, search: _Search, depth: int, variable: int) -> None:
    """Set up the next depth, in which the variable has its value of `under` alone."""
    values, owners, count = shifted(search.values, 0), search.owners, search.counts[depth]
    tried = search.branches[depth] = search.under[variable]
    copy(state, shifted(state, s.state_size), s.state_size)
    for position in range(count - 1, -1, -1):
        if owners[values[position]] == variable and values[position] != tried:
            count = _drop(values, count, position)
    search.counts[depth + 1] = count


@routine
def _rule_out(s: Space, state: Ints, search: _Search, depth: int) -> None:
    """Drop the value that was tried, and those that gain no more, cost no less and fit nowhere else."""
    values, owners, gains = shifted(search.values, 0), search.owners, search.gains
    tried, count, undominated = search.branches[depth], search.counts[depth], shifted(state, s.state_size)
    copy(state, undominated, s.state_size)
    drop_dominated(s, undominated, owners[tried], s.value_class[tried], UNLIMITED)
    for position in range(count - 1, -1, -1):
        value = values[position]
        is_no_better = gains[value] <= gains[tried] + TOLERANCE and s.value_cost[value] >= s.value_cost[tried]
        if owners[value] == owners[tried] and is_no_better and not has(undominated, s.value_class[value]):
            count = _drop(values, count, position)
    search.counts[depth] = count


@kernel
def _maximise(s: Space, root: Ints, search: _Search, limit: int, deadline: Ints) -> float:
    """Improves on the build, if any, in `search.best`, and gives the rate at the root."""
    begin(s)
    if load(s, shifted(root, 0), limit, -1) == NOTHING:
        return 0.0
    fork(s)
    depth, best_gain, root_rate, start = 1, -inf, -1.0, s.clock[0]
    search.counts[depth] = len(search.values)
    if search.best[0] >= 0:
        best_gain = _gain(s, search, search.best)
    while depth > 0 and not is_late(s, shifted(deadline, 0)):
        state, variable = shifted(s.states, depth * s.state_size), -1
        to_beat = best_gain + TOLERANCE + SLACK * ((s.clock[0] - start) // EXACT_WORK) ** 2
        bound, rate = -inf, 0.0
        if _agree(s, state, search, depth, limit):
            bound, rate = _bound(s, search, depth, limit, to_beat)
            root_rate = rate if root_rate < 0 else root_rate
        if bound > to_beat:
            if _drop_laggards(s, search, depth, rate, bound - to_beat):
                continue
            variable, gain = _offender(s, state, search), _gain(s, search, search.under)
            if variable < 0 and gain > best_gain + TOLERANCE:
                best_gain = gain
                copy(shifted(search.under, 0), shifted(search.best, 0), s.variable_count)
                continue
            for other in range(s.variable_count):
                if search.over[other] != search.under[other] or (
                    rate > 0 and 0 < search.urgency[other] < inf
                ):
                    variable = _more_urgent(search, other, variable)
        if variable >= 0:
            _try(s, state, search, depth, variable)
            depth += 1
            continue
        for word in range(s.constraint_words):
            s.pending[word] = 0
        depth -= 1
        if depth > 0:
            _rule_out(s, shifted(s.states, depth * s.state_size), search, depth)
    return max(root_rate, 0.0)
