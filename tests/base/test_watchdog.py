"""A database that answers but can store nothing. tests/operations/test_replicas.py freezes one."""

import shutil
from types import SimpleNamespace

import psutil
import psycopg
import pytest
from httpx import Client

from harness.databases import copy_sqlite
from harness.server import ADMIN, Server, eventually
from pickwell.base import watchdog


@pytest.fixture(autouse=True)
def _probe_often(monkeypatch):
    monkeypatch.setattr(watchdog, "PROBE_SECONDS", 0.05)


def a_build(client):
    return {"selections": client.post("/configurator/complete", json={}).json()["selections"]}


def says_full(client):
    reply = client.get("/health")
    return reply.status_code == 503 and "disk is full" in reply.json()["detail"]


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_full_disk_shows_before_any_order_fails(fresh_client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
        eventually(lambda: says_full(fresh_client))
    eventually(lambda: fresh_client.get("/health").is_success)


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux can limit another process's files")
def test_files_that_cannot_grow_give_503_until_they_can(demo_sqlite, tmp_path):
    with (
        Server(copy_sqlite(demo_sqlite, tmp_path).data_dir) as server,
        Client(base_url=server.url, headers=ADMIN, timeout=20) as client,
    ):
        process, unlimited = psutil.Process(server.process.pid), psutil.RLIM_INFINITY
        process.rlimit(psutil.RLIMIT_FSIZE, (20_000, unlimited))
        refused = client.post("/orders", json=a_build(client))
        assert (refused.status_code, "disk is full" in refused.text) == (503, True)
        with pytest.raises(AssertionError, match="never held"):
            eventually(lambda: not says_full(client), 2)
        process.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
        eventually(lambda: client.get("/health").is_success)
        assert client.post("/orders", json=a_build(client)).status_code == 201
        assert client.get("/admin/orders").json()["total"] == 1


@pytest.mark.parametrize("database_kind", ["postgresql"])
def test_a_postgresql_that_may_write_no_file_or_no_row_is_not_ready(fresh_client, demo_settings):
    with psycopg.connect(demo_settings.database_url.get_secret_value(), autocommit=True) as database:

        def reconnect_with(setting):
            database.execute(f"ALTER DATABASE {database.info.dbname} {setting}")
            database.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )

        reconnect_with("SET temp_file_limit = 0")
        eventually(lambda: says_full(fresh_client))
        reconnect_with("RESET ALL")
        eventually(lambda: fresh_client.get("/health").is_success)
        reconnect_with("SET default_transaction_read_only = on")
        eventually(lambda: says_full(fresh_client))
        assert fresh_client.post("/orders", json=a_build(fresh_client)).status_code == 503
