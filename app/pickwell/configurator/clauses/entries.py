"""The entry points of clause learning. Those that search leave the memory in the scope that it was in."""

import numpy as np
from numpy.typing import NDArray

from pickwell.configurator.clauses.cores import add_counter, has_room, keep_cheapest, minimise, raise_floor
from pickwell.configurator.clauses.learning import FOUND, solve
from pickwell.configurator.clauses.memory import (
    ASSIGNED,
    CLOCK,
    DEPTH,
    DIRTY,
    FALSE,
    FLOOR,
    IS_DEAD,
    LITERALS,
    NEXT_SUPPORT,
    RESERVE,
    SIZE,
    SUMS,
    VARIABLES,
    WORDS,
    Memory,
)
from pickwell.configurator.clauses.trail import (
    add_fact,
    add_sum,
    add_variable,
    begin_scope,
    end_scope,
    flip_to,
    in_phase,
    retreat,
    watch,
)
from pickwell.configurator.kernels.completing import ANY, FIRST_CHEAPEST, NARROW
from pickwell.configurator.kernels.native import Ints, copy, kernel, lowest_bit, routine, shared, shifted
from pickwell.configurator.kernels.space import ANY_COST, NOTHING, TIMED_OUT, UNLIMITED, WORK_LEFT

OPEN_ATTRIBUTES = -1
_EASY_VALUE_WORK = 5_000


@shared
def _choose(m: Memory, start: int, stop: int) -> None:
    """Makes facts of the choices for these attributes and flags."""
    m.now[CLOCK] += (stop - start) >> 2
    for attribute in range(start, stop):
        if m.choices[attribute] >= 0:
            value = m.value_start[attribute] + m.choices[attribute]
            add_fact(m, m.value_literal[value] if value < m.value_start[attribute + 1] else FALSE)


@shared
def _begin(m: Memory) -> None:
    """Begins a scope without the values that are barred."""
    begin_scope(m)
    place = 0
    while m.barred[place] != NOTHING:
        add_fact(m, m.barred[place] ^ 1)
        place += 1


@shared
def _settle(m: Memory, literal: int, deadline: Ints) -> int:
    """Makes a fact of the literal if some build has it, and else of its opposite."""
    outcome = NOTHING if m.truth[literal] < 0 else FOUND
    is_proven = in_phase(m, literal) and m.now[DIRTY] == 0
    if m.truth[literal] == 0 and not is_proven:
        m.assumed[0] = literal
        outcome = solve(m, 1, deadline)
        retreat(m, 0)
    if outcome != TIMED_OUT:
        add_fact(m, literal if outcome == FOUND else literal ^ 1)
    return outcome


@shared
def _cost_with(m: Memory, literal: int, limit: int, enough: int, deadline: Ints) -> int:
    """`minimise` with one more literal. If no build has it, its opposite becomes a fact."""
    begin_scope(m)
    add_fact(m, literal)
    cost = minimise(m, limit, enough, 1, deadline)
    end_scope(m)
    if cost == NOTHING:
        add_fact(m, literal ^ 1)
    return cost


@kernel
def prepare(m: Memory, first_clause: int, sum_sizes: Ints, bounds: Ints, facts: Ints, deadline: Ints) -> None:
    """Links up the product's clauses and sums, and proves what holds of every build, within the deadline."""
    clause, time = first_clause, shifted(deadline, 0)
    while clause < m.now[WORDS]:
        watch(m, clause)
        literal = m.clauses[clause + LITERALS]
        m.clauses[clause + NEXT_SUPPORT], m.supported[literal] = m.supported[literal], clause
        clause += LITERALS + m.clauses[clause + SIZE]
    for total in range(len(bounds)):
        add_sum(m, sum_sizes[total], bounds[total])
    # This scope never ends. It tells the product's clauses from those learnt.
    begin_scope(m)
    for place in range(len(facts)):
        add_fact(m, facts[place])
    for value in range(m.value_start[m.attribute_count]):
        if m.truth[m.value_literal[value]] == 0:
            m.assumed[0] = m.value_literal[value]
            solve(m, 1, time)
            retreat(m, 0)


@kernel
def restate(m: Memory, floor: int, weights: Ints, cores: Ints, deadline: Ints) -> bool:
    """Begins a scope with the costs of a `Bound`, and raises its floor. Without room for that, False."""
    if not has_room(m, len(cores) >> 2, len(cores)):
        return False
    begin_scope(m)
    m.now[FLOOR], word = m.least_cost + floor, 0
    for variable in range(m.now[VARIABLES]):
        m.weight[variable] = weights[variable] if variable < m.own_variables else 0
    while word < len(cores):
        weight, size, paid = cores[word], cores[word + 1], cores[word + 2]
        add_counter(m, shifted(cores, word + 3), size, size - paid, weight)
        word += 3 + size
    minimise(m, ANY_COST, NOTHING, 0, shifted(deadline, 0))
    return True


@kernel
def end_restating(m: Memory) -> None:
    end_scope(m)


@routine
def _prove(m: Memory, build: Ints, start: int, stop: int) -> None:
    m.now[CLOCK] += (stop - start) >> 2
    for value in range(start, stop):
        m.proven[build[m.value_literal[value] >> 1]] = 1


@routine
def _judge(m: Memory, view: int, limit: int, lowest: int, costs: Ints, deadline: Ints) -> None:
    """Fills in the costs of the open attributes' values, or of those of the one that was left unchosen.

    `lowest` is the cost of `base`, or why there is none.
    """
    first, last = (0, m.attribute_count) if view == OPEN_ATTRIBUTES else (view, view + 1)
    start, stop, enough = m.value_start[first], m.value_start[last], NOTHING if limit == ANY_COST else limit
    for value in range(start, stop):
        m.proven[m.value_literal[value]] = 0
    if lowest >= 0:
        _prove(m, m.base, start, stop)
    # Easy values go first. Their builds may prove hard ones, and a deadline then leaves few undecided.
    for step in range(first, last + (last - first) * (limit != UNLIMITED)):
        attribute = step if step < last else step - (last - first)
        if view == OPEN_ATTRIBUTES and m.choices[attribute] >= 0:
            continue
        for value in range(m.value_start[attribute], m.value_start[attribute + 1]):
            literal = m.value_literal[value]
            if costs[value] != TIMED_OUT:
                continue
            if lowest == NOTHING or m.truth[literal] < 0:
                costs[value] = NOTHING
            elif m.proven[literal]:
                costs[value] = max(lowest, 0)
            elif limit == UNLIMITED:
                m.assumed[0] = literal
                costs[value] = solve(m, 1, deadline)
                for place in range(m.level_start[0], m.now[ASSIGNED] if costs[value] == FOUND else 0):
                    m.proven[m.trail[place]] = 1
                retreat(m, 0)
            else:
                # The cheapest build with one more value is likely to be near the cheapest of all.
                for variable in range(m.own_variables if lowest >= 0 else 0):
                    if m.phase[variable] != m.base[variable]:
                        flip_to(m, m.base[variable])
                m.now[RESERVE] = max(0, deadline[WORK_LEFT] - _EASY_VALUE_WORK) if step < last else 0
                costs[value] = _cost_with(m, literal, limit, enough, deadline)
                m.now[RESERVE] = 0
                if costs[value] >= 0 and limit != ANY_COST:
                    _prove(m, m.best, start, stop)


@kernel
def explore(m: Memory, views: Ints, limit: int, costs: Ints, deadline: Ints) -> None:
    """Replaces each `TIMED_OUT` in `costs` that it can, given the choices for all other attributes.

    The result is `NOTHING` if no build within the limit has the value, and with the limit `ANY_COST` it is
    the lowest cost. `views` are the chosen attributes that are asked about, and -1 for the open ones. They
    are the leaves of a binary tree of scopes, each of which makes the choices of its sibling.
    """
    time, outer, height = shifted(deadline, 0), m.now[DEPTH] + 1, 0
    while 1 << height < len(views):
        height += 1
    _begin(m)
    start = 0
    for leaf in range(len(views)):
        if views[leaf] != OPEN_ATTRIBUTES:
            _choose(m, start, views[leaf])
            start = views[leaf] + 1
    _choose(m, start, m.choice_count)
    # Within a budget, one build with all the choices is a good enough base for every view.
    shares_base = limit < ANY_COST and len(views) > 0 and views[0] == OPEN_ATTRIBUTES
    lowest = NOTHING
    for leaf in range(len(views)):
        while leaf and m.now[DEPTH] >= outer + height - lowest_bit(leaf):
            end_scope(m)
        while m.now[DEPTH] < outer + height:
            # Costs restated for all the choices are of no use with half of them.
            if limit != UNLIMITED and not shares_base and outer <= m.lasting_scopes[0] + 1:
                raise_floor(m, limit, time)
            size = 1 << (outer + height - m.now[DEPTH] - 1)
            sibling = (leaf & -size) ^ size
            begin_scope(m)
            for other in range(sibling, min(sibling + size, len(views))):
                if views[other] != OPEN_ATTRIBUTES:
                    _choose(m, views[other], views[other] + 1)
        if leaf == 0 or not shares_base:
            lowest = raise_floor(m, limit, time)
            shares_base &= lowest >= 0
            copy(m.best, m.base, m.own_variables)
        _judge(m, views[leaf], limit, lowest, shifted(costs, 0), time)
    while m.now[DEPTH] >= outer:
        end_scope(m)


@kernel
def complete(
    m: Memory, facts: Ints, rows: NDArray[np.int32], limit: int, goal: int, costs: Ints, deadline: Ints
) -> None:
    """Gives each row of choices its cost, `NOTHING` or `TIMED_OUT`. The last row's build stays in `best`.

    For the goal `NARROW`, `proven` marks the literals that propagation leaves possible.
    """
    time = shifted(deadline, 0)
    _begin(m)
    for place in range(len(facts)):
        add_fact(m, facts[place])
    for row in range(len(rows)):
        for attribute in range(m.attribute_count):
            m.choices[attribute] = rows[row, attribute]
        begin_scope(m)
        _choose(m, 0, m.choice_count)
        if goal == NARROW:
            costs[row] = NOTHING if m.now[IS_DEAD] else 0
            for literal in range(2 * m.own_variables):
                m.proven[literal] = m.truth[literal] >= 0
        else:
            costs[row] = minimise(m, limit, limit if goal == ANY else NOTHING, 1, time)
        if goal == FIRST_CHEAPEST and costs[row] >= 0:
            keep_cheapest(m)
            for value in range(m.value_start[m.attribute_count]):
                if costs[row] >= 0 and _settle(m, m.value_literal[value], time) == TIMED_OUT:
                    costs[row] = TIMED_OUT
            copy(m.phase, m.best, m.own_variables)
        end_scope(m)
    end_scope(m)


@kernel
def try_choices(
    m: Memory, drafts: NDArray[np.int32], limit: int, tries: Ints, kept: NDArray[np.bool_], deadline: Ints
) -> int:
    """Makes each choice (a column of row, attribute and value) that still leaves its draft a build.

    Gives the number of tries that it got through in time.
    """
    time, current, done = shifted(deadline, 0), NOTHING, 0
    _begin(m)
    while done < len(kept):
        row, attribute, value = tries[0, done], tries[1, done], tries[2, done]
        if drafts[row, attribute] < 0:
            if row != current:
                end_scope(m)
                _begin(m)
                for other in range(m.attribute_count):
                    m.choices[other] = drafts[row, other]
                _choose(m, 0, m.choice_count)
                current = row
            literal = m.value_literal[m.value_start[attribute] + value]
            if limit == UNLIMITED or m.truth[literal]:
                outcome = _settle(m, literal, time)
            else:
                raise_floor(m, limit, time)
                outcome = _cost_with(m, literal, limit, limit, time)
            if outcome == TIMED_OUT:
                break
            if outcome >= 0:
                drafts[row, attribute] = value
                add_fact(m, literal)
        kept[done] = drafts[row, attribute] == value
        done += 1
    end_scope(m)
    return done


@kernel
def blame(m: Memory, assumptions: int, deadline: Ints) -> int:
    """`solve` with the choices."""
    _begin(m)
    _choose(m, 0, m.choice_count)
    outcome = solve(m, assumptions, shifted(deadline, 0))
    end_scope(m)
    return outcome


@kernel
def fewest_changes(m: Memory, wanted: Ints, penalty: int, changes: Ints, deadline: Ints) -> int:
    """Marks in each row of `changes` the next best minimal set of wanted literals to give up, if any.

    Each costs the penalty, which outweighs all prices. Of equal sets, the best keeps the earliest literals.
    Gives how many rows it has filled.
    """
    time, first, found = shifted(deadline, 0), m.now[VARIABLES], 0
    if not has_room(m, len(wanted) + len(changes), (2 + len(changes)) * len(wanted)):
        return 0
    _begin(m)
    for place in range(len(wanted)):
        term = m.term_start[m.now[SUMS]]
        m.term_literal[term], m.term_literal[term + 1] = (
            add_variable(m, penalty, penalty) ^ 1,
            wanted[place] ^ 1,
        )
        m.term_weight[term] = m.term_weight[term + 1] = 1
        add_sum(m, 2, 1)
    _choose(m, 0, m.choice_count)
    while found < len(changes):
        begin_scope(m)
        outcome = minimise(m, ANY_COST, NOTHING, 1, time)
        if outcome >= 0:
            keep_cheapest(m)
        for place in range(len(wanted)):
            if outcome >= 0:
                changes[found, place] = _settle(m, 2 * (first + place) + 1, time)
                outcome = TIMED_OUT if changes[found, place] == TIMED_OUT else outcome
        end_scope(m)
        if outcome < 0:
            break
        # No later set may hold this one.
        term, size = m.term_start[m.now[SUMS]], 0
        for place in range(len(wanted)):
            if changes[found, place]:
                m.term_literal[term + size], m.term_weight[term + size] = 2 * (first + place), 1
                size += 1
        found += 1
        if size == 0:
            break
        _forbid_all(m, size)
    end_scope(m)
    return found


@routine
def _forbid_all(m: Memory, size: int) -> None:
    """Of the terms written after the last sum's, behind a new switch, which makes the sum propagate."""
    term, switch = m.term_start[m.now[SUMS]] + size, add_variable(m, 0, 0)
    m.term_literal[term], m.term_weight[term] = switch ^ 1, 1
    add_sum(m, size + 1, size)
    add_fact(m, switch ^ 1)
