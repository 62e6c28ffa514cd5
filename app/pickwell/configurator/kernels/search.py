"""Branch and bound that decides only what it must.

Each step guesses a class for every variable: the cheapest, when costs matter. If the guess breaks no
constraint it is a build, and the cheapest below this step. Otherwise the search branches on a variable of
a broken constraint. Parts of the network that no longer touch are optimised one after another.

A search for costs that proves hard starts again with stronger means: it may halve the cost range of
variables with many classes, and it bounds what is left by the relaxation.
"""

from pickwell.configurator.kernels.dividing import divide, halfway, keep_half, keep_other_side, widest
from pickwell.configurator.kernels.domains import (
    assign,
    changed,
    has,
    intersect,
    is_late,
    last_shared,
    set_guess,
)
from pickwell.configurator.kernels.dominance import rule_out
from pickwell.configurator.kernels.native import Ints, copy, inlined, lowest_bit, routine, shared, shifted
from pickwell.configurator.kernels.programs import fails_by_tallies, program_holds
from pickwell.configurator.kernels.propagation import drop_dearer, propagate
from pickwell.configurator.kernels.relaxation import NARROWED, NO_HELP, REFUTED, relax
from pickwell.configurator.kernels.space import DIVIDING_DEPTHS, NOTHING, TIMED_OUT, UNLIMITED, Space
from pickwell.configurator.kernels.supplies import is_supply, shortfall
from pickwell.configurator.kernels.tables import table_holds
from pickwell.configurator.kernels.tallies import guess_again, guess_tallies

_PART = -1
"""In place of a branch variable: the next depth optimises one part."""
_STEPS_AFTER_NO_HELP = 16


@routine
def begin(s: Space) -> None:
    """Forget what earlier calls learned, so that the work of a call does not depend on them."""
    s.charged[0] = s.clock[0]
    s.calls[0] += 1
    s.explored[0] = -1
    s.patience[1] = s.patience[0]
    for variable in range(s.variable_count):
        s.weight[variable], s.next_swap[variable] = 1, 0
        s.guess[variable] = s.found[variable] = s.word_start[variable] * 64
    for word in range(s.constraint_words):
        s.unverified[word] = -1


@routine
def _guess(s: Space, state: Ints, cheapest: bool) -> None:
    """Where costs play no part, keep the last guess, unless a dearer class awaits proof.

    Dear parts tend to be roomy, so that many other classes can be swapped in beside them.
    """
    for variable in range(s.variable_count):
        chosen = state[s.first_at + variable]
        if not cheapest and state[s.count_at + variable] > 1:
            unproven = last_shared(s, variable, state, s.unproven)
            if unproven >= 0 and s.cost[unproven] > s.cost[chosen] and not s.suffices[variable]:
                chosen = unproven
            elif has(state, s.guess[variable]):
                chosen = s.guess[variable]
        set_guess(s, variable, chosen)


@inlined
def _has_open_flag(s: Space, state: Ints, constraint: int) -> bool:
    has_one = False
    for column in range(s.column_start[constraint], s.column_start[constraint + 1]):
        variable = s.column_variable[column]
        has_one |= s.attribute_count <= variable < s.first_digit and state[s.count_at + variable] > 1
    return has_one


@routine
def _most_constrained(s: Space, state: Ints) -> int:
    """Of the broken constraints' variables, the one with the fewest classes per failure, or -1.

    Tallies and digits follow from the others, so they come last: raised tallies first, and large digits.
    Notes cost least, so their constraints wait for all others. The variable's constraint is the `culprit`.
    """
    best, best_turn, best_count, best_weight, digit = -1, 6, 1, 0, s.variable_count
    for word in range(s.constraint_words):
        remaining = (s.unverified[word] | s.broken[word]) & state[s.active_at + word]
        while remaining:
            bit = lowest_bit(remaining)
            remaining ^= 1 << bit
            constraint = word * 64 + bit
            if s.unverified[word] >> bit & 1:
                s.unverified[word] ^= 1 << bit
                is_table = s.row_words[constraint] > 0
                if table_holds(s, constraint, s.guess) if is_table else program_holds(s, constraint, s.guess):
                    s.broken[word] &= ~(1 << bit)
                    continue
                s.broken[word] |= 1 << bit
            delay = 3 * _has_open_flag(s, state, constraint)
            for column in range(s.column_start[constraint], s.column_start[constraint + 1]):
                variable = s.column_variable[column]
                count = state[s.count_at + variable]
                if count > 1 and variable >= s.first_digit:
                    digit = min(digit, variable)
                elif count > 1:
                    is_raised = s.guess[variable] != state[s.first_at + variable]
                    turn = delay + (0 if s.tally_of[variable] < 0 else 2 - is_raised)
                    is_tighter = s.weight[variable] * best_count > best_weight * count
                    if turn < best_turn or (turn == best_turn and is_tighter):
                        best, best_turn, best_count, best_weight = variable, turn, count, s.weight[variable]
                        s.culprit[0] = constraint
    return digit if best < 0 and digit < s.variable_count else best


@routine
def _needs_counting(s: Space, state: Ints) -> bool:
    """Whether the tallies' guess breaks a sum, or has none of those that are wanted."""
    for word in range(s.constraint_words):
        remaining = s.broken[word] & state[s.active_at + word] & s.tallying[word]
        while remaining:
            constraint = word * 64 + lowest_bit(remaining)
            remaining ^= 1 << (constraint & 63)
            if fails_by_tallies(s, state, constraint):
                return True
    for tally in range(s.tally_count if s.is_wanting[0] else 0):
        if s.wanted[s.tallies[tally]] and s.guess[s.tallies[tally]] > s.word_start[s.tallies[tally]] * 64:
            return False
    return bool(s.is_wanting[0])


@inlined
def _takes_any(s: Space) -> bool:
    """A witness for a wanted count need not be the cheapest, which is often far harder to prove."""
    return bool(s.is_wanting[0] and s.first_slot == s.tally_count)


@routine
def _count(s: Space, state: Ints, depth: int, room: int, deadline: Ints) -> int:
    """As `guess_tallies`. Unless any will do, the answer is the best, and so a bound for all below it."""
    if room == UNLIMITED:
        return min(0, guess_tallies(s, state, room, room, deadline))
    if _takes_any(s):
        return guess_tallies(s, state, room, room, deadline)
    extra = guess_tallies(s, state, room, 0, deadline)
    if extra >= 0:
        s.counted_at[depth] = depth
        for tally in range(s.tally_count):
            s.counted[depth * s.tally_count + tally] = s.guess[s.tallies[tally]]
    return extra


@routine
def _leave_room(s: Space, state: Ints, room: int) -> bool:
    """Remove the classes that the tallies leave no money for. True if there were any."""
    has_dropped = False
    for variable in range(s.variable_count):
        if s.tally_of[variable] < 0 and state[s.count_at + variable] > 1:
            has_dropped |= drop_dearer(s, state, variable, s.cost[state[s.first_at + variable]] + room)
    return has_dropped


@routine
def _is_short(s: Space, state: Ints, room: int) -> bool:
    """Whether the supplies that the guess breaks lack units, or cost more than the room."""
    for word in range(s.constraint_words):
        remaining = s.broken[word] & state[s.active_at + word]
        while remaining:
            constraint = word * 64 + lowest_bit(remaining)
            remaining ^= 1 << (constraint & 63)
            if is_supply(s, constraint):
                extra = shortfall(s, state, constraint)
                if extra == NOTHING or extra > room:
                    return True
                room -= extra
    return False


@routine
def _most_underrated(s: Space, state: Ints, fallback: int) -> int:
    """The variable on which the relaxation spends most above the guess."""
    best, best_gap = fallback, 0
    for variable in range(s.variable_count):
        gap = s.cost[s.promising[variable]] - s.cost[s.guess[variable]]
        if gap > best_gap and state[s.count_at + variable] > 1:
            best, best_gap = variable, gap
    return best


@inlined
def _first_to_try(s: Space, state: Ints, variable: int, costs_matter: bool, is_relaxed: bool) -> int:
    """The last build found has the classes that were left when the cheaper ones had failed."""
    if is_relaxed and has(state, s.promising[variable]):
        return int(s.promising[variable])
    is_guided = costs_matter and s.tally_of[variable] < 0 and has(state, s.found[variable])
    return int(s.found[variable] if is_guided else s.guess[variable])


@routine
def _split_off(s: Space, state: Ints, seed: int, part: Ints) -> bool:
    """Collect the constraints that open variables link to the seed. True if a broken one lies outside."""
    for word in range(s.constraint_words):
        part[word] = 0
    s.queue[0], queued = seed, 1
    while queued:
        queued -= 1
        variable = s.queue[queued]
        outside = 0
        for word in range(s.constraint_words):
            active = state[s.active_at + word]
            new = s.watchers[variable * s.constraint_words + word] & active & ~part[word]
            part[word] |= new
            outside |= s.broken[word] & active & ~part[word]
            while new:
                constraint = word * 64 + lowest_bit(new)
                new ^= 1 << (constraint & 63)
                for column in range(s.column_start[constraint], s.column_start[constraint + 1]):
                    other = s.column_variable[column]
                    if other != variable and state[s.count_at + other] > 1:
                        s.queue[queued] = other
                        queued += 1
        if outside == 0:
            return False
    return True


@routine
def _adopt(s: Space, state: Ints, part: Ints, point: Ints) -> None:
    """Fix a part's variables at its optimum."""
    for variable in range(s.variable_count):
        touched = 0
        for word in range(s.constraint_words):
            touched |= s.watchers[variable * s.constraint_words + word] & part[word]
        if touched:
            assign(s, state, variable, point[variable])
    for word in range(s.constraint_words):
        state[s.active_at + word] &= ~part[word]


@routine
def _leave_unproven(s: Space, state: Ints) -> bool:
    """Classes may have been proven since the state was made. False if no others are left."""
    variable = s.explored[0]
    return variable < 0 or not intersect(s, state, variable, s.unproven) or changed(s, state, variable)


@routine
def fork(s: Space) -> Ints:
    """Copy state 0 to where the search starts. The caller narrows the copy first."""
    state = shifted(s.states, s.state_size)
    copy(s.states, state, s.state_size)
    return state


@shared
def search(s: Space, limit: int, enough: int, deadline: Ints) -> int:
    """The cost of the cheapest build within the limit, or of the first that costs at most `enough`.

    The build is left in `found`. Gives `NOTHING` or `TIMED_OUT` otherwise. While a variable is `explored`,
    a search goes on where the last one stopped, unless that one optimised a part.
    """
    costs_matter = limit != UNLIMITED
    depth, owner, first_limit = s.resume_at[0] if s.explored[0] >= 0 else 1, 0, limit
    has_split = False
    wait, is_hard, is_relaxed, is_spent = s.patience[1], False, False, False
    s.found_cost[0], s.counted_at[1] = NOTHING, 0
    while not is_late(s, deadline):
        state = shifted(s.states, depth * s.state_size)
        is_spent = is_spent or not _leave_unproven(s, state)
        floor, is_spent = NOTHING if is_spent else propagate(s, state, limit), False
        variable, extra = -1, 0
        if floor != NOTHING:
            _guess(s, state, costs_matter)
            if s.counted_at[depth]:
                extra = max(0, guess_again(s, state, shifted(s.counted, s.counted_at[depth] * s.tally_count)))
            variable = _most_constrained(s, state)
            if extra > limit - floor or (variable >= 0 and _is_short(s, state, limit - floor)):
                floor = NOTHING
            elif s.tally_count and _needs_counting(s, state):
                extra = _count(s, state, depth, limit - floor, deadline)
                if extra == TIMED_OUT:
                    break
                variable, floor = _most_constrained(s, state), NOTHING if extra == NOTHING else floor
            is_bound = floor != NOTHING and extra > 0 and not _takes_any(s)
            if is_bound and variable >= 0 and _leave_room(s, state, limit - floor - extra):
                continue
        if floor != NOTHING:
            wide = widest(s, state) if is_hard and depth <= DIVIDING_DEPTHS else -1
            if variable < 0:
                copy(s.guess, shifted(s.found, owner * s.variable_count), s.variable_count)
                cost = s.found_cost[owner] = floor + extra
                if owner == 0 and cost <= enough:
                    s.resume_at[0] = 0 if has_split else depth
                    return cost
                limit, floor = cost - 1, NOTHING
            elif costs_matter and not is_relaxed and wide < 0:
                wait -= 1
                if wait < 0 and not is_hard:
                    # Start again from the top, where the stronger bound gains most. Later searches of
                    # this call are likely to be as hard.
                    depth, owner, is_hard = 1, 0, True
                    limit = first_limit if s.found_cost[0] == NOTHING else s.found_cost[0] - 1
                    s.patience[1] -= s.patience[1] >> 2
                    continue
                if wait < 0:
                    outcome, is_relaxed = relax(s, state, floor, limit), True
                    wait = _STEPS_AFTER_NO_HELP if outcome == NO_HELP else 0
                    if outcome == NARROWED:
                        continue
                    if outcome == REFUTED:
                        floor = NOTHING
            if floor != NOTHING:
                child, part = shifted(state, s.state_size), shifted(s.part, depth * s.constraint_words)
                copy(state, child, s.state_size)
                s.counted_at[depth + 1], s.branch_constraint[depth] = s.counted_at[depth], -1
                if costs_matter and not s.is_wanting[0] and _split_off(s, state, variable, part):
                    copy(part, shifted(child, s.active_at), s.constraint_words)
                    s.branch_variable[depth], s.found_cost[depth] = _PART, NOTHING
                    s.outer_limit[depth], s.outer_part[depth], has_split = limit, owner, True
                    owner, s.counted_at[depth], s.counted_at[depth + 1] = depth, 0, 0
                elif wide >= 0:
                    s.branch_variable[depth], s.branch_class[depth] = wide, ~halfway(s, state, wide)
                    keep_half(s, child, wide, ~s.branch_class[depth], False)
                elif not (costs_matter and depth <= DIVIDING_DEPTHS and divide(s, child, depth, variable)):
                    if is_relaxed:
                        variable = _most_underrated(s, state, variable)
                    chosen = _first_to_try(s, state, variable, costs_matter, is_relaxed)
                    s.branch_variable[depth], s.branch_class[depth] = variable, chosen
                    assign(s, child, variable, chosen)
                depth, is_relaxed = depth + 1, False
                continue

        for word in range(s.constraint_words):
            s.pending[word] = 0
        if costs_matter and depth > 1 and s.branch_variable[depth - 1] != _PART:
            # No constraint takes the blame for a cost.
            s.weight[s.branch_variable[depth - 1]] += 1
        depth, is_relaxed = depth - 1, False
        while depth > 0 and s.branch_variable[depth] == _PART:
            limit, owner = s.outer_limit[depth], s.outer_part[depth]
            if s.found_cost[depth] != NOTHING:
                break
            depth -= 1
        if depth == 0:
            return int(s.found_cost[0])
        state = shifted(s.states, depth * s.state_size)
        if s.branch_variable[depth] == _PART:
            part = shifted(s.part, depth * s.constraint_words)
            _adopt(s, state, part, shifted(s.found, depth * s.variable_count))
        elif s.branch_constraint[depth] >= 0:
            keep_other_side(s, state, depth)
        elif s.branch_class[depth] < 0:
            keep_half(s, state, s.branch_variable[depth], ~s.branch_class[depth], True)
        elif not _leave_unproven(s, state):
            is_spent = True
        elif has(state, s.branch_class[depth]):
            is_spent = not rule_out(s, state, s.branch_variable[depth], s.branch_class[depth], first_limit)
    return TIMED_OUT
