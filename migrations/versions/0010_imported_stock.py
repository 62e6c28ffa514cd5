"""The stock figure that a product's last import stated."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("inventory", sa.Column("imported_stock", sa.BigInteger(), nullable=True))
    op.execute("UPDATE inventory SET imported_stock = stock")
