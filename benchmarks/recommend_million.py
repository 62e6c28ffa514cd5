"""A million generated orders of Renault big: the import, the server's memory, and requests over HTTP."""

import argparse
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.commands import cost_of, peak_megabytes
from benchmarks.public_data import data
from benchmarks.recommend_accuracy import renault
from benchmarks.recommend_speed import click_states
from harness.large_inputs import write_sales
from harness.server import ADMIN, Server, pickwell
from pickwell.catalog.index import OPEN, ProductIndex
from pickwell.configurator.configurator import Configurator
from pickwell.evaluation.report import print_table

REQUESTS = 400


def valid_selections(product, sales):
    index = ProductIndex(product)
    rows = sales.recode(index.attribute_ids, index.value_positions).astype(np.int32)
    columns = np.flatnonzero((rows != OPEN).any(axis=0))
    rows = rows[Configurator(product).completable(rows) & (rows[:, columns] != OPEN).all(axis=1)]
    states = np.full((REQUESTS, rows.shape[1]), OPEN, dtype=np.int32)
    states[:, columns] = click_states(rows[:, columns], REQUESTS, seed=2)
    return [index.decode(state) for state in states]


def timed_requests(server, path, bodies):
    times, replies, process = [], [], psutil.Process(server.process.pid)
    cpu = sum(process.cpu_times()[:2])
    with httpx.Client(base_url=server.url, headers=ADMIN, timeout=300) as client:
        for body in bodies:
            start = time.perf_counter()
            replies.append(client.post(path, json={"product": "big", **body}).raise_for_status())
            times.append(1000 * (time.perf_counter() - start))
    cpu = 1000 * (sum(process.cpu_times()[:2]) - cpu) / len(bodies)
    return (
        f"median {np.median(times):.1f} ms, p99 {np.percentile(times, 99):.1f} ms, {cpu:.1f} ms of CPU",
        replies,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, default=1_000_000)
    count = parser.parse_args().orders
    product, (held_out, *_) = renault("big")
    bodies = [{"selections": selections} for selections in valid_selections(product, held_out)]
    with tempfile.TemporaryDirectory() as folder:
        data_dir, path = Path(folder) / "data", Path(folder) / "orders.csv"
        model = data("renault/big/model.xml")
        write_sales(path, sorted(model.parent.glob("sales-*.csv"))[1:], count)
        pickwell(data_dir, "import", "product", "big", model).check_returncode()
        seconds, cpu, peak, _ = cost_of(data_dir, "import", "orders", "big", path)
        rows = [("Import, with learning", f"{seconds:.0f} s, {cpu:.0f} s of CPU, peak {peak:.0f} MB")]
        with Server(data_dir) as server:
            rows.append(
                ("Values of all open attributes", timed_requests(server, "/recommend/values", bodies)[0])
            )
            figures, replies = timed_requests(server, "/recommend/configurations", bodies[:50])
            rows.append(("Three builds", figures))
            orders = [
                {"selections": reply.json()["configurations"][0]["selections"]} for reply in replies[:10]
            ]
            rows.append(("A confirmed order", timed_requests(server, "/orders", orders)[0]))
            rows.append(("Server's peak memory", f"{peak_megabytes(server.process.pid):.0f} MB"))
    print_table(f"{count:,} generated orders of Renault big", ["Step", "Measured"], rows)


if __name__ == "__main__":
    main()
