"""The memory that clause learning works on. Each thread has its own.

Variable `v` has the literals `2 * v`, which says that it is true, and `2 * v + 1`. Only a true variable
costs anything. A *sum* bounds the total weight of its true literals.

The *trail* lists the literals that are assigned; those of level 0 are *facts*. The *phase* is a complete
assignment that agrees with the trail. It outlasts a search, so that the next one has only to mend it.

A *scope* holds facts, and the clauses, variables and sums derived from them, all of which end with it.
Lists are linked through their items, and end in 0.
"""

from pickwell.configurator.kernels.native import Bundle, Floats, Ints

TRUE, FALSE = 0, 1

# What `now` holds. A scope restores those before `SCOPED`.
ASSIGNED, WORDS, VARIABLES, SUMS, FLOOR, IS_DEAD, SCOPED = range(7)
DEPTH, LEVEL, PROPAGATED, PHASED, DIRTY, VISITED, CORE, BUMPS, CLOCK, RESERVE, PATIENCE, COUNTERS = range(
    6, 18
)
"""A search gives up with `RESERVE` work left or, if that is above 0, after `PATIENCE` conflicts."""

# The words of a clause. Its first two literals are watched.
SIZE, NEXT_WATCH, NEXT_SUPPORT, LITERALS = 0, 1, 3, 4

RECENT = 128


class Memory(Bundle):
    choice_count: int
    """The attributes, flags and digits."""
    attribute_count: int
    value_start: Ints
    value_literal: Ints
    own_variables: int
    """Those of the product. Searches add more, up to `most_variables`."""
    least_cost: int
    """What a build costs in which no variable is true."""
    mending_cost: int
    """A guess at what a broken clause costs."""
    implied_start: Ints
    implied: Ints
    """By literal: what follows from it by the clauses of two literals."""
    most_variables: int
    most_words: int
    most_terms: int

    now: Ints
    lasting_scopes: Ints
    frames: Ints
    """By depth: `now` and the weights, as they were when the scope began."""

    clauses: Ints
    watches: Ints
    """By literal: a list of the words in which clauses link to the next that watches it."""
    supported: Ints
    """By literal: a list of the product's clauses that rely on it to hold in the phase."""

    term_start: Ints
    term_literal: Ints
    term_weight: Ints
    """Within a sum, heaviest first."""
    term_sum: Ints
    uses: Ints
    """By literal: a list of its terms, linked by `next_use`."""
    next_use: Ints
    slack: Ints
    """By sum: its bound, less the weight of the literals propagated."""
    phase_slack: Ints

    truth: Ints
    """By literal: 1, -1, or 0 while it is not assigned."""
    trail: Ints
    level_start: Ints
    level: Ints
    position: Ints
    reason: Ints
    phase: Ints
    """By variable: its true literal."""
    dirty: Ints
    """The literals that the phase gave up, and whose clauses and sums have not been looked at since."""
    is_dirty: Ints

    price: Ints
    weight: Ints
    """By variable: the part of its price that `now[FLOOR]` does not count yet."""
    counted: Ints
    """For a variable which says that too many of a core are true: the sum that counts them."""
    counter_weight: Ints
    best: Ints
    """The phase of the cheapest build that the last search found."""
    base: Ints
    """The same, for the selections whose values are being judged."""

    activity: Floats
    bump: Floats
    recent: Ints
    """The last variables to take part in a conflict."""
    seen: Ints
    """Scratch marks, all 0 between routines."""
    causes: Ints
    learnt: Ints
    assumed: Ints
    put_aside: Ints
    """A copy of `assumed`, while a core is shrunk."""
    core: Ints
    """The assumptions to blame for the last failure. `members` has those left after shrinking."""
    members: Ints
    proven: Ints
    """By literal: whether some build is known to have it."""
    choices: Ints
    barred: Ints
    """Literals that must be false, up to the first `NOTHING`."""
