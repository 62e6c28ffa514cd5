"""What a scenario measures with. A scenario is a module with `measure(meter)`, run once for each size."""

import itertools
import statistics
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np

from benchmarks.commands import cost_of, peak_megabytes
from harness.browser import chromium
from harness.examples import examples_of
from harness.server import ADMIN, ADMIN_TOKEN, Server

REPEATS = 30
SECONDS_PER_ROW = 1


class Row(NamedTuple):
    milliseconds: float
    """The median, where the step was repeated."""
    peak_megabytes: float
    worst_milliseconds: float | None = None
    silent_seconds: float | None = None


class Meter:
    def __init__(self, scratch, scale, seed):
        self.scratch = Path(scratch)
        self.data_dir = self.scratch / "data"
        self.scale = scale
        """0 for the demo data, or else the multiple of the largest input that other benchmarks use."""
        self.rng = np.random.default_rng(seed)
        self.rows = {}
        """By subject (a command, a route or a page) and case."""

    def record(self, subject, case, row):
        self.rows[subject, case] = row
        print(
            f"{row.milliseconds:12,.1f} ms {row.peak_megabytes:7,.0f} MB  {subject} {case}", file=sys.stderr
        )

    def command(self, name, *arguments, case="", **options):
        """Runs `pickwell NAME ARGUMENTS`, where a name may be `import product`. Options are `cost_of`'s."""
        cost = cost_of(self.data_dir, *name.split(), *arguments, **options)
        row = Row(1000 * cost.seconds, cost.peak_megabytes, silent_seconds=cost.silent_seconds)
        self.record(f"pickwell {name}", case, row)

    @contextmanager
    def serve(self, case="", **settings):
        """Times a start, up to the starting page and up to readiness, and yields a `Visit` to the server."""
        began, server = time.perf_counter(), Server(self.data_dir, **settings).start(wait=False)
        try:
            for subject, path in (("Page while starting", "/health/live"), ("pickwell serve", "/health")):
                server.wait_until_ready(3_600, path)
                self.record(
                    subject,
                    case,
                    Row(1000 * (time.perf_counter() - began), peak_megabytes(server.process.pid)),
                )
            with httpx.Client(base_url=server.url, headers=ADMIN, timeout=3_600) as client:
                yield Visit(self, server, client)
        finally:
            server.stop()


class Visit:
    """Requests to one server. `client` sends the admin token. Memory is the server's, without its jobs."""

    def __init__(self, meter, server, client):
        self.server, self.client, self._meter = server, client, meter
        self._examples = {e.name: e for e in examples_of(client.get("/openapi.json").json())}

    def time(self, subject, work, *, case="", prepare=lambda turn: turn, repeats=REPEATS):
        """Times `work(prepare(turn))` for turn 0, 1, ..., until time is up. Gives the last result."""
        Path(f"/proc/{self.server.process.pid}/clear_refs").write_text("5")  # Starts the peak anew.
        times = []
        for turn in itertools.takewhile(lambda _: sum(times) < SECONDS_PER_ROW, range(repeats)):
            prepared = prepare(turn)
            began = time.perf_counter()
            result = work(prepared)
            times.append(time.perf_counter() - began)
        row = Row(1000 * statistics.median(times), peak_megabytes(self.server.process.pid), 1000 * max(times))
        self._meter.record(subject, case, row)
        return result

    def route(self, name, request=lambda turn: {}, **options):
        """Times a route, named as in `POST /orders/{id}/cancel`, up to the end of the job that it starts.

        It sends the route's OpenAPI example. `request(turn)`, which is not timed, gives what to send in its
        place: path values by name, and httpx's `json`, `params`, `content`, `files` and `headers`.
        """
        return self.time(name, lambda changes: self.send(name, **changes), prepare=request, **options)

    def send(self, name, **changes):
        """As `route`, once and untimed. Gives the reply, or a job's last one. A 503 is only printed."""
        reply = self._examples[name].changed(**changes).send(self.client)
        if reply.status_code == 503:
            print(f"{name} gave up: {reply.text[:200]}", file=sys.stderr)
        else:
            assert reply.is_success, (name, reply.text[:500])
            if b'"undecided":true' in reply.content:
                print(f"{name} met the deadline", file=sys.stderr)
        if reply.status_code == 202 and "state" in reply.json():
            job = f"/admin/jobs/{reply.json()['id']}"
            while (reply := self.client.get(job)).json()["state"] == "running":
                time.sleep(0.05)
            assert reply.json()["state"] == "done", (name, reply.text[:500])
        return reply

    def pages(self, *pages, admin=False):
        """Times each `(name, path, selector)` in Chromium, from a blank page until the selector shows."""
        with chromium() as browser:
            tab = browser.new_page(base_url=self.server.url)
            tab.set_default_timeout(600_000)
            if admin:
                assert tab.request.post("/admin/session", data={"token": ADMIN_TOKEN}).ok

            def load(path, selector):
                tab.goto(path, wait_until="commit")
                tab.locator(selector).first.wait_for()

            for name, *page in pages:
                self.time(
                    f"Page {name}",
                    lambda _, page=page: load(*page),
                    prepare=lambda _: tab.goto("about:blank"),
                    repeats=5,
                )
