"""Steady shopper traffic and the admin's jobs, for the load benchmarks."""

import http.client
import io
import json
import random
import secrets
import threading
import time
from collections import Counter
from urllib.parse import urlencode

from harness.server import ADMIN
from pickwell.recommend.batch import cell_of
from pickwell.tables.writer import csv_bytes

CONNECTIONS = 4


class Client:
    """A kept-alive connection. http.client leaves more of a small machine to the server than httpx does."""

    def __init__(self, server):
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=600)
        self._used = time.monotonic()

    def send(self, method, path, body=None, **headers):
        """The reply's bytes. Raises unless it is a success."""
        if time.monotonic() - self._used > 60:
            self._connection.close()
        kind = "application/octet-stream" if isinstance(body, bytes) else "application/json"
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            self._connection.request(method, path, content, {**ADMIN, "Content-Type": kind, **headers})
            reply = self._connection.getresponse()
            data = reply.read()
        except OSError:
            self._connection.close()
            raise
        self._used = time.monotonic()
        if reply.status >= 300:
            raise OSError(f"{method} {path}: {reply.status} {data[:200]!r}")
        return data

    def call(self, method, path, body=None):
        return json.loads(self.send(method, path, body))

    def finish(self, job):
        while job["state"] == "running":
            time.sleep(0.1)
            job = self.call("GET", f"/admin/jobs/{job['id']}")
        if job["state"] != "done":
            raise OSError(job["error"])
        return job["result"]

    def reseed(self, target, profiles):
        return self.call("POST", "/admin/genesis/reseed", {"target": target, "profiles": profiles})

    def upload(self, kind, product, content):
        query = urlencode({"kind": kind, "product": product})
        preview = self.finish(self.call("POST", f"/admin/uploads?{query}", content))
        return self.finish(self.call("POST", f"/admin/uploads/{preview['upload']}/apply"))


def pc_builds(client):
    """Some dozens of different valid builds."""
    processors = client.call("POST", "/configurator/check", {})["attributes"]["cpu"]["valid"]
    builds = (client.call("POST", "/configurator/complete", {"selections": {"cpu": c}}) for c in processors)
    return [build["selections"] | build["assumed"] for build in builds]


def price_list(builds, rng):
    return csv_bytes([("sku", "price"), *((build["cpu"], rng.randrange(50, 900)) for build in builds)])


def past_orders(builds, count, rng):
    cells = [[cell_of(build[attribute]) for attribute in builds[0]] for build in builds]
    rows = ((f"{rng.getrandbits(64):x}", *rng.choice(cells)) for _ in range(count))
    return csv_bytes([("order", *builds[0]), *rows])


def without_a_part(workbook, builds):
    """The PC's workbook less one keyboard, which makes an import draw new profiles too."""
    from openpyxl import load_workbook

    book, output = load_workbook(io.BytesIO(workbook)), io.BytesIO()
    sheet, used = book["keyboard"], {build["keyboard"] for build in builds}
    sheet.delete_rows(next(row[0].row for row in sheet.iter_rows(min_row=2) if row[0].value not in used))
    book.save(output)
    return output.getvalue()


def shopper_request(builds, rng):
    """Mostly clicks, and an order in 50."""
    build = rng.choice(builds)
    part = {"selections": dict(rng.sample(sorted(build.items()), rng.randrange(8)))}
    requests = [
        ("POST", "/configurator/check", part),
        ("POST", "/recommend/values", part),
        ("POST", "/recommend/configurations", part),
        ("POST", "/orders", {"selections": build}),
    ]
    return rng.choices(requests, [30, 16, 3, 1])[0]


class Traffic:
    """Requests on a schedule. Latency runs from when a request was due, so a stall counts in full."""

    def __init__(self, servers, next_request, per_second):
        self.latencies, self.failures, self.orders = [], Counter(), []
        self._next_request, self._interval = next_request, CONNECTIONS / per_second
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._run, args=(Client(servers[number % len(servers)]), number))
            for number in range(CONNECTIONS)
        ]

    def _run(self, client, number):
        rng = random.Random(number)
        due = time.perf_counter() + self._interval * number / CONNECTIONS
        while not self._stopping.is_set():
            method, path, body = self._next_request(rng)
            time.sleep(max(0, due - time.perf_counter()))
            try:
                reply = client.send(method, path, body, **{"Idempotency-Key": secrets.token_hex(8)})
            except OSError as error:
                self.failures[str(error)] += 1
            else:
                self.latencies.append(time.perf_counter() - due)
                if path == "/orders":
                    self.orders.append(json.loads(reply)["id"])
            due += self._interval

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()
