"""The completion with the best performance value."""

from math import inf, isfinite, ulp

import numpy as np

from pickwell.catalog.evaluator import TOLERANCE
from pickwell.catalog.index import Choices
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.constraints import CLEAN, Cause, Constraints, flagged, program_constraint
from pickwell.configurator.deadline import Deadline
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
        self._solver = Solver(product, [*constraints.all, goal], flag_count + 1)
        self._state = self._solver.counting_notes.state
        position = [constraint.cause for constraint in self._solver.constraints].index(_GOAL)
        self._threshold = self._solver.layout.arrays["node_start"][position] + threshold

    def fastest(
        self, choices: Choices, flags: Ints | int, budget: int | None, deadline: Deadline
    ) -> Choices | None:
        """The cheapest of the fastest builds. `None` if no build has a known performance."""
        solver = self._solver
        root = Root(self._state, np.append(np.broadcast_to(flags, solver.flag_count - 1), CLEAN))
        limit = solver.costs.limit(budget)

        def reach(threshold: float) -> float | None:
            self._set_threshold(threshold)
            if not solver.has_build(root, choices, limit, deadline):
                return None
            return self._measure(solver.last_build(choices).tolist())

        best = reach(-1e300)
        if best is None:
            return None
        ceiling, stride = inf, max(abs(best), 1.0)
        # Only "nothing is better" ends the search. The leaps in between keep the number of rounds small.
        while (better := reach(best + max(2 * TOLERANCE, 4 * ulp(best)))) is not None:
            target = (better + ceiling) / 2 if isfinite(ceiling) else better + stride
            best, stride = better, 2 * stride
            if (leap := reach(target)) is None:
                ceiling = target
            else:
                best = max(best, leap)
        self._set_threshold(best)
        return solver.cheapest(root, choices, limit, deadline)

    def _set_threshold(self, threshold: float) -> None:
        space = self._solver.space
        space.low[self._threshold] = space.high[self._threshold] = threshold
