"""Calls functions in child processes, where they take neither the server's GIL nor its memory.

Pebble and loky lack what most of this is for: progress, a limit on CPU time, and death with the parent.
"""

import faulthandler
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import LifoQueue, SimpleQueue
from subprocess import PIPE, Popen
from typing import IO, Any, TypeVar

from pickwell.base.errors import PickwellError, UnavailableError
from pickwell.base.progress import Progress

NICENESS = 5
"""Requests come first, yet a child still gets a quarter of a core that they keep busy."""
INTERRUPTED = (
    "The work was interrupted. It took effect either whole or not at all: look, and run it again if need be."
)

Result = TypeVar("Result")


class ChildDiedError(UnavailableError):
    """The process was stopped, killed, or past its CPU time."""


class Children:
    """At most `at_once` processes; further calls wait. Each ends after its call, unless there is a `preload`.

    A process then calls `preload` once, outside any limit on CPU time, and is kept for further calls.
    """

    def __init__(
        self,
        at_once: int = 1,
        *,
        niceness: int = NICENESS,
        memory_bytes: int = 0,
        preload: Callable[[], None] | None = None,
    ) -> None:
        program = f"from {__name__} import _serve; _serve({niceness}, {memory_bytes})"
        self._command = [sys.executable, "-P", "-c", program]
        self._preload = preload
        # Last in, first out, so that a second process starts only when the first is busy.
        self._idle: LifoQueue[Popen[bytes] | None] = LifoQueue()
        for _ in range(at_once):
            self._idle.put(None)
        self._alive: set[Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def run(
        self,
        function: Callable[..., Result],
        *arguments: object,
        progress: Progress | None = None,
        cpu_seconds: float = 0,
    ) -> Result:
        """Raises what the function raises. With `progress`, it gets a `Progress` as its last argument."""
        child, reusable = self._idle.get(), False
        try:
            if child is None or child.poll() is not None:
                self._end(child)
                child = self._start()
                if self._preload and _call(child, self._preload)[0] != "result":
                    raise UnavailableError("A child process could not start.")
            kind, content = _call(child, function, arguments, progress, cpu_seconds)
            reusable = self._preload is not None and kind != "died"
        finally:
            if not reusable:
                self._end(child)
            self._idle.put(child if reusable else None)
        if kind != "result":
            raise content
        result: Result = content
        return result

    def stop(self) -> None:
        """Calls under way, and later ones, raise `ChildDiedError`."""
        with self._lock:
            self._stopped = True
            for child in self._alive:
                child.kill()

    def _start(self) -> Popen[bytes]:
        with self._lock:
            if self._stopped:
                raise ChildDiedError(INTERRUPTED)
            environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
            self._alive.add(child := Popen(self._command, stdin=PIPE, stdout=PIPE, env=environment))
            return child

    def _end(self, child: Popen[bytes] | None) -> None:
        if child:
            with self._lock:
                self._alive.discard(child)
            with suppress(OSError), child:
                child.kill()


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _call(
    child: Popen[bytes],
    function: Callable[..., object],
    arguments: tuple[object, ...] = (),
    progress: Progress | None = None,
    cpu_seconds: float = 0,
) -> tuple[str, Any]:
    assert child.stdin and child.stdout
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        # Pickled twice, so that the thread which listens in the child imports nothing.
        _send(child.stdin, pickle.dumps((function, arguments, progress is not None, cpu_seconds)))
        while (answer := pickle.load(child.stdout))[0] == "progress" and progress:
            progress(answer[1])
        return answer[0], answer[1]
    return "died", ChildDiedError(INTERRUPTED)


def _serve(niceness: int, memory_bytes: int) -> None:
    # Ctrl-C reaches the whole process group; the parent decides when its child ends.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        os.nice(niceness)
        if memory_bytes:
            with suppress(ValueError):  # There is a lower limit already, or the system takes none.
                resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    # The pipes move off the standard streams, which libraries may use.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    calls: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(incoming))
        finally:
            os._exit(1)  # The pipe ends when the parent does, however that died.

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, arguments, reports, cpu_seconds = pickle.loads(calls.get())
        if reports:
            arguments += (lambda share: _send(outgoing, ("progress", share)),)
        _die_after(cpu_seconds)
        try:
            answer = "result", function(*arguments)
        except PickwellError as error:
            answer = "error", error
        except Exception:
            answer = "error", RuntimeError(traceback.format_exc())
        _die_after(0)
        _send(outgoing, answer)


def _die_after(seconds: float) -> None:
    """Counts CPU time where the system can, so that a busy machine fails no call. 0 cancels."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()
