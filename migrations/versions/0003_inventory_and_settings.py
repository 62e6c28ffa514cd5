"""Stock, shop ids and the shop's settings move out of product versions."""

import json
import zlib
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

EDIT_NOTE = "Edited the probabilities of "

versions = sa.table("product_versions", *map(sa.column, ("product", "number", "note", "document")))
units_sold = sa.table("units_sold", *map(sa.column, ("product", "category", "sku", "units")))


def upgrade() -> None:
    settings = op.create_table(
        "product_settings",
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("vat_percent", sa.String(), nullable=False),
        sa.Column("cart_link", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("product", name=op.f("pk_product_settings")),
    )
    inventory = op.create_table(
        "inventory",
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("sku", sa.String(), nullable=False),
        sa.Column("category", sa.String(), nullable=False),
        sa.Column("stock", sa.BigInteger(), nullable=True),
        sa.Column("shop_id", sa.String(), nullable=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("product", "sku", "category", name=op.f("pk_inventory")),
    )
    op.create_index(op.f("ix_inventory_product_revision"), "inventory", ["product", "revision"])
    edits = op.create_table(
        "belief_edits",
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("node", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("product", "version", "node", name=op.f("pk_belief_edits")),
    )
    op.add_column("admin_uploads", sa.Column("options", sa.String(), nullable=False, server_default="{}"))

    connection = op.get_bind()
    history = connection.execute(sa.select(versions.c.product, versions.c.number, versions.c.note)).all()
    op.bulk_insert(
        edits,
        [
            {"product": name, "version": number, "node": note.removeprefix(EDIT_NOTE)}
            for name, number, note in history
            if note.startswith(EDIT_NOTE)
        ],
    )
    for name in {row.product for row in history}:
        numbers = sorted((row.number for row in history if row.product == name), reverse=True)
        newest = json.loads(_lines(name, numbers[0])[0])["product"]
        stated = {field: newest[field] for field in ("label", "vat_percent", "cart_link")}
        op.bulk_insert(settings, [{"product": name, **stated}])
        op.bulk_insert(inventory, list(_entries(name, numbers)))
    op.drop_table("units_sold")


def _lines(name: str, number: int) -> list[bytes]:
    """A version's outline, and then its attributes."""
    query = sa.select(versions.c.document).where(versions.c.product == name, versions.c.number == number)
    lines = zlib.decompress(op.get_bind().execute(query).scalar_one()).split(b"\n")
    return lines[: lines.index(b"")]


def _entries(name: str, newest_first: list[int]) -> Iterator[dict[str, Any]]:
    """Each part as the last version that had it counted it, less what was sold since."""
    totals = op.get_bind().execute(sa.select(units_sold).where(units_sold.c.product == name))
    sold = {(row.category, row.sku): row.units for row in totals}
    seen = set()
    for number in newest_first:
        outline, *attributes = _lines(name, number)
        sold_before = {tuple(part): units for part, units in json.loads(outline)["sold_before"]}
        for attribute in map(json.loads, attributes):
            category = attribute["category"] or f"[{attribute['id']}]"
            for value in attribute["values"]:
                part, stock = (category, value["id"]), value["stock"]
                if part not in seen and (stock is not None or value["shop_id"] is not None):
                    if stock is not None:
                        stock = max(0, stock - sold.get(part, 0) + sold_before.get(part, 0))
                    entry = {"stock": stock, "shop_id": value["shop_id"], "revision": 0}
                    yield {"product": name, "category": category, "sku": value["id"], **entry}
                seen.add(part)
