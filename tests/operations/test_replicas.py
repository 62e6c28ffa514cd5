"""Two replicas, one of them with two workers, started at the same moment on an empty PostgreSQL."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import psutil
import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness.databases import settings_for
from harness.postgres import Postgres, postgres_programs
from harness.server import ADMIN, ADMIN_TOKEN, Server, eventually
from harness.small_shop import OFFICE, publish_small_shop
from pickwell.base.context import open_context

ORDER = {"product": "small", "selections": OFFICE, "customer": {"email": "buyer@example.org"}}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if not postgres_programs():
        pytest.skip("no initdb on PATH")
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres())
        servers = [
            Server(
                tmp_path_factory.mktemp("replica"),
                "--workers",
                workers,
                database_url=postgres.url,
                access_log=True,
            )
            for workers in (2, 1)
        ]
        for server in servers:
            stack.callback(server.start(wait=False).stop)
        for server in servers:
            server.wait_until_ready()
        with open_context(settings=settings_for(tmp_path_factory.mktemp("command"), postgres.url)) as context:
            publish_small_shop(context, tmp_path_factory.mktemp("small"))
        cluster = SimpleNamespace(postgres=postgres, servers=servers)
        cluster.workers = [
            *clients_of_each_worker(servers[0], 2, stack),
            *clients_of_each_worker(servers[1], 1, stack),
        ]
        everywhere(cluster, lambda client: client.get("/products/small").is_success)
        yield cluster


def clients_of_each_worker(server, count, stack):
    """A kept-alive connection stays with the worker that accepted it."""
    clients = {}

    def connect():
        client = stack.enter_context(
            httpx.Client(
                base_url=server.url,
                headers=ADMIN,
                timeout=300,
                verify=False,
                limits=httpx.Limits(keepalive_expiry=None),
            )
        )
        local = client.get("/health").extensions["network_stream"].get_extra_info("client_addr")
        root = psutil.Process(server.process.pid)
        for process in (root, *root.children()):
            if any(tuple(connection.raddr) == local for connection in process.net_connections()):
                clients[process.pid] = client
        return len(clients) == count

    eventually(connect, 300)
    return clients.values()


def everywhere(cluster, check):
    eventually(lambda: all(map(check, cluster.workers)), 120)


def profiles(client):
    return client.get("/admin/genesis/products/small").json()["profiles"]


def test_replicas_migrate_and_seed_once(cluster):
    with psycopg.connect(cluster.postgres.url) as database:
        versions = database.execute("SELECT product, number FROM product_versions ORDER BY 1").fetchall()
        changes = dict(database.execute("SELECT topic, number FROM revisions").fetchall())
    assert versions == [("bike", 1), ("blind", 1), ("pc", 1), ("small", 1)]
    assert changes["product:pc"] == changes["profiles:pc"] == 1


def test_every_worker_sees_an_order_and_a_reseed(cluster):
    first, second, third = cluster.workers
    real = profiles(first)["real"]
    first.post("/orders", json=ORDER).raise_for_status()
    job = second.post("/admin/genesis/jobs", json={"target": "small", "profiles": 77}).json()
    done = eventually(
        lambda: (now := third.get(f"/admin/jobs/{job['id']}").json())["state"] != "running" and now, 300
    )
    assert done["result"]["profiles"] == 77
    everywhere(cluster, lambda client: profiles(client) == {"real": real + 1, "artificial": 77})


def test_a_login_holds_on_every_replica(cluster):
    cookies = httpx.post(f"{cluster.servers[0].url}/admin/session", json={"token": ADMIN_TOKEN}).cookies
    assert httpx.get(f"{cluster.servers[1].url}/admin/orders", cookies=cookies).status_code == 200


def test_metrics_add_up_over_a_servers_workers(cluster):
    def counted(client):
        families = text_string_to_metric_families(client.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return [s.value for s in samples if s.name.endswith("_count") and s.labels["route"] == "/health/live"]

    for client, times in zip(cluster.workers, (3, 4, 5), strict=True):
        for _ in range(times):
            client.get("/health/live")
    eventually(lambda: list(map(counted, cluster.workers)) == [[7], [7], [5]])


def test_the_service_rides_out_a_database_crash(cluster):
    client = cluster.workers[0]
    order = client.post("/orders", json=ORDER).json()
    real = profiles(client)["real"]
    cluster.postgres.crash()
    try:
        everywhere(cluster, lambda client: client.get("/health").status_code == 503)
        assert client.post("/orders", json=ORDER).status_code == 503
        assert client.post("/recommend/values", json={"product": "small"}).status_code == 200
        assert "pickwell_database_up 0" in client.get("/metrics").text
    finally:
        cluster.postgres.start()
    everywhere(cluster, lambda client: client.get("/health").is_success)
    assert client.get(f"/orders/{order['id']}").json() == order
    assert client.post("/orders", json=ORDER).status_code == 201
    everywhere(cluster, lambda client: profiles(client)["real"] == real + 1)


def test_a_frozen_database_gives_503_within_seconds_and_no_order_twice(cluster):
    client = cluster.workers[2]
    before = client.get("/admin/orders").json()["total"]

    def order(number):
        return client.post("/orders", json=ORDER, headers={"Idempotency-Key": f"frozen-{number}"}, timeout=20)

    with ThreadPoolExecutor(30) as threads, cluster.postgres.frozen():
        # More than the pool has connections.
        assert {reply.status_code for reply in threads.map(order, range(30))} == {503}
        eventually(lambda: client.get("/health").status_code == 503, 10)
        assert order(0).status_code == 503
        assert client.post("/recommend/values", json={"product": "small"}).status_code == 200
    everywhere(cluster, lambda client: client.get("/health").is_success)
    assert [order(0).status_code, order(0).status_code] == [201, 201]
    assert client.get("/admin/orders").json()["total"] == before + 1


def test_logs_are_json_and_hold_no_secrets(cluster):
    client, server = cluster.workers[2], cluster.servers[1]
    order = client.post("/orders", json=ORDER).json()
    client.get(f"/orders/{order['id']}?token=in-the-query")
    client.get("/admin/keys", headers={"Authorization": "Bearer nearly-the-token"})
    eventually(lambda: '"status":401' in server.output)
    lines = [json.loads(line) for line in server.output.splitlines() if not line.startswith("Pickwell")]
    assert {"/orders/{id}", "/admin/keys"} <= {line.get("route") for line in lines}
    assert order["reference"] in {line.get("order") for line in lines}
    for secret in (
        ADMIN_TOKEN,
        "nearly-the-token",
        "in-the-query",
        "database-password",
        order["id"],
        "buyer@",
    ):
        assert secret not in server.output


def test_shutdown_finishes_the_request_under_way(cluster):
    server, body = cluster.servers[1], json.dumps(ORDER).encode()

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", server.port)) != 0

    with (
        socket.create_connection(("127.0.0.1", server.port)) as connection,
        connection.makefile("rb") as replies,
    ):
        head = "POST /orders HTTP/1.1\r\nHost: shop\r\nContent-Type: application/json\r\n"
        connection.sendall(f"{head}Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n".encode())
        assert b"100 Continue" in replies.readline()
        server.process.terminate()
        eventually(is_closed)
        connection.sendall(body)
        assert b"201 Created" in replies.read()
    assert server.process.wait(60) == 0
