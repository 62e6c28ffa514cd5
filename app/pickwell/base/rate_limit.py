"""Rate limits, counted in each process."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable

from pickwell.base.errors import RateLimitError

WINDOW_SECONDS = 60


class RateLimit:
    """At most `per_minute` events for each key. Counts are dropped each minute, which bounds memory."""

    def __init__(self, what: str, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._what, self._per_minute, self._clock = what, per_minute, clock
        self._counts: dict[str, float] = defaultdict(float)
        self._counted: set[tuple[str, int]] = set()
        self._window_end = -math.inf
        self._lock = threading.RLock()

    def check(self, key: str) -> None:
        """Refuse a key that has used up this minute's share."""
        with self._lock:
            now = self._clock()
            if now >= self._window_end:
                self._counts.clear()
                self._counted.clear()
                self._window_end = now + WINDOW_SECONDS
            if self._counts.get(key, 0) >= self._per_minute:
                wait = math.ceil(self._window_end - now)
                raise RateLimitError(
                    f"More than {self._per_minute} {self._what} in a minute. Try again in {wait} s.",
                    retry_after=wait,
                )

    def count(self, key: str) -> None:
        with self._lock:
            self.check(key)
            self._counts[key] += 1

    def add(self, key: str, amount: float) -> None:
        """For a cost that is known only afterwards: it counts from the next `check`."""
        with self._lock:
            self._counts[key] += amount

    def count_once(self, key: str, event: str) -> None:
        """As `count`, but an event that recurs within the minute is not counted again."""
        with self._lock:
            self.check(key)
            if (key, hash(event)) not in self._counted:
                self._counted.add((key, hash(event)))
                self._counts[key] += 1
