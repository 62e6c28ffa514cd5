"""A backup is a SQLite file with Pickwell's own schema, so the migrations bring old ones up to date too."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, Table, delete, func, insert, select, text
from sqlalchemy.exc import DatabaseError

from pickwell.errors import ConflictError, FileError
from pickwell.progress import Progress, silent
from pickwell.settings import Settings
from pickwell.storage.database import SQLITE_FILE, Database
from pickwell.storage.migrate import migrate
from pickwell.storage.schema import whole_schema

ROWS_PER_BATCH = 500


def write_backup(database: Database, path: Path, progress: Progress = silent) -> int:
    """Copy one moment of the database, which may be in use, and return the number of rows."""
    if path.is_dir() or not path.parent.is_dir():
        raise FileError(str(path), "give a file name in a folder that exists.")
    if database.is_sqlite and path.resolve() == Path(str(database.engine.url.database)).resolve():
        raise FileError(str(path), "this is the database itself.")
    with TemporaryDirectory(dir=path.parent, prefix=".pickwell-backup-") as folder:
        with _sqlite_in(Path(folder)) as backup, database.read() as source, backup.write() as target:
            rows = _copy_tables(source, target, progress)
        written = Path(folder, SQLITE_FILE)
        written.chmod(0o600)
        written.replace(path)
    return rows


def restore_backup(database: Database, path: Path, *, replace: bool, progress: Progress = silent) -> int:
    """Make the database equal to the backup, all or nothing, and return the number of rows."""
    with TemporaryDirectory(prefix="pickwell-restore-") as folder:
        _check(shutil.copyfile(path, Path(folder, SQLITE_FILE)), path.name)
        if _in_use(database):
            raise ConflictError("Pickwell is running on this database. Stop every server, then restore.")
        with _sqlite_in(Path(folder)) as backup, backup.read() as source, database.write() as target:
            tables = whole_schema().sorted_tables
            if not replace and any(_count(target, table) for table in tables):
                raise ConflictError(
                    "The database is not empty. Add --replace to overwrite all that it holds."
                )
            for table in reversed(tables):
                target.execute(delete(table))
            try:
                return _copy_tables(source, target, progress)
            except DatabaseError as error:
                raise FileError(
                    path.name, f"it cannot be restored, and nothing changed: {error.orig}"
                ) from error


@contextmanager
def _sqlite_in(folder: Path) -> Iterator[Database]:
    # Closing the last connection moves the write-ahead log into the file.
    with closing(Database(Settings(data_dir=folder, database_url=None))) as database:
        migrate(database)
        yield database


def _check(copy: Path, name: str) -> None:
    try:
        with closing(sqlite3.connect(copy)) as connection:
            connection.execute("SELECT version_num FROM alembic_version, product_versions LIMIT 1")
            (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise FileError(name, f"this is not a Pickwell backup, or it is damaged ({verdict}).")


def _in_use(database: Database) -> bool:
    """Whether another process is connected. Its snapshots would not fit the restored tables."""
    database.engine.dispose()
    if database.is_sqlite:
        with closing(sqlite3.connect(str(database.engine.url.database), timeout=1)) as connection:
            try:
                connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
            except sqlite3.OperationalError:
                return True
        return False
    others = text(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
        "AND application_name = current_setting('application_name') AND pid <> pg_backend_pid()"
    )
    for _ in range(10):
        with database.read() as connection:
            if not connection.scalar(others):
                return False
        # A connection that was just closed lingers in the list for a moment.
        time.sleep(0.1)
    return True


def _count(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()


def _copy_tables(source: Connection, target: Connection, progress: Progress) -> int:
    tables = whole_schema().sorted_tables
    total, copied = sum(_count(source, table) for table in tables), 0
    for table in tables:
        rows = select(table).order_by(*table.primary_key).execution_options(yield_per=ROWS_PER_BATCH)
        for batch in source.execute(rows).mappings().partitions():
            target.execute(insert(table), [dict(row) for row in batch])
            copied += len(batch)
            progress(copied / total)
        if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            # Rows came with their ids, which leaves the sequence at its start.
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.greatest(func.max(serial), 0) + 1, False)))
    return copied
