"""Many partial builds that grow one choice at a time, and never into a dead end."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pickwell.catalog.index import Choices
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.interface import Root, Solver
from pickwell.configurator.kernels.native import Ints

HARD_WORK = 100_000
USUAL_WORK = 2_000
PIECES = 16


class Drafts:
    """For use by one thread at a time. Without a deadline, a choice too hard to decide is not made."""

    def __init__(
        self, solver: Solver, root: Root, start: Choices, count: int, limit: int, deadline: Deadline | None
    ) -> None:
        self._solver, self._root, self._limit, self._deadline = solver, root, limit, deadline
        self.choices: Choices = np.tile(start.astype(np.int32), (count, 1))
        """A row for each draft. Only the methods may change it."""
        self.has_build = solver.has_build(root, start, limit, deadline or Deadline())
        self._witnesses = np.tile(solver.last_point(), (count, 1))
        self._sizes = np.diff(solver.value_start)

    def try_choose(self, rows: ArrayLike, attributes: ArrayLike, values: ArrayLike) -> NDArray[np.bool_]:
        """Tries the choices in order, and tells which the drafts now hold.

        A choice is made only if its attribute is open and the draft can still be completed.
        """
        tries = np.array(np.broadcast_arrays(rows, attributes, values), dtype=np.int64).reshape(3, -1)
        if (
            (tries < 0).any()
            or (tries[0] >= len(self.choices)).any()
            or (tries[2] >= self._sizes[tries[1]]).any()
        ):
            raise IndexError("A row, attribute or value is out of range.")
        if not self.has_build:
            return np.zeros(tries.shape[1], dtype=np.bool_)
        return self._tried(tries, self._deadline) if self._deadline else self._tried_briefly(tries)

    def choose_together(self, row: int, attributes: NDArray[np.integer], values: Choices) -> None:
        """For many choices that are known to fit: one search, where `try_choose` would propagate each."""
        choices = self.choices[row]
        choices[attributes] = values
        fits = self._solver.has_build(self._root, choices, self._limit, self._deadline or Deadline())
        assert fits, "a build is known to exist"
        self._witnesses[row] = self._solver.last_point()

    def _tried(self, tries: Ints, deadline: Deadline) -> NDArray[np.bool_]:
        solver, tries = self._solver, np.ascontiguousarray(tries)
        return solver.try_choices(self._root, self.choices, self._witnesses, self._limit, tries, deadline)

    def _tried_briefly(self, tries: Ints) -> NDArray[np.bool_]:
        """Splits tries that run out of work, until each hard one stands alone and is skipped."""
        count = tries.shape[1]
        try:
            return self._tried(tries, Deadline(HARD_WORK + USUAL_WORK * count))
        except DeadlineError:
            # What was chosen meanwhile stays, and takes no search when it is tried again.
            pieces = np.array_split(tries, min(count, PIECES), axis=1) if count > 1 else []
            return np.concatenate([*map(self._tried_briefly, pieces)] or [np.zeros(count, np.bool_)])
