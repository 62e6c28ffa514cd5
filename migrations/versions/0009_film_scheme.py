"""The Genesis scheme that an admin has chosen for films."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("movie_catalogue", sa.Column("scheme", sa.String(), nullable=True))
