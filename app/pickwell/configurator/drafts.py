"""Many partial builds that grow one choice at a time, and never into a dead end."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pickwell.catalog.index import Choices
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.solver import Root, Solver


class Drafts:
    """For use by one thread at a time."""

    def __init__(
        self, solver: Solver, root: Root, start: Choices, count: int, limit: int, deadline: Deadline | None
    ) -> None:
        self._solver, self._root, self._limit, self._deadline = solver, root, limit, deadline
        self.choices: Choices = np.tile(start.astype(np.int32), (count, 1))
        """A row for each draft. Only `try_choose` may change it."""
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
        deadline = self._deadline or Deadline()
        return self._solver.try_choices(
            self._root, self.choices, self._witnesses, self._limit, tries, deadline
        )
