"""Runs learning beside a server: fits in one thread, and pgmpy's search in a process that then ends."""

import logging
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from pickwell.recommend.network.observations import Observations, Structure

logger = logging.getLogger(__name__)

Job = Callable[[str], None]


class Learner:
    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, "learner")
        self._lock = threading.Lock()
        self._waiting: set[tuple[Job, str]] = set()
        self._search: subprocess.Popen[bytes] | None = None
        self._stopped = False

    def ask(self, job: Job, product: str) -> None:
        """Returns at once. A job that is already waiting is not queued again."""
        with self._lock:
            if not self._stopped and (job, product) not in self._waiting:
                self._waiting.add((job, product))
                self._worker.submit(self._run, job, product)

    def search(self, cases: Observations, start: Structure) -> Structure | None:
        """None if the search was stopped or failed."""
        command = [sys.executable, "-P", "-m", "pickwell.recommend.network.search"]
        with self._lock:
            if self._stopped:
                return None
            # In a session of its own, so that Ctrl-C reaches only the server, which then ends it.
            self._search = search = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        output, _ = search.communicate(pickle.dumps((cases, start)))
        if search.returncode and not self._stopped:
            logger.error("The search for a network ended with status %d", search.returncode)
        return None if search.returncode else pickle.loads(output)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self._search is not None:
                self._search.kill()
        self._worker.shutdown(cancel_futures=True)

    def _run(self, job: Job, product: str) -> None:
        with self._lock:
            self._waiting.discard((job, product))
        try:
            job(product)
        except Exception:
            logger.exception("Could not learn from the orders of %s", product)
