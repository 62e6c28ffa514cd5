"""How long a search may run."""

import numpy as np

from pickwell.base.errors import UnavailableError
from pickwell.configurator.kernels.space import EXPIRED, WORK_LEFT

DEFAULT_WORK = 600_000_000
"""About a minute. A unit of work is one small step of propagation."""
GRACE_WORK = 50_000
"""The few milliseconds that a plain answer is still worth once the deadline has passed."""


class DeadlineError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("The search did not finish in time. Select more values, or try again.")


class Deadline:
    """Passes after an amount of work, or when another thread calls `expire`. Searches may share one."""

    def __init__(self, work: int = DEFAULT_WORK) -> None:
        self.words = np.array([work, 0], dtype=np.int64)

    @property
    def has_passed(self) -> bool:
        return bool(self.words[WORK_LEFT] < 0 or self.words[EXPIRED])

    def expire(self) -> None:
        self.words[EXPIRED] = 1

    def spend(self, work: int) -> None:
        """Counts work done outside the kernels, and raises `DeadlineError` once the deadline has passed."""
        self.words[WORK_LEFT] -= work
        if self.has_passed:
            raise DeadlineError
