"""Fixtures for all tests. Those built on `database_kind` run on SQLite and on PostgreSQL."""

import os
import tarfile
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings as hypothesis_settings

from harness.browser import EXECUTABLE, HEADLESS_SHELL, chromium
from harness.databases import (
    copy_sqlite,
    create_postgres_database,
    drop_postgres_database,
    migrate,
    postgres_database,
    seed_demo,
    settings_for,
)
from harness.forks import ForkedServer
from pickwell.base.context import open_context
from pickwell.catalog.formats import read_product
from pickwell.shop.recommendations.service import Recommendations
from pickwell.web.app import create_app
from tests.workers import SHARED_FOLDER

TEMPLATE_URL = "database-url"

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--api-examples", type=int, default=8, help="Generated requests for each route.")


def _from_environment(name, meaning):
    return os.environ.get(name) or pytest.skip(f"{name} is not set ({meaning})")


@pytest.fixture(scope="session")
def shared_data():
    return Path(_from_environment("PICKWELL_TEST_DATA", "the folder of public data sets")).resolve()


@pytest.fixture(scope="session", autouse=True)
def _fitting_once(once):
    """Hundreds of tests publish the same few products, and the same profiles always give the same fit."""
    prepare = Recommendations.prepare_artificial

    def prepared(batch):
        content = repr([*batch.attributes, *map(list, batch.vocabularies)]).encode() + batch.codes.tobytes()
        return once(f"fit-{sha256(content).hexdigest()}", lambda _: prepare(batch))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Recommendations, "prepare_artificial", staticmethod(prepared))
        yield


@pytest.fixture(scope="session")
def opendb_checkout(shared_data, once):
    def unpack(folder):
        with tarfile.open(shared_data / "opendb" / "opendb.tar.gz", "r|gz") as archive:
            archive.extractall(folder, filter="data")
        return folder

    return once("opendb_checkout", unpack)


@pytest.fixture(scope="session")
def opendb_product(opendb_checkout, once):
    return once("opendb_product", lambda _: read_product(opendb_checkout))


@pytest.fixture(scope="session")
def postgres_server():
    return _from_environment("PICKWELL_TEST_POSTGRES", "the URL of a PostgreSQL server to make databases on")


@pytest.fixture(scope="session")
def empty_sqlite(once):
    """Settings of a migrated database, to be copied and never changed."""
    return once("empty_sqlite", lambda folder: migrate(settings_for(folder)))


@pytest.fixture(scope="session")
def demo_sqlite(once):
    """As `empty_sqlite`, with the demo data."""
    return once("demo_sqlite", lambda folder: seed_demo(settings_for(folder)))


def _postgres_template(server, prepare, folder):
    url = create_postgres_database(server)
    (folder / TEMPLATE_URL).write_text(url)
    prepare(settings_for(folder, url))
    return url


@pytest.fixture(scope="session")
def empty_postgres(postgres_server, once):
    return once("empty_postgres", partial(_postgres_template, postgres_server, migrate))


@pytest.fixture(scope="session")
def demo_postgres(postgres_server, once):
    return once("demo_postgres", partial(_postgres_template, postgres_server, seed_demo))


def pytest_sessionfinish(session):
    if not hasattr(session.config, "workerinput"):
        for file in session.config.stash[SHARED_FOLDER].glob(f"*/{TEMPLATE_URL}"):
            drop_postgres_database(os.environ["PICKWELL_TEST_POSTGRES"], file.read_text())


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def database_kind(request):
    return request.param


@contextmanager
def _new_database(request, kind, folder, content=None):
    if kind == "sqlite":
        template = content and request.getfixturevalue(f"{content}_sqlite")
        yield copy_sqlite(template, folder) if template else settings_for(folder)
    else:
        template = content and request.getfixturevalue(f"{content}_postgres")
        with postgres_database(request.getfixturevalue("postgres_server"), template) as url:
            yield settings_for(folder, url)


@pytest.fixture
def unmigrated_settings(request, database_kind, tmp_path):
    with _new_database(request, database_kind, tmp_path / "data") as settings:
        yield settings


@pytest.fixture
def empty_settings(request, database_kind, tmp_path):
    with _new_database(request, database_kind, tmp_path / "data", "empty") as settings:
        yield settings


@pytest.fixture
def demo_settings(request, database_kind, tmp_path):
    with _new_database(request, database_kind, tmp_path / "data", "demo") as settings:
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
        _new_database(request, database_kind, tmp_path_factory.mktemp("data"), "demo") as settings,
        TestClient(create_app(settings)) as client,
    ):
        yield client


@pytest.fixture(scope="session")
def server(demo_sqlite, tmp_path_factory):
    """A real server on the demo data, shared by all tests: add to it, but leave the demo data as it is."""
    with ForkedServer(copy_sqlite(demo_sqlite, tmp_path_factory.mktemp("server")).data_dir) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    # Module scope, as Playwright keeps an event loop running in this thread while it is open.
    if not (executable := HEADLESS_SHELL or EXECUTABLE):
        pytest.skip("no chromium on PATH")
    with chromium(executable) as browser:
        yield browser
