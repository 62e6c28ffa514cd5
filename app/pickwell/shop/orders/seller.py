"""Who sells, as quotes, emails and the buyer's page state it."""

from dataclasses import dataclass

import msgspec
from sqlalchemy import Column, Connection, Integer, String, Table, select

from pickwell.base.context import Service
from pickwell.base.schema import metadata, upsert
from pickwell.shop.orders.model import QUOTE_DAYS

seller_details = Table(
    "seller_details",
    metadata,
    Column("only", Integer, primary_key=True, autoincrement=False),
    Column("details", String, nullable=False),
)


@dataclass(frozen=True, slots=True)
class Seller:
    name: str = ""
    address: str = ""
    vat_number: str = ""
    email: str = ""
    phone: str = ""
    terms: str = ""
    quote_days: int = QUOTE_DAYS
    emails_buyers: bool = True

    @property
    def contact(self) -> list[str]:
        """The lines below the name."""
        vat = self.vat_number and f"VAT number {self.vat_number}"
        return list(filter(None, [*self.address.splitlines(), vat, self.email, self.phone]))


def read_seller(connection: Connection) -> Seller:
    return msgspec.json.decode(connection.scalar(select(seller_details.c.details)) or "{}", type=Seller)


class SellerDetails(Service):
    def get(self) -> Seller:
        with self.database.read() as connection:
            return read_seller(connection)

    def set(self, seller: Seller) -> None:
        row = {"details": msgspec.json.encode(seller).decode()}
        with self.database.write() as connection:
            saving = upsert(connection, seller_details).values(only=1, **row)
            connection.execute(saving.on_conflict_do_update(index_elements=["only"], set_=row))
