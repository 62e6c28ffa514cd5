"""Seconds and peak memory of each refusal in harness/limits: python -m benchmarks.limits [LIMIT...]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.databases import seed_demo, settings_for
from harness.limits.cases import CASES
from harness.limits.rig import Rig


def main(wanted):
    print("| Limit | Input | Sent to | Seconds | Peak MB |\n|---|---|---|---:|---:|")
    with (
        TemporaryDirectory() as folder,
        Rig(seed_demo(settings_for(Path(folder, "demo"))), Path(folder)) as rig,
    ):
        for case in CASES:
            if not wanted or case.limit in wanted:
                outcome = rig.run(case)
                figures = f"{outcome.seconds:.2f} | {outcome.peak_megabytes:.0f}"
                print(f"| `{case.limit}` | {case.input} | {outcome.interface} | {figures} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
