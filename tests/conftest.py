"""Fixtures for all tests. Those built on `database_kind` run on SQLite and on PostgreSQL."""

import os
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings as hypothesis_settings

from harness.browser import EXECUTABLE, chromium
from harness.databases import copy_sqlite, postgres_database, seed_demo, settings_for
from harness.server import Server
from pickwell.base.context import open_context
from pickwell.web.app import create_app

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--api-examples", type=int, default=8, help="Generated requests for each route.")


def _from_environment(name, meaning):
    return os.environ.get(name) or pytest.skip(f"{name} is not set ({meaning})")


@pytest.fixture(scope="session")
def shared_data():
    return Path(_from_environment("PICKWELL_TEST_DATA", "the folder of public data sets")).resolve()


@pytest.fixture(scope="session")
def opendb_checkout(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("opendb")
    with tarfile.open(shared_data / "opendb" / "opendb.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def opendb_product(opendb_checkout):
    from pickwell.catalog.formats import read_product

    return read_product(opendb_checkout)


@pytest.fixture(scope="session")
def postgres_server():
    return _from_environment("PICKWELL_TEST_POSTGRES", "the URL of a PostgreSQL server to make databases on")


@pytest.fixture(scope="session")
def demo_sqlite(tmp_path_factory):
    """Settings of a seeded database, to be copied and never changed."""
    return seed_demo(settings_for(tmp_path_factory.mktemp("demo")))


@pytest.fixture(scope="session")
def demo_postgres(postgres_server, tmp_path_factory):
    with postgres_database(postgres_server) as url:
        seed_demo(settings_for(tmp_path_factory.mktemp("demo"), url))
        yield url


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def database_kind(request):
    return request.param


@contextmanager
def _new_database(request, kind, folder, demo):
    if kind == "sqlite":
        yield copy_sqlite(request.getfixturevalue("demo_sqlite"), folder) if demo else settings_for(folder)
    else:
        template = request.getfixturevalue("demo_postgres") if demo else None
        with postgres_database(request.getfixturevalue("postgres_server"), template) as url:
            yield settings_for(folder, url)


@pytest.fixture
def empty_settings(request, database_kind, tmp_path):
    with _new_database(request, database_kind, tmp_path / "data", demo=False) as settings:
        yield settings


@pytest.fixture
def demo_settings(request, database_kind, tmp_path):
    with _new_database(request, database_kind, tmp_path / "data", demo=True) as settings:
        yield settings


@pytest.fixture
def context(empty_settings):
    """Migrated and empty, with no service started, as a command sees it."""
    with open_context(settings=empty_settings) as context:
        yield context


@pytest.fixture
def fresh_client(demo_settings):
    """The whole app on its own copy of the demo data. Its context is `client.app.state.context`."""
    with TestClient(create_app(demo_settings)) as client:
        yield client


@pytest.fixture(scope="module")
def client(request, database_kind, tmp_path_factory):
    """As `fresh_client`, but shared by a module's tests, which is much quicker."""
    with (
        _new_database(request, database_kind, tmp_path_factory.mktemp("data"), demo=True) as settings,
        TestClient(create_app(settings)) as client,
    ):
        yield client


@pytest.fixture(scope="session")
def server(demo_sqlite, tmp_path_factory):
    """A real server on the demo data, shared by all tests: add to it, but leave the demo data as it is."""
    with Server(copy_sqlite(demo_sqlite, tmp_path_factory.mktemp("server")).data_dir) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    # Module scope, as Playwright keeps an event loop running in this thread while it is open.
    if not EXECUTABLE:
        pytest.skip("no chromium on PATH")
    with chromium() as browser:
        yield browser
