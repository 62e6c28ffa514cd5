"""Jobs: imports and reseeds that run in a child process, and whose state any replica can report."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy.exc import OperationalError

from pickwell.base import limits
from pickwell.base.children import INTERRUPTED, Children
from pickwell.base.context import Context, Service, Task, in_own_context
from pickwell.base.errors import NotFoundError, PickwellError, RateLimitError
from pickwell.base.progress import Progress, silent
from pickwell.shop.admin import storage as stored
from pickwell.shop.admin.storage import Job

KEPT = timedelta(days=1)
"""How long jobs, and uploads that were never applied, are kept."""
PROGRESS_SECONDS = 0.25

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")

logger = logging.getLogger(__name__)


class Admin(Service):
    """A task is a method of a service. The child makes that service anew, and calls the method on it."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._places = threading.BoundedSemaphore(limits.ADMIN_JOBS)
        self._children = Children()
        self._threads = ThreadPoolExecutor(limits.ADMIN_JOBS, "job")

    def start(self) -> None:
        self.repeat("forgetting uploads", self.forget_old, rest_seconds=3600)

    def forget_old(self, now: datetime) -> None:
        """A file of past orders that was never applied holds its customers' names and addresses."""
        with self.database.write() as connection:
            stored.delete_older(connection, now - KEPT)

    def stop(self) -> None:
        self._children.stop()
        self._threads.shutdown()

    def run(
        self,
        task: Callable[Concatenate[Progress, Arguments], Outcome],
        *_: Arguments.args,
        **arguments: Arguments.kwargs,
    ) -> Outcome:
        """Wait for the task's result."""
        with self._place():
            outcome: Outcome = self._run(task.__name__, _portable(task, arguments), silent)
        return outcome

    def begin(
        self,
        task: Callable[Concatenate[Progress, Arguments], Any],
        *_: Arguments.args,
        **arguments: Arguments.kwargs,
    ) -> Job:
        """Start the task and return at once; `job` tells how it goes."""
        place = ExitStack()
        place.enter_context(self._place())
        stored_job: Future[Job] = Future()
        self._threads.submit(self._work, task.__name__, _portable(task, arguments), place, stored_job)
        return stored_job.result()

    def job(self, job_id: str) -> Job:
        job = self._stored_job(job_id)
        if job.state == "running":
            with self.database.lock(_lock_name(job), wait=False) as abandoned:
                # Its process holds the lock until the outcome is stored, or until it dies.
                if abandoned and (job := self._stored_job(job_id)).state == "running":
                    job = replace(job, state="failed", error=INTERRUPTED)
        if job.state == "done":
            # Whoever hears "done" from this process finds the change here too.
            self.context.changes.poll()
        return job

    def _stored_job(self, job_id: str) -> Job:
        with self.database.read() as connection:
            job = stored.find_job(connection, job_id)
        if job is None:
            raise NotFoundError("There is no such job; they are kept for a day.", field="id", value=job_id)
        return job

    @contextmanager
    def _place(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise RateLimitError(
                f"{limits.ADMIN_JOBS} jobs are under way. Wait for one to end.", retry_after=5
            )
        try:
            yield
        finally:
            self._places.release()

    def _run(self, what: str, task: Task, progress: Progress) -> Any:
        started = time.monotonic()
        result = self._children.run(in_own_context, self.context.settings, task, progress=progress)
        self.context.changes.poll()
        logger.info("Job done", extra={"job": what, "seconds": round(time.monotonic() - started, 2)})
        return result

    def _work(self, what: str, task: Task, place: ExitStack, stored_job: Future[Job]) -> None:
        job = Job(secrets.token_hex(16), datetime.now(UTC))
        try:
            with place, self.database.lock(_lock_name(job)):
                with self.database.write() as connection:
                    stored.save_job(connection, job)
                stored_job.set_result(job)
                self._save(self._outcome(job, what, task))
        except Exception as error:
            if stored_job.done():
                logger.exception("Could not store a job's outcome", extra={"job": what})
            else:
                stored_job.set_exception(error)

    def _outcome(self, job: Job, what: str, task: Task) -> Job:
        saved_at = 0.0

        def progress(share: float) -> None:
            nonlocal saved_at
            if time.monotonic() - saved_at >= PROGRESS_SECONDS:
                with suppress(OperationalError):
                    self._save(replace(job, progress=share))
                saved_at = time.monotonic()

        try:
            return replace(job, state="done", progress=1.0, result=self._run(what, task, progress))
        except PickwellError as error:
            return replace(job, state="failed", error=error.message)
        except Exception:
            logger.exception("Job failed", extra={"job": what})
            return replace(job, state="failed", error="The work failed; the server's log has the cause.")

    def _save(self, job: Job) -> None:
        with self.database.write() as connection:
            stored.save_job(connection, job)


def _portable(method: Any, arguments: dict[str, Any]) -> Task:
    return partial(_call, type(method.__self__), method.__name__, arguments)


def _call(
    kind: type[Service], name: str, arguments: dict[str, Any], context: Context, progress: Progress
) -> Any:
    return getattr(context.get(kind), name)(progress, **arguments)


def _lock_name(job: Job) -> str:
    return f"job:{job.id}"
