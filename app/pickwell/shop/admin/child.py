"""Runs heavy work in a process of its own, where it takes neither the server's GIL nor its memory."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

from pickwell.base.errors import PickwellError, UnavailableError
from pickwell.base.progress import Progress

if TYPE_CHECKING:
    from pickwell.base.context import Context
    from pickwell.base.settings import Settings

NICENESS = 5
"""Requests come first, yet a job still gets a quarter of a core that they keep busy."""
STOP_POLL_SECONDS = 0.2
INTERRUPTED = (
    "The work was interrupted. It took effect either whole or not at all: look, and run it again if need be."
)

Task = Callable[["Context", Progress], Any]
"""Picklable, as a module's function or a `partial` of one is. So is its result."""


def run_in_child(settings: "Settings", task: Task, progress: Progress, stopping: threading.Event) -> Any:
    """The task's result. A `PickwellError` that it raises is raised here."""
    # A fork would copy locks that other threads hold.
    spawning = multiprocessing.get_context("spawn")
    pipe, childs_pipe = spawning.Pipe()
    child = spawning.Process(target=_main, args=(childs_pipe,))
    with closing(childs_pipe):
        child.start()
    try:
        with suppress(EOFError, ConnectionError, ProcessLookupError):
            if sys.platform != "win32" and child.pid:
                lowered = os.getpriority(os.PRIO_PROCESS, 0) + NICENESS
                os.setpriority(os.PRIO_PROCESS, child.pid, lowered)
            pipe.send((settings, task))
            while not stopping.is_set():
                if pipe.poll(STOP_POLL_SECONDS):
                    kind, content = pipe.recv()
                    if kind == "result":
                        return content
                    if kind == "error":
                        raise content
                    progress(content)
        raise UnavailableError(INTERRUPTED)
    finally:
        child.kill()
        child.join()
        pipe.close()


def _main(pipe: Connection) -> None:
    # Ctrl-C reaches the whole process group; the server decides when its child ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    when_parent_dies(lambda: os._exit(1))
    from pickwell.base.context import open_context

    settings, task = pipe.recv()
    try:
        with open_context(settings=settings) as context:
            outcome = "result", task(context, lambda share: pipe.send(("progress", share)))
    except PickwellError as error:
        outcome = "error", error
    except Exception:
        outcome = "error", RuntimeError(traceback.format_exc())
    pipe.send(outcome)


def when_parent_dies(action: Callable[[], None]) -> None:
    """Does nothing in a process that `multiprocessing` did not start."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            action()

    threading.Thread(target=watch, name="parent", daemon=True).start()
