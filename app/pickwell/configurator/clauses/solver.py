"""Answers a solver's questions by clause learning."""

import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN, Choices
from pickwell.configurator.clauses import entries
from pickwell.configurator.clauses.bound import Bound
from pickwell.configurator.clauses.encoding import Encoding
from pickwell.configurator.clauses.memory import CORE, TRUE, Memory
from pickwell.configurator.clauses.packing import Formula
from pickwell.configurator.constraints import NOTED, Cause
from pickwell.configurator.costs import Costs
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.interface import Root, Solver, Verdicts
from pickwell.configurator.kernels.completing import NARROW
from pickwell.configurator.kernels.exploring import INCOMPATIBLE, UNDECIDED, VALID
from pickwell.configurator.kernels.native import Ints
from pickwell.configurator.kernels.space import ANY_COST, NOTHING, TIMED_OUT, UNLIMITED, WORK_LEFT

Result = TypeVar("Result")

EASY_WORK = 150_000
"""A search for costs that takes more starts again from the relaxation of its own choices."""

_NONE = np.zeros(0, dtype=np.int64)
_VERDICTS = np.array([UNDECIDED, INCOMPATIBLE, VALID], dtype=np.uint8)


class ClauseSolver(Solver):
    """A root's state lists the switches of the causes that apply, and is empty if all do."""

    _is_warm = False

    def __init__(self, encoding: Encoding, costs: Costs, attribute_count: int, flag_count: int) -> None:
        super().__init__(costs, attribute_count, flag_count)
        self._encoding, self._sizes = encoding, np.diff(self.value_start)
        self._owners = np.repeat(np.arange(attribute_count), self._sizes)
        self._positions = np.arange(len(self._owners)) - np.array(self.value_start)[self._owners]
        self._value_costs = np.concatenate(costs.of_values)
        self._barred = _NONE
        self._local = threading.local()
        self._formulas: dict[bool, Formula] = {}
        self._last_bound: tuple[bytes, Bound | None] = b"", None
        self._formula(switches=False)
        self._warm_up()

    @cached_property
    def orderable(self) -> Root:
        return Root(_NONE, NOTED)

    @cached_property
    def counting_notes(self) -> Root:
        return Root(_NONE)

    @cached_property
    def scopes(self) -> Mapping[Cause, set[int]]:
        return self._encoding.scopes

    def barring(self, barred: Mapping[int, Sequence[int]]) -> Self:
        if not barred:
            return self
        view = copy(self)
        values = [self.value_start[variable] + value for variable, row in barred.items() for value in row]
        view._barred = np.union1d(self._barred, np.array(values, dtype=np.int64))
        return view

    def with_only(self, causes: Collection[Cause], reused: bool = False) -> Root:
        if reused and len(causes) == len(self.scopes):
            return self.orderable
        switches = self._formula(switches=True).switches
        return Root(np.array([TRUE, *(switches[cause] for cause in causes if cause in switches)]), NOTED)

    def suspects(self, choices: Choices, causes: Sequence[Cause], deadline: Deadline) -> Sequence[Cause]:
        # Fresh memory, so that the answer does not depend on earlier questions.
        formula = self._formula(switches=True)
        memory, switches = self._prepared(formula.new_memory(), NOTED), formula.switches
        memory.choices[: self.attribute_count] = choices
        memory.assumed[: len(causes)] = [switches[cause] for cause in causes]
        if entries.blame(memory, len(causes), deadline.words) == TIMED_OUT:
            raise DeadlineError
        core = set(memory.core[: memory.now[CORE]].tolist())
        return [cause for cause in causes if switches[cause] in core]

    def costs_of(self, root: Root, rows: Choices, limit: int, goal: int, deadline: Deadline) -> Ints:
        if rows.shape[1:] != (self.attribute_count,):
            raise ValueError(f"Expected rows of {self.attribute_count} choices, not {rows.shape}.")
        costs, rows = np.empty(len(rows), dtype=np.int64), rows.astype(np.int32, order="C")
        search = partial(entries.complete, self._memory(root), root.state, rows, limit, goal, costs)
        if limit == UNLIMITED or len(rows) != 1 or len(root.state):
            search(deadline.words)
        else:
            self._search_for_costs(search, lambda: rows[0], deadline)
        return costs

    def last_point(self) -> Ints:
        """Empty: mending the last assignment is as quick as keeping a witness for each draft."""
        return _NONE

    def last_build(self, choices: Choices) -> Choices:
        memory: Memory = self._local.last
        literals = memory.value_literal[: self.value_start[-1]]
        build: Choices = self._positions[memory.best[literals >> 1] == literals].astype(np.int32)
        return build

    def floors(
        self, choices: Choices, limit: int, variables: Ints, values: Ints
    ) -> tuple[list[bool], list[int]]:
        self.cost(self.orderable, choices, UNLIMITED, NARROW, Deadline())
        memory: Memory = self._local.last
        is_possible = memory.proven[memory.value_literal] > 0
        floors = np.minimum.reduceat(
            np.where(is_possible, self._value_costs, UNLIMITED), memory.value_start[:-1]
        )
        return is_possible[memory.value_start[variables] + values].tolist(), floors.tolist()

    def fewest_changes(
        self, kept: Choices, wanted: Choices, most: int, deadline: Deadline
    ) -> list[list[int]] | None:
        earlier = np.flatnonzero((wanted != OPEN) & (kept == OPEN))
        penalty = int(self._value_costs.sum(dtype=np.float64) * 1.001) + self.costs.unit
        if penalty * (len(earlier) + 1) >= ANY_COST:
            return None
        memory, changes = self._memory(self.orderable), np.zeros((most, len(earlier)), dtype=np.int64)
        memory.choices[: self.attribute_count] = kept
        literals = memory.value_literal[memory.value_start[earlier] + wanted[earlier]]

        def most_that_fit() -> Choices:
            draft, tries = kept[None].astype(np.int32), np.array([0 * earlier, earlier, wanted[earlier]])
            entries.try_choices(
                memory, draft, UNLIMITED, tries, np.zeros(len(earlier), np.bool_), deadline.words
            )
            memory.choices[: self.attribute_count] = kept
            return draft.ravel()

        search = partial(entries.fewest_changes, memory, literals, penalty, changes)
        found = self._search_for_costs(search, most_that_fit, deadline)
        return [earlier[row != 0].tolist() for row in changes[:found]]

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
        asked = np.full(self.attribute_count, attributes is None)
        if attributes is not None:
            asked[list(attributes)] = True
        if not switch:
            asked &= choices == OPEN
        costs = self._explore(root, choices, asked, asked[self._owners], limit, deadline)
        return _VERDICTS.take(np.minimum(costs, 0) - TIMED_OUT)

    def lowest_costs(self, choices: Choices, values: Ints, deadline: Deadline) -> Ints:
        attributes, asked = np.zeros(self.attribute_count, np.bool_), np.zeros(len(self._owners), np.bool_)
        attributes[self._owners[values]] = asked[values] = True
        return self._explore(self.orderable, choices, attributes, asked, ANY_COST, deadline)[values]

    def try_choices(
        self, root: Root, drafts: Choices, witnesses: Ints, limit: int, tries: Ints, deadline: Deadline
    ) -> NDArray[np.bool_]:
        kept = np.zeros(tries.shape[1], dtype=np.bool_)
        if entries.try_choices(self._memory(root), drafts, limit, tries, kept, deadline.words) < len(kept):
            raise DeadlineError
        return kept

    def _warm_up(self) -> None:
        """Compiles the kernels with the first such product, so that no shopper waits for it."""
        if ClauseSolver._is_warm:
            return
        memory, time = self._prepared(self._formula(switches=False).new_memory(), OPEN), Deadline(0).words
        drafts, tries = np.zeros((0, 0), dtype=np.int32), np.zeros((3, 0), dtype=np.int64)
        entries.explore(memory, _NONE, UNLIMITED, _NONE, time)
        entries.complete(memory, _NONE, drafts, UNLIMITED, NARROW, _NONE, time)
        entries.try_choices(memory, drafts, UNLIMITED, tries, np.zeros(0, dtype=np.bool_), time)
        entries.blame(memory, 0, time)
        entries.fewest_changes(memory, _NONE, 0, tries[:0], time)
        entries.restate(memory, 0, memory.price, _NONE, time)
        entries.end_restating(memory)
        ClauseSolver._is_warm = True

    def _formula(self, switches: bool) -> Formula:
        if switches not in self._formulas:
            self._formulas[switches] = Formula(
                self._encoding, self.costs.of_values, self.attribute_count, switches
            )
        return self._formulas[switches]

    def _explore(
        self,
        root: Root,
        choices: Choices,
        attributes: NDArray[np.bool_],
        values: NDArray[np.bool_],
        limit: int,
        deadline: Deadline,
    ) -> Ints:
        memory, is_open = self._memory(root), choices == OPEN
        memory.choices[: self.attribute_count] = choices
        views = np.flatnonzero(attributes & ~is_open)
        if (attributes & is_open).any():
            views = np.concatenate([[entries.OPEN_ATTRIBUTES], views])
        costs = np.where(values, TIMED_OUT, NOTHING)
        search = partial(entries.explore, memory, views, limit, costs)
        if limit == UNLIMITED:
            search(deadline.words)
        else:
            self._search_for_costs(search, lambda: choices, deadline)
        return costs

    def _search_for_costs(
        self, search: Callable[[Ints], Result], near: Callable[[], Choices], deadline: Deadline
    ) -> Result:
        """Tries briefly, and then again with the bound for the choices that `near` gives."""
        if deadline.has_passed or deadline.words[WORK_LEFT] <= EASY_WORK:
            return search(deadline.words)
        trial = Deadline(EASY_WORK)
        result = search(trial.words)
        deadline.words[WORK_LEFT] -= EASY_WORK - trial.words[WORK_LEFT]
        if not trial.has_passed:
            return result
        memory, choices = self._local.last, near()
        key, bound = self._last_bound
        # One check asks several questions about the same choices.
        if key != choices.tobytes():
            chosen = np.flatnonzero((choices != OPEN) & (choices < self._sizes))
            bound = self._formula(switches=False).relaxation.bound(
                memory.value_literal[memory.value_start[chosen] + choices[chosen]]
            )
            self._last_bound = choices.tobytes(), bound
        if not bound or not entries.restate(memory, *bound, Deadline(0).words):
            return search(deadline.words)
        try:
            return search(deadline.words)
        finally:
            entries.end_restating(memory)

    def _memory(self, root: Root) -> Memory:
        """This thread's memory for the root, with its flags and barred values filled in."""
        switches, memories = len(root.state) > 0, vars(self._local).setdefault("memories", {})
        if switches not in memories:
            memories[switches] = self._formula(switches).new_memory()
        self._local.last = memories[switches]
        return self._prepared(memories[switches], root.flags)

    def _prepared(self, memory: Memory, flags: Ints | int) -> Memory:
        first_digit = self.attribute_count + self.flag_count
        memory.choices[self.attribute_count : first_digit], memory.choices[first_digit:] = flags, OPEN
        memory.barred[len(self._barred)] = NOTHING
        if len(self._barred):
            memory.barred[: len(self._barred)] = memory.value_literal[self._barred]
        return memory
