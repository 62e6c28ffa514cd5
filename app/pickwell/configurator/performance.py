"""The completion with the best performance value."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from math import inf, isfinite, ulp
from typing import Self

import numpy as np

from pickwell.catalog.evaluator import TOLERANCE
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import Product
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.charges import Charges
from pickwell.configurator.constraints import CLEAN, NOTED, Cause, Constraint, flagged, program_constraint
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.interface import Root
from pickwell.configurator.kernels.native import Ints
from pickwell.configurator.program import Translator
from pickwell.configurator.solver import WitnessSolver
from pickwell.configurator.twins import Twins

_GOAL = Cause("rule", -1)


class PerformanceSearch:
    """A second network with one more rule, `performance >= threshold`, whose threshold is bisected.

    It is kept apart because the formula splits classes that no other search needs to tell apart.
    """

    def __init__(
        self,
        rulebook: Rulebook,
        constraints: Sequence[Constraint],
        flag_count: int,
        charges: Charges,
        twins: Sequence[Twins],
    ) -> None:
        product, self._flag_count, self._charges = rulebook.product, flag_count + 1, charges
        self._twins = twins
        assert product.performance is not None, "callers ask `goodness.can_judge_speed` first"
        formula = rulebook.formulas[product.performance]
        self._measure = rulebook.evaluator.compile(formula)
        program = Translator(rulebook).translate(formula)
        performance = program.result
        # With a threshold that could be anything, the root neither prunes by this rule nor drops it.
        self._threshold_node = program.interval(-inf, inf)
        program.compare(">=", performance, self._threshold_node)
        self._goal = program_constraint(_GOAL, flagged(program, len(product.attributes) + flag_count))
        self._lay_out(product, constraints, None)

    def restocked(self, product: Product, constraints: Sequence[Constraint]) -> Self:
        after = copy(self)
        after._lay_out(product, constraints, self._solver)
        return after

    def barring(self, barred: Mapping[int, Sequence[int]]) -> Self:
        view = copy(self)
        view._solver = self._solver.barring(barred)
        return view

    def _lay_out(
        self, product: Product, constraints: Sequence[Constraint], earlier: WitnessSolver | None
    ) -> None:
        self._solver = WitnessSolver(
            product,
            [*constraints, self._goal],
            self._flag_count,
            halving=True,
            earlier=earlier,
            charges=self._charges,
            twins=self._twins,
        )
        self._state = self._solver.counting_notes.state
        position = self._solver.constraints.index(self._goal)
        self._threshold = self._solver.layout.arrays["node_start"][position] + self._threshold_node

    def fastest(
        self, choices: Choices, flags: Ints | int, budget: int | None, deadline: Deadline
    ) -> Choices | None:
        """The cheapest of the fastest builds or, past the deadline, the fastest found by then.

        `None` if no build has a known performance.
        """
        solver, build = self._solver, None
        root = Root(self._state, np.append(np.broadcast_to(flags, solver.flag_count - 1), CLEAN))
        limit = solver.costs.limit(budget)
        try:
            for faster in self._ever_faster(root, choices, limit, deadline):
                build = faster
            if build is None:
                return None
            self._set_threshold(self._measure(build.tolist()))
            return solver.cheapest(root, choices, limit, deadline)
        except DeadlineError:
            if build is None:
                raise
            return build

    def _ever_faster(self, root: Root, choices: Choices, limit: int, deadline: Deadline) -> Iterator[Choices]:
        # Notes play no part until the performance is settled.
        solver, root = self._solver, Root(root.state, np.where(root.flags == OPEN, NOTED, root.flags))
        threshold, ceiling, stride, is_leap = -1e300, inf, 0.0, False
        while True:
            self._set_threshold(threshold)
            if solver.has_build(root, choices, limit, deadline):
                build = solver.last_build(choices)
                best = self._measure(build.tolist())
                yield build
            elif is_leap:
                ceiling = threshold
            else:
                return
            # Only "nothing is better" ends the search. The leaps in between keep the rounds few.
            threshold, is_leap = best + max(2 * TOLERANCE, 4 * ulp(best)), not is_leap
            if is_leap:
                stride = max(2 * stride, abs(best), 1.0)
                threshold = max(threshold, (best + ceiling) / 2 if isfinite(ceiling) else best + stride)

    def _set_threshold(self, threshold: float) -> None:
        space = self._solver.space
        space.low[self._threshold] = space.high[self._threshold] = threshold
