"""Which earlier selections to give up: minimal sets, by fewest changes and then by price.

A best-first search decides for one selection after another whether it stays or changes. Each conflict still
standing needs a change of its own, and a budget needs enough changes to save the excess. Both bounds are
optimistic, so repairs come out in exact order, and one that contains an earlier one is not minimal.
"""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from pickwell.configurator.conflicts import Selections
from pickwell.configurator.kernels.completing import CHEAPEST
from pickwell.configurator.kernels.space import ANY_COST, DEAD, UNLIMITED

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


class RepairSearch:
    def __init__(self, selections: Selections, limit: int) -> None:
        self._selections, self._solver, self._limit = selections, selections.solver, limit
        self._earlier = frozenset(selections.earlier)
        self._conflicts: list[Attributes] = []
        self._heap: list[tuple[Rank, int, _Node]] = []
        self._arrivals = count()
        space = self._solver.space
        values = np.array(self._solver.value_start[:-1]) + np.maximum(selections.values, 0)
        self._classes, self._costs = space.value_class[values], space.value_cost[values].tolist()

    def __iter__(self) -> Iterator[Attributes]:
        found: list[Attributes] = []
        self._push((0, 0), _Node(frozenset(), frozenset()))
        while self._heap:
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

    def _outlook(self, node: _Node) -> _Outlook | None:
        solver, fixed = self._solver, [*self._selections.kept, *node.staying]
        if not self._selections.fit(fixed, self._limit):
            return None
        state = solver.narrowed(solver.orderable, self._selections.only(fixed), self._limit).state
        if state[-1] == DEAD:
            return None
        is_possible = (state[self._classes >> 6] >> (self._classes & 63) & 1).tolist()
        changing = node.changing.union(a for a in self._earlier if not is_possible[a])
        undecided = self._earlier - changing - node.staying
        floors = solver.space.cost[state[solver.layout.first_at :][: solver.attribute_count]].tolist()
        savings = sorted(((self._costs[a] - floors[a], a) for a in undecided), reverse=True)
        cost = sum(floors) + sum(self._costs[a] - floors[a] for a in (*fixed, *undecided))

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
        rank = len(changing) + changes, cost // solver.costs.unit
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
