"""Times a `pickwell` command."""

import os
import subprocess
import time
from typing import NamedTuple

from tests.support.server import COMMAND, environment


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def cost_of(data_dir, *arguments, exit_codes=(0,)):
    began = time.perf_counter()
    child = subprocess.Popen(
        [*COMMAND, *map(str, arguments)], env=environment(data_dir), stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) in exit_codes, arguments
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
