"""Why selections do not fit together: minimal sets of them, and the rules behind each set."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self, TypeVar

import numpy as np

from pickwell.catalog.implied import too_many
from pickwell.catalog.lowering import Choices, Pins, Placed, Variables
from pickwell.catalog.model import NONE_ID, Product
from pickwell.catalog.wording import listed
from pickwell.configurator.constraints import Cause
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.interface import Root, Solver
from pickwell.configurator.kernels.native import Ints
from pickwell.configurator.kernels.space import UNLIMITED
from pickwell.configurator.notes import Describer, Note

Item = TypeVar("Item")

MOST_CONFLICTS = 5
MOST_SENTENCES = 4
MOST_EXAMPLE_PARTS = 3
MOST_NAMES = 20
MOST_TRIED, TRIED_TOGETHER = 50, 12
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
    """Earlier pins with new ones laid over them, and which subsets of them have a build.

    A text that is given up may only be cut short, since nobody can write it for the shopper.
    """

    def __init__(
        self, solver: Solver, variables: Variables, earlier: Pins, keep: Pins, deadline: Deadline
    ) -> None:
        self.variables, self.deadline = variables, deadline
        self.values = earlier | keep
        texts = [own[0] for own, role in zip(variables.of, variables.roles, strict=True) if role == "length"]
        sizes = np.diff(solver.value_start).tolist() if texts else []
        self.solver = solver.barring(
            {text: range(self.values.get(text, sizes[text]) + 1, sizes[text]) for text in texts}
        )
        self.kept = self.in_order(keep)
        self.earlier = self.in_order(earlier.keys() - keep.keys())
        self._answers: dict[tuple[frozenset[int], int], bool] = {}

    def keeping(self, pins: Pins) -> Self:
        """With these among the kept ones."""
        other = copy(self)
        other.values, other.kept = self.values | pins, [*self.kept, *pins]
        other.earlier = [key for key in self.earlier if key not in pins]
        other._answers = self._answers if other.values == self.values else {}
        return other

    def narrowed_to(self, earlier: Collection[int]) -> Self:
        """Without the other earlier ones."""
        other = copy(self)
        other.earlier = self.in_order(earlier)
        other.values = {key: self.values[key] for key in (*self.kept, *earlier)}
        return other

    def in_order(self, keys: Iterable[int]) -> list[int]:
        return sorted(keys, key=None if self.variables.is_plain else self.variables.subject)

    def placed(self, keys: Collection[int]) -> Placed:
        self.deadline.spend(CALL_WORK)
        values = self.values
        return self.variables.place({key: values[key] for key in keys})

    def only(self, keys: Collection[int]) -> tuple[Solver, Choices]:
        placed = self.placed(keys)
        return self.solver.barring(placed.barred), placed.choices

    def fit(self, keys: Collection[int], limit: int) -> bool:
        question = frozenset(keys), limit
        if question not in self._answers:
            solver, choices = self.only(keys)
            self._answers[question] = solver.has_build(solver.orderable, choices, limit, self.deadline)
        return self._answers[question]

    def conflict_among(self, earlier: Sequence[int], limit: int) -> list[int]:
        """A minimal set of these that does not fit the kept selections."""
        return minimal_conflict(earlier, lambda some: self.fit(self.kept + some, limit))

    def disjoint_conflicts(self, limit: int) -> Iterator[list[int]]:
        """Minimal conflicts that share no earlier selection: rules before the budget, short ones first."""
        remaining = self.earlier
        while not self.fit(self.kept + remaining, limit):
            bound = limit if self.fit(self.kept + remaining, UNLIMITED) else UNLIMITED
            direct = self._first_misfit(remaining, bound) or remaining
            suspects = self.conflict_among(direct, bound) + self.kept
            conflict = minimal_conflict(suspects, lambda some: self.fit(some, limit))
            yield self.in_order(conflict)
            if set(conflict).isdisjoint(remaining):
                return
            remaining = [attribute for attribute in remaining if attribute not in conflict]

    def _first_misfit(self, earlier: list[int], limit: int) -> list[int]:
        """The first that does not fit the kept selections all by itself, if any."""
        for start in range(0, len(earlier), TRIED_TOGETHER):
            some = earlier[start : start + TRIED_TOGETHER]
            for key in [] if self.fit(self.kept + some, limit) else some:
                if not self.fit([*self.kept, key], limit):
                    return [key]
        return []


class Explainer:
    def __init__(self, product: Product, solver: Solver, describer: Describer) -> None:
        self._product, self._solver, self._describer = product, solver, describer

    def conflicts(
        self, selections: Selections, budget: int | None, most: int = MOST_CONFLICTS
    ) -> list[Conflict]:
        found = islice(selections.disjoint_conflicts(self._solver.costs.limit(budget)), most)
        return [self._explain(selections, attributes, budget) for attributes in found]

    def _explain(self, selections: Selections, keys: list[int], budget: int | None) -> Conflict:
        ids, named = self._describer.ids(keys), self._named(selections, keys)
        if budget is not None and selections.fit(keys, UNLIMITED):
            return Conflict(ids, self._over_budget(selections, keys, named, budget), True, [], None)
        reasons = self._reasons(selections, keys)
        if len(keys) > 1:
            headline = f"{named} do not fit together."
        else:
            headline = f"No build can have {named}." if keys else "No build is possible."
        message = " ".join([headline, *(reason.message for reason in reasons[:MOST_SENTENCES])])
        return Conflict(ids, message, False, reasons, next((r.help for r in reasons if r.help), None))

    def _named(self, selections: Selections, keys: list[int]) -> str:
        names = [self._describer.name(key, selections.values[key]) for key in keys[:MOST_NAMES]]
        return listed(names if len(keys) <= MOST_NAMES else [*names, f"{len(keys) - MOST_NAMES:,} more"])

    def _over_budget(self, selections: Selections, keys: list[int], names: str, budget: int) -> str:
        """Quotes the price of the shopper's own build, and not that of a build with only these selections."""
        price, show = self._lowest_price(selections, keys), self._product.show_price
        build, everything = f"build with {names}" if names else "build", [*selections.values]
        if price is None:
            return f"Every {build} has a part without a price, so none is known to fit the budget."
        if not selections.fit(everything, UNLIMITED):
            return f"No {build} fits the budget of {show(budget)}."
        if (whole := self._lowest_price(selections, everything)) is None or whole == price:
            return f"The cheapest {build} costs {show(price)}; the budget is {show(budget)}."
        cause = f"No {build} fits it." if names else f"Even the cheapest build costs {show(price)}."
        return (
            f"With your choices, a build costs {show(whole)} or more; the budget is {show(budget)}. {cause}"
        )

    def _lowest_price(self, selections: Selections, keys: list[int]) -> int | None:
        solver, choices = selections.only(keys)
        return self._describer.price(_cheapest(solver, solver.orderable, choices, selections.deadline))

    def _reasons(self, selections: Selections, keys: list[int]) -> list[Note]:
        variables, deadline = selections.variables, selections.deadline
        if not variables.is_plain and (overfull := selections.placed(keys).overfull) is not None:
            rule = too_many(attribute := variables.attributes[overfull])
            return [Note("error", rule.message, (attribute.id,), rule.id, rule.help)]
        solver, choices = selections.only(keys)
        # The other variables of a selected quantity are no further from the conflict than its own.
        selected = {variable for key in keys for variable in variables.of[variables.subject(key)[0]]}

        def fits(causes: list[Cause]) -> bool:
            deadline.spend(CALL_WORK)
            return solver.has_build(solver.with_only(set(causes)), choices, UNLIMITED, deadline)

        pinned = {*keys, *np.flatnonzero(choices >= 0).tolist()}
        nearest, closed = self._nearest(pinned, selected)
        suspects = solver.suspects(choices, nearest, deadline)
        # Every rule on a long list of tick boxes is a close one, and trying each would take too long.
        close = (
            nearest[:closed] if closed <= MOST_TRIED else filter(set(suspects).__contains__, nearest[:closed])
        )
        direct = [cause for cause in close if not fits([cause])]
        causes = direct or minimal_conflict(suspects, fits)
        # The other attributes that these read have the shopper's own values, where they can.
        read = set[int]().union(*(self._solver.scopes[cause] for cause in causes)) - pinned
        own = {key: selections.values[key] for key in sorted(read & selections.values.keys())}
        near_miss = self._near_miss(selections, keys, own)
        reasons, replaced = [], set[int]()
        for cause in causes:
            build = near_miss
            if direct or not build or not self._describer.fault(cause, build):
                others = set() if direct else set(causes) - {cause}
                build = _example(solver, solver.with_only(others), choices, own, deadline)
            if fault := self._describer.fault(cause, build):
                replaced |= {key for key in own.keys() & self._solver.scopes[cause] if build[key] != own[key]}
                reasons.append(self._with_examples(fault, cause, build, pinned | own.keys()))
        if replaced:
            # Figures of parts that the shopper has chosen against would only puzzle them.
            labels = dict.fromkeys(variables.attributes[variables.owners[k]].label for k in sorted(replaced))
            message = f"No choice of {' or '.join(labels)} suits {self._named(selections, keys)}."
            return [replace(reasons[0], message=message, attributes=self._describer.ids([*keys, *replaced]))]
        # Each of a long list of parts may be ruled out by a cause of its own.
        return reasons if variables.is_plain else [*dict.fromkeys(reasons)][:MOST_NAMES]

    def _nearest(self, pinned: set[int], selected: set[int]) -> tuple[list[Cause], int]:
        """The causes on pinned variables and then the rest, each by fewest variables that are not selected.

        Also how many of the first have none.
        """
        causes, variables = self._reads
        count = len(self._causes)
        is_pinned = np.isin(variables, [*pinned])
        is_far = np.bincount(causes[is_pinned], minlength=count) == 0
        others = np.bincount(causes[~np.isin(variables, [*selected])], minlength=count)
        order = np.lexsort((np.bincount(causes[~is_pinned], minlength=count), others, is_far)).tolist()
        return [self._causes[position] for position in order], int(np.sum(~is_far & (others == 0)))

    @cached_property
    def _causes(self) -> list[Cause]:
        return [cause for cause in self._describer.causes() if cause in self._solver.scopes]

    @cached_property
    def _reads(self) -> Ints:
        """A column for each position of a cause and variable that it reads."""
        scopes = self._solver.scopes
        pairs = [(at, variable) for at, cause in enumerate(self._causes) for variable in scopes[cause]]
        return np.array(pairs, dtype=np.int64).reshape(-1, 2).T.copy()

    def _near_miss(self, selections: Selections, keys: list[int], own: Pins) -> list[int]:
        """A valid build but for one part of the conflict. It lends figures for the open attributes."""
        if not (variables := [key for key in keys if key < selections.variables.count]):
            return []
        odd = max(variables, key=lambda v: (self._product.attributes[v].category is not None, v))
        solver, others = selections.only([key for key in keys if key != odd])
        build = _example(solver, solver.orderable, others, own, selections.deadline)
        build[odd] = selections.values[odd]
        return build

    def _with_examples(self, fault: Note, cause: Cause, build: list[int], pinned: set[int]) -> Note:
        values = [
            self._product.attributes[a].values[build[a]] for a in sorted(self._solver.scopes[cause] - pinned)
        ]
        examples = [value.label for value in values if value.id != NONE_ID]
        if cause.kind != "rule" or not 0 < len(examples) <= MOST_EXAMPLE_PARTS:
            return fault
        return replace(fault, message=f"With {listed(examples)}, for example: {fault.message}")


def _example(solver: Solver, root: Root, choices: Choices, own: Pins, deadline: Deadline) -> list[int]:
    """The cheapest build with the choices, and with as many of the shopper's `own` as fit."""
    for key, value in islice(own.items(), MOST_TRIED):
        wider = choices.copy()
        wider[key] = value
        if solver.has_build(root, wider, UNLIMITED, deadline):
            choices = wider
    return _cheapest(solver, root, choices, deadline)


def _cheapest(solver: Solver, root: Root, choices: Choices, deadline: Deadline) -> list[int]:
    build = solver.cheapest(root, choices, UNLIMITED, deadline)
    if build is None:
        raise AssertionError("Every proper subset of a minimal conflict has a build.")
    return list(build.tolist())
