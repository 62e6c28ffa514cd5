"""A time limit on pure-Python work in any thread."""

import ctypes
import threading
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


class _Overdue(BaseException):
    """Not an `Exception`, so that lenient parsers do not swallow it."""


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """Raises `TimeoutError`. The work is broken off at any point, so it must hold no shared state.

    Signals reach the main thread only, and a process for each feed would cost more than parsing it.
    """
    worker, undecided = ctypes.c_ulong(threading.get_ident()), threading.Lock()

    def interrupt() -> None:
        if undecided.acquire(blocking=False):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(_Overdue))

    timer = threading.Timer(seconds, interrupt)
    try:
        try:
            timer.start()
            return work()
        finally:
            timer.cancel()
            if not undecided.acquire(blocking=False):
                timer.join()  # The interruption is on its way, and has to land in here.
    except _Overdue:
        raise TimeoutError from None
