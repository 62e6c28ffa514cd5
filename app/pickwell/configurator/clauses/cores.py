"""The cheapest build, by unsatisfiable cores (OLL: Andres and others, 2012; Morgado and others, 2014).

The search assumes that what the phase pays for can be left out, dearest first. A *core* is a set of these
of which one at least is needed. Its lowest weight moves to the floor, and a new variable of that weight
says that two are needed. Floor and weights last as long as their scope, so each search goes on from what
those before it have proved.
"""

from pickwell.configurator.clauses.learning import FOUND, solve
from pickwell.configurator.clauses.memory import (
    CLOCK,
    CORE,
    FLOOR,
    IS_DEAD,
    PATIENCE,
    RESERVE,
    SUMS,
    VARIABLES,
    Memory,
)
from pickwell.configurator.clauses.trail import add_fact, add_sum, add_variable, retreat
from pickwell.configurator.kernels.native import Ints, copy, routine, shared, shifted
from pickwell.configurator.kernels.space import ANY_COST, NOTHING, TIMED_OUT, UNLIMITED, WORK_LEFT

_SHRINKING_CONFLICTS = 8
_EASY_CORES = 6
"""After so many, a search assumes all that is heavy enough at once, which gives better cores."""


@routine
def has_room(m: Memory, variables: int, terms: int) -> bool:
    return bool(
        m.now[VARIABLES] + variables < m.most_variables and m.term_start[m.now[SUMS]] + terms < m.most_terms
    )


@routine
def add_counter(m: Memory, literals: Ints, size: int, spare: int, weight: int) -> bool:
    """Adds a variable that is true unless at least `spare` of the literals are false."""
    if not has_room(m, 1, size + 1):
        return False
    first, counter = m.term_start[m.now[SUMS]], add_variable(m, 0, weight)
    m.term_literal[first], m.term_weight[first] = counter ^ 1, spare
    for place in range(size):
        m.term_literal[first + 1 + place], m.term_weight[first + 1 + place] = literals[place], 1
    m.counted[counter >> 1], m.counter_weight[counter >> 1] = m.now[SUMS], weight
    add_sum(m, size + 1, size)
    return True


@shared
def _discount(m: Memory, variable: int, amount: int) -> int:
    """Lowers a weight. A counter that has none left makes way for the next. 0 if there is no room."""
    m.weight[variable] -= amount
    total = m.counted[variable]
    if m.weight[variable] or not total or m.term_weight[m.term_start[total]] == 1:
        return 1
    first, stop = m.term_start[total], m.term_start[total + 1]
    literals, spare = shifted(m.term_literal, first + 1), m.term_weight[first] - 1
    return int(add_counter(m, literals, stop - first - 1, spare, m.counter_weight[variable]))


@shared
def _heaviest_first(m: Memory, literals: Ints, size: int) -> None:
    """Shell's sort."""
    gap = size
    while gap > 1:
        gap = gap // 3 + (gap % 3 > 0)
        m.now[CLOCK] += size >> 1
        for place in range(gap, size):
            literal, at = literals[place], place
            while at >= gap and m.weight[literals[at - gap] >> 1] < m.weight[literal >> 1]:
                literals[at], at = literals[at - gap], at - gap
            literals[at] = literal


@routine
def _assume(m: Memory, count: int, stratum: int, everything: bool) -> int:
    """Adds to so many assumptions that what weighs this much is false. Gives how many there are then."""
    count = 0 if everything else count
    retreat(m, count)
    for variable in range(m.now[VARIABLES]):
        if m.weight[variable] >= stratum and (
            not m.truth[2 * variable] if everything else not m.phase[variable] & 1
        ):
            m.assumed[count], count = 2 * variable + 1, count + 1
    if everything:
        _heaviest_first(m, m.assumed, count)
    return count


@routine
def _shrink(m: Memory, limit: int, deadline: Ints) -> int:
    """Copies the core to `members`, without those that it can do without. Gives how many are left."""
    size = 0
    for place in range(m.now[CORE]):
        if m.weight[m.core[place] >> 1] > limit - m.now[FLOOR]:
            add_fact(m, m.core[place])
        else:
            m.members[size], size = m.core[place], size + 1
    _heaviest_first(m, m.members, size)
    # Lightest first, as the lightest that stays decides how far the floor rises.
    m.now[PATIENCE], place = _SHRINKING_CONFLICTS, size - 1
    while place >= 0 and size > 1:
        for other in range(size - 1):
            m.assumed[other] = m.members[other + (other >= place)]
        if solve(m, size - 1, deadline) == NOTHING:
            size = 0 if m.now[IS_DEAD] else size - 1
            copy(m.assumed, m.members, size)
        place -= 1
        retreat(m, max(0, place))
    retreat(m, 0)
    m.now[PATIENCE] = 0
    return 0 if m.now[IS_DEAD] else size


@routine
def _relax(m: Memory, size: int) -> bool:
    """Moves the weight of a core to the floor. False if there is no room."""
    least = m.weight[m.members[size - 1] >> 1]
    for place in range(size):
        m.members[place] ^= 1
    fits = size == 1 or add_counter(m, m.members, size, size - 1, least)
    m.now[FLOOR] += least
    for place in range(size):
        fits &= _discount(m, m.members[place] >> 1, least) != 0
    return fits


@routine
def _appraise(m: Memory) -> tuple[int, int]:
    """The cost of the phase, and the heaviest weight in it. Those of facts move to the floor."""
    cost, heaviest, variable = m.least_cost, 0, 0
    m.now[CLOCK] += m.now[VARIABLES] >> 2
    while variable < m.now[VARIABLES]:
        is_true = (m.phase[variable] & 1) - 1
        cost += m.price[variable] & is_true
        weight = m.weight[variable] & is_true
        if weight and m.truth[2 * variable] and m.level[variable] == 0:
            m.now[FLOOR] += weight
            if not _discount(m, variable, weight):
                return TIMED_OUT, 0
        else:
            heaviest = max(heaviest, weight)
        variable += 1
    return cost, heaviest


@shared
def minimise(m: Memory, limit: int, enough: int, is_last: int, deadline: Ints) -> int:
    """The cost of the cheapest build within the limit, or of the first that costs at most `enough`.

    The build is left in `best`. Gives `NOTHING` or `TIMED_OUT` otherwise. Floor and weights then hold for
    builds within the limit or, if this `is_last` in its scope, for those as cheap as the one found.
    """
    best, assumptions, stratum, cores, outcome = NOTHING, 0, UNLIMITED, 0, FOUND
    while (
        outcome == FOUND and m.now[FLOOR] <= limit and (best == NOTHING or best > max(enough, m.now[FLOOR]))
    ):
        outcome = solve(m, assumptions, deadline)
        if outcome == FOUND:
            cost, heaviest = (0, 0) if limit == UNLIMITED else _appraise(m)
            if cost == TIMED_OUT:
                outcome = TIMED_OUT
            elif cost <= limit and (best == NOTHING or cost < best):
                best, limit = cost, cost if is_last and limit != UNLIMITED else limit
                copy(m.phase, m.best, m.now[VARIABLES])
            if heaviest:
                stratum = stratum if heaviest >= stratum else (heaviest >> 2) + 1
                assumptions = _assume(m, assumptions, stratum, cores > _EASY_CORES)
        elif outcome == NOTHING:
            retreat(m, 0)
            copy(m.assumed, m.put_aside, assumptions)
            size = _shrink(m, limit, deadline)
            outcome = NOTHING if size == 0 else FOUND if _relax(m, size) else TIMED_OUT
            count, assumptions, cores = assumptions, 0, cores + 1
            for place in range(count):
                m.assumed[assumptions] = m.put_aside[place]
                assumptions += m.weight[m.put_aside[place] >> 1] >= stratum
    retreat(m, 0)
    return TIMED_OUT if outcome == TIMED_OUT else best


@shared
def raise_floor(m: Memory, limit: int, deadline: Ints) -> int:
    """`minimise` for the sake of later searches, which keep half of the work that is left.

    Within a budget, any build will do that leaves them most of the room above the floor.
    """
    m.now[RESERVE] = max(0, deadline[WORK_LEFT] >> 1) if limit != UNLIMITED else 0
    enough = NOTHING if limit == ANY_COST else m.now[FLOOR] + ((limit - m.now[FLOOR]) >> 4)
    cost = minimise(m, limit, enough, 0, deadline)
    m.now[RESERVE] = 0
    return cost


@routine
def keep_cheapest(m: Memory) -> None:
    """After `minimise` has reached the floor, rules out every dearer build."""
    for variable in range(m.now[VARIABLES]):
        if m.weight[variable]:
            add_fact(m, 2 * variable + 1)
