"""Assigning literals, propagating them, and taking them back."""

from pickwell.configurator.clauses.memory import (
    ASSIGNED,
    CLOCK,
    DEPTH,
    DIRTY,
    IS_DEAD,
    LEVEL,
    LITERALS,
    NEXT_WATCH,
    PHASED,
    PROPAGATED,
    SCOPED,
    SIZE,
    SUMS,
    VARIABLES,
    WORDS,
    Memory,
)
from pickwell.configurator.kernels.native import copy, inlined, routine, shared, shifted

DECIDED, PAIR, CLAUSE, SUM = range(4)
"""The last two bits of a reason. The others hold both literals of a pair, or locate a clause or a sum."""


@inlined
def assign(m: Memory, literal: int, reason: int) -> None:
    variable = literal >> 1
    m.truth[literal], m.truth[literal ^ 1] = 1, -1
    m.level[variable], m.position[variable], m.reason[variable] = m.now[LEVEL], m.now[ASSIGNED], reason
    m.trail[m.now[ASSIGNED]] = literal
    m.now[ASSIGNED] += 1


@inlined
def in_phase(m: Memory, literal: int) -> bool:
    return bool(m.phase[literal >> 1] == literal)


@routine
def flip_to(m: Memory, literal: int) -> None:
    """Put into the phase a literal that is not in it."""
    m.phase[literal >> 1] = literal
    for side in range(2):
        term = m.uses[literal ^ side]
        while term:
            m.phase_slack[m.term_sum[term]] += m.term_weight[term] * (2 * side - 1)
            term = m.next_use[term]
    if not m.is_dirty[literal ^ 1]:
        m.is_dirty[literal ^ 1], m.dirty[m.now[DIRTY]] = 1, literal ^ 1
        m.now[DIRTY] += 1


@inlined
def watch(m: Memory, clause: int) -> None:
    for slot in range(2):
        literal, link = m.clauses[clause + LITERALS + slot], clause + NEXT_WATCH + slot
        m.clauses[link], m.watches[literal] = m.watches[literal], 2 * clause + slot


@inlined
def _propagate_sums(m: Memory, literal: int) -> int:
    conflict, term = 0, m.uses[literal]
    while term:
        total = m.term_sum[term]
        m.slack[total] -= m.term_weight[term]
        if m.slack[total] < 0:
            conflict = total << 2 | SUM
        other, stop = m.term_start[total], m.term_start[total + 1]
        while not conflict and other < stop and m.term_weight[other] > m.slack[total]:
            if m.truth[m.term_literal[other]] == 0:
                assign(m, m.term_literal[other] ^ 1, total << 2 | SUM)
            other += 1
        m.now[CLOCK] += 1 + other - m.term_start[total]
        term = m.next_use[term]
    return conflict


@inlined
def _propagate_clauses(m: Memory, false: int) -> int:
    clauses, truth, link = m.clauses, m.truth, shifted(m.watches, false)
    while link[0]:
        m.now[CLOCK] += 1
        entry = link[0]
        clause, slot = entry >> 1, entry & 1
        first = clause + LITERALS
        other, onward = clauses[first + 1 - slot], shifted(clauses, clause + NEXT_WATCH + slot)
        if truth[other] <= 0:
            spare, stop = first + 2, first + clauses[clause + SIZE]
            while spare < stop and truth[clauses[spare]] < 0:
                spare += 1
            if spare < stop:
                literal = clauses[spare]
                clauses[first + slot], clauses[spare] = literal, false
                link[0] = onward[0]
                onward[0], m.watches[literal] = m.watches[literal], entry
                continue
            if truth[other] < 0:
                return int(clause << 2 | CLAUSE)
            assign(m, other, clause << 2 | CLAUSE)
        link = onward
    return 0


@shared
def propagate(m: Memory) -> int:
    """Gives the reason for a conflict, or 0. Without one, the phase follows the trail."""
    while m.now[PROPAGATED] < m.now[ASSIGNED]:
        literal = m.trail[m.now[PROPAGATED]]
        m.now[PROPAGATED] += 1
        m.now[CLOCK] += 2 + ((m.implied_start[literal + 1] - m.implied_start[literal]) >> 1)
        conflict = _propagate_sums(m, literal)
        if conflict:
            return conflict
        for place in range(m.implied_start[literal], m.implied_start[literal + 1]):
            implied = m.implied[place]
            if m.truth[implied] <= 0:
                reason = (literal ^ 1) << 32 | implied << 2 | PAIR
                if m.truth[implied] < 0:
                    return int(reason)
                assign(m, implied, reason)
        conflict = _propagate_clauses(m, literal ^ 1)
        if conflict:
            return conflict
    # As this comes after all that follows from the trail, the phase never breaks a pair.
    for place in range(m.now[PHASED], m.now[ASSIGNED]):
        if not in_phase(m, m.trail[place]):
            flip_to(m, m.trail[place])
    m.now[PHASED] = m.now[ASSIGNED]
    return 0


@routine
def _shorten(m: Memory, length: int) -> None:
    for place in range(length, m.now[ASSIGNED]):
        literal = m.trail[place]
        m.truth[literal] = m.truth[literal ^ 1] = 0
        term = m.uses[literal] if place < m.now[PROPAGATED] else 0
        while term:
            m.slack[m.term_sum[term]] += m.term_weight[term]
            term = m.next_use[term]
    m.now[ASSIGNED] = m.now[PROPAGATED] = m.now[PHASED] = length


@routine
def retreat(m: Memory, level: int) -> None:
    if m.now[LEVEL] > level:
        _shorten(m, m.level_start[level])
        m.now[LEVEL] = level


@shared
def add_fact(m: Memory, literal: int) -> None:
    """At level 0. A contradiction leaves the scope dead."""
    if m.truth[literal] == 0 and not m.now[IS_DEAD]:
        assign(m, literal, DECIDED)
        m.now[IS_DEAD] = propagate(m) != 0
    elif m.truth[literal] < 0:
        m.now[IS_DEAD] = 1


@routine
def add_variable(m: Memory, price: int, weight: int) -> int:
    """Gives its literal, which is in the phase."""
    variable = m.now[VARIABLES]
    m.now[VARIABLES] += 1
    m.phase[variable], m.price[variable], m.weight[variable] = 2 * variable, price, weight
    m.counted[variable], m.activity[variable] = 0, 0.0
    return int(2 * variable)


@shared
def add_sum(m: Memory, count: int, bound: int) -> None:
    """Of the `count` terms written after the last sum's. The trail must be propagated, and not break it."""
    total = m.now[SUMS]
    m.now[SUMS] += 1
    m.term_start[total + 1] = m.term_start[total] + count
    m.slack[total] = m.phase_slack[total] = bound
    for term in range(m.term_start[total], m.term_start[total + 1]):
        literal = m.term_literal[term]
        m.term_sum[term], m.next_use[term], m.uses[literal] = total, m.uses[literal], term
        m.slack[total] -= m.term_weight[term] * (m.truth[literal] > 0)
        m.phase_slack[total] -= m.term_weight[term] * in_phase(m, literal)


@inlined
def frame(m: Memory, depth: int) -> int:
    return depth * (SCOPED + m.most_variables)


@routine
def begin_scope(m: Memory) -> None:
    """At level 0."""
    saved = shifted(m.frames, frame(m, m.now[DEPTH]))
    copy(m.now, saved, SCOPED)
    copy(m.weight, shifted(saved, SCOPED), m.now[VARIABLES])
    m.now[DEPTH] += 1


@shared
def forget(m: Memory, start: int, longest: int) -> None:
    """Of the clauses from this word on, keep only the short ones. No decision may rest on any."""
    clause = start
    while clause < m.now[WORDS]:
        for slot in range(2):
            literal = m.clauses[clause + LITERALS + slot]
            link = shifted(m.watches, literal)
            while link[0] and not m.seen[literal]:
                onward = shifted(m.clauses, (link[0] >> 1) + NEXT_WATCH + (link[0] & 1))
                if link[0] >> 1 >= start:
                    link[0] = onward[0]
                else:
                    link = onward
            m.seen[literal] = 1
        clause += LITERALS + m.clauses[clause + SIZE]
    clause, stop, m.now[WORDS] = start, m.now[WORDS], start
    while clause < stop:
        m.seen[m.clauses[clause + LITERALS]] = m.seen[m.clauses[clause + LITERALS + 1]] = 0
        words = LITERALS + m.clauses[clause + SIZE]
        if words - LITERALS <= longest:
            for word in range(words):
                m.clauses[m.now[WORDS] + word] = m.clauses[clause + word]
            watch(m, m.now[WORDS])
            m.now[WORDS] += words
        clause += words


@shared
def end_scope(m: Memory) -> None:
    m.now[DEPTH] -= 1
    saved = shifted(m.frames, frame(m, m.now[DEPTH]))
    retreat(m, 0)
    # A scope that began dead has assigned nothing, and its trail is not propagated.
    if not saved[IS_DEAD]:
        _shorten(m, saved[ASSIGNED])
    forget(m, saved[WORDS], 0)
    for term in range(m.term_start[m.now[SUMS]] - 1, m.term_start[saved[SUMS]] - 1, -1):
        m.uses[m.term_literal[term]] = m.next_use[term]
    copy(saved, m.now, SCOPED)
    copy(shifted(saved, SCOPED), m.weight, m.now[VARIABLES])
