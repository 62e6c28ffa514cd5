"""What keeps each picture stored."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "picture_holders",
        sa.Column("holder", sa.String(), nullable=False),
        sa.Column("picture", sa.String(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("holder", "picture", name=op.f("pk_picture_holders")),
    )
    op.execute("INSERT INTO picture_holders (holder, picture) SELECT '*earlier', id FROM pictures")
