"""Stock that variations share or that Shopify does not sell by, and the figures of 0.1.0's last import."""

import json
import zlib

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

versions = sa.table("product_versions", *map(sa.column, ("product", "number", "note", "document")))
REMEMBER = sa.text(
    "UPDATE inventory SET imported_stock = :stock "
    "WHERE product = :name AND sku = :sku AND category = :category"
)


def upgrade() -> None:
    op.add_column("inventory", sa.Column("stock_pool", sa.String(), nullable=True))
    op.add_column("inventory", sa.Column("spare_stock", sa.BigInteger(), nullable=True))
    op.create_index("ix_inventory_product_stock_pool", "inventory", ["product", "stock_pool"])

    connection, columns = op.get_bind(), versions.c
    is_import = columns.note.like("Imported %") | (columns.note == "Demo product")
    last = sa.select(columns.product, sa.func.max(columns.number)).where(is_import).group_by(columns.product)
    for name, number in connection.execute(last).all():
        query = sa.select(columns.document).where(columns.product == name, columns.number == number)
        outline, *lines = zlib.decompress(connection.execute(query).scalar_one()).split(b"\n")
        # Only 0.1.0 kept the stock in a version just as the files gave it.
        if "sold_before" in json.loads(outline):
            rows = [
                {
                    "name": name,
                    "category": a["category"] or f"[{a['id']}]",
                    "sku": v["id"],
                    "stock": v["stock"],
                }
                for a in map(json.loads, lines[: lines.index(b"")])
                for v in a["values"]
            ]
            connection.execute(REMEMBER, rows)
