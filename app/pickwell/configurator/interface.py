"""What every solver answers. `network` picks the one that suits a product."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN, Choices
from pickwell.configurator.constraints import Cause
from pickwell.configurator.costs import Costs
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.kernels.completing import ANY, FIRST_CHEAPEST
from pickwell.configurator.kernels.native import Ints
from pickwell.configurator.kernels.space import ANY_COST, NOTHING, TIMED_OUT

Verdicts = NDArray[np.uint8]
"""`INCOMPATIBLE`, `VALID` or `UNDECIDED` for each value, one attribute after another."""


class Root(NamedTuple):
    """Where a search starts: a state that only its solver reads, and a choice (or `OPEN`) for each flag."""

    state: Ints
    flags: Ints | int = OPEN
    lacks_rules: bool = False


class Solver(ABC):
    """Safe to share between threads: each gets scratch memory of its own."""

    def __init__(self, costs: Costs, attribute_count: int, flag_count: int) -> None:
        self.costs, self.attribute_count, self.flag_count = costs, attribute_count, flag_count
        self.value_start = [0, *accumulate(map(len, costs.of_values[:attribute_count]))]
        self.no_choices: Choices = np.full(attribute_count, OPEN, dtype=np.int32)

    @cached_property
    @abstractmethod
    def orderable(self) -> Root:
        """Every constraint applies, and notes are of no concern."""

    @cached_property
    @abstractmethod
    def counting_notes(self) -> Root: ...

    @cached_property
    @abstractmethod
    def scopes(self) -> Mapping[Cause, set[int]]:
        """The attributes that each cause constrains."""

    @abstractmethod
    def barring(self, barred: Mapping[int, Sequence[int]]) -> Self:
        """A view in which these variables, which are counts, slots or lengths, may not take these values."""

    @abstractmethod
    def with_only(self, causes: Collection[Cause], reused: bool = False) -> Root:
        """A root in which only these and the charges apply. One that is `reused` is worth preparing."""

    @abstractmethod
    def costs_of(self, root: Root, rows: Choices, limit: int, goal: int, deadline: Deadline) -> Ints:
        """For each row of choices, the cost of a build that meets the goal, `NOTHING` or `TIMED_OUT`."""

    @abstractmethod
    def last_build(self, choices: Choices) -> Choices:
        """The build that this thread found last, for these choices."""

    @abstractmethod
    def last_point(self) -> Ints:
        """The same, as a witness for `try_choices`."""

    @abstractmethod
    def floors(
        self, choices: Choices, limit: int, variables: Ints, values: Ints
    ) -> tuple[list[bool], list[int]]:
        """After propagation: whether each of these values is left, and the lowest cost of every variable."""

    @abstractmethod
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
        """Judges these attributes or all, the chosen ones only with `switch`. The rest is left at 0.

        Of the counts in `some`, it is enough to find one valid value above zero.
        """

    @abstractmethod
    def lowest_costs(self, choices: Choices, values: Ints, deadline: Deadline) -> Ints:
        """The cost of the cheapest build with each value, `NOTHING` or `TIMED_OUT`.

        Values are numbered through all attributes, and each replaces its own attribute's choice.
        """

    @abstractmethod
    def try_choices(
        self, root: Root, drafts: Choices, witnesses: Ints, limit: int, tries: Ints, deadline: Deadline
    ) -> NDArray[np.bool_]:
        """Makes each choice (a column of row, attribute and value) that still leaves its draft a build."""

    def suspects(self, choices: Choices, causes: Sequence[Cause], deadline: Deadline) -> Sequence[Cause]:
        """Of causes that leave these choices no build, some that suffice for it. Early ones go first."""
        return causes

    def fewest_changes(
        self, kept: Choices, wanted: Choices, most: int, deadline: Deadline
    ) -> list[list[int]] | None:
        """The best minimal sets of wanted choices to give up, or those found by the deadline.

        `None` if the solver has no search of its own for them.
        """
        return None

    def cost(self, root: Root, choices: Choices, limit: int, goal: int, deadline: Deadline) -> int:
        cost = int(self.costs_of(root, choices[None], limit, goal, deadline)[0])
        if cost == TIMED_OUT:
            raise DeadlineError
        return cost

    def has_build(self, root: Root, choices: Choices, limit: int, deadline: Deadline) -> bool:
        return self.cost(root, choices, limit, ANY, deadline) != NOTHING

    def cheapest(self, root: Root, choices: Choices, limit: int, deadline: Deadline) -> Choices | None:
        if self.cost(root, choices, min(limit, ANY_COST), FIRST_CHEAPEST, deadline) == NOTHING:
            return None
        return self.last_build(choices)
