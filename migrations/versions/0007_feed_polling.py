"""Feeds that are gone or ask to be left alone, and watched pages."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("news_feeds", sa.Column("is_gone", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("news_feeds", sa.Column("ttl_minutes", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("news_feeds", sa.Column("page_text", sa.Text(), nullable=True))
