"""Conflict-driven clause learning that decides only what it must.

The search mends the phase, and is done once no clause or sum that a flip touched is broken. So the work to
find a build with one more value grows with what that value affects, and not with the product.
"""

from pickwell.configurator.clauses.memory import (
    ASSIGNED,
    BUMPS,
    CLOCK,
    CORE,
    DEPTH,
    DIRTY,
    IS_DEAD,
    LEVEL,
    LITERALS,
    NEXT_SUPPORT,
    PATIENCE,
    RECENT,
    RESERVE,
    SIZE,
    VARIABLES,
    VISITED,
    WORDS,
    Memory,
)
from pickwell.configurator.clauses.trail import (
    CLAUSE,
    DECIDED,
    PAIR,
    assign,
    forget,
    frame,
    in_phase,
    propagate,
    retreat,
    watch,
)
from pickwell.configurator.kernels.native import Ints, inlined, routine, shared
from pickwell.configurator.kernels.space import EXPIRED, NOTHING, TIMED_OUT, WORK_LEFT

FOUND = 0

_EASY_CONFLICTS = 4
"""After so many, a search turns first to the variables of its latest conflicts."""
_LOOKED_AHEAD = 16
_RESTART_CONFLICTS = 100
_KEPT_LITERALS = 10
_LEARNT_WORDS = 200_000
_GROWTH = 1.05
_LARGEST_BUMP = 1e100


@routine
def _is_late(m: Memory, deadline: Ints) -> bool:
    deadline[WORK_LEFT] -= 1 + (m.now[CLOCK] >> 3)
    m.now[CLOCK] = 0
    return bool(deadline[WORK_LEFT] < m.now[RESERVE] or deadline[EXPIRED])


@shared
def _causes(m: Memory, reason: int, variable: int) -> int:
    """Lists the false literals that forced a variable or, for variable 0, that conflict. Gives how many."""
    if reason & 3 == PAIR:
        m.causes[0], m.causes[1] = reason >> 32, (reason & 0xFFFFFFFF) >> 2
        return 1 if variable else 2
    count, item = 0, reason >> 2
    if reason & 3 == CLAUSE:
        for place in range(item + LITERALS, item + LITERALS + m.clauses[item + SIZE]):
            m.causes[count] = m.clauses[place]
            count += m.clauses[place] >> 1 != variable
        return count
    before = m.position[variable] if variable else m.now[ASSIGNED]
    m.now[CLOCK] += m.term_start[item + 1] - m.term_start[item]
    for term in range(m.term_start[item], m.term_start[item + 1]):
        literal = m.term_literal[term]
        m.causes[count] = literal ^ 1
        count += m.truth[literal] > 0 and m.position[literal >> 1] < before
    return count


@inlined
def _analyse(m: Memory, reason: int) -> int:
    """Resolves back to the first unique implication point. Gives the length of the clause in `learnt`."""
    size, pending, place, variable = 1, 0, m.now[ASSIGNED], 0
    while True:
        for cause in range(_causes(m, reason, variable)):
            other = m.causes[cause] >> 1
            if not m.seen[other] and m.level[other] > 0:
                m.seen[other], m.recent[m.now[BUMPS] % RECENT] = 1, other
                m.activity[other] += m.bump[0]
                m.now[BUMPS] += 1
                m.now[CLOCK] += 4
                if m.level[other] == m.now[LEVEL]:
                    pending += 1
                else:
                    m.learnt[size] = m.causes[cause]
                    size += 1
        place -= 1
        while not m.seen[m.trail[place] >> 1]:
            place -= 1
        variable, pending = m.trail[place] >> 1, pending - 1
        m.seen[variable], reason = 0, m.reason[variable]
        if pending == 0:
            m.learnt[0] = m.trail[place] ^ 1
            return size


@inlined
def _is_redundant(m: Memory, variable: int) -> bool:
    if m.reason[variable] == DECIDED:
        return False
    for cause in range(_causes(m, m.reason[variable], variable)):
        if not m.seen[m.causes[cause] >> 1] and m.level[m.causes[cause] >> 1] > 0:
            return False
    return True


@routine
def _learn(m: Memory, conflict: int) -> None:
    """Adds a clause that rules the conflict out, goes back to where it forces a literal, and assigns that."""
    size, clause, kept, level = _analyse(m, conflict), m.now[WORDS], 1, 0
    first = clause + LITERALS
    m.clauses[first] = m.learnt[0]
    for place in range(1, size):
        literal = m.learnt[place]
        if not _is_redundant(m, literal >> 1):
            m.clauses[first + kept] = literal
            if m.level[literal >> 1] > level:
                level = m.level[literal >> 1]
                m.clauses[first + kept], m.clauses[first + 1] = m.clauses[first + 1], literal
            kept += 1
    for place in range(1, size):
        m.seen[m.learnt[place] >> 1] = 0
    retreat(m, level)
    if kept > 1:
        m.clauses[clause + SIZE], m.now[WORDS] = kept, first + kept
        watch(m, clause)
    assign(m, m.learnt[0], clause << 2 | CLAUSE)
    m.bump[0] *= _GROWTH
    if m.bump[0] > _LARGEST_BUMP:
        m.bump[0] /= _LARGEST_BUMP
        for variable in range(m.now[VARIABLES]):
            m.activity[variable] /= _LARGEST_BUMP


@routine
def _make_room(m: Memory) -> bool:
    """A scope's clauses may take half of the room that was left. False if not one more may fit."""
    start = m.frames[frame(m, m.now[DEPTH] - 1) + WORDS]
    room = min(_LEARNT_WORDS, (m.most_words - m.now[VARIABLES] - LITERALS - start) >> 1)
    if m.now[WORDS] - start > room:
        retreat(m, 0)
        longest = _KEPT_LITERALS
        while m.now[WORDS] - start > max(0, room >> 1):
            forget(m, start, longest)
            longest >>= 1
    return bool(room > 0)


@routine
def _find_core(m: Memory, refuted: int) -> None:
    """Lists the assumptions from which it follows that this one is false, and this one."""
    m.core[0], size, pending = refuted, 1, int(m.level[refuted >> 1] > 0)
    m.seen[refuted >> 1], place = pending, m.position[refuted >> 1]
    while pending:
        variable = m.trail[place] >> 1
        if m.seen[variable]:
            m.seen[variable], pending = 0, pending - 1
            if m.reason[variable] == DECIDED:
                m.core[size] = m.trail[place]
                size += 1
            else:
                for cause in range(_causes(m, m.reason[variable], variable)):
                    other = m.causes[cause] >> 1
                    if not m.seen[other] and m.level[other] > 0:
                        m.seen[other], pending = 1, pending + 1
        place -= 1
    m.now[CORE] = size


@shared
def _upheaval(m: Memory, literal: int) -> int:
    """About what a flip to a literal would cost, with what its pairs imply and the clauses that it breaks.

    Without this look ahead, each mended clause can break more than one other, and the whole phase drifts.
    """
    m.causes[0], m.seen[literal], count, cost, place = literal, 1, 1, 0, 0
    while place < count:
        flipped, place = m.causes[place], place + 1
        cost += 1 + (m.price[flipped >> 1] + m.weight[flipped >> 1]) * (~flipped & 1)
        cost += m.mending_cost * (m.supported[flipped ^ 1] != 0)
        for pair in range(m.implied_start[flipped], m.implied_start[flipped + 1]):
            implied = m.implied[pair]
            if count < _LOOKED_AHEAD and not m.seen[implied] and not in_phase(m, implied):
                m.causes[count], m.seen[implied], count = implied, 1, count + 1
    for place in range(count):
        m.seen[m.causes[place]] = 0
    m.now[CLOCK] += count
    return int(cost)


@inlined
def _mend_clauses(m: Memory, lost: int) -> int:
    """Finds other support for the clauses that relied on a literal, or a decision that gives one some."""
    while m.supported[lost] and not in_phase(m, lost):
        m.now[CLOCK] += 2
        clause = m.supported[lost]
        place, stop = clause + LITERALS, clause + LITERALS + m.clauses[clause + SIZE]
        while place < stop and not in_phase(m, m.clauses[place]):
            place += 1
        if place == stop:
            decision, least = NOTHING, 0
            for place in range(clause + LITERALS, stop):
                if m.truth[m.clauses[place]] == 0:
                    cost = _upheaval(m, m.clauses[place])
                    if decision == NOTHING or cost < least:
                        decision, least = m.clauses[place], cost
            return decision
        m.supported[lost] = m.clauses[clause + NEXT_SUPPORT]
        m.clauses[clause + NEXT_SUPPORT], m.supported[m.clauses[place]] = (
            m.supported[m.clauses[place]],
            clause,
        )
    return NOTHING


@inlined
def _mend_sums(m: Memory, gained: int) -> int:
    term = m.uses[gained]
    while term and m.phase_slack[m.term_sum[term]] >= 0:
        term = m.next_use[term]
    if not term:
        return NOTHING
    total, decision, least = m.term_sum[term], NOTHING, 0
    m.now[CLOCK] += m.term_start[total + 1] - m.term_start[total]
    for term in range(m.term_start[total], m.term_start[total + 1]):
        literal = m.term_literal[term]
        if in_phase(m, literal) and m.truth[literal] == 0:
            # The variable that counts a core may always give way.
            if m.counted[literal >> 1] == total:
                return int(literal ^ 1)
            cost = _upheaval(m, literal ^ 1)
            if decision == NOTHING or cost < least:
                decision, least = literal ^ 1, cost
    return decision


@routine
def _decision(m: Memory, is_hard: bool) -> int:
    """A literal that is not assigned, or `NOTHING` if the phase is a build."""
    # Only once a variable has been assigned does the phase keep its pairs.
    while m.now[VISITED] < m.own_variables:
        if m.truth[2 * m.now[VISITED]] == 0:
            return int(m.phase[m.now[VISITED]])
        m.now[VISITED] += 1
    busiest = 0
    m.now[CLOCK] += is_hard * (RECENT >> 2)
    for place in range(RECENT * is_hard):
        variable = m.recent[place]
        is_open = variable < m.now[VARIABLES] and m.truth[2 * variable] == 0
        if is_open and m.activity[variable] > m.activity[busiest]:
            busiest = variable
    if busiest:
        return int(m.phase[busiest])
    while m.now[DIRTY]:
        lost = m.dirty[m.now[DIRTY] - 1]
        decision = _mend_clauses(m, lost)
        if decision == NOTHING:
            decision = _mend_sums(m, lost ^ 1)
        if decision != NOTHING:
            return decision
        m.is_dirty[lost] = 0
        m.now[DIRTY] -= 1
    return NOTHING


@shared
def solve(m: Memory, assumptions: int, deadline: Ints) -> int:
    """Makes the phase a build with the first so many of `assumed`, each of which gets a level.

    Gives `FOUND`, `TIMED_OUT`, or `NOTHING` with the assumptions at fault in `core`. The trail stays, so a
    next call may go on from the levels that it has in common.
    """
    m.now[CORE], conflicts, restart = 0, 0, _RESTART_CONFLICTS
    if not m.now[IS_DEAD] and _is_late(m, deadline):
        return TIMED_OUT
    while not m.now[IS_DEAD]:
        conflict = propagate(m)
        if conflict and m.now[LEVEL] == 0:
            m.now[IS_DEAD] = 1
        elif conflict:
            if _is_late(m, deadline) or not _make_room(m):
                retreat(m, 0)
                return TIMED_OUT
            conflicts += 1
            if m.now[LEVEL]:
                _learn(m, conflict)
        elif conflicts >= restart:
            restart = conflicts + _RESTART_CONFLICTS + (conflicts >> 4)
            retreat(m, assumptions)
        else:
            if m.now[LEVEL] < assumptions:
                literal = m.assumed[m.now[LEVEL]]
                if m.truth[literal] < 0:
                    _find_core(m, literal)
                    return NOTHING
            elif 0 < m.now[PATIENCE] <= conflicts:
                return TIMED_OUT
            else:
                literal = _decision(m, conflicts > _EASY_CONFLICTS)
                if literal == NOTHING:
                    return FOUND
            m.level_start[m.now[LEVEL]] = m.now[ASSIGNED]
            m.now[LEVEL] += 1
            if m.truth[literal] == 0:
                assign(m, literal, DECIDED)
    return NOTHING
