"""Times a `pickwell` command, run on a terminal as a person would run it."""

import contextlib
import os
import pty
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness.server import COMMAND, environment

# Linux counts the memory of a process's parent towards its peak, so the parent has to be small.
LAUNCHER = """
import os, sys, time
began = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - began
print(os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    silent_seconds: float
    """The longest time for which the terminal showed nothing new."""


def peak_megabytes(pid="self"):
    """Unlike ru_maxrss, this peak does not start from the parent's."""
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def cost_of(data_dir, *arguments, exit_codes=(0,), **settings):
    screen, terminal = pty.openpty()
    moments, output = [time.perf_counter()], b""
    launcher = subprocess.Popen(
        [sys.executable, "-S", "-c", LAUNCHER, *COMMAND, *map(str, arguments)],
        env=environment(data_dir, **settings) | {"TERM": "xterm"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=terminal,
    )
    os.close(terminal)
    # Linux ends a terminal's output with an error.
    with os.fdopen(screen, "rb", buffering=0) as shown, contextlib.suppress(OSError):
        while written := shown.read(65_536):
            moments.append(time.perf_counter())
            output = (output + written)[-2_000:]
    exit_code, *figures = map(float, launcher.communicate()[0].split())
    assert exit_code in exit_codes, (arguments, output.decode(errors="replace"))
    return Cost(*figures, max(np.diff([*moments, time.perf_counter()])))
