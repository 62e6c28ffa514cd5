"""Which features have had their demo data, so that what an admin removed does not come back."""

from sqlalchemy import Column, Connection, String, Table, insert, select

from pickwell.base.schema import metadata

seeded = Table("seeded", metadata, Column("service", String, primary_key=True))


def seeded_services(connection: Connection) -> set[str]:
    return set(connection.scalars(select(seeded.c.service)))


def mark_seeded(connection: Connection, service: str) -> None:
    connection.execute(insert(seeded).values(service=service))
