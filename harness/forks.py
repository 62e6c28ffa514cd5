"""The command in a fork of a process that has imported Pickwell, which spares each run seconds of imports.

It is for tests that need a server or a command, but are not about how those start.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.server import Server, environment

PRELOADED = [
    "pickwell.cli.main",
    "pickwell.web.server",
    "pickwell.web.app",
    "pickwell.catalog.formats.prices",
    "pickwell.configurator.optimiser",
    # Numba imports these when it first loads a kernel.
    "numba.np.linalg",
    "numba.np.arraymath",
    __name__,
]


def _run(arguments, variables, outputs, prepare):
    from pickwell.cli.main import run

    # A collection would copy every page that is shared with the parent.
    gc.freeze()
    os.environ.clear()
    os.environ.update(variables)
    for stream, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), stream)
    if prepare:
        prepare()
    sys.argv = ["pickwell", *arguments]
    run()


class Fork:
    """What the harness uses of `Popen`. `outputs` take stdout and stderr; `prepare` runs first."""

    def __init__(self, arguments, variables, outputs, prepare=None):
        forks = multiprocessing.get_context("forkserver")
        forks.set_forkserver_preload(PRELOADED)
        self._process = forks.Process(target=_run, args=([*map(str, arguments)], variables, outputs, prepare))
        self._process.start()
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("pickwell", timeout)
        return self.poll()


class ForkedServer(Server):
    def _launch(self):
        return Fork(self._arguments, self.environment, [self._log.name] * 2)


def forked_pickwell(data_dir, *arguments, **settings):
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        code = Fork(arguments, environment(data_dir, **settings), outputs).wait()
        return subprocess.CompletedProcess(arguments, code, *(path.read_text() for path in outputs))
