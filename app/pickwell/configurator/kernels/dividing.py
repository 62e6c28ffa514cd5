"""Branches that divide a variable's classes in two, where trying them one by one would take long.

One way halves their range of costs. The other sets apart those that suit a broken constraint no better than
the guess, such as all boards for one type of memory, so that one failure rules them all out.
"""

from pickwell.configurator.kernels.domains import changed, first_dearer, from_class, has, last_shared
from pickwell.configurator.kernels.dominance import find_alike
from pickwell.configurator.kernels.native import Ints, lowest_bit, routine
from pickwell.configurator.kernels.space import Space


@routine
def widest(s: Space, state: Ints) -> int:
    """Of the broken constraints' variables with many classes, the one whose costs span most, or -1."""
    best, best_span = -1, 0
    for word in range(s.constraint_words):
        remaining = s.broken[word] & state[s.active_at + word]
        while remaining:
            constraint = word * 64 + lowest_bit(remaining)
            remaining ^= 1 << (constraint & 63)
            for column in range(s.column_start[constraint], s.column_start[constraint + 1]):
                variable = s.column_variable[column]
                if state[s.count_at + variable] > s.many_classes:
                    span = s.cost[last_shared(s, variable, state, state)] - s.cost[s.guess[variable]]
                    if span > best_span:
                        best, best_span = variable, span
    return best


@routine
def halfway(s: Space, state: Ints, variable: int) -> int:
    """The first class above the middle of the variable's cost range. It need not be possible."""
    low, high = state[s.first_at + variable], last_shared(s, variable, state, state)
    return first_dearer(s, low, high, (s.cost[low] + s.cost[high]) >> 1)


@routine
def keep_half(s: Space, state: Ints, variable: int, middle: int, is_dearer: bool) -> None:
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        state[word] &= from_class(middle, word) if is_dearer else ~from_class(middle, word)
    changed(s, state, variable)


@routine
def _keep_side(s: Space, state: Ints, variable: int, is_unlike: int) -> None:
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        state[word] &= ~s.union[word] if is_unlike else s.union[word]
    changed(s, state, variable)


@routine
def divide(s: Space, child: Ints, depth: int, variable: int) -> bool:
    """By the `culprit`, keeping the side of the last build found. False if that is no use."""
    count, guess = child[s.count_at + variable], s.guess[variable]
    is_listed = variable < s.attribute_count and s.tally_of[variable] < 0 and not s.is_measure[variable]
    if not (is_listed and count > 2 and 1 < find_alike(s, child, s.culprit[0], variable, guess) < count):
        return False
    s.branch_variable[depth], s.branch_class[depth], s.branch_constraint[depth] = (
        variable,
        guess,
        s.culprit[0],
    )
    s.branch_side[depth] = has(child, s.found[variable]) and not has(s.union, s.found[variable])
    _keep_side(s, child, variable, s.branch_side[depth])
    return True


@routine
def keep_other_side(s: Space, state: Ints, depth: int) -> None:
    """The state must be as it was when it was divided."""
    find_alike(s, state, s.branch_constraint[depth], s.branch_variable[depth], s.branch_class[depth])
    _keep_side(s, state, s.branch_variable[depth], 1 - s.branch_side[depth])
