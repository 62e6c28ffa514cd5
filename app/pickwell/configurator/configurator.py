"""Everything that can be asked about one product's builds."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pickwell.base.arrays import Mask
from pickwell.base.errors import ConflictError
from pickwell.catalog.goodness import Goodness
from pickwell.catalog.index import OPEN, Choices, Pins
from pickwell.catalog.lowering import lower, pins_of
from pickwell.catalog.model import Product
from pickwell.catalog.pricing import Bill, price_build
from pickwell.catalog.rulebook import Rulebook
from pickwell.catalog.stock import attributes_by_owner, owner
from pickwell.configurator.charges import Charges
from pickwell.configurator.conflicts import Conflict, Explainer, Selections
from pickwell.configurator.constraints import NOTED, Constraint
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.drafts import Drafts
from pickwell.configurator.flags import confirming, granted
from pickwell.configurator.interface import Root, Solver, Verdicts
from pickwell.configurator.kernels.completing import ANY, CHEAPEST
from pickwell.configurator.kernels.exploring import UNDECIDED, VALID
from pickwell.configurator.kernels.space import ANY_COST, TIMED_OUT, UNLIMITED
from pickwell.configurator.network import Network
from pickwell.configurator.notes import Describer, Description, Note
from pickwell.configurator.optimiser import Aim, Offers, Optimum, best_build
from pickwell.configurator.performance import PerformanceSearch
from pickwell.configurator.repairs import Repair, best_repairs
from pickwell.configurator.restrictions import Restrictions
from pickwell.configurator.solver import WitnessSolver
from pickwell.configurator.supplies import restricted, shortages

BATCH_ROWS = 10_000
RESTRICTED_KEPT, RESTRICTED_VALUES = 16, 500_000
"""Each may hold a compiled copy of the product, so a large one keeps fewer, but always one."""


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
    """Immutable and safe to share between threads. It works on the lowered `product`, by position.

    A build is orderable if it breaks no rule, its parts are in stock and, given a budget, its price is known
    and within it. Past its deadline, a search raises `DeadlineError` unless it says otherwise.
    """

    def __init__(self, product: Product) -> None:
        self.rulebook = rulebook = Rulebook(product)
        self.variables = rulebook.variables
        self._restrictions = Restrictions()
        self._charges = Charges(rulebook)
        self._shortages: dict[str, list[Constraint]] = {}
        self._network = Network(rulebook)
        self._lay_out(rulebook.written, rulebook.product, attributes_by_owner(rulebook.written), None)

    def restocked(self, product: Product, owners: Iterable[str]) -> Self:
        """For the same product with other stock of these owners' parts. No rule is compiled again."""
        after = self._successor()
        after._lay_out(product, lower(product, self.product), owners, self.solver)
        if "_performance_search" in vars(self):
            after._performance_search = self._performance_search.restocked(after.product, after._all)
        return after

    def restricted(self, restrictions: Restrictions) -> Self:
        """As one shopper sees the product. The last few are remembered."""
        if not restrictions:
            return self
        with self._lock:
            found = self._restricted.pop(restrictions, None) or self._restrict(restrictions)
            self._restricted[restrictions] = found
            room = RESTRICTED_VALUES // max(self.solver.value_start[-1], 1)
            if len(self._restricted) > min(max(room, 1), RESTRICTED_KEPT):
                del self._restricted[next(iter(self._restricted))]
        return found

    def given(self, pins: Pins) -> tuple[Self, Choices]:
        """What to ask about these pins, and with which choices. Choices alone cannot say "no more of it"."""
        choices, barred, _ = self.variables.place(pins)
        if (view := self.barring(barred)) is not self:
            view._unbarred = self, pins
        return view, choices

    def barring(self, barred: Mapping[int, Sequence[int]]) -> Self:
        if not barred:
            return self
        view = copy(self)
        view.solver, view._barred = self.solver.barring(barred), barred
        view._unbarred = self, None
        return view

    def _successor(self) -> Self:
        after = copy(self)
        for name in ("_ignoring_stock", "_performance_search", "_witness_solver"):
            vars(after).pop(name, None)
        return after

    def _restrict(self, restrictions: Restrictions) -> Self:
        after, written, lowered = self._successor(), self.written, self.product
        after._restrictions, after.goodness = restrictions, self.goodness
        if restrictions.owned:
            written = restrictions.on(written)
            lowered = lower(written, lowered)
            after.rulebook = rulebook = Rulebook(lowered, restrictions.owned_ids(written), self.rulebook)
            after._charges, after._network = Charges(rulebook), self._network.owning(rulebook)
        owning = (written.attributes[attribute] for attribute, _, _ in restrictions.owned)
        after._lay_out(written, lowered, {owner(a.id, a.category) for a in owning}, self.solver)
        return after

    def _lay_out(
        self, written: Product, product: Product, owners: Iterable[str], earlier: Solver | None
    ) -> None:
        """Only the constraints on these owners' stock are new."""
        self.written, self.product = written, product
        self.flags = self._network.flags
        sharing, variables = attributes_by_owner(written), self.variables
        self._shortages = self._shortages | {
            name: [*shortages(written, variables, sharing[name])] for name in owners
        }
        most_units = self._restrictions.most_units(written.attributes)
        restricting = restricted(variables, most_units)
        self._supplies = [*chain(*self._shortages.values()), *restricting]
        self.solver = self._network.solver(product, self._supplies, self._charges, earlier)
        self._describer = Describer(product, written, self.rulebook, self.flags.all, most_units)
        self._explainer = Explainer(product, self.solver, self._describer)
        self._restricted: dict[Restrictions, Self] = {}
        self._lock = threading.Lock()
        self._barred: Mapping[int, Sequence[int]] = {}
        self._unbarred: tuple[Self, Pins | None] | None = None
        """For a view: what it was made from."""

    def valid_values(
        self,
        choices: Choices,
        attributes: Iterable[int] | None = None,
        *,
        switch: bool = True,
        some: Sequence[int] = (),
        budget: int | None = None,
        deadline: Deadline | None = None,
    ) -> ValidValues:
        """The values that some orderable build has together with the choices for all other attributes.

        Only the given attributes are judged and, without `switch`, only the open ones among them. What the
        deadline leaves unproven is undecided. For `some`, see `Solver.verdicts`.
        """
        solver = self.solver
        limit = solver.costs.limit(budget)
        verdicts = solver.verdicts(
            solver.orderable, choices, attributes, limit, deadline or Deadline(), switch, some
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
            by_rules.setdefault(self.flags.unsure(attribute), []).append(attribute)
        confirmed: dict[int, Mask] = {}
        for rules, alike in by_rules.items():
            if known and not rules:
                verdicts = known.verdicts
            else:
                root = confirming(solver, rules, NOTED) if rules else solver.orderable
                verdicts = solver.verdicts(root, choices, alike, solver.costs.limit(budget), deadline)
            confirmed |= {
                attribute: Masks(verdicts, solver.value_start, VALID)[attribute] for attribute in alike
            }
        return confirmed

    def is_confirmed(self, choices: Choices, attribute: int, budget: int | None, deadline: Deadline) -> bool:
        """Whether the choices have a build in which every blocking rule on this attribute can be checked."""
        root = confirming(self.solver, self.flags.unsure(attribute), NOTED)
        return self.solver.has_build(root, choices, self.solver.costs.limit(budget), deadline)

    def lowest_price(self, choices: Choices, deadline: Deadline) -> int | None:
        solver = self.solver
        return solver.costs.price(solver.cost(solver.orderable, choices, ANY_COST, CHEAPEST, deadline))

    def quiet_swaps(
        self, build: Choices, attributes: Iterable[int], deadline: Deadline, without: Sequence[int] = ()
    ) -> Masks:
        """The values that could replace one of a build's, whatever the price, and bring no new note.

        The variables in `without` are emptied first.
        """
        solver = self.solver
        root = confirming(solver, self.flags.clean_in(build.tolist()), NOTED)
        build = build.copy()
        build[list(without)] = 0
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
        whole, deadline = self._unbarred[0] if self._unbarred else self, deadline or Deadline()
        search = whole._performance_search.barring(self._barred)
        limit = self.solver.costs.limit(budget)
        root = self.flags.most_confirmed(self.solver, choices, limit, deadline)
        build = search.fastest(choices, root.flags, budget, deadline)
        return self.solver.cheapest(root, choices, limit, deadline) if build is None else build

    def best(
        self,
        choices: Choices,
        gains: ArrayLike,
        urgency: ArrayLike,
        *,
        offers: Offers | None = None,
        rate: float = 0.0,
        is_needed: bool = True,
        budget: int | None = None,
        deadline: Deadline | None = None,
    ) -> Optimum | None:
        """The completion whose values gain most, less what its notes lose and `rate` for each minor unit.

        `gains` runs through the `offers`, or else all attributes' values. Attributes that matter more should
        have more `urgency`. Unless it `is_needed`, a search that is hard and finds nothing gives up.
        """
        solver = (self._unbarred[0] if self._unbarred else self)._witness_solver.barring(self._barred)
        aim = Aim(
            offers or Offers.plain(solver), np.asarray(gains), self.flags.gains, np.asarray(urgency), rate
        )
        return best_build(solver, choices, aim, solver.costs.limit(budget), deadline or Deadline(), is_needed)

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
        root = self.flags.most_confirmed(self.solver, choices, limit, deadline)
        draft = Drafts(self.solver, root, choices, 1, limit, deadline)
        draft.try_choose(0, attributes[order], values[order])
        return self.solver.cheapest(root, draft.choices[0], limit, deadline)

    def quieter(
        self, choices: Choices, freed: Choices, budget: int | None, deadline: Deadline
    ) -> Choices | None:
        """A completion of `freed`, which leaves more open, that spares a warning and brings no new note."""
        limit, opened = self.solver.costs.limit(budget), set(np.flatnonzero(choices != freed).tolist())
        flags = [flag for flag, scope in self.flags.avoidable.items() if not opened.isdisjoint(scope)]
        clean = granted(self.solver, [], flags, choices, limit, deadline)
        warnings = [flag for flag in flags if flag not in clean and flag not in self.flags.of_fit]
        cleaner = granted(self.solver, clean, warnings, freed, limit, deadline)
        if cleaner == clean:
            return None
        return self.solver.cheapest(confirming(self.solver, cleaner), freed, limit, deadline)

    def refusal(self, choices: Choices, budget: int | None, deadline: Deadline | None) -> ConflictError:
        """For choices that no orderable build has: an error that explains their first conflict."""
        whole, pins = self._unbarred or (self, None)
        if pins is None or self.is_valid(
            self.variables.place(pins).choices, budget=budget, deadline=deadline
        ):
            whole, pins = self, pins_of(choices)
        selections = Selections(whole.solver, self.variables, pins, {}, deadline or Deadline())
        (conflict,) = self._explainer.conflicts(selections, budget, most=1)
        field = "budget" if conflict.over_budget else "selections"
        return ConflictError(conflict.message, field=field, attributes=conflict.attributes)

    def repair(
        self, pins: Pins, keep: Pins, *, budget: int | None = None, deadline: Deadline | None = None
    ) -> Diagnosis:
        """Why the pins do not fit with `keep` laid over them, and the best ways to change the others.

        If the deadline passes among the repairs, those given are minimal but may not be the best.
        """
        selections = Selections(self.solver, self.variables, pins, keep, deadline or Deadline())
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

    def bill(self, build: Choices, asked: Mapping[str, object], today: Product | None = None) -> Bill:
        """With the texts that were `asked` for, and the shop ids and VAT of `today`'s written product."""
        written = self._restrictions.on(today) if today else self.written
        owned = self._restrictions.owned_ids(written)
        return price_build(written, build.tolist(), self.rulebook, asked, owned)

    def describe(self, build: Choices) -> Description:
        return self._describer.describe(build.tolist())

    def faults(self, build: Choices) -> list[Note]:
        """The stock that a complete build exceeds, and the rules and tables that it breaks."""
        values = build.tolist()
        faults = (self._describer.fault(cause, values) for cause in self._describer.causes())
        return list(dict.fromkeys(filter(None, faults)))

    @cached_property
    def goodness(self) -> Goodness:
        return self._unbarred[0].goodness if self._unbarred else Goodness(self.product)

    @cached_property
    def _ignoring_stock(self) -> Root:
        solver = self.solver
        causes = {cause for cause in solver.scopes if cause.kind not in ("stock", "supply")}
        return solver.with_only(causes, reused=True)

    @property
    def _all(self) -> list[Constraint]:
        return [*self._supplies, *self._network.constraints]

    @cached_property
    def _witness_solver(self) -> WitnessSolver:
        if isinstance(self.solver, WitnessSolver):
            return self.solver
        return self._network.witness_solver(self.product, self._supplies, self._charges)

    @cached_property
    def _performance_search(self) -> PerformanceSearch:
        return PerformanceSearch(
            self.rulebook, self._all, self.solver.flag_count, self._charges, self._network.twins
        )
