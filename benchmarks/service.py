"""Times starting, the commands, the pages and each route's example, on the demo data and on a larger shop."""

import argparse
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import httpx
import numpy as np

from benchmarks.commands import cost_of
from benchmarks.traffic import Client, past_orders, pc_builds
from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.export import workbook_of
from pickwell.recommend.report import print_table
from pickwell.resources import resource_folder
from tests.support.examples import examples_of
from tests.support.server import ADMIN, Server

PAGES = ("/", "/movies", "/news", "/admin/login", "/docs", "/openapi.json")
REPEATS = 15
SECONDS_PER_ROUTE = 1
ORDERS = 100_000
# The first would contact another host, and the others would change what later rows measure.
LEFT_OUT = ("/news/feeds", "/news/opml", "/admin/news/peers", "/admin/session", "/admin/movies")


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return f"{int(status.partition('VmHWM:')[2].split()[0]) / 1024:.0f}"


def start(name, server):
    began = time.perf_counter()
    with server:
        return [name, f"{time.perf_counter() - began:.2f}", peak_megabytes(server.process)]


def command(name, data_dir, *arguments):
    # The check also exits with 1 when it finds a part that fits no build.
    cost = cost_of(data_dir, *arguments, exit_codes=(0, 1) if arguments[0] == "check" else (0,))
    return [name, f"{cost.seconds:.2f}", f"{cost.peak_megabytes:.0f}"]


def enlarged_pc(copies, rng):
    """Each part again and again, with other prices, lengths and scores, which rules tell apart."""

    def varied(part, number):
        specs = {
            name: round(spec * rng.uniform(0.9, 1.1))
            if name.endswith(("_mm", "_w", "score")) and spec
            else spec
            for name, spec in part.properties.items()
        }
        price = round(part.price * rng.uniform(0.8, 1.3))
        return replace(
            part, id=f"{part.id}-{number}", label=f"{part.label} {number}", price=price, properties=specs
        )

    product = read_product(resource_folder("seed") / "pc")
    more = {
        category: tuple(varied(part, number) for number in range(1, copies) for part in parts)
        for category, parts in product.parts().items()
    }
    attributes = (replace(a, values=a.values + more.get(a.category, ())) for a in product.attributes)
    return replace(product, attributes=tuple(attributes))


def median_milliseconds(send):
    """`None` for a request that needs more set-up than its example has."""
    times = []
    while len(times) < REPEATS and sum(times) < SECONDS_PER_ROUTE:
        began = time.perf_counter()
        if not send().is_success:
            return None
        times.append(time.perf_counter() - began)
    return 1000 * np.median(times)


def routes(server):
    with httpx.Client(base_url=server.url, timeout=120) as client:
        document = client.get("/openapi.json").json()
        times = {f"GET {page}": median_milliseconds(lambda page=page: client.get(page)) for page in PAGES}
        for example in examples_of(document):
            is_job = "202" in document["paths"][example.template][example.method.lower()]["responses"]
            left_out = example.method == "POST" and example.template in LEFT_OUT
            if not (is_job or left_out or None in example.path_values.values()):
                times[example.name] = median_milliseconds(lambda example=example: example.send(client, ADMIN))
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--copies", type=int, default=10, help="How many times the PC's parts the larger shop has."
    )
    copies, rng = parser.parse_args().copies, random.Random(2027)
    with tempfile.TemporaryDirectory() as scratch:
        data, workbook, orders = Path(scratch, "data"), Path(scratch, "pc.xlsx"), Path(scratch, "orders.csv")
        uncompiled = Server(data)
        uncompiled.environment["NUMBA_CACHE_DIR"] = str(Path(scratch, "numba"))
        rows = [start("First start, compiling and seeding", uncompiled), start("Later start", Server(data))]
        rows += [
            command(line, data, *line.split()) for line in ("--help", "versions pc", "check pc", "reseed pc")
        ]
        with Server(data) as server:
            orders.write_bytes(past_orders(pc_builds(Client(server)), ORDERS, rng))
            small = routes(server)
            rows.append(["Server after all routes", "", peak_megabytes(server.process)])
        workbook.write_bytes(workbook_of(enlarged_pc(copies, rng)))
        rows += [
            command(f"import product, {copies} times the parts", data, "import", "product", "pc", workbook),
            command(f"import orders, {ORDERS:,}", data, "import", "orders", "pc", orders),
            command("check pc, larger shop", data, "check", "pc"),
            start("Later start, larger shop", Server(data)),
        ]
        with Server(data) as server:
            large = routes(server)
            rows.append(["Server after all routes, larger shop", "", peak_megabytes(server.process)])
    print_table("Starts and commands", ["Step", "Seconds", "Peak MB"], rows)
    print_table(
        "Routes, median ms over HTTP, slowest first",
        ["Route", "Demo", "Larger shop"],
        [
            [name, f"{small[name]:.1f}", "refused" if large[name] is None else f"{large[name]:.1f}"]
            for name in sorted(filter(small.get, small), key=lambda name: -(large[name] or np.inf))
        ],
    )


if __name__ == "__main__":
    main()
