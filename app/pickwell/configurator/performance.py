"""The completion with the best performance value."""

from collections.abc import Iterator
from math import inf, isfinite, ulp

import numpy as np

from pickwell.catalog.evaluator import TOLERANCE
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.constraints import CLEAN, NOTED, Cause, Constraints, flagged, program_constraint
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.kernels.native import Ints
from pickwell.configurator.program import Translator
from pickwell.configurator.solver import Root, Solver

_GOAL = Cause("rule", -1)


class PerformanceSearch:
    """A second network with one more rule, `performance >= threshold`, whose threshold is bisected.

    It is kept apart because the formula splits classes that no other search needs to tell apart.
    """

    def __init__(self, rulebook: Rulebook, constraints: Constraints, formula_id: str) -> None:
        formula, product = rulebook.formulas[formula_id], rulebook.product
        self._measure = rulebook.evaluator.compile(formula)
        program = Translator(rulebook).translate(formula)
        performance = program.result
        # With a threshold that could be anything, the root neither prunes by this rule nor drops it.
        threshold = program.interval(-inf, inf)
        program.compare(">=", performance, threshold)
        flag_count = len(constraints.flags)
        goal = program_constraint(_GOAL, flagged(program, len(product.attributes) + flag_count))
        self._solver = Solver(product, [*constraints.all, goal], flag_count + 1, halving=True)
        self._state = self._solver.counting_notes.state
        position = [constraint.cause for constraint in self._solver.constraints].index(_GOAL)
        self._threshold = self._solver.layout.arrays["node_start"][position] + threshold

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
