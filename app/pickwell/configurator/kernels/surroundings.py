"""How little the rest of a build can cost, for each class of one variable.

A witness proves a class's cheapest value. Whether its dearer values are within the limit too depends on
its cheapest *surroundings*. Each search for those also bounds the surroundings of other classes.
"""

from pickwell.configurator.kernels.domains import assign, intersect
from pickwell.configurator.kernels.dominance import drop_dominated
from pickwell.configurator.kernels.native import Ints, lowest_bit, routine, shared, shifted
from pickwell.configurator.kernels.propagation import keep_swappable
from pickwell.configurator.kernels.search import fork, search
from pickwell.configurator.kernels.space import ANY_COST, NOTHING, TIMED_OUT, UNLIMITED, Space

HARD_WORK = 3_000
"""After this much, one more search is worth making for a bound that may spare many."""


@routine
def _settled_rest(s: Space, chosen: int, limit: int) -> int:
    """At this `rest`, the class's dearest value fits, or no surroundings are cheaper."""
    return int(max(s.least_rest[chosen], NOTHING if limit == ANY_COST else limit - s.dearest[chosen]))


@routine
def _useful_rest(s: Space, variable: int, chosen: int, limit: int) -> int:
    """The highest `rest` at which one more of the class's values fits."""
    if limit == ANY_COST:
        return int(s.rest[chosen] - 1)
    useful = NOTHING
    for value in range(s.value_start[variable], s.value_start[variable + 1]):
        if s.value_class[value] == chosen and limit - s.value_cost[value] < s.rest[chosen]:
            useful = max(useful, limit - s.value_cost[value])
    return useful


@shared
def share_rest(s: Space, variable: int, rest: int, doubtful: Ints) -> None:
    """Lower the `rest` of the doubtful classes that fit into the build found."""
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        s.candidates[word], remaining = 0, doubtful[word]
        while remaining:
            bit = lowest_bit(remaining)
            remaining ^= 1 << bit
            s.candidates[word] |= (s.rest[word * 64 + bit] > rest) << bit
    keep_swappable(s, shifted(s.states, s.active_at), variable, s.found, s.candidates)
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        while s.candidates[word]:
            s.rest[word * 64 + lowest_bit(s.candidates[word])] = rest
            s.candidates[word] &= s.candidates[word] - 1


@shared
def share_least_rest(s: Space, variable: int, chosen: int, rest: int, doubtful: Ints) -> None:
    """No surroundings of this class are cheaper, and so none of those that it dominates."""
    trial = fork(s)
    intersect(s, trial, variable, doubtful)
    drop_dominated(s, trial, variable, chosen, UNLIMITED)
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        while s.union[word]:
            other = word * 64 + lowest_bit(s.union[word])
            s.union[word] &= s.union[word] - 1
            s.least_rest[other] = max(s.least_rest[other], rest)


@routine
def _bound_rest(s: Space, variable: int, rest: int, extra: int, deadline: Ints) -> None:
    """No class has cheaper surroundings than there are without the variable's constraints."""
    trial = fork(s)
    for word in range(s.constraint_words):
        trial[s.active_at + word] &= ~s.watchers[variable * s.constraint_words + word]
    own = s.cost[trial[s.first_at + variable]] - extra
    assign(s, trial, variable, trial[s.first_at + variable])
    cost = search(s, rest + own - 1, NOTHING, deadline)
    for chosen in range(s.word_start[variable] * 64, s.word_start[variable + 1] * 64 * (cost != TIMED_OUT)):
        s.least_rest[chosen] = max(s.least_rest[chosen], rest if cost == NOTHING else cost - own)


@routine
def lower_rest(s: Space, variable: int, limit: int, extra: int, deadline: Ints) -> None:
    """Find cheaper surroundings for each proven class, until its dearest value fits or none are cheaper.

    Meanwhile, `unproven` holds those still to do.
    """
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        remaining = s.asked[word]
        while remaining:
            chosen = word * 64 + lowest_bit(remaining)
            remaining &= remaining - 1
            s.unproven[word] |= (s.rest[chosen] > _settled_rest(s, chosen, limit)) << (chosen & 63)
    bound_at = s.clock[0] + HARD_WORK
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        while s.unproven[word]:
            chosen = word * 64 + lowest_bit(s.unproven[word])
            s.unproven[word] &= s.unproven[word] - 1
            if s.clock[0] > bound_at and s.rest[chosen] > _settled_rest(s, chosen, limit):
                _bound_rest(s, variable, s.rest[chosen], extra, deadline)
                bound_at = UNLIMITED
            own, enough = s.cost[chosen] - extra, _settled_rest(s, chosen, limit)
            useful = _useful_rest(s, variable, chosen, limit) if s.rest[chosen] > enough else NOTHING
            if useful < max(s.least_rest[chosen], 0):
                continue
            assign(s, fork(s), variable, chosen)
            cost = search(s, useful + own, enough + own, deadline)
            if cost == TIMED_OUT:
                s.unsettled[word] |= 1 << (chosen & 63)
                continue
            if cost != NOTHING:
                s.rest[chosen] = cost - own
                share_rest(s, variable, cost - own, s.unproven)
            if s.rest[chosen] > enough:
                share_least_rest(s, variable, chosen, min(useful + 1, s.rest[chosen]), s.unproven)
