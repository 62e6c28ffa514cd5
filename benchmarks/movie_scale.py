"""A million generated ratings of 30,000 films: import, restart, and requests while it retrains.

python -m benchmarks.movie_scale [USERS]
"""

import csv
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.commands import cost_of
from benchmarks.movie_speed import COLUMNS, as_request, caller, timings
from pickwell.movies.evaluation.splits import given_five
from pickwell.movies.readers.dataset import read_dataset
from pickwell.recommend.report import print_table
from tests.support.server import Server

FILMS, RATINGS, USERS = 30_000, 1_000_000, 10_000
GENRES, WORDS, PLOT_WORDS, FACTORS = 20, 20_000, 40, 8


def generate(folder, user_count):
    random = np.random.default_rng(0)
    fame = 1 / (np.arange(FILMS) + 30)
    quality, traits = random.normal(0, 0.4, FILMS), random.normal(0, 0.4, (FILMS, FACTORS))
    plots = np.minimum(random.zipf(1.2, (FILMS, PLOT_WORDS)), WORDS)
    films = [
        (
            film,
            f"Film {film} ({random.integers(1930, 2025)})",
            "|".join(f"Genre {g}" for g in random.integers(GENRES, size=2)),
        )
        for film in range(FILMS)
    ]
    priors = [
        (
            film,
            f"{np.clip(6.5 + 2 * quality[film], 1, 10):.1f}",
            int(3e6 * fame[film]),
            " ".join(f"w{w}" for w in plot),
        )
        for film, plot in enumerate(plots.tolist())
    ]
    activity = random.lognormal(0, 1, user_count)
    drawn = [random.choice(len(odds), 2 * RATINGS, p=odds / odds.sum()) for odds in (activity, fame)]
    users, rated = np.divmod(random.permutation(np.unique(drawn[0] * FILMS + drawn[1]))[:RATINGS], FILMS)
    affinity = (random.normal(0, 0.4, (user_count, FACTORS))[users] * traits[rated]).sum(axis=1)
    stars = np.clip(
        np.round(2 * (3.5 + quality[rated] + affinity + random.normal(0, 0.7, RATINGS))) / 2, 0.5, 5
    )
    ratings = zip(users, rated, stars, random.integers(10**9, 17 * 10**8, RATINGS), strict=True)
    for name, header, rows in (
        ("movies", "movieId,title,genres", films),
        ("priors", "movieId,average,votes,plot", priors),
        ("ratings", "userId,movieId,rating,timestamp", ratings),
    ):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header.split(","), *rows])


def while_retraining(server, call, requests):
    """Milliseconds for each request during a reseed, and the peak megabytes of server and trainer."""
    process = psutil.Process(server.process.pid)
    reseeding = threading.Thread(
        target=caller(server), args=("POST", "/admin/genesis/reseed", {"target": "movies", "seed": 1})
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
        generate(folder, int(sys.argv[1]) if sys.argv[1:] else USERS)
        rows = [
            [
                "Import and training",
                *(f"{value:.0f}" for value in cost_of(data_dir, "import", "movies", folder)),
            ]
        ]
        dataset = read_dataset(folder)
        cases = given_five(dataset.ratings(), np.random.default_rng(0)).cases[:200]
        requests = [as_request(dataset, case.given) for case in cases]
        started = time.perf_counter()
        with Server(data_dir) as server:
            process, call = psutil.Process(server.process.pid), caller(server)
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
