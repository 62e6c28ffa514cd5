"""Every feature's tables together, for backups and migrations."""

from importlib import import_module

from sqlalchemy import MetaData

from pickwell.base.schema import metadata


def whole_schema() -> MetaData:
    # A table is declared when its feature is imported.
    import_module("pickwell.shop.services")
    return metadata
