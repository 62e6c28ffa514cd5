"""Finds a product's newest comments without reading those of the others."""

from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_index(
        "ix_order_ratings_product_comment_state_rated_at",
        "order_ratings",
        ["product", "comment_state", "rated_at"],
    )
