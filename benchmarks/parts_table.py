"""Times the admin's table of parts on OpenDB, over HTTP. The aim is 100 ms."""

import argparse
import statistics
import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

from harness.server import ADMIN, Server, pickwell

REPEATS = 15
QUERIES = {
    "First page": {},
    "Last page": {"offset": 10**6},
    "Search": {"q": "corsair ddr5 32"},
    "Search that matches nearly all": {"q": "e"},
    "By name": {"sort": "label"},
    "That search, by name": {"q": "e", "sort": "label"},
    "One category": {"category": "cpu", "only": "no_shop_id"},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="opendb.tar.gz")
    with TemporaryDirectory() as scratch, tarfile.open(parser.parse_args().archive) as archive:
        checkout, data_dir = Path(scratch, "opendb"), Path(scratch, "data")
        archive.extractall(checkout, filter="data")
        pickwell(data_dir, "import", "product", "opendb", checkout).check_returncode()
        with Server(data_dir) as server, httpx.Client(base_url=server.url, headers=ADMIN) as client:
            measure(client, psutil.Process(server.process.pid))


def measure(client, server):
    def cpu_ms():
        return 1000 * sum(sum(process.cpu_times()[:2]) for process in (server, *server.children()))

    def report(name, send):
        times, spent = [], cpu_ms()
        for turn in range(REPEATS):
            began = time.perf_counter()
            send(turn).raise_for_status()
            times.append(1000 * (time.perf_counter() - began))
        figures = statistics.median(times), max(times), (cpu_ms() - spent) / REPEATS
        print(f"| {name} | {' | '.join(f'{figure:.0f}' for figure in figures)} |")

    address = "/admin/products/opendb"
    page = client.get(f"{address}/parts").json()
    print(f"{page['total']:,} parts. Median, worst and the server's CPU time, in ms:")
    for name, query in QUERIES.items():
        report(name, lambda _, query=query: client.get(f"{address}/parts", params=query))
    part = {key: page["parts"][0][key] for key in ("category", "sku")}
    report(
        "Save a stock figure",
        lambda turn: client.patch(f"{address}/inventory", json=[part | {"stock": turn + 5}]),
    )


if __name__ == "__main__":
    main()
