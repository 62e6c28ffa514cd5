"""The entry point that finds valid values, by witnesses.

A witness is one complete build. It proves its own classes, and every class that can be swapped into it.
The search then looks for a build with a class still unproven, until there is none.

A *hub* is an attribute that very many constraints watch, such as a car's version. Each of its classes needs a
witness of its own, and a long propagation. So each has an *anchor*, worked out once: the root state with
that class, followed by a point that completes it.
"""

import numpy as np
from numpy.typing import NDArray

from pickwell.configurator.kernels.dividing import keep_half
from pickwell.configurator.kernels.domains import (
    changed,
    from_class,
    has,
    intersect,
    last_shared,
    set_guess,
)
from pickwell.configurator.kernels.native import Ints, copy, kernel, lowest_bit, routine, shared, shifted
from pickwell.configurator.kernels.programs import program_holds
from pickwell.configurator.kernels.propagation import keep_swappable, load, propagate, surcharge
from pickwell.configurator.kernels.search import begin, fork, search
from pickwell.configurator.kernels.space import DEAD, NOTHING, TIMED_OUT, UNLIMITED, Space
from pickwell.configurator.kernels.surroundings import HARD_WORK, lower_rest, share_least_rest, share_rest
from pickwell.configurator.kernels.tables import table_holds

INCOMPATIBLE, VALID, UNDECIDED = range(3)

_WORK_PER_WITNESS = 200


@routine
def _first_shared(s: Space, variable: int, classes: Ints, others: Ints) -> int:
    """There must be one."""
    word = int(s.word_start[variable])
    while not classes[word] & others[word]:
        word += 1
    return word * 64 + lowest_bit(classes[word] & others[word])


@shared
def _harvest(s: Space, state: Ints, constraints: Ints, variable: int, cost: int, limit: int) -> None:
    """Prove the variable's classes that fit into the build found, which costs `cost`."""
    rest = 0 if limit == UNLIMITED else cost - s.cost[s.found[variable]]
    started, own = s.clock[0], s.found[variable]
    left = proven = 0
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        s.candidates[word] = s.unproven[word] & state[word]
        if started < s.next_swap[variable]:
            s.candidates[word] &= 1 << (own & 63) if word == own >> 6 else 0
        if s.suffices[variable] and not has(s.unproven, own):
            # The lowest count is the likeliest to fit.
            s.candidates[word] &= 0 if left else -s.candidates[word]
        left |= s.candidates[word]
    if left == 0 or (
        s.suffices[variable] and rest + s.cost[_first_shared(s, variable, s.candidates, state)] > limit
    ):
        return
    keep_swappable(s, constraints, variable, s.found, s.candidates)
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        remaining = s.candidates[word]
        while remaining:
            bit = lowest_bit(remaining)
            remaining ^= 1 << bit
            if rest + s.cost[word * 64 + bit] <= limit:
                s.rest[word * 64 + bit] = rest
                s.unproven[word] ^= 1 << bit
                proven += 1
    if proven and s.suffices[variable]:
        for word in range(s.word_start[variable], s.word_start[variable + 1]):
            s.asked[word] &= ~s.unproven[word]
            s.unproven[word] = 0
    # Where each class needs a witness of its own, swapping in thousands of them only wastes time.
    if s.clock[0] - started > _WORK_PER_WITNESS * (proven + 1):
        s.next_swap[variable] = s.clock[0] + 8 * (s.clock[0] - started)


@routine
def _harvest_exchanges(s: Space, given_up: int, cost: int, limit: int) -> None:
    """Prove the counts of which a unit fits in place of one of this tally's."""
    active, broken = shifted(s.states, s.active_at), s.part
    s.found[given_up] -= 1
    cost -= s.cost[s.found[given_up] + 1] - s.cost[s.found[given_up]]
    for word in range(s.constraint_words):
        broken[word], remaining = 0, s.watchers[given_up * s.constraint_words + word] & active[word]
        while remaining:
            constraint = word * 64 + lowest_bit(remaining)
            remaining ^= 1 << (constraint & 63)
            is_table = s.row_words[constraint] > 0
            if not (
                table_holds(s, constraint, s.found) if is_table else program_holds(s, constraint, s.found)
            ):
                broken[word] |= 1 << (constraint & 63)
    for variable in range(s.attribute_count):
        if s.suffices[variable] and s.choices[variable] < 0:
            beyond_reach = 0
            for word in range(s.constraint_words):
                beyond_reach |= broken[word] & ~s.watchers[variable * s.constraint_words + word]
            if beyond_reach == 0:
                _harvest(s, s.states, active, variable, cost, limit)
    s.found[given_up] += 1


@routine
def _judge_switches(s: Space, root: Ints, cost: int, limit: int) -> None:
    """Decide what the build found can tell of the selected attributes, to spare them a view each."""
    # A constraint on selected attributes alone has the last word. The others can only prove.
    closed, loose = s.part, shifted(s.part, s.constraint_words)
    for word in range(s.constraint_words):
        closed[word] = root[s.active_at + word]
    for variable in range(s.variable_count):
        is_flag = s.attribute_count <= variable < s.first_digit
        for word in range(s.constraint_words if s.choices[variable] < 0 and not is_flag else 0):
            closed[word] &= ~s.watchers[variable * s.constraint_words + word]
    for word in range(s.constraint_words):
        loose[word] = root[s.active_at + word] ^ closed[word]
    for variable in range(s.attribute_count):
        value = s.choices[variable]
        if value >= 0 and last_shared(s, variable, root, s.unproven) >= 0:
            intersect(s, s.unproven, variable, root)
            keep_swappable(s, closed, variable, s.found, s.unproven)
            _harvest(s, root, loose, variable, cost - surcharge(s, variable, value, limit), limit)


@routine
def _start_from_cheapest(s: Space, variable: int, cost: int, limit: int) -> None:
    """For a released variable: the cheapest build settles its classes that are no better than the chosen."""
    copy(s.cheapest, s.found, s.variable_count)
    cost -= surcharge(s, variable, s.choices[variable], limit)
    rest = cost - s.cost[s.found[variable]]
    _harvest(s, s.states, shifted(s.states, s.active_at), variable, cost, limit)
    share_rest(s, variable, rest, s.asked)
    share_least_rest(s, variable, s.found[variable], rest, s.asked)
    for chosen in range(s.word_start[variable] * 64, s.word_start[variable + 1] * 64):
        if s.least_rest[chosen] + s.cost[chosen] > limit:
            s.unproven[chosen >> 6] &= ~(1 << (chosen & 63))


@shared
def _harvest_view(s: Space, root: Ints, released: int, cost: int, limit: int, is_first: int) -> None:
    """Prove all that the build found can, of the open attributes or of the released one."""
    for variable in range(max(released, 0), s.attribute_count if released < 0 else released + 1):
        if s.choices[variable] < 0 or variable == released:
            _harvest(s, s.states, shifted(s.states, s.active_at), variable, cost, limit)
    for tally in range(s.first_slot if released < 0 else 0):
        variable = s.tallies[tally]
        if (
            s.suffices[variable]
            and s.found[variable] > s.word_start[variable] * 64
            and has(s.states, s.found[variable] - 1)
        ):
            _harvest_exchanges(s, variable, cost, limit)
    if is_first and released < 0:
        _judge_switches(s, root, cost, limit)


@routine
def _fork_at_anchor(s: Space, anchor: Ints) -> bool:
    """Like `fork`, within an anchor and guessing its witness. False if the two have nothing in common."""
    if anchor[s.state_size - 1] == DEAD:
        return False
    trial = shifted(s.states, s.state_size)
    copy(anchor, trial, s.state_size)
    s.clock[0] += s.variable_count
    for variable in range(s.variable_count):
        set_guess(s, variable, anchor[s.state_size + variable])
        if intersect(s, trial, variable, s.states) and not changed(s, trial, variable):
            return False
    return True


@routine
def _want_unproven(s: Space) -> bool:
    is_wanting = False
    for tally in range(s.first_slot):
        variable = s.tallies[tally]
        is_asked = s.suffices[variable] and s.choices[variable] < 0
        s.wanted[variable] = is_asked and last_shared(s, variable, s.states, s.unproven) >= 0
        is_wanting |= s.wanted[variable] != 0
    return is_wanting


@routine
def _explore_tallies(s: Space, root: Ints, limit: int, extra: int, is_first: int, deadline: Ints) -> None:
    """Look for a build with a unit of any open tally still unproven, so that one failure settles them all."""
    cost = 0
    while cost >= 0 and _want_unproven(s):
        fork(s)
        s.is_wanting[0] = 1
        cost = search(s, limit - extra, UNLIMITED, deadline)
        s.is_wanting[0] = 0
        if cost >= 0:
            _harvest_view(s, root, -1, cost + extra, limit, is_first)
            is_first = 0
    for tally in range(s.first_slot if cost < 0 else 0):
        variable = s.tallies[tally]
        for word in range(s.word_start[variable], s.word_start[variable + 1] if s.wanted[variable] else 0):
            s.unsettled[word] = s.states[word] & s.unproven[word] if cost == TIMED_OUT else 0
            s.unproven[word] = 0


@routine
def _next_witness(s: Space, variable: int, limit: int, deadline: Ints) -> tuple[int, int]:
    """Search among the unproven classes. Gives the cost, and the class from which on they were tried."""
    # What the last search ruled out stays ruled out. Within a budget that may be much, so it goes on.
    if s.is_measure[variable] or not s.resume_at[0]:
        fork(s)
    if s.is_measure[variable] or not s.resume_at[0] or limit == UNLIMITED:
        s.resume_at[0] = 1
    trial, middle = shifted(s.states, s.state_size), 0
    if s.is_measure[variable]:
        # A witness for one size tends to prove all on one side of it.
        intersect(s, trial, variable, s.unproven)
        middle = _first_shared(s, variable, trial, trial) + last_shared(s, variable, trial, trial) + 1 >> 1
        keep_half(s, trial, variable, middle, True)
    s.explored[0] = variable
    cost = search(s, limit, UNLIMITED, deadline)
    s.explored[0] = -1
    return cost, middle


@routine
def _explore_view(
    s: Space, root: Ints, hub: int, anchors: Ints, limit: int, released: int, lowest: int, deadline: Ints
) -> None:
    """Decide the open attributes or, if one is released from its selection, that one alone.

    `lowest` is the cost of the `cheapest` build, if that is known.
    """
    state = s.states
    start, stop = (0, s.attribute_count) if released < 0 else (released, released + 1)
    extra = load(s, root, limit, released)
    if lowest >= 0:
        _start_from_cheapest(s, released, lowest, limit)
    is_first_witness, doubtful = 1, s.unproven if limit == UNLIMITED else s.asked
    if extra != NOTHING and start <= hub < stop and (hub == released or s.choices[hub] < 0):
        for chosen in range(s.word_start[hub] * 64, s.word_start[hub + 1] * 64):
            anchor = shifted(anchors, (chosen - s.word_start[hub] * 64) * (s.state_size + s.variable_count))
            if has(state, chosen) and has(s.unproven, chosen) and _fork_at_anchor(s, anchor):
                cost = search(s, limit - extra, UNLIMITED, deadline)
                if cost >= 0:
                    _harvest_view(s, root, released, cost + extra, limit, is_first_witness)
                    is_first_witness = 0
    if extra != NOTHING and released < 0 and _want_unproven(s):
        _explore_tallies(s, root, limit, extra, is_first_witness, deadline)
        is_first_witness = 0
    for variable in range(start, stop):
        if (released < 0 and s.choices[variable] >= 0) or last_shared(s, variable, doubtful, doubtful) < 0:
            continue
        s.resume_at[0] = 0
        while extra != NOTHING and last_shared(s, variable, state, s.unproven) >= 0:
            cost, middle = _next_witness(s, variable, limit - extra, deadline)
            if cost == TIMED_OUT:
                for word in range(s.word_start[variable], s.word_start[variable + 1]):
                    s.unsettled[word] = state[word] & s.unproven[word]
                break
            if cost == NOTHING:
                for word in range(s.word_start[variable], s.word_start[variable + 1]):
                    state[word] &= ~(s.unproven[word] & from_class(middle, word))
                if not changed(s, state, variable) or propagate(s, state, limit - extra) == NOTHING:
                    extra = NOTHING
                continue
            _harvest_view(s, root, released, cost + extra, limit, is_first_witness)
            is_first_witness = 0
        for word in range(s.word_start[variable], s.word_start[variable + 1]):
            s.unproven[word] = 0
        if extra != NOTHING and limit != UNLIMITED:
            lower_rest(s, variable, limit, extra, deadline)


@routine
def _find_cheapest(s: Space, root: Ints, limit: int, deadline: Ints) -> int:
    extra = load(s, root, limit, -1)
    if extra == NOTHING:
        return NOTHING
    fork(s)
    cost = search(s, limit - extra, NOTHING, deadline)
    copy(s.found, s.cheapest, s.variable_count)
    return cost + extra if cost >= 0 else cost


@kernel
def explore(
    s: Space, root: Ints, hub: int, anchors: Ints, limit: int, verdicts: NDArray[np.uint8], deadline: Ints
) -> None:
    """Judge the values of the `asked` classes, each given the choices for all other attributes.

    With the limit `ANY_COST`, `rest` ends up exact for each of them.
    """
    begin(s)
    origin, time = shifted(root, 0), shifted(deadline, 0)
    for word in range(s.word_start[s.attribute_count]):
        s.unproven[word], s.unsettled[word], remaining = s.asked[word], 0, s.asked[word]
        while remaining:
            bit = lowest_bit(remaining)
            remaining ^= 1 << bit
            s.rest[word * 64 + bit] = s.least_rest[word * 64 + bit] = NOTHING
    lowest, hard_at = NOTHING, UNLIMITED if limit == UNLIMITED else s.clock[0] + HARD_WORK
    for released in range(-1, s.attribute_count):
        doubtful = s.unproven if limit == UNLIMITED else s.asked
        if released < 0 or (s.choices[released] >= 0 and last_shared(s, released, doubtful, doubtful) >= 0):
            if s.clock[0] > hard_at:
                lowest, hard_at = _find_cheapest(s, origin, limit, time), UNLIMITED
            _explore_view(s, origin, hub, shifted(anchors, 0), limit, released, lowest, time)

    for attribute in range(s.attribute_count):
        if last_shared(s, attribute, s.asked, s.asked) >= 0:
            for value in range(s.value_start[attribute], s.value_start[attribute + 1]):
                chosen = s.value_class[value]
                if has(s.asked, chosen):
                    if s.rest[chosen] != NOTHING and s.rest[chosen] + s.value_cost[value] <= limit:
                        verdicts[value] = VALID
                    elif has(s.unsettled, chosen):
                        verdicts[value] = UNDECIDED
