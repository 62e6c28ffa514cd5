"""A million generated ratings of 30,000 films: import, restart, and requests while it retrains.

python -m benchmarks.movie_scale [USERS]
"""

import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.commands import cost_of
from benchmarks.movie_inputs import USERS, write_movielens
from benchmarks.movie_speed import COLUMNS, as_request, timings
from benchmarks.traffic import Client
from harness.server import Server
from pickwell.evaluation.movies.splits import given_five
from pickwell.evaluation.report import print_table
from pickwell.movies.readers.dataset import read_dataset


def while_retraining(server, call, requests):
    """Milliseconds for each request during a reseed, and the peak megabytes of server and trainer."""
    process = psutil.Process(server.process.pid)
    reseeding = threading.Thread(
        target=Client(server).send, args=("POST", "/admin/genesis/reseed", {"target": "movies", "seed": 1})
    )
    reseeding.start()
    spent, peak = [], 0
    while reseeding.is_alive():
        started = time.perf_counter()
        call("POST", "/recommend/movies", {"ratings": requests[len(spent) % len(requests)]})
        spent.append(1000 * (time.perf_counter() - started))
        try:
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    return spent, peak / 2**20


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, data_dir = Path(scratch), Path(scratch) / "data"
        with Server(data_dir):
            pass  # So that the restart below seeds nothing.
        write_movielens(folder, np.random.default_rng(0), users=int(sys.argv[1]) if sys.argv[1:] else USERS)
        rows = [
            [
                "Import and training",
                *(f"{value:.0f}" for value in cost_of(data_dir, "import", "movies", folder)[:3]),
            ]
        ]
        dataset = read_dataset(folder)
        cases = given_five(dataset.ratings(), np.random.default_rng(0)).cases[:200]
        requests = [as_request(dataset, case.given) for case in cases]
        started = time.perf_counter()
        with Server(data_dir) as server:
            process, call = psutil.Process(server.process.pid), Client(server).send
            used = (time.perf_counter() - started, sum(process.cpu_times()[:2]))
            rows.append(["Restart", *(f"{s:.1f}" for s in used), f"{process.memory_info().rss / 2**20:.0f}"])
            top_ten = {"Top ten": lambda ratings: call("POST", "/recommend/movies", {"ratings": ratings})}
            latencies = timings(top_ten, requests)
            started = time.perf_counter()
            spent, peak = while_retraining(server, call, requests)
            rows.append(
                ["Retraining beside the server", f"{time.perf_counter() - started:.0f}", "", f"{peak:.0f}"]
            )
        latencies.append(
            ["Top ten while retraining", *(f"{ms:.2f}" for ms in np.percentile(spent, [50, 99]))]
        )
        print_table("A million ratings", ["", "Seconds", "CPU seconds", "MB"], rows)
        print_table("Over HTTP", COLUMNS[:3], [row[:3] for row in latencies])


if __name__ == "__main__":
    main()
