"""Which earlier selections to give up: minimal sets, by fewest changes and then by price.

A best-first search decides for one selection after another whether it stays or changes. Each conflict still
standing needs a change of its own, and a budget needs enough changes to save the excess. Both bounds are
optimistic, so repairs come out in exact order, and one that contains an earlier one is not minimal.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from pickwell.catalog.index import OPEN, Choices
from pickwell.configurator.conflicts import CALL_WORK, Selections
from pickwell.configurator.deadline import GRACE_WORK, Deadline, DeadlineError
from pickwell.configurator.drafts import Drafts
from pickwell.configurator.kernels.completing import CHEAPEST
from pickwell.configurator.kernels.space import ANY_COST, UNLIMITED

MOST_REPAIRS = 3

Attributes = frozenset[int]
Rank = tuple[int, int]
"""The number of changes, and the cost without its notes."""


class _Node(NamedTuple):
    staying: Attributes
    changing: Attributes
    is_repair: bool = False


class _Outlook(NamedTuple):
    rank: Rank
    changing: Attributes
    """With the selections that propagation rules out."""
    undecided: list[int]
    """Largest possible saving first."""
    conflicts: list[Attributes]


@dataclass(frozen=True)
class Repair:
    changed: list[int]
    build: Choices
    """The cheapest completion, which holds the replacements."""


def best_repairs(selections: Selections, limit: int) -> list[Repair]:
    repairs: list[Repair] = []
    try:
        for changed in islice(_Search(selections, limit), MOST_REPAIRS):
            repairs += _completed(
                selections, selections.only({*selections.kept, *selections.earlier} - changed)
            )
    except DeadlineError:
        return repairs or _any_repair(selections, limit)
    return repairs


def _any_repair(selections: Selections, limit: int) -> list[Repair]:
    """Keeps each selection that still fits, which gives a minimal repair in a millisecond or so."""
    solver, earlier = selections.solver, selections.earlier
    selections.deadline = Deadline(GRACE_WORK)
    draft = Drafts(solver, solver.orderable, selections.only(selections.kept), 1, limit, selections.deadline)
    draft.try_choose(0, earlier, selections.values[earlier])
    return _completed(selections, draft.choices[0]) if draft.has_build else []


def _completed(selections: Selections, choices: Choices) -> list[Repair]:
    solver = selections.solver
    build = solver.cheapest(solver.counting_notes, choices, UNLIMITED, selections.deadline)
    return [] if build is None else [Repair([a for a in selections.earlier if choices[a] == OPEN], build)]


class _Search:
    def __init__(self, selections: Selections, limit: int) -> None:
        self._selections, self._solver, self._limit = selections, selections.solver, limit
        self._earlier = frozenset(selections.earlier)
        self._conflicts: list[Attributes] = []
        self._heap: list[tuple[Rank, int, _Node]] = []
        self._narrowed: dict[Attributes, tuple[Attributes, list[int]] | None] = {}
        self._arrivals = count()
        space = self._solver.space
        values = np.array(self._solver.value_start[:-1]) + np.maximum(selections.values, 0)
        self._classes, self._costs = space.value_class[values], space.value_cost[values].tolist()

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

    def _narrow(self, staying: Attributes) -> tuple[Attributes, list[int]] | None:
        """The selections that these rule out and each attribute's lowest cost, or None if they do not fit."""
        solver, fixed = self._solver, [*self._selections.kept, *staying]
        if not self._selections.fit(fixed, self._limit):
            return None
        state = solver.narrowed(solver.orderable, self._selections.only(fixed), self._limit).state
        is_possible = (state[self._classes >> 6] >> (self._classes & 63) & 1).tolist()
        floors = solver.space.cost[state[solver.layout.first_at :][: solver.attribute_count]].tolist()
        for attribute in fixed:
            floors[attribute] = self._costs[attribute]
        return frozenset(a for a in self._earlier if not is_possible[a]), floors

    def _outlook(self, node: _Node) -> _Outlook | None:
        if node.staying not in self._narrowed:
            self._narrowed[node.staying] = self._narrow(node.staying)
        if (narrowed := self._narrowed[node.staying]) is None:
            return None
        ruled_out, floors = narrowed
        changing = node.changing | ruled_out
        undecided = self._earlier - changing - node.staying
        savings = sorted(((self._costs[a] - floors[a], a) for a in undecided), reverse=True)
        cost = sum(floors) + sum(saving for saving, _ in savings)

        conflicts = sorted((c & undecided for c in self._conflicts if c.isdisjoint(changing)), key=len)
        changes, used = 0, set[int]()
        for conflict in conflicts:
            if used.isdisjoint(conflict):
                changes += 1
                used |= conflict
        cost -= sum(saving for saving, _ in savings[:changes])
        while cost > self._limit and changes < len(savings):
            cost -= savings[changes][0]
            changes += 1
        rank = len(changing) + changes, cost // self._solver.costs.unit
        return _Outlook(rank, changing, [attribute for _, attribute in savings], conflicts)

    def _expand(self, rank: Rank, node: _Node, outlook: _Outlook) -> None:
        selections, solver = self._selections, self._solver
        earlier = [*node.staying, *outlook.undecided]
        everything = selections.kept + earlier
        if outlook.conflicts:
            members = [attribute for attribute in outlook.undecided if attribute in outlook.conflicts[0]]
            for position in reversed(range(len(members))):
                self._push(
                    rank, _Node(node.staying.union(members[:position]), node.changing | {members[position]})
                )
        elif not selections.fit(everything, UNLIMITED):
            self._conflicts.append(frozenset(selections.conflict_among(earlier, UNLIMITED)))
            self._push(rank, node)
        elif selections.fit(everything, self._limit):
            choices = selections.only(everything)
            cost = solver.cost(solver.orderable, choices, ANY_COST, CHEAPEST, selections.deadline)
            self._push((len(node.changing), cost // solver.costs.unit), node._replace(is_repair=True))
        else:
            dearest = {outlook.undecided[0]}
            self._push(rank, _Node(node.staying | dearest, node.changing))
            self._push(rank, _Node(node.staying, node.changing | dearest))
