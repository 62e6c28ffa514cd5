"""An order's quantity and quote, the seller's details, emails and webhooks, and buyers' ratings."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("orders", sa.Column("texts", sa.String(), nullable=True))
    for name, default in {"quantity": 1, "quote_days": 30, "recommended_parts": 0, "taken_parts": 0}.items():
        op.add_column("orders", sa.Column(name, sa.Integer(), nullable=False, server_default=str(default)))
    op.create_table(
        "seller_details",
        sa.Column("only", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("details", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("only", name=op.f("pk_seller_details")),
    )
    op.create_table(
        "order_messages",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("order_id", sa.String(), nullable=False, index=True),
        sa.Column("order_status", sa.String(), nullable=False),
        sa.Column("event", sa.String(), nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("queued_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("tried_at", sa.DateTime(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("cause", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_order_messages")),
    )
    op.create_index(
        "ix_order_messages_state_channel_due_at", "order_messages", ["state", "channel", "due_at"]
    )
    op.create_table(
        "order_ratings",
        sa.Column("order_id", sa.String(), nullable=False),
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("rating", sa.Integer(), nullable=False),
        sa.Column("comment", sa.String(), nullable=False),
        sa.Column("comment_state", sa.String(), nullable=True),
        sa.Column("rated_at", sa.DateTime(), nullable=False, index=True),
        sa.PrimaryKeyConstraint("order_id", name=op.f("pk_order_ratings")),
    )
    op.create_index("ix_order_ratings_comment_state_rated_at", "order_ratings", ["comment_state", "rated_at"])
    op.create_table(
        "rating_totals",
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("category", sa.String(), nullable=False),
        sa.Column("sku", sa.String(), nullable=False),
        sa.Column("ratings", sa.Integer(), nullable=False),
        sa.Column("stars", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("product", "category", "sku", name=op.f("pk_rating_totals")),
    )
    op.create_index("ix_rating_totals_product_ratings", "rating_totals", ["product", "ratings"])
