"""A backup is a SQLite file with Pickwell's own schema, so the migrations bring old ones up to date too."""

import hashlib
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, delete, func, insert, select, text
from sqlalchemy.exc import DatabaseError

from pickwell.base.database import SQLITE_FILE, Database
from pickwell.base.errors import ConflictError, FileError
from pickwell.base.migrate import migrate
from pickwell.base.progress import Progress, silent
from pickwell.base.settings import Settings
from pickwell.shop.services import whole_schema
from pickwell.tables.writer import whole_or_not

ROWS_PER_BATCH = 500
PAGES_PER_STEP = 10_000


def write_backup(database: Database, path: Path, progress: Progress = silent) -> int:
    """Copy one moment of the database, which may be in use, and return the number of rows."""
    if path.is_dir():
        raise FileError(str(path), "this is a folder; give a file name.")
    if database.is_sqlite and path.resolve() == Path(str(database.engine.url.database)).resolve():
        raise FileError(str(path), "this is the database itself.")
    with whole_or_not(path) as finished:
        folder = finished.with_name(f"{finished.name}.d")
        folder.mkdir()
        written = folder / SQLITE_FILE
        if database.is_sqlite:
            with database.engine.connect() as source:
                # Unlike a copy of the file, this leaves out what was deleted.
                source.exec_driver_sql("VACUUM INTO ?", (str(written),))
        with _sqlite_in(folder) as backup, backup.write() as target:
            if not database.is_sqlite:
                with database.read() as source:
                    _copy_tables(source, target, progress)
            rows = _rows(target)
        seal(written)
        written.chmod(0o600)
        written.replace(finished)
    return rows


def restore_backup(database: Database, path: Path, *, replace: bool, progress: Progress = silent) -> int:
    """Make the database equal to the backup, all or nothing, and return the number of rows."""
    with TemporaryDirectory(prefix="pickwell-restore-") as folder:
        if not unseal(shutil.copyfile(path, Path(folder, SQLITE_FILE))):
            raise FileError(path.name, "this is not a Pickwell backup, or it is damaged or was edited.")
        if _in_use(database):
            raise ConflictError("Pickwell is running on this database. Stop every server, then restore.")
        with database.read() as target:
            if not replace and _rows(target):
                raise ConflictError(
                    "The database is not empty. Add --replace to overwrite all that it holds."
                )
        with _sqlite_in(Path(folder)) as backup, backup.read() as source:
            (_replace_pages if database.is_sqlite else _replace_rows)(source, database, progress)
            return _rows(source)


def _replace_pages(source: Connection, database: Database, progress: Progress) -> None:
    """SQLite's own copy, which is one transaction."""
    with closing(sqlite3.connect(str(database.engine.url.database))) as target:
        source.connection.backup(
            target, pages=PAGES_PER_STEP, progress=lambda _, left, total: progress(1 - left / total)
        )


def _replace_rows(source: Connection, database: Database, progress: Progress) -> None:
    with database.write() as target:
        for table in reversed(whole_schema().sorted_tables):
            target.execute(delete(table))
        try:
            _copy_tables(source, target, progress)
        except DatabaseError as error:
            raise ConflictError(
                f"PostgreSQL refused the backup, and nothing changed: {error.orig}"
            ) from error


def seal(path: Path) -> None:
    """Adds a SHA-256 after the last page, where SQLite does not look. SQLite misses changed cells."""
    with path.open("r+b") as file:
        file.write(hashlib.file_digest(file, "sha256").digest())
        file.flush()
        os.fsync(file.fileno())


def unseal(path: Path) -> bool:
    """Takes the checksum off the file, and tells whether it was right."""
    with path.open("r+b") as file:
        size = file.seek(max(path.stat().st_size - hashlib.sha256().digest_size, 0))
        expected = file.read()
        file.truncate(size)
        file.seek(0)
        return hashlib.file_digest(file, "sha256").digest() == expected


@contextmanager
def _sqlite_in(folder: Path) -> Iterator[Database]:
    # Closing the last connection moves the write-ahead log into the file.
    with closing(Database(Settings(data_dir=folder, database_url=None))) as database:
        migrate(database)
        yield database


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


def _rows(connection: Connection) -> int:
    counts = (select(func.count()).select_from(table) for table in whole_schema().sorted_tables)
    return sum(connection.execute(count).scalar_one() for count in counts)


def _copy_tables(source: Connection, target: Connection, progress: Progress) -> None:
    total, copied = _rows(source), 0
    for table in whole_schema().sorted_tables:
        per_batch = table.info.get("rows_per_batch", ROWS_PER_BATCH)
        rows = select(table).order_by(*table.primary_key).execution_options(yield_per=per_batch)
        for batch in source.execute(rows).mappings().partitions():
            target.execute(insert(table), [dict(row) for row in batch])
            copied += len(batch)
            progress(copied / total)
        if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            # Rows came with their ids, which leaves the sequence at its start.
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.greatest(func.max(serial), 0) + 1, False)))
