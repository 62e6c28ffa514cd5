"""Why selections do not fit together: minimal sets of them, and the rules behind each set."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import NONE_ID, Product
from pickwell.configurator.constraints import Cause
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.kernels.space import UNLIMITED
from pickwell.configurator.notes import Describer, Note, listed
from pickwell.configurator.solver import Root, Solver

Item = TypeVar("Item")

MOST_CONFLICTS = 5
MOST_SENTENCES = 4
MOST_EXAMPLE_PARTS = 3
CALL_WORK = 200
"""What the Python around one search costs, in a deadline's units."""


@dataclass(frozen=True, slots=True)
class Conflict:
    attributes: tuple[str, ...]
    message: str
    over_budget: bool
    """The selections fit each other, and only the budget stands in the way."""
    reasons: list[Note]
    help: str | None


def minimal_conflict(items: Sequence[Item], fits: Callable[[list[Item]], bool]) -> list[Item]:
    """A subset that does not fit while all its proper subsets do, drawn from early items where possible.

    The items together must not fit. This is Junker's QuickXplain.
    """

    def needed(kept: list[Item], candidates: list[Item], has_grown: bool) -> list[Item]:
        if has_grown and not fits(kept):
            return []
        if len(candidates) <= 1:
            return candidates
        early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_late = needed(kept + early, late, has_grown=True)
        return needed(kept + from_late, early, has_grown=bool(from_late)) + from_late

    return needed([], list(items), has_grown=True)


class Selections:
    """Earlier selections with new ones laid over them, and which subsets of them have a build."""

    def __init__(self, solver: Solver, earlier: Choices, keep: Choices, deadline: Deadline) -> None:
        self.solver, self.deadline = solver, deadline
        self.kept = [attribute for attribute, value in enumerate(keep.tolist()) if value != OPEN]
        self.values = earlier.copy()
        self.values[self.kept] = keep[self.kept]
        self.earlier = [a for a, value in enumerate(earlier.tolist()) if value != OPEN and keep[a] == OPEN]
        self._answers: dict[tuple[frozenset[int], int], bool] = {}

    def only(self, attributes: Collection[int]) -> Choices:
        self.deadline.spend(CALL_WORK)
        choices, chosen = self.solver.no_choices.copy(), list(attributes)
        choices[chosen] = self.values[chosen]
        return choices

    def fit(self, attributes: Collection[int], limit: int) -> bool:
        key = frozenset(attributes), limit
        if key not in self._answers:
            root = self.solver.orderable
            self._answers[key] = self.solver.has_build(root, self.only(attributes), limit, self.deadline)
        return self._answers[key]

    def conflict_among(self, earlier: Sequence[int], limit: int) -> list[int]:
        """A minimal set of these that does not fit the kept selections."""
        return minimal_conflict(earlier, lambda some: self.fit(self.kept + some, limit))

    def disjoint_conflicts(self, limit: int) -> Iterator[list[int]]:
        """Minimal conflicts that share no earlier selection: rules before the budget, short ones first."""
        remaining = self.earlier
        while not self.fit(self.kept + remaining, limit):
            bound = limit if self.fit(self.kept + remaining, UNLIMITED) else UNLIMITED
            direct = next(([a] for a in remaining if not self.fit([*self.kept, a], bound)), remaining)
            suspects = self.conflict_among(direct, bound) + self.kept
            conflict = minimal_conflict(suspects, lambda some: self.fit(some, limit))
            yield sorted(conflict)
            if set(conflict).isdisjoint(remaining):
                return
            remaining = [attribute for attribute in remaining if attribute not in conflict]


class Explainer:
    def __init__(self, product: Product, solver: Solver, describer: Describer) -> None:
        self._product, self._solver, self._describer = product, solver, describer
        self._scopes: dict[Cause, set[int]] = defaultdict(set)
        for constraint in solver.constraints:
            self._scopes[constraint.cause].update(v for v in constraint.scope if v < solver.attribute_count)
        self._causes = [cause for cause in describer.causes() if cause in self._scopes]

    def conflicts(
        self, selections: Selections, budget: int | None, most: int = MOST_CONFLICTS
    ) -> list[Conflict]:
        found = islice(selections.disjoint_conflicts(self._solver.costs.limit(budget)), most)
        return [self._explain(selections, attributes, budget) for attributes in found]

    def _explain(self, selections: Selections, attributes: list[int], budget: int | None) -> Conflict:
        choices = selections.only(attributes)
        ids = tuple(self._product.attributes[attribute].id for attribute in attributes)
        names = listed([self._describer.name(attribute, choices.tolist()) for attribute in attributes])
        if budget is not None and selections.fit(attributes, UNLIMITED):
            return Conflict(ids, self._over_budget(selections, choices, names, budget), True, [], None)
        reasons = self._reasons(selections, attributes)
        if len(attributes) > 1:
            headline = f"{names} do not fit together."
        else:
            headline = f"No build can have {names}." if attributes else "No build is possible."
        message = " ".join([headline, *(reason.message for reason in reasons[:MOST_SENTENCES])])
        return Conflict(ids, message, False, reasons, next((r.help for r in reasons if r.help), None))

    def _over_budget(self, selections: Selections, choices: Choices, names: str, budget: int) -> str:
        price = self._describer.price(self._cheapest(self._solver.orderable, choices, selections.deadline))
        build, show = f"build with {names}" if names else "build", self._product.show_price
        if price is None:
            return f"Every {build} has a part without a price, so none is known to fit the budget."
        return f"The cheapest {build} costs {show(price)}; the budget is {show(budget)}."

    def _reasons(self, selections: Selections, attributes: list[int]) -> list[Note]:
        solver, deadline, choices = self._solver, selections.deadline, selections.only(attributes)

        def fits(causes: list[Cause]) -> bool:
            deadline.spend(CALL_WORK)
            return solver.has_build(solver.with_only(set(causes).__contains__), choices, UNLIMITED, deadline)

        def distance(cause: Cause) -> tuple[bool, int]:
            return self._scopes[cause].isdisjoint(attributes), len(self._scopes[cause].difference(attributes))

        nearest = sorted(self._causes, key=distance)
        direct = [cause for cause in nearest if distance(cause) == (False, 0) and not fits([cause])]
        causes = direct or minimal_conflict(nearest, fits)
        near_miss = self._near_miss(selections, attributes)
        reasons = []
        for cause in causes:
            build = near_miss
            if direct or not build or not self._describer.fault(cause, build):
                others = set() if direct else set(causes) - {cause}
                build = self._cheapest(solver.with_only(others.__contains__), choices, deadline)
            if fault := self._describer.fault(cause, build):
                reasons.append(self._with_examples(fault, cause, build, attributes))
        return reasons

    def _near_miss(self, selections: Selections, attributes: list[int]) -> list[int]:
        """A valid build but for one part of the conflict. It lends figures for the open attributes."""
        if not attributes:
            return []
        odd = max(attributes, key=lambda a: (self._product.attributes[a].category is not None, a))
        others = selections.only([attribute for attribute in attributes if attribute != odd])
        build = self._cheapest(self._solver.orderable, others, selections.deadline)
        build[odd] = int(selections.values[odd])
        return build

    def _with_examples(self, fault: Note, cause: Cause, build: list[int], selected: list[int]) -> Note:
        values = [
            self._product.attributes[a].values[build[a]] for a in sorted(self._scopes[cause] - {*selected})
        ]
        examples = [value.label for value in values if value.id != NONE_ID]
        if cause.kind != "rule" or not 0 < len(examples) <= MOST_EXAMPLE_PARTS:
            return fault
        return replace(fault, message=f"With {listed(examples)}, for example: {fault.message}")

    def _cheapest(self, root: Root, choices: Choices, deadline: Deadline) -> list[int]:
        build = self._solver.cheapest(root, choices, UNLIMITED, deadline)
        if build is None:
            raise AssertionError("Every proper subset of a minimal conflict has a build.")
        return list(build.tolist())
