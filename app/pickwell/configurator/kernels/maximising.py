"""The entry point that finds the highest sum of gains within a budget, by branch and bound.

Each decision takes one offer, which sets one variable or all those of a quantity. The search keeps a list of
the offers still in play. Its bound charges for money at the rate at which each decision's favourite just fits
the budget (a Lagrangian multiplier), and an offer that falls further behind its favourite than the bound lies
above the best build so far leaves the list.
"""

from math import inf
from typing import NamedTuple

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
from pickwell.configurator.kernels.search import begin, search
from pickwell.configurator.kernels.space import NOTHING, UNLIMITED, Space
from pickwell.configurator.kernels.tables import table_holds

TOLERANCE = 1e-9
EXACT_WORK = 400_000
SLACK = 0.001
"""After n times `EXACT_WORK`, a search settles for n squared times this much below the best."""
_FRUITLESS_ROUNDS = 2
_FIRST_GAP, _LAST_GAP = 0.05, 2.0
_MOST_CUTS = 30
_ANY_RATE = 1e3
"""At this rate, a unit of cost outweighs any gain."""


class Contest(NamedTuple):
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


@routine
def _drop(offers: Ints, count: int, position: int) -> int:
    offers[position], offers[count - 1] = offers[count - 1], offers[position]
    return count - 1


@inlined
def _class_of(s: Space, variable: int, value: int) -> int:
    return int(s.value_class[s.value_start[variable] + value])


@routine
def _narrow(s: Space, state: Ints, contest: Contest, count: int, limit: int) -> bool:
    """Leave the state only the classes of the offers in play, and propagate."""
    sizes, takers = contest.sizes, contest.takers
    for word in range(s.word_start[s.variable_count]):
        s.candidates[word] = 0
    for variable in contest.grouped:
        takers[variable] = sizes[contest.deciders[variable]] = 0
    for position in range(count):
        offer = contest.in_play[position]
        chosen = contest.classes[offer]
        s.candidates[chosen >> 6] |= 1 << (chosen & 63)
        if contest.spans[offer]:
            sizes[contest.owners[offer]] += 1
            for variable in range(
                contest.variables[offer], contest.variables[offer] - contest.spans[offer], -1
            ):
                chosen = _class_of(s, variable, contest.values[offer])
                s.candidates[chosen >> 6] |= 1 << (chosen & 63)
                takers[variable] += 1
    for variable in contest.grouped:
        if takers[variable] < sizes[contest.deciders[variable]]:
            chosen = _class_of(s, variable, 0)
            s.candidates[chosen >> 6] |= 1 << (chosen & 63)
    for variable in range(s.variable_count):
        if intersect(s, state, variable, s.candidates) and not changed(s, state, variable):
            return False
    return propagate(s, state, limit) != NOTHING


@routine
def _is_left(s: Space, state: Ints, contest: Contest, offer: int) -> bool:
    """For an offer of several variables."""
    filled = contest.filled[contest.owners[offer]]
    for variable in range(contest.variables[offer], contest.variables[offer] - contest.spans[offer], -1):
        if not has(state, _class_of(s, variable, contest.values[offer])):
            return False
        filled -= not has(state, _class_of(s, variable, 0))
    return bool(filled == 0)


@routine
def _agree(s: Space, state: Ints, contest: Contest, depth: int, limit: int) -> bool:
    """Narrow the state to the offers, and drop those that lose a class, until both stay as they are."""
    offers, owners, sizes = shifted(contest.in_play, 0), contest.owners, contest.sizes
    count, is_settled = contest.counts[depth], False
    while not is_settled:
        if not _narrow(s, state, contest, count, limit):
            return False
        for decision in range(len(contest.tops)):
            sizes[decision] = contest.filled[decision] = 0
        for variable in contest.grouped:
            contest.filled[contest.deciders[variable]] += not has(state, _class_of(s, variable, 0))
        is_settled = True
        for position in range(count - 1, -1, -1):
            offer = offers[position]
            if (
                _is_left(s, state, contest, offer)
                if contest.spans[offer]
                else has(state, contest.classes[offer])
            ):
                sizes[owners[offer]] += 1
            else:
                count, is_settled = _drop(offers, count, position), is_settled and not contest.spans[offer]
        s.clock[0] += count >> 5
    contest.counts[depth] = count
    return True


@routine
def _favour(s: Space, contest: Contest, depth: int, rate: float) -> tuple[float, int]:
    """The total gain and cost of the favourites at this rate."""
    offers, owners, gains, costs, tops = (
        contest.in_play,
        contest.owners,
        contest.gains,
        contest.costs,
        contest.tops,
    )
    favourites, gain, cost = contest.favourites, 0.0, 0
    for decision in range(len(tops)):
        tops[decision] = -inf
    for position in range(contest.counts[depth]):
        offer = offers[position]
        net = gains[offer] - rate * costs[offer]
        if net > tops[owners[offer]]:
            tops[owners[offer]], favourites[owners[offer]] = net, offer
    for decision in range(len(tops)):
        gain, cost = gain + gains[favourites[decision]], cost + costs[favourites[decision]]
    s.clock[0] += 1 + (contest.counts[depth] >> 5)
    return gain, cost


@routine
def _bound(s: Space, contest: Contest, depth: int, limit: int, to_beat: float) -> tuple[float, float]:
    """The most that a build in play can gain, and the rate that proves it. Sets `over` and `under`."""
    favourites, over, under = (
        shifted(contest.favourites, 0),
        shifted(contest.over, 0),
        shifted(contest.under, 0),
    )
    decisions = len(contest.tops)
    over_gain, over_cost = _favour(s, contest, depth, 0.0)
    copy(favourites, over, decisions)
    if over_cost <= limit or over_gain <= to_beat:
        copy(favourites, under, decisions)
        return over_gain, 0.0
    under_gain, under_cost = _favour(s, contest, depth, _ANY_RATE)
    copy(favourites, under, decisions)
    bound, rate = -inf, 0.0
    for _ in range(_MOST_CUTS if under_cost <= limit else 0):
        rate = max(0.0, (over_gain - under_gain) / (over_cost - under_cost))
        gain, cost = _favour(s, contest, depth, rate)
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
def _drop_laggards(contest: Contest, depth: int, rate: float, room: float) -> bool:
    offers, owners, gains, tops = shifted(contest.in_play, 0), contest.owners, contest.gains, contest.tops
    before = count = contest.counts[depth]
    for position in range(before - 1, -1, -1):
        offer = offers[position]
        if tops[owners[offer]] - (gains[offer] - rate * contest.costs[offer]) >= room:
            count = _drop(offers, count, position)
    contest.counts[depth] = count
    return bool(count < before)


@routine
def _gain(contest: Contest, offers: Ints) -> float:
    gain = 0.0
    for decision in range(len(contest.tops)):
        gain += contest.gains[offers[decision]]
    return gain


@routine
def _more_urgent(contest: Contest, decision: int, other: int) -> int:
    is_open = contest.sizes[decision] > 1
    return (
        decision if is_open and (other < 0 or contest.urgency[decision] > contest.urgency[other]) else other
    )


@routine
def _offender(s: Space, state: Ints, contest: Contest) -> int:
    """The most urgent decision of the constraints that `under` breaks, or -1 if it is a build."""
    for variable in contest.grouped:
        set_guess(s, variable, _class_of(s, variable, 0))
    for decision in range(len(contest.tops)):
        offer = contest.under[decision]
        for variable in range(
            contest.variables[offer], contest.variables[offer] - max(contest.spans[offer], 1), -1
        ):
            set_guess(s, variable, _class_of(s, variable, contest.values[offer]))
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
                    found = _more_urgent(contest, contest.deciders[s.column_variable[column]], found)
    return found


@routine
def _next_decision(contest: Contest, decision: int, rate: float) -> int:
    """The most urgent of this one and those that may close the gap between `under` and the bound."""
    for other in range(len(contest.tops)):
        if contest.over[other] != contest.under[other] or (rate > 0 and 0 < contest.urgency[other] < inf):
            decision = _more_urgent(contest, other, decision)
    return decision


@routine
def _try(s: Space, state: Ints, contest: Contest, depth: int, decision: int) -> None:
    """Set up the next depth, in which the decision has its offer of `under` alone."""
    offers, owners, count = shifted(contest.in_play, 0), contest.owners, contest.counts[depth]
    tried = contest.branches[depth] = contest.under[decision]
    copy(state, shifted(state, s.state_size), s.state_size)
    for position in range(count - 1, -1, -1):
        if owners[offers[position]] == decision and offers[position] != tried:
            count = _drop(offers, count, position)
    contest.counts[depth + 1] = count


@routine
def _rule_out(s: Space, state: Ints, contest: Contest, depth: int) -> None:
    """Drop the offer that was tried, and those that gain no more, cost no less and fit nowhere else."""
    offers, gains, costs = shifted(contest.in_play, 0), contest.gains, contest.costs
    tried, count, undominated = contest.branches[depth], contest.counts[depth], shifted(state, s.state_size)
    variable = contest.variables[tried]
    copy(state, undominated, s.state_size)
    drop_dominated(s, undominated, variable, contest.classes[tried], UNLIMITED)
    for position in range(count - 1, -1, -1):
        offer = offers[position]
        is_alike = (
            contest.variables[offer] == variable and max(contest.spans[offer], contest.spans[tried]) <= 1
        )
        is_no_better = gains[offer] <= gains[tried] + TOLERANCE and costs[offer] >= costs[tried]
        if offer == tried or (is_alike and is_no_better and not has(undominated, contest.classes[offer])):
            count = _drop(offers, count, position)
    contest.counts[depth] = count


@routine
def _is_empty(s: Space, state: Ints, limit: int, deadline: Ints) -> bool:
    """The bound knows no rule, and so cannot tell when the money left buys nothing that fits."""
    copy(state, shifted(s.states, s.state_size), s.state_size)
    return search(s, limit, UNLIMITED, deadline) == NOTHING


@routine
def _descend(s: Space, contest: Contest, limit: int, hoped: float, patience: int, deadline: Ints) -> float:
    """Improves on `contest.best` among the builds that gain more than is `hoped`, and gives its gain.

    Without any build, it gives up after so many rounds.
    """
    depth, start = 1, s.clock[0]
    best_gain = _gain(contest, contest.best) if contest.best[0] >= 0 else -inf
    while depth > 0 and not is_late(s, deadline):
        state, decision = shifted(contest.states, depth * s.state_size), -1
        rounds = (s.clock[0] - start) // EXACT_WORK
        if rounds >= patience and best_gain == -inf:
            break
        to_beat, bound, rate = max(best_gain + TOLERANCE, hoped) + SLACK * rounds**2, -inf, 0.0
        if _agree(s, state, contest, depth, limit):
            bound, rate = _bound(s, contest, depth, limit, to_beat)
        if bound > to_beat:
            if _drop_laggards(contest, depth, rate, bound - to_beat):
                continue
            decision, gain = _offender(s, state, contest), _gain(contest, contest.under)
            if decision < 0 and gain > best_gain + TOLERANCE:
                best_gain = gain
                copy(shifted(contest.under, 0), shifted(contest.best, 0), len(contest.tops))
                continue
            is_empty = decision >= 0 and _is_empty(s, state, limit, deadline)
            decision = -1 if is_empty else _next_decision(contest, decision, rate)
        if decision >= 0:
            _try(s, state, contest, depth, decision)
            depth += 1
            continue
        for word in range(s.constraint_words):
            s.pending[word] = 0
        depth -= 1
        if depth > 0:
            _rule_out(s, shifted(contest.states, depth * s.state_size), contest, depth)
    return best_gain


@kernel
def maximise(s: Space, root: Ints, contest: Contest, limit: int, is_needed: bool, deadline: Ints) -> float:
    """Improves on the build, if any, in `contest.best`, and gives the rate at the root.

    It first hopes for a build close to the bound, which leaves few offers in play, and then for ever less.
    """
    begin(s)
    state, time = shifted(contest.states, 0), shifted(deadline, 0)
    if load(s, shifted(root, 0), limit, -1) == NOTHING:
        return 0.0
    copy(s.states, state, s.state_size)
    contest.counts[0] = len(contest.in_play)
    if not _agree(s, state, contest, 0, limit):
        return 0.0
    bound, rate = _bound(s, contest, 0, limit, -inf)
    gap, start = _FIRST_GAP, s.clock[0]
    while bound > -inf:
        copy(state, shifted(state, s.state_size), s.state_size)
        contest.counts[1] = contest.counts[0]
        _favour(s, contest, 1, rate)
        _drop_laggards(contest, 1, rate, gap)
        patience = UNLIMITED if is_needed else _FRUITLESS_ROUNDS
        if _descend(s, contest, limit, bound - gap, patience, time) >= bound - gap or is_late(s, time):
            break
        gap = 2 * gap if gap < _LAST_GAP and s.clock[0] - start < EXACT_WORK else inf
    return rate
