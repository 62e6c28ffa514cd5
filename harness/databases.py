"""Throwaway databases, empty or holding the demo data."""

import secrets
import shutil
from contextlib import contextmanager

import psycopg
from sqlalchemy import MetaData, make_url

from harness.server import ADMIN_TOKEN
from pickwell.base.context import open_context
from pickwell.base.database import SQLITE_FILE
from pickwell.base.settings import Settings
from pickwell.shop.services import SERVICES


def settings_for(data_dir, database_url=None, **more):
    return Settings(data_dir=data_dir, database_url=database_url, admin_token=ADMIN_TOKEN, **more)


def migrate(settings):
    with open_context(settings=settings):
        return settings


def seed_demo(settings):
    with open_context(*SERVICES, settings=settings):
        return settings


def copy_sqlite(source, data_dir):
    data_dir.mkdir(parents=True, exist_ok=True)
    shutil.copy(source.data_dir / SQLITE_FILE, data_dir)
    return settings_for(data_dir)


def dump_rows(context):
    """Every row of every table that the database has, but for the counters of changes."""
    with context.database.read() as connection:
        found = MetaData()
        found.reflect(connection)
        rows = {name: connection.execute(table.select()) for name, table in found.tables.items()}
        return {name: sorted(map(repr, map(tuple, each))) for name, each in rows.items()} | {"revisions": []}


def create_postgres_database(server_url, template_url=None):
    name = f"pickwell_{secrets.token_hex(6)}"
    template = make_url(template_url).database if template_url else "template0"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    return make_url(server_url).set(database=name).render_as_string(hide_password=False)


def drop_postgres_database(server_url, url):
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"DROP DATABASE {make_url(url).database} WITH (FORCE)")


@contextmanager
def postgres_database(server_url, template_url=None):
    """The URL of a new database on that server, dropped afterwards."""
    url = create_postgres_database(server_url, template_url)
    try:
        yield url
    finally:
        drop_postgres_database(server_url, url)
