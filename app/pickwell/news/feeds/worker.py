"""Parses feeds in child processes, which die when one takes too long.

Some of feedparser's loops and regular expressions are quadratic, and nothing can interrupt a regular
expression: in the server's own process, a megabyte of blank lines would stop every thread for an hour.
"""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from queue import LifoQueue

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.news.feeds.parse import Feed, parse_feed

# The second starts only when the first is busy, so that one slow feed holds up no other.
WORKERS = 2
LEAST_SECONDS = 0.5
SECONDS_PER_BYTE = 4e-6
NICENESS = 5
MEMORY_BYTES = 700_000_000


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._end)

    def parse(self, data: bytes, url: str, content_type: str) -> Feed:
        if self._process is None or self._process.poll() is not None:
            self._start()
        seconds = min(LEAST_SECONDS + SECONDS_PER_BYTE * len(data), limits.FEED_PARSE_SECONDS)
        try:
            answer = self._ask((seconds, data, url, content_type))
        except (EOFError, OSError, pickle.UnpicklingError):
            self._end()
            raise InvalidInputError(
                f"Reading the feed took over {seconds:.2g} s, the most for its size "
                f"({limits.FEED_PARSE_SECONDS} s for the largest).",
                field="url",
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _start(self) -> None:
        self._end()
        # In its own session, so that Ctrl-C reaches the server alone. It ends when its input does.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        # So that a child which cannot start is not blamed on a feed.
        self._ask((60, b'{"items": []}', "", ""))

    def _ask(self, question: tuple[float, bytes, str, str]) -> Feed | Exception:
        assert self._process and self._process.stdin and self._process.stdout
        pickle.dump(question, self._process.stdin)
        self._process.stdin.flush()
        answer: Feed | Exception = pickle.load(self._process.stdout)
        return answer

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


_idle: LifoQueue[_Worker] = LifoQueue()
for _ in range(WORKERS):
    _idle.put(_Worker())


def parse_apart(data: bytes, url: str, content_type: str = "") -> Feed:
    """As `parse_feed`, for feeds from strangers."""
    worker = _idle.get()
    try:
        return worker.parse(data, url, content_type)
    finally:
        _idle.put(worker)


def _die_after(seconds: float) -> None:
    """Of this process's own CPU time where the system counts it, so that a busy machine refuses no feed."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _serve() -> None:
    import bs4  # noqa: F401  These load now, or the first feed would pay for them.
    import dateutil.parser  # noqa: F401
    import feedparser  # noqa: F401

    if sys.platform != "win32":
        import resource

        os.nice(NICENESS)
        with suppress(ValueError):  # There is a lower limit already, or the system takes none.
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    with suppress(EOFError, BrokenPipeError):
        while True:
            seconds, *arguments = pickle.load(sys.stdin.buffer)
            _die_after(seconds)
            try:
                answer: Feed | Exception = parse_feed(*arguments)
            except InvalidInputError as error:
                answer = error
            except Exception as error:
                answer = RuntimeError(repr(error))
            _die_after(0)
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
