"""Background work, done by one worker of one replica at a time. `Service.repeat` starts it."""

import logging
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import UTC, datetime
from time import monotonic

from pickwell.base.database import Database
from pickwell.base.schema import Record

IDLE_SECONDS = 60.0
BUSY_SECONDS = 1.0
FAILED_SECONDS = 5.0
ROUND_SECONDS = 60.0
LOOK_SECONDS = 0.5

Work = Callable[[datetime], datetime | None]
"""Takes the time, does one round, and returns when the next is due, if it knows."""

logger = logging.getLogger(__name__)


def work_off(due: Callable[[], Iterable[Record]], handle: Callable[[Record], None], at_once: int) -> None:
    """Handles rows in threads, and keeps asking for more meanwhile, so that a slow one holds up no other."""
    deadline = monotonic() + ROUND_SECONDS
    busy: dict[int, Future[None]] = {}
    with ThreadPoolExecutor(at_once, threading.current_thread().name) as pool:
        while True:
            if len(busy) < at_once and monotonic() < deadline:
                rows = [row for row in due() if row.id not in busy][: at_once - len(busy)]
                busy |= {row.id: pool.submit(handle, row) for row in rows}
            if not busy:
                return
            wait(busy.values(), LOOK_SECONDS, FIRST_COMPLETED)
            for number in [number for number, task in busy.items() if task.done()]:
                busy.pop(number).result()


class Job:
    """The lock is taken anew for each round, so any worker takes over from one that has died."""

    def __init__(self, database: Database, name: str, work: Work, rest_seconds: float = 0) -> None:
        self._database, self._name, self._work, self._rest_seconds = database, name, work, rest_seconds
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self, _topic: str = "") -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()

    def join(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._woken.clear()
            pause = self._round()
            self._stopping.wait(self._rest_seconds)
            if not self._stopping.is_set():
                self._woken.wait(pause)

    def _round(self) -> float:
        """The seconds until the next."""
        try:
            with self._database.lock(self._name, wait=False) as held:
                if not held:
                    return BUSY_SECONDS
                due = self._work(datetime.now(UTC))
        except Exception:
            if not self._stopping.is_set():
                logger.exception("The job %r failed", self._name)
            return FAILED_SECONDS
        return IDLE_SECONDS if due is None else min((due - datetime.now(UTC)).total_seconds(), IDLE_SECONDS)
