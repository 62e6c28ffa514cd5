"""Entry points that complete partial builds."""

import numpy as np
from numpy.typing import NDArray

from pickwell.configurator.kernels.domains import assign, changed, has, set_guess
from pickwell.configurator.kernels.native import Ints, kernel, lowest_bit, routine, shifted
from pickwell.configurator.kernels.propagation import keep_swappable, load, propagate, surcharge
from pickwell.configurator.kernels.search import begin, fork, search
from pickwell.configurator.kernels.space import NOTHING, TIMED_OUT, UNLIMITED, Space

NARROW, ANY, CHEAPEST, FIRST_CHEAPEST = range(4)
"""How far `complete` goes: propagation alone, some build, the lowest cost, or that and then file order."""


@routine
def _first_in_file_order(s: Space, cost: int, deadline: Ints) -> bool:
    """Replace the build found by the first one of the same cost. False if time ran out."""
    state = s.states
    is_propagated = False
    for variable in range(s.attribute_count):
        while state[s.count_at + variable] > 1:
            chosen, earlier = s.found[variable], 0
            for word in range(s.word_start[variable], s.word_start[variable + 1]):
                s.candidates[word], remaining = 0, state[word]
                while remaining:
                    bit = lowest_bit(remaining)
                    remaining ^= 1 << bit
                    if s.representative[word * 64 + bit] < s.representative[chosen]:
                        s.candidates[word] |= 1 << bit
                earlier |= s.candidates[word]
            outcome = NOTHING
            if earlier and not is_propagated:
                propagate(s, state, cost)
                is_propagated = True
                continue
            if earlier:
                trial = fork(s)
                for word in range(s.word_start[variable], s.word_start[variable + 1]):
                    trial[word] = s.candidates[word]
                changed(s, trial, variable)
                outcome = search(s, cost, cost, deadline)
            if outcome == TIMED_OUT:
                return False
            if outcome == NOTHING:
                assign(s, state, variable, chosen)
                is_propagated = False
    return True


@kernel
def complete(
    s: Space, root: Ints, rows: NDArray[np.int32], limit: int, goal: int, costs: Ints, deadline: Ints
) -> None:
    """Give each row of choices its cost, `NOTHING` or `TIMED_OUT`. The last row's build stays in `found`."""
    begin(s)
    time = shifted(deadline, 0)
    for row in range(len(rows)):
        for attribute in range(s.attribute_count):
            s.choices[attribute] = rows[row, attribute]
        cost = extra = load(s, shifted(root, 0), limit, -1)
        if extra != NOTHING and goal != NARROW:
            fork(s)
            cost = search(s, limit - extra, UNLIMITED if goal == ANY else NOTHING, time)
            if cost >= 0:
                is_late = goal == FIRST_CHEAPEST and not _first_in_file_order(s, cost, time)
                cost = TIMED_OUT if is_late else cost + extra
        costs[row] = cost


@routine
def _is_open_elsewhere(s: Space, constraint: int, variable: int) -> bool:
    is_open = False
    for column in range(s.column_start[constraint], s.column_start[constraint + 1]):
        is_open |= s.column_variable[column] != variable and s.choices[s.column_variable[column]] < 0
    return is_open


@kernel
def try_choices(
    s: Space,
    root: Ints,
    drafts: NDArray[np.int32],
    witnesses: Ints,
    limit: int,
    tries: Ints,
    kept: NDArray[np.bool_],
    deadline: Ints,
) -> bool:
    """Make each choice (a column of row, attribute and value) that still leaves its draft a build.

    Each draft has a witness: a point that completes it. False if time ran out.
    """
    begin(s)
    origin, time = shifted(root, 0), shifted(deadline, 0)
    current = extra = NOTHING
    for attempt in range(len(kept)):
        row, attribute, value = tries[0, attempt], tries[1, attempt], tries[2, attempt]
        chosen = s.value_class[s.value_start[attribute] + value]
        kept[attempt] = drafts[row, attribute] == value
        is_barred = s.is_barring[0] and not has(s.allowed, chosen)
        if drafts[row, attribute] >= 0 or is_barred or not has(origin, chosen):
            continue
        if row != current:
            current, extra = row, NOTHING
            for other in range(s.attribute_count):
                s.choices[other] = drafts[row, other]
        witness = shifted(witnesses, row * s.variable_count)

        # Most choices are settled by the witness alone, without state 0.
        fits = limit == UNLIMITED and witness[attribute] == chosen
        if limit == UNLIMITED and not fits:
            for word in range(s.word_start[attribute], s.word_start[attribute + 1]):
                s.candidates[word] = 1 << (chosen & 63) if word == chosen >> 6 else 0
            obstacle = keep_swappable(s, shifted(origin, s.active_at), attribute, witness, s.candidates)
            fits = obstacle < 0
            if not fits and not _is_open_elsewhere(s, obstacle, attribute):
                continue
        if not fits:
            if extra == NOTHING:
                extra = load(s, origin, limit, -1)
            if not has(s.states, chosen):
                continue
            assign(s, fork(s), attribute, chosen)
            for variable in range(s.variable_count):
                set_guess(s, variable, witness[variable])
            outcome = search(s, limit - extra - surcharge(s, attribute, value, limit), UNLIMITED, time)
            if outcome == TIMED_OUT:
                return False
            if outcome == NOTHING:
                continue
            for variable in range(s.variable_count):
                witness[variable] = s.found[variable]

        witness[attribute] = chosen
        drafts[row, attribute] = s.choices[attribute] = value
        kept[attempt] = True
        if extra != NOTHING and attempt + 1 < len(kept) and tries[0, attempt + 1] == row:
            extra += surcharge(s, attribute, value, limit)
            assign(s, s.states, attribute, chosen)
            propagate(s, s.states, limit - extra)
        else:
            extra = NOTHING
    return True
