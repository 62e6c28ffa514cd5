import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select

from harness.databases import copy_sqlite, settings_for
from harness.server import pickwell
from harness.small_shop import GAMES, publish_small_shop, stored_counts
from pickwell.base.access import Access
from pickwell.base.context import open_context
from pickwell.base.errors import ConflictError, FileError
from pickwell.shop.backup import restore_backup, seal, unseal, write_backup
from pickwell.shop.orders.model import Customer
from pickwell.shop.orders.past_sales import PastSales
from pickwell.shop.orders.service import Orders, Purchase
from pickwell.shop.services import whole_schema


def contents(context):
    with context.database.read() as connection:
        return {
            t.name: sorted(map(repr, connection.execute(select(t)))) for t in whole_schema().sorted_tables
        }


def import_sale(context, folder, number):
    (folder / "sales.csv").write_text(f"order,cpu\n{number},slow\n")
    return context.get(PastSales).import_files("small", [folder / "sales.csv"], apply=True).new


@pytest.fixture(scope="module")
def backup(demo_sqlite, tmp_path_factory):
    """A file made from SQLite, and what it should hold."""
    folder = tmp_path_factory.mktemp("backup")
    with open_context(settings=copy_sqlite(demo_sqlite, folder / "data")) as context:
        publish_small_shop(context, folder / "small")
        context.get(Orders).place(Purchase("small", GAMES, Customer(name="Tëst"), client="shop"))
        context.get(Access).create_key("Web shop")
        import_sale(context, folder, 1)
        write_backup(context.database, folder / "shop.backup")
        return folder / "shop.backup", contents(context)


def test_a_backup_restores_whole_into_either_database_and_back(backup, context, tmp_path):
    path, expected = backup
    assert path.stat().st_mode & 0o777 == 0o600
    restore_backup(context.database, path, replace=False)
    assert contents(context) == expected
    assert [import_sale(context, tmp_path, number) for number in (1, 2)] == [0, 1]

    write_backup(context.database, tmp_path / "again.backup")
    with open_context(settings=settings_for(tmp_path / "third")) as third:
        restore_backup(third.database, tmp_path / "again.backup", replace=False)
        assert contents(third) == contents(context)
        assert stored_counts(third).real == 3


def test_restore_spares_a_database_that_holds_data_or_is_in_use(backup, context, tmp_path):
    path, expected = backup
    context.get(Access).create_key("Newer")
    before = contents(context)
    with pytest.raises(ConflictError, match="--replace"):
        restore_backup(context.database, path, replace=False)
    with open_context(settings=context.settings), pytest.raises(ConflictError, match="Stop every server"):
        restore_backup(context.database, path, replace=True)

    faulty = tmp_path / "faulty"
    sound = path.read_bytes()
    for content in (b"", b"sku,price\n", sound[:50_000], sound.replace(b"Web shop", b"Web shoq")):
        faulty.write_bytes(content)
        with pytest.raises(FileError, match="not a Pickwell backup, or it is damaged"):
            restore_backup(context.database, faulty, replace=True)
    faulty.write_bytes(sound)
    unseal(faulty)
    with closing(sqlite3.connect(faulty)) as newer, newer:
        newer.execute("UPDATE alembic_version SET version_num = '9999'")
    seal(faulty)
    with pytest.raises(ConflictError, match="newer Pickwell"):
        restore_backup(context.database, faulty, replace=True)
    assert contents(context) == before

    restore_backup(context.database, path, replace=True)
    assert contents(context) == expected


def test_a_backup_opens_in_sqlite_and_restores_afterwards(backup, context, tmp_path):
    copy = shutil.copyfile(backup[0], tmp_path / "copy")
    with closing(sqlite3.connect(copy)) as opened:
        assert opened.execute("SELECT client FROM api_keys").fetchall() == [("Web shop",)]
    restore_backup(context.database, copy, replace=False)
    assert contents(context) == backup[1]


def test_the_commands(backup, tmp_path):
    rows = sum(map(len, backup[1].values()))
    assert f"Restored {rows:,} rows" in pickwell(tmp_path / "data", "restore", backup[0]).stdout
    assert f"Wrote {rows:,} rows" in pickwell(tmp_path / "data", "backup", tmp_path / "copy").stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "data"]
