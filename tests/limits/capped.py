"""`python capped.py BYTES REPORT ARGUMENTS...` is `pickwell ARGUMENTS...` with its memory capped.

At exit it copies its /proc status to REPORT: the peak that `wait4` gives would include the parent's.
"""

import atexit
import resource
import sys
from pathlib import Path

if __name__ == "__main__":
    cap, report = int(sys.argv.pop(1)), Path(sys.argv.pop(1))
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    atexit.register(lambda: report.write_text(Path("/proc/self/status").read_text()))

    from pickwell.cli.main import run

    run()
