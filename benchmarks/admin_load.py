"""Shoppers' latency while the admin imports and reseeds on the same server."""

import argparse
import random
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial

import numpy as np

from benchmarks.public_data import data
from benchmarks.traffic import (
    Client,
    Traffic,
    past_orders,
    pc_builds,
    price_list,
    shopper_request,
    without_a_part,
)
from harness.postgres import Postgres
from harness.server import Server
from pickwell.evaluation.report import print_table

PHASE_SECONDS = 10


def measure(server, builds, work, per_second):
    """Repeats the work until the phase is long enough for a 99th percentile."""
    runs, start = 0, time.perf_counter()
    with Traffic([server], partial(shopper_request, builds), per_second) as traffic:
        while time.perf_counter() - start < PHASE_SECONDS:
            work()
            runs += 1
        seconds = (time.perf_counter() - start) / runs
        time.sleep(0.5)
    for failure, count in traffic.failures.items():
        print(f"{count} x {failure}")
    return (
        seconds,
        len(traffic.latencies),
        traffic.failures.total(),
        *np.percentile(traffic.latencies, [50, 99, 100]) * 1000,
    )


def phases(admin, builds):
    rng = random.Random(2027)
    whole = admin.send("GET", "/admin/products/pc/workbook")
    workbooks = [whole, without_a_part(whole, builds)]
    sales = [past_orders(builds, 50_000, rng) for _ in range(5)]
    renault = data("renault/big/model.xml").read_bytes()
    idle = partial(time.sleep, PHASE_SECONDS)
    return {
        "Nothing": idle,
        "Reseed, 10,000 profiles": lambda: admin.reseed("pc", 10_000),
        "Price list": lambda: admin.upload("prices", "pc", price_list(builds, rng)),
        "Workbook of the PC": lambda: workbooks.reverse() or admin.upload("product", "pc", workbooks[0]),
        "Renault big as a new product": lambda: admin.upload(
            "product", f"car-{rng.getrandbits(20)}", renault
        ),
        "50,000 past orders": lambda: admin.upload("orders", "pc", sales.pop()),
        "Nothing, afterwards": idle,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="instead of SQLite")
    parser.add_argument("--per-second", type=int, default=100, help="shoppers' requests")
    options = parser.parse_args()
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).url if options.postgres else None
        server = stack.enter_context(
            Server(stack.enter_context(tempfile.TemporaryDirectory()), database_url=url)
        )
        admin = Client(server)
        builds = pc_builds(admin)
        results = {}
        for name, work in phases(admin, builds).items():
            results[name] = measure(server, builds, work, options.per_second)
            print(f"{name}: {results[name][2]} failed, p99 {results[name][4]:.1f} ms", file=sys.stderr)
    normal = results["Nothing"][4]
    print_table(
        f"{options.per_second} requests a second on {'PostgreSQL' if options.postgres else 'SQLite'}",
        ["Meanwhile", "Takes, s", "Requests", "Failed", "Median ms", "p99 ms", "Worst ms", "p99 / normal"],
        [
            [
                name,
                f"{seconds:.1f}",
                requests,
                failed,
                *(f"{ms:.1f}" for ms in times),
                f"{times[1] / normal:.1f}",
            ]
            for name, (seconds, requests, failed, *times) in results.items()
        ],
    )


if __name__ == "__main__":
    main()
