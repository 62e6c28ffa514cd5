"""The memory that the kernels work on: a packed constraint network, and one thread's scratch arrays.

A *variable* is an attribute of the lowered product, the flag of a rule that may leave a note, or a digit of a
charge, in that order. Values that no rule tells apart form a *class*. A variable's classes stand cheapest
first, and each is known by its bit in one long bit set, in which every variable starts on a new word.
A *point* gives one class for each variable.

A *state* is one row of words: the classes still possible, then the sections that the `*_at` fields locate.
The search copies a state at each decision, so it has nothing to undo.

A `*_start` array has one more entry than there are items: item `i` owns `start[i]` up to `start[i + 1]`.
Offsets into `masks`, `numbers`, `groups` and `shifts` are such that adding a class, or its word, finds
the entry.
"""

from pickwell.configurator.kernels.native import Bundle, Floats, Ints

NOTHING = -1
"""In place of a cost: no build exists."""
TIMED_OUT = -2
UNLIMITED = 1 << 62
"""As a limit: costs play no part."""
ANY_COST = UNLIMITED - 1
"""As a limit: costs guide the search, but none is too high."""

DIVIDING_DEPTHS = 64
"""The depths at which a search may divide a variable. Any other decision takes one out of play."""

MOST_ROWS = 24
"""Of the integer program over tallies."""

# The two words of a deadline.
WORK_LEFT, EXPIRED = range(2)

# The last word of a state.
DEAD, UNPROPAGATED, PROPAGATED = range(3)


class Space(Bundle):
    attribute_count: int
    first_digit: int
    variable_count: int
    word_start: Ints
    value_start: Ints
    value_class: Ints
    value_cost: Ints
    cost: Ints
    """By class: the cost of its cheapest value."""
    dearest: Ints
    """By class: the cost of its dearest value that has a price."""
    representative: Ints
    """By class: the first of its cheapest values."""

    constraint_words: int
    """The length of a bit set of constraints."""
    watchers: Ints
    """By variable: the bit set of its constraints."""
    column_start: Ints
    column_variable: Ints
    column_shifts: Ints
    masks: Ints

    row_words: Ints
    """By constraint: the length of a bit set of its rows, or 0 for a program."""
    rows_at: Ints
    """By table: where a state keeps the rows still possible."""
    column_classes: Ints
    """By column of a table: an offset into `masks`, where each row has its bit set of classes."""
    column_rows: Ints
    """By column of a table: an offset into `masks`, where each class has its bit set of rows."""

    node_start: Ints
    """By constraint. Operands precede their users, and the last node is the result."""
    operation: Ints
    left: Ints
    right: Ints
    third: Ints
    step_start: Ints
    steps: Ints
    """By constraint: its nodes that are neither leaves nor constants."""
    path_start: Ints
    paths: Ints
    """By column: the steps that depend on it."""
    column_groups: Ints
    groups: Ints
    """Classes of one group look the same to the column's program."""
    leaf_start: Ints
    leaf_node: Ints
    leaf_numbers: Ints
    """An offset into `numbers`, where each class has its number, or NaN."""
    level_start: Ints
    """By leaf: its distinct numbers in rising order, several to a level if there are very many."""
    level_low: Floats
    level_high: Floats
    leaf_classes: Ints
    """An offset into `masks`, where entry `k` has the classes of the lowest `k` levels."""
    numbers: Floats
    set_start: Ints
    set_items: Floats

    stock_at: Ints
    """By constraint: for a supply, an offset into `masks`, where each part has its units; or else -1.

    There, `column_classes` finds the part of each class, and `column_rows` the class of each part.
    """

    supply_of: Ints
    """By variable: its supply, or -1."""
    supply_column: Ints

    first_slot: int
    tally_count: int
    tallies: Ints
    """Counts, and then slots."""
    most_items: int
    tally_of: Ints
    """By variable: its position among the tallies, or -1."""
    tallying: Ints
    """The programs that read a count, or several slots."""
    leaf_slope: Floats
    """What each further unit of a count adds to the leaf, or NaN if that is not one number."""
    leaf_kind: Ints
    """Equal for leaves of slots that give their classes the same numbers."""
    is_measure: Ints
    """By variable: whether it is a number or a length, whose neighbouring classes are much alike."""
    twins: Ints
    """By variable: the next in a ring of interchangeable ones. Then the same, for a root that lacks rules."""

    many_classes: int
    """Above this many, a hard search halves a variable."""

    state_size: int
    first_at: int
    """By variable: its cheapest class still possible."""
    count_at: int
    end_at: int
    """By variable: the word after the last one in which it still has a class."""
    active_at: int
    """The constraints that could still fail."""
    leaves_at: int
    """By leaf: the levels that it spanned when its program last ran."""

    # From here on, each thread has its own.
    choices: Ints
    twins_at: Ints
    """Which half of `twins` holds."""
    can_swap: Ints
    """By variable: whether it is a twin with room for every class of the one being ruled on."""
    is_barring: Ints
    allowed: Ints
    """While `is_barring`, the only classes that a search may start from."""
    states: Ints
    """State 0 holds the selections, and the search uses the rest."""
    clock: Ints
    """One counter, which both orders changes and measures work."""
    charged: Ints
    changed_at: Ints
    revised_at: Ints
    pending: Ints
    weight: Ints
    """By variable: how often its constraints have failed."""
    guess: Ints
    unverified: Ints
    broken: Ints
    """The constraints that the guess breaks, leaving aside the unverified."""
    branch_variable: Ints
    branch_class: Ints
    """By depth: the class tried or, inverted, the class below which the search went."""
    branch_constraint: Ints
    """By depth: the one that the variable was divided by, or -1."""
    branch_side: Ints
    """By depth: whether the classes unlike the `branch_class` came first."""
    culprit: Ints
    part: Ints
    outer_part: Ints
    outer_limit: Ints
    found_cost: Ints
    found: Ints
    """A point for each depth. The first is the search's answer."""
    queue: Ints
    asked: Ints
    suffices: Ints
    """By variable: whether to stop asking once one class is proven."""
    is_wanting: Ints
    wanted: Ints
    """By variable. While `is_wanting`, a build must have a unit of one of these tallies."""
    explored: Ints
    """The variable that a search may give only an `unproven` class, or -1."""
    resume_at: Ints
    """The depth from which the next search for that variable goes on."""
    no_classes: Ints
    unproven: Ints
    unsettled: Ints
    rest: Ints
    """By class: the lowest cost known for all other variables in a build with it, or `NOTHING`."""
    least_rest: Ints
    """By class: what `rest` cannot be below."""
    cheapest: Ints
    """The point of the cheapest build with all the choices, if a call has looked for it."""
    union: Ints
    candidates: Ints
    low: Floats
    high: Floats
    unknown: Ints
    needed_low: Floats
    needed_high: Floats
    needed_known: Ints
    demand: Ints
    group_seen: Ints
    calls: Ints
    evaluated_in: Ints
    """By program: the call in which its nodes were last set to a point, or 0 if they hold intervals."""
    column_class: Ints
    """That point."""
    next_swap: Ints
    """By variable: the time before which swapping is not worth another try."""
    patience: Ints
    """The steps after which a search counts as hard: at the start of a call, and by now."""
    member_start: Ints
    members: Ints
    """By variable: its classes in the state that is being relaxed."""
    shifted_cost: Floats
    shifts: Floats
    promising: Ints
    """By variable: the class with the lowest shifted cost."""
    row_total: Floats
    row_least: Floats
    factor: Floats
    taken: Ints
    offer: Ints
    """By part of a supply: units, and one more than its lowest cost. Both are 0 between uses."""
    offered: Ints

    counted: Ints
    """By depth: the tallies' classes in the answer that was worked out there."""
    counted_at: Ints
    """By depth: the nearest depth at or above it that has such an answer, or 0."""
    lp_factor: Floats
    """By tally and row: the factor of its count, or of its `lp_leaf`."""
    lp_leaf: Ints
    lp_forgone: Floats
    """How much more a slot's cheapest class uses than its most helpful one."""
    lp_may_excuse: Ints
    lp_excess: Floats
    """By row: the most by which it can be exceeded."""
    lp_leader: Ints
    """By slot: the variable that stands for its group."""
    lp_layers: Ints

    # The integer program itself. After its items comes a slack for each row.
    lp_rows: Floats
    """By item: what a unit uses of each row's limit."""
    lp_limit: Floats
    lp_variable: Ints
    lp_class: Ints
    lp_cost: Ints
    lp_low: Ints
    lp_high: Ints
    lp_has_gaps: Ints
    lp_best: Ints
    lp_status: Ints
    lp_value: Floats
    lp_reduced: Floats
    lp_basis: Ints
    lp_inverse: Floats
    lp_weight: Floats
    lp_rest: Floats
    lp_trail: Ints
    """Each item that was narrowed, with its earlier range."""
    lp_splits: Ints
    """For each decision: the length of the trail, and the highest count that is still to be tried."""
