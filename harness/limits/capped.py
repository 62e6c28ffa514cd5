"""`python capped.py BYTES FOLDER ARGUMENTS...` is `pickwell ARGUMENTS...` with its memory capped.

At exit it copies its /proc status to FOLDER, as the peak that `wait4` gives would include the parent's.
Without arguments it reads a JSON list of them from each line of its input, and prints the exit code of each.
"""

import atexit
import json
import os
import resource
import signal
import sys
from pathlib import Path

HANG_SECONDS = 300


def fork_for_each_line(folder):
    """Returns in each child. They share the imports, which take longer than most refusals."""
    import pickwell.catalog.formats.prices
    import pickwell.shop.publishing  # noqa: F401

    for line in sys.stdin:
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        else:
            signal.alarm(HANG_SECONDS)
            with (folder / "output").open("w") as output:
                os.dup2(output.fileno(), sys.stdout.fileno())
                os.dup2(output.fileno(), sys.stderr.fileno())
            return json.loads(line)
    sys.exit()


if __name__ == "__main__":
    cap, folder = int(sys.argv.pop(1)), Path(sys.argv.pop(1))
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    from pickwell.cli.main import run

    sys.argv[1:] = sys.argv[1:] or fork_for_each_line(folder)
    atexit.register(lambda: (folder / "status").write_text(Path("/proc/self/status").read_text()))
    run()
