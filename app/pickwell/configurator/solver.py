"""The witness search: runs the kernels on one packed network."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.lowering import Variable
from pickwell.catalog.model import Attribute, Product, Value
from pickwell.configurator.charges import Charges
from pickwell.configurator.classes import Classes, find_classes
from pickwell.configurator.constraints import NOTED, Cause, Constraint
from pickwell.configurator.costs import Costs
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.interface import Root, Solver, Verdicts
from pickwell.configurator.kernels.completing import ANY, NARROW, complete, try_choices
from pickwell.configurator.kernels.exploring import explore
from pickwell.configurator.kernels.native import Ints, link
from pickwell.configurator.kernels.space import ANY_COST, DEAD, NOTHING, TIMED_OUT, UNLIMITED, Space
from pickwell.configurator.packing import Layout
from pickwell.configurator.program import Program
from pickwell.configurator.twins import Twins

HUB_CONSTRAINTS = 64
ANCHOR_WORDS = 2_000_000
ANCHOR_WORK = 10_000


class WitnessSolver(Solver):
    """Suits part lists, tables and arithmetic. Its states are those of `kernels.space`.

    `halving` suits a network in which one sum pulls against the price, and slows others down.
    An `earlier` solver, whose constraints differ in a few, lends all that those do not touch. Its prices are
    taken to be the same as long as its `charges` are.
    """

    def __init__(
        self,
        product: Product,
        constraints: Iterable[Constraint],
        flag_count: int,
        halving: bool = False,
        earlier: "WitnessSolver | None" = None,
        charges: Charges | None = None,
        twins: Sequence[Twins] = (),
    ) -> None:
        first_digit = len(product.attributes) + flag_count
        self.constraints = sorted(
            [*constraints, *(charges.constraints(first_digit) if charges else ())], key=_effort
        )
        is_alike = earlier and earlier.costs.charges is charges
        priced = earlier.costs if earlier and is_alike else Costs(product, flag_count, charges)
        super().__init__(priced, len(product.attributes), flag_count)
        costs = self.costs.of_values
        known = {
            variable: classes
            for variable, (classes, cost) in enumerate(
                zip(earlier.classes if earlier else (), costs, strict=False)
            )
            if is_alike or classes.suit(cost)
        }
        roles = {at: v.role for at, v in enumerate(product.attributes) if isinstance(v, Variable)}
        # A request may bar single values of these.
        unmerged = {variable for variable, role in roles.items() if role != "number"}
        self.classes: list[Classes] = find_classes(costs, self.constraints, unmerged, known)
        self._twins = [
            alike for group in twins if len((alike := self._still_alike(product, group)).variables) > 1
        ]
        # One drive beside a quantity of them shares its sums, so it is counted as a group of one slot.
        in_slots = {product.attributes[at].category for at, role in roles.items() if role == "slot"} - {None}
        grouped = {*roles, *(variable for group in self._twins for variable in group.variables)}
        self._twins += [
            Twins([at], True)
            for at, attribute in enumerate(product.attributes)
            if at not in grouped and attribute.category in in_slots
        ]
        self.layout = Layout(
            self.attribute_count,
            first_digit,
            self.classes,
            costs,
            self.costs.unpriced,
            self.constraints,
            halving,
            roles,
            self._twins,
        )
        self._top_digits = np.array([len(digit) - 1 for digit in costs[first_digit:]], dtype=np.int64)
        self._allowed: Ints | None = None
        words = [classes.words for classes in self.classes[: self.attribute_count]]
        self._word_owners = np.repeat(np.arange(self.attribute_count), words)
        self._local = threading.local()

    def _still_alike(self, product: Product, twins: Twins) -> Twins:
        """A shopper's restrictions may set some apart. The rest have their classes in the same places."""
        last = twins.variables[-1]
        alike = [
            variable
            for variable in twins.variables
            if product.attributes[variable].values == product.attributes[last].values
            and np.array_equal(self.classes[variable].of_value, self.classes[last].of_value)
        ]
        return twins._replace(variables=alike)

    def barring(self, barred: Mapping[int, Sequence[int]]) -> Self:
        if not barred:
            return self
        # These are shared with the view, so they must know nothing of its bars.
        _ = self.orderable, self.counting_notes, self._anchors
        view, value_class = copy(self), self.layout.arrays["value_class"]
        values = [self.value_start[variable] + value for variable, row in barred.items() for value in row]
        classes = value_class[np.array(values, dtype=np.int64)]
        view._allowed = (
            self.layout.raw_state[: self.layout.first_at] if self._allowed is None else self._allowed
        ).copy()
        np.bitwise_and.at(view._allowed, classes >> 6, ~(1 << (classes & 63)))
        return view

    @property
    def space(self) -> Space:
        try:
            space: Space = self._local.space
        except AttributeError:
            link()
            space = self._local.space = self.layout.new_space()
        return space

    @cached_property
    def orderable(self) -> Root:
        return self.narrowed(Root(self.layout.raw_state, NOTED), self.no_choices)

    @cached_property
    def counting_notes(self) -> Root:
        return self.narrowed(Root(self.layout.raw_state), self.no_choices)

    @cached_property
    def _anchors(self) -> tuple[int, Ints]:
        """The hub and its anchors, as `kernels.exploring` describes them, or -1 and none."""
        watched = np.bincount([v for constraint in self.constraints for v in constraint.scope] or [0])
        hub, root = int(watched[: self.attribute_count].argmax()), self.counting_notes
        values, state_size = self.classes[hub].representatives, len(root.state)
        width = state_size + len(self.classes)
        if len(self._top_digits) or watched[hub] < HUB_CONSTRAINTS or len(values) * width > ANCHOR_WORDS:
            return -1, np.zeros(1, dtype=np.int64)
        anchors, choices = np.zeros((len(values), width), dtype=np.int64), self.no_choices.copy()
        for anchor, choices[hub] in zip(anchors, values, strict=True):
            # A row of zeros is a dead state. The usual search then decides that class.
            if self.costs_of(root, choices[None], UNLIMITED, ANY, Deadline(ANCHOR_WORK))[0] >= 0:
                anchor[state_size:] = self.last_point()
                anchor[:state_size] = self.space.states[:state_size]
        return hub, anchors.ravel()

    @cached_property
    def scopes(self) -> Mapping[Cause, set[int]]:
        scopes: dict[Cause, set[int]] = defaultdict(set)
        for constraint in self.constraints:
            if constraint.second_cause is None:
                scopes[constraint.cause].update(v for v in constraint.scope if v < self.attribute_count)
        return dict(scopes)

    def with_only(self, causes: Collection[Cause], reused: bool = False) -> Root:
        state = self.layout.raw_state.copy()
        active = self.layout.constraint_set(
            [
                (c.second_cause is None or c.second_cause in causes)
                if c.cause in causes
                else c.cause.kind == "charge"
                for c in self.constraints
            ]
        )
        state[self.layout.active_at : self.layout.active_at + len(active)] = active
        root = Root(state, NOTED, lacks_rules=True)
        return self.narrowed(root, self.no_choices) if reused else root

    def narrowed(self, root: Root, choices: Choices, limit: int = UNLIMITED) -> Root:
        """What propagation leaves. Its costs count each choice as the cheapest value of its class."""
        is_alive = self.cost(root, choices, limit, NARROW, Deadline()) != NOTHING
        state = self.space.states[: len(root.state)].copy()
        if not is_alive:
            state[-1] = DEAD
        return Root(state, lacks_rules=root.lacks_rules)

    def floors(
        self, choices: Choices, limit: int, variables: Ints, values: Ints
    ) -> tuple[list[bool], list[int]]:
        state, arrays = self.narrowed(self.orderable, choices, limit).state, self.layout.arrays
        classes = arrays["value_class"][arrays["value_start"][variables] + values]
        floors = arrays["cost"][state[self.layout.first_at :][: len(self.classes)]]
        return (state[classes >> 6] >> (classes & 63) & 1).tolist(), floors.tolist()

    def costs_of(self, root: Root, rows: Choices, limit: int, goal: int, deadline: Deadline) -> Ints:
        if rows.shape[1:] != (self.attribute_count,):
            raise ValueError(f"Expected rows of {self.attribute_count} choices, not {rows.shape}.")
        # A copy has the one type that the kernel is compiled for, whatever the caller's array is like.
        rows = rows.astype(np.int32, order="C")
        costs = np.empty(len(rows), dtype=np.int64)
        space = self.prepared(root, ANY_COST if goal == NARROW else limit)
        complete(space, root.state, rows, limit, goal, costs, deadline.words)
        return costs

    def last_point(self) -> Ints:
        """The classes of the build that this thread found last."""
        return self.space.found[: len(self.classes)].copy()

    def last_build(self, choices: Choices) -> Choices:
        space = self.space
        build = space.representative.take(space.found[: self.attribute_count]).astype(np.int32)
        np.copyto(build, choices, where=choices != OPEN)
        return build

    def verdicts(
        self,
        root: Root,
        choices: Choices,
        attributes: Iterable[int] | None,
        limit: int,
        deadline: Deadline,
        switch: bool = True,
        some: Sequence[int] = (),
    ) -> Verdicts:
        asked, every_class = self.space.asked, self.layout.raw_state
        if attributes is None:
            asked[:] = every_class[: len(asked)]
        else:
            is_asked = np.zeros(self.attribute_count, dtype=np.bool_)
            is_asked.put(list(attributes), True)
            words = len(self._word_owners)
            asked[:words], asked[words:] = every_class[:words] * is_asked.take(self._word_owners), 0
        if not switch:
            asked[: len(self._word_owners)] *= choices[self._word_owners] == OPEN
        if self._allowed is not None:
            asked &= self._allowed
        if some:
            zeros = self.space.value_class[self.space.value_start[some]]
            asked[zeros >> 6] &= ~(1 << (zeros & 63))
        return self._explore(root, choices, limit, deadline, some)

    def lowest_costs(self, choices: Choices, values: Ints, deadline: Deadline) -> Ints:
        space = self.space
        for group in self._twins if self._allowed is None else ():
            values = self._on_first_twins(group.variables, choices, values)
        classes = space.value_class[values]
        words, bits = classes >> 6, 1 << (classes & 63)
        space.asked[:] = 0
        np.bitwise_or.at(space.asked, words, bits)
        self._explore(self.orderable, choices, ANY_COST, deadline)
        rest = space.rest[classes]
        costs = np.where(rest == NOTHING, NOTHING, rest + space.value_cost[values])
        return np.where(space.unsettled[words] & bits, TIMED_OUT, costs)

    def try_choices(
        self, root: Root, drafts: Choices, witnesses: Ints, limit: int, tries: Ints, deadline: Deadline
    ) -> NDArray[np.bool_]:
        kept = np.zeros(tries.shape[1], dtype=np.bool_)
        space = self.prepared(root, limit)
        if not try_choices(space, root.state, drafts, witnesses, limit, tries, kept, deadline.words):
            raise DeadlineError
        return kept

    def prepared(self, root: Root, limit: int) -> Space:
        """This thread's space, with the bars and the choices for flags and digits."""
        space, first_digit = self.space, self.attribute_count + self.flag_count
        space.choices[self.attribute_count : first_digit] = root.flags
        if len(self._top_digits):
            space.choices[first_digit:] = self._top_digits if limit == UNLIMITED else OPEN
        space.twins_at[0] = root.lacks_rules * len(self.classes)
        space.is_barring[0] = self._allowed is not None
        if self._allowed is not None:
            space.allowed[:] = self._allowed
        return space

    def _on_first_twins(self, twins: Sequence[int], choices: Choices, values: Ints) -> Ints:
        """Twins with the same choice and the same classes left have the same answers."""
        firsts: dict[tuple[int, bytes], int] = {}
        for twin in twins:
            classes, (start, stop) = self.classes[twin], self.value_start[twin : twin + 2]
            left = self.orderable.state[classes.first_word :][: classes.words].tobytes()
            first = firsts.setdefault((choices[twin], left), start)
            values = np.where((start <= values) & (values < stop), values - start + first, values)
        return values

    def _explore(
        self, root: Root, choices: Choices, limit: int, deadline: Deadline, some: Sequence[int] = ()
    ) -> Verdicts:
        """Every constraint must apply in the root, as it does in the anchors."""
        hub, anchors = self._anchors
        space = self.prepared(root, limit)
        space.choices[: self.attribute_count] = choices
        if some:
            space.suffices[some] = 1
        verdicts = np.zeros(self.value_start[-1], dtype=np.uint8)
        explore(space, root.state, hub, anchors, limit, verdicts, deadline.words)
        if some:
            space.suffices[:] = 0
        return verdicts


def _effort(constraint: Constraint) -> tuple[bool, int]:
    body: Sequence[object] = (
        constraint.body.nodes if isinstance(constraint.body, Program) else constraint.body
    )
    return isinstance(constraint.body, Program), len(body) * len(constraint.scope)


def warm_up() -> None:
    """Compiles the kernels, or loads them from numba's cache."""
    solver = WitnessSolver(Product("", (Attribute("a", "", "", (Value("a", ""),)),)), [], 0)
    root, choices, deadline = solver.orderable, solver.no_choices, Deadline()
    solver.verdicts(root, choices, None, UNLIMITED, deadline)
    tries = np.zeros((3, 0), dtype=np.int64)
    solver.try_choices(root, choices[None], solver.last_point()[None], UNLIMITED, tries, deadline)
