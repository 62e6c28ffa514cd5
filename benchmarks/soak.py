"""A mixed load on two replicas and one PostgreSQL, with imports and reseeds going on. Exits 1 on a fault."""

import argparse
import itertools
import random
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack

import numpy as np
import psutil
import psycopg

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
from harness.server import Server, eventually
from pickwell.evaluation.report import print_table

SALES_PER_IMPORT = 500
MOST_LAG_SECONDS = 2
MOST_GROWTH = 1.05
"""Of the median memory, from the third quarter of the run to the last. The first half fills caches."""


def mixed_request(builds, films, rng):
    if rng.random() < 0.85:
        return shopper_request(builds, rng)
    user = f"?user={rng.randrange(50)}"
    return rng.choice(
        [
            ("GET", "/help?q=memory+for+games", None),
            ("POST", f"/recommend/movies{user}", {}),
            ("PUT", f"/movies/{rng.choice(films)}/rating{user}", {"rating": rng.randint(1, 5)}),
            ("GET", f"/recommend/news{user}", None),
        ]
    )


class Admin:
    """Makes each change on one replica, and times how long the other takes to show it."""

    def __init__(self, servers, builds):
        self.clients = [Client(server) for server in servers]
        self.builds, self.rng = builds, random.Random(2027)
        whole = self.clients[0].send("GET", "/admin/products/pc/workbook")
        self.workbooks = [whole, without_a_part(whole, builds)]
        self.lags, self.sales, self.versions = defaultdict(list), 0, 1

    def change(self, step):
        self.clients.reverse()
        here, there = self.clients
        arrived = step(here, there)
        start = time.perf_counter()
        eventually(arrived)
        self.lags[step.__name__].append(time.perf_counter() - start)

    def order(self, here, there):
        here.call("POST", "/orders", {"selections": self.builds[0]})
        self.sales += 1
        return self._has_sales(here, there)

    def sales_import(self, here, there):
        here.upload("orders", "pc", past_orders(self.builds, SALES_PER_IMPORT, self.rng))
        self.sales += SALES_PER_IMPORT
        return self._has_sales(here, there)

    def price_import(self, here, there):
        return self._new_version(here, there, "prices", price_list(self.builds, self.rng))

    def product_import(self, here, there):
        self.workbooks.reverse()
        return self._new_version(here, there, "product", self.workbooks[0])

    def reseed(self, here, there):
        count = 2000 + len(self.lags["reseed"]) + 1
        here.reseed("pc", count)
        return lambda: there.call("GET", "/admin/genesis/products/pc")["profiles"]["artificial"] == count

    def _new_version(self, here, there, kind, content):
        here.upload(kind, "pc", content)
        self.versions += 1
        return lambda: there.call("GET", "/admin/products/pc")["version"] == self.versions

    def _has_sales(self, here, there):
        known = real_profiles(here)
        return lambda: real_profiles(there) >= known


def real_profiles(client):
    return client.call("GET", "/admin/products/pc")["real_profiles"]


def soak(servers, url, seconds, per_second):
    client = Client(servers[0])
    builds = pc_builds(client)
    films = [film["id"] for film in client.call("POST", "/recommend/movies", {"ratings": {}})["items"]]
    admin, memory = Admin(servers, builds), []
    steps = itertools.cycle(
        [admin.order, admin.price_import, admin.reseed, admin.sales_import, admin.product_import]
    )
    end = time.monotonic() + seconds
    with Traffic(servers, lambda rng: mixed_request(builds, films, rng), per_second) as traffic:
        while time.monotonic() < end or len(memory) < 5:
            admin.change(next(steps))
            memory.append([psutil.Process(server.process.pid).memory_info().rss / 1e6 for server in servers])
    time.sleep(MOST_LAG_SECONDS)
    with psycopg.connect(url) as database:
        stored = {
            order_id for (order_id,) in database.execute("SELECT id FROM orders WHERE status = 'confirmed'")
        }
    expected = len(traffic.orders) + admin.sales
    lost = len(set(traffic.orders) - stored) + sum(
        abs(expected - real_profiles(each)) for each in admin.clients
    )
    return (
        traffic,
        admin.lags,
        lost,
        np.array([np.median(part, axis=0) for part in np.array_split(memory, 4)]),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--per-second", type=int, default=100, help="shoppers' requests")
    options = parser.parse_args()
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).url
        folders = [stack.enter_context(tempfile.TemporaryDirectory()) for _ in range(2)]
        servers = [stack.enter_context(Server(folder, database_url=url)) for folder in folders]
        traffic, lags, lost, quarters = soak(servers, url, options.seconds, options.per_second)
        logged = [
            line for server in servers for line in server.output.splitlines() if '"level":"error"' in line
        ]
    median, p99 = np.percentile(traffic.latencies, [50, 99]) * 1000
    print_table(
        f"{options.seconds:.0f} s at {options.per_second} requests a second",
        ["Measure", "Result"],
        [
            ["Requests", f"{len(traffic.latencies):,}"],
            ["Failed requests", traffic.failures.total()],
            ["Errors logged", len(logged)],
            ["Orders", f"{len(traffic.orders):,}"],
            ["Writes lost or doubled", lost],
            ["Latency, median / p99", f"{median:.1f} / {p99:.1f} ms"],
            *(
                [f"Other replica shows {name.replace('_', ' ')}, worst of {len(each)}", f"{max(each):.2f} s"]
                for name, each in lags.items()
            ),
            *(
                [f"Replica {number}, MB by quarter", ", ".join(f"{mb:.0f}" for mb in column)]
                for number, column in enumerate(quarters.T, 1)
            ),
        ],
    )
    faults = [*traffic.failures, *logged]
    faults += ["Writes were lost."] * (lost > 0)
    faults += ["A replica lagged."] * (max(map(max, lags.values())) > MOST_LAG_SECONDS)
    faults += ["Memory grew."] * bool((quarters[3] > MOST_GROWTH * quarters[2]).any())
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
