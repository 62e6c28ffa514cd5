"""Brings a database to the current schema."""

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from pickwell.errors import ConflictError
from pickwell.resources import resource_folder
from pickwell.storage.database import Database


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(resource_folder("migrations")).replace("%", "%%"))
    return config


def migrate(database: Database) -> None:
    with database.lock("migrate"), database.write() as connection:
        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError as error:
            raise ConflictError(
                f"The database was written by a newer Pickwell; upgrade. ({error})"
            ) from error
