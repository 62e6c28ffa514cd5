"""Bounds on what one address stores and how much it counts, and the film ratings that users deleted."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "source_key",
        sa.Column("only", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("only", name=op.f("pk_source_key")),
    )
    op.create_table(
        "allowances",
        sa.Column("what", sa.String(), nullable=False),
        sa.Column("source", sa.Integer(), nullable=False),
        sa.Column("whole_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("what", "source", name=op.f("pk_allowances")),
    )
    op.add_column("movie_viewers", sa.Column("source", sa.Integer(), nullable=True))
    op.add_column("movie_ratings", sa.Column("source", sa.Integer(), nullable=True))
    op.create_index("ix_movie_ratings_source", "movie_ratings", ["film", "source"])
    op.create_table(
        "movie_deletions",
        sa.Column("user_digest", sa.String(), nullable=False),
        sa.Column("film", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("user_digest", "film", name=op.f("pk_movie_deletions")),
    )
