"""`/configurator/check` on seed/pc with one worker, against a bare FastAPI route with a fixed reply."""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import numpy as np
import psutil
from fastapi import FastAPI, Response

from harness.server import Server, eventually, free_port
from harness.workloads import click_sequence, with_single_units
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.catalog.index import ProductIndex
from pickwell.configurator.configurator import Configurator
from pickwell.evaluation.report import print_table

PATH = "/configurator/check"
CONNECTIONS = 8
ROUNDS = 6
REQUESTS_PER_ROUND = 2_000
SEED = 2027


def fixed_app():
    """Does not even parse the request."""
    app, reply = FastAPI(), json.dumps("x" * (int(os.environ["REPLY_BYTES"]) - 2)).encode()

    @app.post(PATH)
    async def fixed():
        return Response(reply, media_type="application/json")

    return app


def distinct_bodies(count):
    product = with_single_units(read_product(resource_folder("seed") / "pc"))
    configurator, index, rng, bodies = (
        Configurator(product),
        ProductIndex(product),
        np.random.default_rng(SEED),
        {},
    )
    while len(bodies) < count:
        for choices in click_sequence(configurator, rng):
            bodies[json.dumps({"selections": index.decode(choices)}).encode()] = None
    return list(bodies)[:count]


def _reply_size(stream):
    if b" 200 " not in (status := stream.readline()):
        raise RuntimeError(status)
    size = 0
    while (header := stream.readline()) != b"\r\n":
        if header.startswith(b"content-length:"):
            size = int(header.partition(b":")[2])
    return len(stream.read(size))


def load(port, bodies):
    """Keeps a request under way on each connection. A plain socket leaves the CPU to the server."""
    lines = [f"POST {PATH} HTTP/1.1", "Host: localhost", "Content-Type: application/json", "Content-Length: "]
    head = "\r\n".join(lines).encode()
    sizes = []
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(CONNECTIONS)
        ]
        streams = [stack.enter_context(connection.makefile("rb")) for connection in sockets]
        for number in range(len(bodies) + CONNECTIONS):
            if number >= CONNECTIONS:
                sizes.append(_reply_size(streams[number % CONNECTIONS]))
            if number < len(bodies):
                sockets[number % CONNECTIONS].sendall(
                    b"%s%d\r\n\r\n%s" % (head, len(bodies[number]), bodies[number])
                )
    return sizes


def measure(port, process, bodies):
    """Requests per second, and the server's CPU microseconds per request."""
    cpu, started = sum(psutil.Process(process.pid).cpu_times()[:2]), time.perf_counter()
    load(port, bodies)
    seconds, used = time.perf_counter() - started, sum(psutil.Process(process.pid).cpu_times()[:2]) - cpu
    return len(bodies) / seconds, used * 1e6 / len(bodies)


def _answers(port):
    try:
        return httpx.post(f"http://127.0.0.1:{port}{PATH}").is_success
    except httpx.TransportError:
        return False


def main():
    first, *rounds = np.array_split(
        np.array(distinct_bodies((ROUNDS + 1) * REQUESTS_PER_ROUND), object), ROUNDS + 1
    )
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, ExitStack() as stack:
        size, port = round(statistics.mean(load(server.port, first))), free_port()
        command = [sys.executable, "-m", "uvicorn", "--factory", "benchmarks.configurator_http:fixed_app"]
        options = ["--port", str(port), "--no-access-log", "--log-level", "warning"]
        peer = stack.enter_context(
            subprocess.Popen(command + options, env=os.environ | {"REPLY_BYTES": str(size)})
        )
        stack.callback(peer.terminate)
        eventually(lambda: _answers(port))
        load(port, first)
        figures = [(measure(server.port, server.process, part), measure(port, peer, part)) for part in rounds]
    (ours, our_cpu), (theirs, their_cpu) = np.median(figures, axis=0)
    print_table(
        f"Replies of {size:,} bytes, median of {ROUNDS} rounds",
        ["Route", "Requests per second", "Server CPU per request, µs"],
        [
            [PATH, f"{ours:,.0f}", f"{our_cpu:.0f}"],
            ["Fixed reply", f"{theirs:,.0f}", f"{their_cpu:.0f}"],
            ["Share of its throughput", f"{ours / theirs:.2f}", f"{their_cpu / our_cpu:.2f}"],
        ],
    )


if __name__ == "__main__":
    main()
