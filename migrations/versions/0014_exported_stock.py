"""The stock figure that a product's last exported workbook stated."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("inventory", sa.Column("exported_stock", sa.BigInteger(), nullable=True))
