"""Everything that can be asked about one product's builds."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pickwell.base.arrays import Mask
from pickwell.base.errors import ConflictError
from pickwell.catalog.goodness import Goodness
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import NONE_ID, Product
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.conflicts import Conflict, Explainer, Selections
from pickwell.configurator.constraints import CLEAN, NOTED, Constraints, Flag
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.drafts import Drafts
from pickwell.configurator.kernels.completing import ANY
from pickwell.configurator.kernels.exploring import UNDECIDED, VALID
from pickwell.configurator.kernels.native import Floats
from pickwell.configurator.kernels.space import TIMED_OUT, UNLIMITED
from pickwell.configurator.notes import Describer, Description, Note
from pickwell.configurator.optimiser import Optimum, best_build
from pickwell.configurator.performance import PerformanceSearch
from pickwell.configurator.repairs import Repair, best_repairs
from pickwell.configurator.solver import Root, Solver, Verdicts

BATCH_ROWS = 10_000
WARNING_LOSS, UNCHECKED_LOSS, UNCHECKABLE_LOSS = 0.25, 0.1, 1e-6
"""What a note takes off a build's gains, in which 0.01 is one percent."""


@dataclass(frozen=True)
class Masks:
    """`masks[attribute]` tells for each of the attribute's values whether it has one verdict."""

    verdicts: Verdicts
    starts: Sequence[int]
    verdict: int

    def __getitem__(self, attribute: int) -> Mask:
        return np.equal(self.verdicts[self.starts[attribute] : self.starts[attribute + 1]], self.verdict)


@dataclass(frozen=True)
class ValidValues:
    verdicts: Verdicts
    starts: Sequence[int]

    @property
    def valid(self) -> Masks:
        return Masks(self.verdicts, self.starts, VALID)

    @property
    def undecided(self) -> Masks:
        return Masks(self.verdicts, self.starts, UNDECIDED)


@dataclass(frozen=True)
class Diagnosis:
    conflicts: list[Conflict]
    repairs: list[Repair]


class Configurator:
    """Immutable and safe to share between threads. Attributes and values are given by position.

    A build is orderable if it breaks no rule, its parts are in stock and, given a budget, its price is known
    and within it. Past its deadline, a search raises `DeadlineError` unless it says otherwise.
    """

    def __init__(self, product: Product) -> None:
        self.rulebook = Rulebook(product)
        self._constraints = Constraints(self.rulebook)
        flags = self._constraints.flags
        self._lay_out(product, None)
        self._fit_flags = {
            position: flag
            for position, flag in enumerate(flags)
            if product.rules[flag.rule].severity == "error"
        }

        self.lacking_specs = frozenset(a for flag in self._fit_flags.values() for a in flag.lacks_spec)
        """The attributes on which a blocking rule may go unchecked. For all others, valid means confirmed."""

    def restocked(self, product: Product, owners: Iterable[str]) -> Self:
        """For the same product with other stock of these owners' parts. No rule is compiled again."""
        after = copy(self)
        for name, member in vars(Configurator).items():
            if isinstance(member, cached_property):
                vars(after).pop(name, None)
        after._constraints = self._constraints.restocked(product, owners)
        after._lay_out(product, self.solver)
        if "goodness" in vars(self):
            after.goodness = self.goodness
        if "_performance_search" in vars(self):
            after._performance_search = self._performance_search.restocked(product, after._constraints)
        return after

    def _lay_out(self, product: Product, earlier: Solver | None) -> None:
        flags = self._constraints.flags
        self.product = product
        self.solver = Solver(product, self._constraints.all, len(flags), earlier=earlier)
        self._describer = Describer(product, self.rulebook, flags)
        self._explainer = Explainer(product, self.solver, self._describer)

    def valid_values(
        self,
        choices: Choices,
        attributes: Iterable[int] | None = None,
        *,
        switch: bool = True,
        budget: int | None = None,
        deadline: Deadline | None = None,
    ) -> ValidValues:
        """The values that some orderable build has together with the choices for all other attributes.

        Only the given attributes are judged and, without `switch`, only the open ones among them. What the
        deadline leaves unproven is undecided.
        """
        solver = self.solver
        limit = solver.costs.limit(budget)
        verdicts = solver.verdicts(
            solver.orderable, choices, attributes, limit, deadline or Deadline(), switch
        )
        return ValidValues(verdicts, solver.value_start)

    def confirmed_values(
        self,
        choices: Choices,
        attributes: Iterable[int],
        *,
        budget: int | None = None,
        deadline: Deadline | None = None,
        known: ValidValues | None = None,
    ) -> dict[int, Mask]:
        """The valid values with a build in which every blocking rule on their attribute can be checked.

        What the deadline leaves unproven is not confirmed. `known` valid values may spare a search.
        """
        solver, deadline = self.solver, deadline or Deadline()
        by_rules: dict[tuple[int, ...], list[int]] = {}
        for attribute in attributes:
            rules = tuple(
                position for position, flag in self._fit_flags.items() if attribute in flag.lacks_spec
            )
            by_rules.setdefault(rules, []).append(attribute)
        confirmed: dict[int, Mask] = {}
        for rules, alike in by_rules.items():
            if known and not rules:
                verdicts = known.verdicts
            else:
                root = self._confirming(rules, NOTED) if rules else solver.orderable
                verdicts = solver.verdicts(root, choices, alike, solver.costs.limit(budget), deadline)
            confirmed |= {
                attribute: Masks(verdicts, solver.value_start, VALID)[attribute] for attribute in alike
            }
        return confirmed

    def quiet_swaps(self, build: Choices, attributes: Iterable[int], deadline: Deadline) -> Masks:
        """The values that could replace one of a build's, whatever the price, and bring no new note."""
        solver, values = self.solver, build.tolist()
        flags = [
            CLEAN if loss < -UNCHECKABLE_LOSS and self.rulebook.rules[flag.rule].check(values) == 1 else NOTED
            for flag, loss in zip(self._constraints.flags, self._note_gains[NOTED::2].tolist(), strict=True)
        ]
        root = Root(solver.counting_notes.state, np.array(flags, dtype=np.int64))
        return Masks(solver.verdicts(root, build, attributes, UNLIMITED, deadline), solver.value_start, VALID)

    def build_prices(
        self, choices: Choices, values: Mapping[int, Sequence[int]], *, deadline: Deadline | None = None
    ) -> dict[int, list[int | None]]:
        """The price of the cheapest build with each value and the choices for all other attributes.

        `None` if there is no such build, its price is unknown, or the deadline has passed.
        """
        solver = self.solver
        if solver.costs.is_never_known:
            return {attribute: [None] * len(asked) for attribute, asked in values.items()}
        numbered = [
            solver.value_start[attribute] + value for attribute in values for value in values[attribute]
        ]
        costs = solver.lowest_costs(choices, np.array(numbered, dtype=np.int64), deadline or Deadline())
        prices = map(solver.costs.price, costs.tolist())
        return {attribute: list(islice(prices, len(asked))) for attribute, asked in values.items()}

    def cheapest(
        self, choices: Choices, *, budget: int | None = None, deadline: Deadline | None = None
    ) -> Choices | None:
        """The first orderable completion by fewest unpriced parts, price, fewest notes and file order."""
        solver = self.solver
        return solver.cheapest(
            solver.counting_notes, choices, solver.costs.limit(budget), deadline or Deadline()
        )

    def fastest(
        self, choices: Choices, *, budget: int | None = None, deadline: Deadline | None = None
    ) -> Choices | None:
        """Of the completions whose fit is best confirmed, the cheapest with the top performance.

        If the deadline passes after a build was found, the fastest so far.
        """
        search, deadline = self._performance_search, deadline or Deadline()
        limit = self.solver.costs.limit(budget)
        root = self._most_confirmed(choices, limit, deadline)
        build = search.fastest(choices, root.flags, budget, deadline)
        return self.solver.cheapest(root, choices, limit, deadline) if build is None else build

    def best(
        self,
        choices: Choices,
        gains: ArrayLike,
        urgency: ArrayLike,
        *,
        budget: int | None = None,
        deadline: Deadline | None = None,
    ) -> Optimum | None:
        """The completion whose values gain most, less what its notes lose.

        `gains` runs through all attributes' values. Attributes that matter more should have more `urgency`.
        """
        gains, limit = np.append(gains, self._note_gains), self.solver.costs.limit(budget)
        return best_build(self.solver, choices, gains, urgency, limit, deadline or Deadline())

    def preferred(
        self,
        choices: Choices,
        scores: Mapping[int, ArrayLike],
        *,
        budget: int | None = None,
        deadline: Deadline | None = None,
    ) -> Choices | None:
        """A completion that takes values by falling score, where they still fit with confirmation.

        `scores` has a score for each value of some attributes. Where no value with a positive score fits,
        the cheapest completion decides.
        """
        rows = {a: np.asarray(row, dtype=np.float64) for a, row in scores.items() if choices[a] == OPEN}
        flat = np.concatenate([*rows.values(), []])
        sizes = [len(row) for row in rows.values()]
        attributes = np.repeat(np.array(list(rows), dtype=np.int64), sizes)
        values = np.concatenate([*map(np.arange, sizes), np.arange(0)])
        order = np.argsort(-flat, kind="stable")[: np.count_nonzero(flat > 0)]
        limit, deadline = self.solver.costs.limit(budget), deadline or Deadline()
        root = self._most_confirmed(choices, limit, deadline)
        draft = Drafts(self.solver, root, choices, 1, limit, deadline)
        draft.try_choose(0, attributes[order], values[order])
        return self.solver.cheapest(root, draft.choices[0], limit, deadline)

    def refusal(self, choices: Choices, budget: int | None, deadline: Deadline | None) -> ConflictError:
        """For choices that no orderable build has: an error that explains their first conflict."""
        selections = Selections(self.solver, choices, self.solver.no_choices, deadline or Deadline())
        (conflict,) = self._explainer.conflicts(selections, budget, most=1)
        field = "budget" if conflict.over_budget else "selections"
        return ConflictError(conflict.message, field=field, attributes=conflict.attributes)

    def repair(
        self, choices: Choices, keep: Choices, *, budget: int | None = None, deadline: Deadline | None = None
    ) -> Diagnosis:
        """Why the choices do not fit with `keep` laid over them, and the best ways to change the others.

        If the deadline passes among the repairs, those given are minimal but may not be the best.
        """
        selections = Selections(self.solver, choices, keep, deadline or Deadline())
        conflicts = self._explainer.conflicts(selections, budget)
        return Diagnosis(conflicts, best_repairs(selections, self.solver.costs.limit(budget)))

    def is_valid(
        self, choices: Choices, *, budget: int | None = None, deadline: Deadline | None = None
    ) -> bool:
        """Whether these choices, complete or not, belong to an orderable build."""
        solver = self.solver
        return solver.has_build(solver.orderable, choices, solver.costs.limit(budget), deadline or Deadline())

    def completable(self, rows: Choices, *, ignore_stock: bool = False) -> Mask:
        """`is_valid` for each row of a matrix."""
        solver = self.solver
        root = self._ignoring_stock if ignore_stock else solver.orderable
        answers = np.empty(len(rows), dtype=np.bool_)
        for start in range(0, len(rows), BATCH_ROWS):
            batch = slice(start, start + BATCH_ROWS)
            costs = solver.costs_of(root, rows[batch], UNLIMITED, ANY, Deadline())
            if (costs == TIMED_OUT).any():
                raise DeadlineError
            answers[batch] = costs >= 0
        return answers

    def drafts(self, count: int) -> Drafts:
        """So many builds with nothing chosen yet."""
        return Drafts(self.solver, self.solver.orderable, self.solver.no_choices, count, UNLIMITED, None)

    def price(self, build: Choices) -> int | None:
        return self._describer.price(build.tolist())

    def describe(self, build: Choices) -> Description:
        return self._describer.describe(build.tolist())

    def faults(self, build: Choices) -> list[Note]:
        """The stock that a complete build exceeds, and the rules and tables that it breaks."""
        values = build.tolist()
        faults = (self._describer.fault(cause, values) for cause in self._describer.causes())
        return list(dict.fromkeys(filter(None, faults)))

    @cached_property
    def goodness(self) -> Goodness:
        return Goodness(self.product)

    @cached_property
    def _note_gains(self) -> Floats:
        gains = np.zeros((self.solver.flag_count, 2))
        for position, flag in enumerate(self._constraints.flags):
            loss = UNCHECKED_LOSS if position in self._fit_flags else WARNING_LOSS
            gains[position, NOTED] = -loss if self._is_checkable(flag) else -UNCHECKABLE_LOSS
        return gains.ravel()

    def _is_checkable(self, flag: Flag) -> bool:
        """Where a whole list lacks a spec, the only way to check the rule would be to leave the part out."""
        of_parts = (
            lacks[self.product.attributes[a].values[0].id == NONE_ID :]
            for a, lacks in flag.lacks_spec.items()
        )
        return not any(len(lacks) and lacks.all() for lacks in of_parts)

    @cached_property
    def _ignoring_stock(self) -> Root:
        solver = self.solver
        return solver.narrowed(solver.with_only(lambda cause: cause.kind != "stock"), solver.no_choices)

    @cached_property
    def _performance_search(self) -> PerformanceSearch:
        assert self.product.performance is not None, "callers ask `goodness.can_judge_speed` first"
        return PerformanceSearch(self.rulebook, self._constraints, self.product.performance)

    def _confirming(self, rules: Sequence[int], other_flags: int = OPEN) -> Root:
        flags = np.full(self.solver.flag_count, other_flags, dtype=np.int64)
        flags[list(rules)] = CLEAN
        return Root(self.solver.counting_notes.state, flags)

    def _most_confirmed(self, choices: Choices, limit: int, deadline: Deadline) -> Root:
        """Demands that as many blocking rules be checked as the choices allow, the earlier rules first."""
        # Where a chosen part lacks the spec, the only way to check the rule might be to leave a part out.
        wanted = [
            position
            for position, flag in self._fit_flags.items()
            if self._is_checkable(flag)
            and not any(choices[a] != OPEN and lacks[choices[a]] for a, lacks in flag.lacks_spec.items())
        ]
        if not wanted or self.solver.has_build(self._confirming(wanted), choices, limit, deadline):
            return self._confirming(wanted)
        granted: list[int] = []
        for position in wanted:
            if self.solver.has_build(self._confirming([*granted, position]), choices, limit, deadline):
                granted.append(position)
        return self._confirming(granted)
