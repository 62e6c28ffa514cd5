"""Which earlier selections to give up: minimal sets, by fewest changes and then by price.

A best-first search decides for one selection after another whether it stays or changes. Each conflict still
standing needs a change of its own, and a budget needs enough changes to save the excess. Both bounds are
optimistic, so repairs come out in exact order, and one that contains an earlier one is not minimal.

What the shopper has said about themselves changes only if nothing else helps, and then to the nearest answer.
"""

import heapq
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.lowering import OPEN, OTHERS, Choices
from pickwell.catalog.model import Attribute, Product
from pickwell.catalog.properties import property_kinds
from pickwell.catalog.wording import listed
from pickwell.configurator.conflicts import CALL_WORK, Selections
from pickwell.configurator.deadline import GRACE_WORK, Deadline, DeadlineError
from pickwell.configurator.drafts import Drafts
from pickwell.configurator.kernels.completing import CHEAPEST
from pickwell.configurator.kernels.exploring import VALID
from pickwell.configurator.kernels.space import ANY_COST, UNLIMITED

MOST_REPAIRS = 3

Attributes = frozenset[int]
Rank = tuple[int, int]
"""The number of changes, and the cost without its notes."""


class _Node(NamedTuple):
    staying: Attributes
    changing: Attributes
    is_repair: bool = False


class _Narrowed(NamedTuple):
    """What follows once some selections stay."""

    ruled_out: Attributes
    cost: int
    """The lowest that a build could have."""
    savings: dict[int, int]
    """What each other selection would add to that, if anything, largest first."""


class _Outlook(NamedTuple):
    rank: Rank
    changing: Attributes
    """With the selections that propagation rules out."""
    savings: dict[int, int]
    conflict: Attributes | None
    """The undecided members of a known conflict that has fewest."""


@dataclass(frozen=True)
class Repair:
    changed: list[int]
    """The keys of pins."""
    build: Choices
    """The cheapest completion, which holds the replacements."""


def best_repairs(selections: Selections, limit: int) -> list[Repair]:
    variables = selections.variables
    facts = {
        key: selections.values[key]
        for key in selections.earlier
        if key < variables.count and variables.attributes[variables.owners[key]].about_shopper
    }
    if not facts or selections.fit([*selections.kept, *facts], limit):
        return _fewest_changes(selections.keeping(facts), limit)
    repairs: list[Repair] = []
    try:
        for least in _fewest_changes(selections.narrowed_to(facts), limit):
            rest = selections.narrowed_to(set(selections.earlier).difference(least.changed))
            true = {key: facts[key] for key in facts.keys() - least.changed}
            for others in _fewest_changes(rest.keeping(true), limit, most=1):
                repairs.append(_with_nearest_answers(selections, least.changed, others.changed, limit))
    except DeadlineError:
        return repairs or _any_repair(selections, limit)
    return sorted(repairs, key=lambda repair: len(repair.changed))


def last_resort_note(product: Product, changed: Collection[str]) -> str | None:
    facts = [f"“{a.label}”" for a in product.attributes if a.about_shopper and a.id in changed]
    if not facts:
        return None
    return (
        f"No change of parts is enough, so this changes your answer to {listed(facts)} to the nearest that "
        "fits. Accept it only if that is true for you too."
    )


def _with_nearest_answers(selections: Selections, facts: list[int], others: list[int], limit: int) -> Repair:
    """Gives each changed fact in turn the nearest answer that fits the selections which stay."""
    variables, staying = selections.variables, selections.values.keys() - {*facts, *others}
    solver, choices = selections.only(staying)
    for key in facts:
        verdicts = solver.verdicts(solver.orderable, choices, [key], limit, selections.deadline)
        valid = np.flatnonzero(verdicts[solver.value_start[key] : solver.value_start[key + 1]] == VALID)
        if not len(valid):
            raise DeadlineError
        attribute = variables.attributes[variables.owners[key]]
        said = selections.values[key]
        distances = _distances(attribute, said)[valid] if attribute.kind == "choice" else 0 * valid
        choices[key] = valid[np.lexsort((np.abs(valid - said), distances))[0]]
    build = solver.cheapest(solver.counting_notes, choices, UNLIMITED, selections.deadline)
    assert build is not None, "each answer is valid"
    return Repair(selections.in_order([*facts, *others]), build)


def _distances(attribute: Attribute, start: int) -> NDArray[np.float64]:
    """From one answer to each: by their ids if all are numbers, and else by the figures among their specs."""
    values = attribute.values
    try:
        columns = [[float(value.id) for value in values]]
    except ValueError:
        names = [name for name, kind in property_kinds(values).items() if kind in ("number", "yes/no")]
        specs = ([value.properties.get(name) for value in values] for name in names)
        columns = [[float(spec) if isinstance(spec, int | float) else 0.0 for spec in row] for row in specs]
    figures = np.array(columns).reshape(-1, len(values))
    spans = np.ptp(figures, axis=1, keepdims=True)
    return np.asarray((np.abs(figures - figures[:, [start]]) / np.where(spans, spans, 1)).sum(axis=0))


def _fewest_changes(selections: Selections, limit: int, most: int = MOST_REPAIRS) -> list[Repair]:
    repairs: list[Repair] = []
    try:
        found = _by_the_solver(selections, limit)
        for changed in islice(_Search(selections, limit) if found is None else found, most):
            repairs += _completed(selections, changed)
    except DeadlineError:
        return repairs or _any_repair(selections, limit)
    return repairs


def _by_the_solver(selections: Selections, limit: int) -> list[Attributes] | None:
    """A solver's own search knows no budget. Best repairs that keep one are also the best within it."""
    variables = selections.variables
    if any(key >= variables.count for key in selections.earlier):
        return None
    (solver, kept), wanted = selections.only(selections.kept), selections.placed(selections.values).choices
    found = solver.fewest_changes(kept, wanted, MOST_REPAIRS, selections.deadline)
    if found is None:
        return None
    if selections.deadline.has_passed:
        if not found:
            raise DeadlineError
        selections.deadline = Deadline(GRACE_WORK)
    changes = [*map(frozenset, found)]
    return (
        changes if all(selections.fit(selections.values.keys() - some, limit) for some in changes) else None
    )


def _any_repair(selections: Selections, limit: int) -> list[Repair]:
    """Keeps each selection that still fits, which gives a minimal repair in a millisecond or so."""
    selections.deadline = Deadline(GRACE_WORK)
    staying, earlier = (
        selections.kept,
        [key for key in selections.earlier if key < selections.variables.count],
    )
    for key in selections.earlier:
        if key >= selections.variables.count and selections.fit([*staying, key], limit):
            staying = [*staying, key]
    solver, choices = selections.only(staying)
    draft = Drafts(solver, solver.orderable, choices, 1, limit, selections.deadline)
    is_kept = draft.try_choose(0, earlier, [selections.values[key] for key in earlier])
    changed = frozenset(selections.earlier).difference(staying, compress(earlier, is_kept))
    return _completed(selections, changed) if draft.has_build else []


def _completed(selections: Selections, changed: Attributes) -> list[Repair]:
    solver, choices = selections.only(selections.values.keys() - changed)
    build = solver.cheapest(solver.counting_notes, choices, UNLIMITED, selections.deadline)
    return [] if build is None else [Repair(selections.in_order(changed), build)]


class _Search:
    def __init__(self, selections: Selections, limit: int) -> None:
        self._selections, self._solver, self._limit = selections, selections.solver, limit
        self._earlier = frozenset(selections.earlier)
        self._conflicts: list[Attributes] = []
        self._heap: list[tuple[Rank, int, _Node]] = []
        self._narrowed: dict[Attributes, _Narrowed | None] = {}
        self._arrivals = count()
        variables, costs = selections.variables, self._solver.costs.of_values
        own = {key: value for key, value in selections.values.items() if key < variables.count}
        self._costs = {variable: int(costs[variable][value]) for variable, value in own.items()}
        self._pinned = np.array([[*own], [*own.values()]], dtype=np.int64)
        self._slots: dict[int, Sequence[int]] = {}
        """For a pin that has no variable of its own: those that it may fill. It has the cost of one unit."""
        for key in selections.values.keys() - own.keys():
            attribute, value = variables.subject(key)
            self._slots[key] = slots = variables.of[attribute]
            self._costs[key] = 0 if value == OTHERS else int(costs[slots[0]][value + 1])

    def __iter__(self) -> Iterator[Attributes]:
        found: list[Attributes] = []
        self._push((0, 0), _Node(frozenset(), frozenset()))
        while self._heap:
            self._selections.deadline.spend(CALL_WORK)
            rank, _, node = heapq.heappop(self._heap)
            if any(repair <= node.changing for repair in found):
                continue
            if node.is_repair:
                found.append(node.changing)
                yield node.changing
            elif outlook := self._outlook(node):
                node = _Node(node.staying, outlook.changing)
                if outlook.rank > rank:
                    self._push(outlook.rank, node)
                else:
                    self._expand(rank, node, outlook)

    def _push(self, rank: Rank, node: _Node) -> None:
        # Among equals the newest goes first, which dives to a repair instead of widening the search.
        heapq.heappush(self._heap, (rank, -next(self._arrivals), node))

    def _narrow(self, staying: Attributes) -> _Narrowed | None:
        """`None` if these do not fit."""
        if staying not in self._narrowed:
            self._narrowed[staying] = self._propagated(staying)
        return self._narrowed[staying]

    def _propagated(self, staying: Attributes) -> _Narrowed | None:
        selections, fixed = self._selections, [*self._selections.kept, *staying]
        if not selections.fit(fixed, self._limit):
            return None
        solver, choices = selections.only(fixed)
        is_possible, floors = solver.floors(choices, self._limit, *self._pinned)
        pinned = self._pinned[0].tolist()
        savings = {variable: self._costs[variable] - floors[variable] for variable in pinned}
        for key, slots in self._slots.items():
            floor = max((floors[slot] for slot in slots if choices[slot] == OPEN), default=0)
            savings[key] = selections.values[key] * max(0, self._costs[key] - floor)
        flags = slice(solver.attribute_count, solver.attribute_count + solver.flag_count)
        cost = sum(floors) - sum(floors[flags]) + sum(savings[key] for key in fixed if key not in self._slots)
        ruled_out = self._earlier.intersection(pinned).difference(compress(pinned, is_possible))
        dearest = sorted(
            ((savings[a], a) for a in self._earlier - staying - ruled_out if savings[a]), reverse=True
        )
        return _Narrowed(ruled_out, cost, {key: saving for saving, key in dearest})

    def _outlook(self, node: _Node) -> _Outlook | None:
        if (narrowed := self._narrow(node.staying)) is None:
            return None
        changing = node.changing | narrowed.ruled_out
        savings = [saving for key, saving in narrowed.savings.items() if key not in changing]
        conflicts = sorted((c - node.staying for c in self._conflicts if c.isdisjoint(changing)), key=len)
        changes, used = 0, set[int]()
        for conflict in conflicts:
            if used.isdisjoint(conflict):
                changes += 1
                used |= conflict
        cost = narrowed.cost + sum(savings[changes:])
        while cost > self._limit and changes < len(savings):
            cost -= savings[changes]
            changes += 1
        rank = len(changing) + changes, cost // self._solver.costs.unit
        return _Outlook(rank, changing, narrowed.savings, next(iter(conflicts), None))

    def _expand(self, rank: Rank, node: _Node, outlook: _Outlook) -> None:
        def dearest_first(keys: Attributes) -> list[int]:
            return sorted(keys, key=lambda key: (outlook.savings.get(key, 0), key), reverse=True)

        if outlook.conflict is not None:
            members = dearest_first(outlook.conflict)
            for position in reversed(range(len(members))):
                self._push(
                    rank, _Node(node.staying.union(members[:position]), node.changing | {members[position]})
                )
            return
        selections, undecided = self._selections, dearest_first(self._earlier - node.changing - node.staying)
        everything = [*selections.kept, *node.staying, *undecided]
        if not selections.fit(everything, UNLIMITED):
            self._learn(frozenset(selections.conflict_among([*node.staying, *undecided], UNLIMITED)))
            self._push(rank, node)
        elif selections.fit(everything, self._limit):
            solver, choices = selections.only(everything)
            cost = solver.cost(solver.orderable, choices, ANY_COST, CHEAPEST, selections.deadline)
            self._push((len(node.changing), cost // solver.costs.unit), node._replace(is_repair=True))
        else:
            self._push(rank, _Node(node.staying | {undecided[0]}, node.changing))
            self._push(rank, _Node(node.staying, node.changing | {undecided[0]}))

    def _learn(self, conflict: Attributes) -> None:
        """All but one of a conflict tend to rule out other selections too, which propagation finds."""
        found, anyway = {conflict}, self._narrow(frozenset())
        for member in conflict:
            if anyway and (narrowed := self._narrow(rest := conflict - {member})):
                found.update(rest | {other} for other in narrowed.ruled_out - anyway.ruled_out)
        self._conflicts += found.difference(self._conflicts)
