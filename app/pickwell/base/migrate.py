"""Brings a database to the current schema."""

from sqlalchemy import column, inspect, select, table

from pickwell.base.database import Database
from pickwell.base.errors import ConflictError
from pickwell.base.resources import resource_folder

_VERSION = table("alembic_version", column("version_num"))


def migrate(database: Database) -> None:
    with database.lock("migrate"):
        if not _is_current(database):
            _upgrade(database)


def _is_current(database: Database) -> bool:
    """Spares nearly every start the import of Alembic and a write lock. Files are named REVISION_what.py."""
    newest = max(path.name for path in (resource_folder("migrations") / "versions").glob("[0-9]*.py"))
    with database.read() as connection:
        stored = inspect(connection).has_table(_VERSION.name) and connection.scalar(select(_VERSION))
    return stored == newest.partition("_")[0]


def _upgrade(database: Database) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    with database.write() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(resource_folder("migrations")).replace("%", "%%"))
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise ConflictError(f"The database was written by a newer Pickwell. ({error})") from error
