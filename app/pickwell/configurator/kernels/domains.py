"""The classes that each variable can still take in a state, the guess among them, and the time left."""

from pickwell.configurator.kernels.native import Ints, bit_count, highest_bit, inlined, lowest_bit, routine
from pickwell.configurator.kernels.space import EXPIRED, WORK_LEFT, Space


@inlined
def has(bits: Ints, position: int) -> bool:
    return bool(bits[position >> 6] >> (position & 63) & 1)


@inlined
def from_class(first: int, word: int) -> int:
    """One word of the bit set of all classes from this one on."""
    return -1 if word > first >> 6 else -1 << (first & 63) if word == first >> 6 else 0


@routine
def changed(s: Space, state: Ints, variable: int) -> bool:
    """Call after removing classes: wakes the variable's constraints. False if no class is left."""
    start, stop = state[s.first_at + variable] >> 6, state[s.end_at + variable]
    while start < stop and not state[stop - 1]:
        stop -= 1
    while start < stop and not state[start]:
        start += 1
    count = 0
    for word in range(start, stop):
        count += bit_count(state[word])
    if count:
        state[s.first_at + variable] = start * 64 + lowest_bit(state[start])
    state[s.count_at + variable], state[s.end_at + variable] = count, stop
    s.clock[0] += 1
    s.changed_at[variable] = s.clock[0]
    for word in range(s.constraint_words):
        s.pending[word] |= s.watchers[variable * s.constraint_words + word]
    return count > 0


@routine
def assign(s: Space, state: Ints, variable: int, chosen: int) -> None:
    """Leave the variable one class, which must still be possible."""
    if state[s.count_at + variable] > 1:
        for word in range(s.word_start[variable], s.word_start[variable + 1]):
            state[word] = 1 << (chosen & 63) if word == chosen >> 6 else 0
        changed(s, state, variable)


@inlined
def intersect(s: Space, classes: Ints, variable: int, allowed: Ints) -> bool:
    """Keep only the allowed classes of one variable. True if any were removed."""
    removed = 0
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        removed |= classes[word] & ~allowed[word]
        classes[word] &= allowed[word]
    return removed != 0


@inlined
def last_shared(s: Space, variable: int, classes: Ints, others: Ints) -> int:
    """The variable's last class that is in both sets, or -1."""
    word = int(s.word_start[variable + 1])
    while word > s.word_start[variable]:
        word -= 1
        if classes[word] & others[word]:
            return word * 64 + highest_bit(classes[word] & others[word])
    return -1


@inlined
def first_dearer(s: Space, low: int, high: int, ceiling: int) -> int:
    """Of a variable's classes from `low` to `high`, the first that costs more, or else `high`."""
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if s.cost[middle] <= ceiling else (low, middle)
    return low


@inlined
def overlaps(s: Space, state: Ints, variable: int, classes: Ints, absent: Ints) -> bool:
    """Whether the variable can still take a class that is in the one set and not in the other."""
    word, stop = state[s.first_at + variable] >> 6, state[s.end_at + variable]
    while word < stop and not state[word] & classes[word] & ~absent[word]:
        word += 1
    return bool(word < stop)


@routine
def is_late(s: Space, deadline: Ints) -> bool:
    deadline[WORK_LEFT] -= s.clock[0] - s.charged[0] + (s.state_size >> 6) + 1
    s.charged[0] = s.clock[0]
    return bool(deadline[WORK_LEFT] < 0 or deadline[EXPIRED])


@inlined
def set_guess(s: Space, variable: int, chosen: int) -> None:
    if s.guess[variable] != chosen:
        s.guess[variable] = chosen
        for word in range(s.constraint_words):
            s.unverified[word] |= s.watchers[variable * s.constraint_words + word]
