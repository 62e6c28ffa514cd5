"""News: nothing is shared until its reader says so, and an address has a bounded share.

Before, feeds and likes reached other readers unasked. So every feed and like starts as private, and what was
made from them for others goes. Readers keep their feeds, marks, keywords, digests and choice to share.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

ABANDONED = (
    "SELECT id FROM news_feeds WHERE url != 'sample:' AND id NOT IN (SELECT feed FROM news_subscriptions)"
)
VALUED = "SELECT article FROM news_marks WHERE liked OR read_at_length"
ADDRESS = "(SELECT url FROM news_feeds WHERE id = news_articles.feed)"


def upgrade() -> None:
    # Not in batch mode: SQLite would make the table anew, and so delete every row that refers to it.
    op.drop_column("news_feeds", "private")
    for table in ("news_subscriptions", "news_marks"):
        op.add_column(table, sa.Column("shared", sa.Boolean(), nullable=False, server_default=sa.false()))
    for table in ("news_subscriptions", "news_readers"):
        op.add_column(table, sa.Column("source", sa.Integer()))
        op.create_index(op.f(f"ix_{table}_source"), table, ["source"])
    op.add_column("news_outbox", sa.Column("liked_article", sa.BigInteger()))
    op.add_column("news_confirmations", sa.Column("reader", sa.String()))

    op.execute("UPDATE news_articles SET public = FALSE WHERE feed IS NOT NULL AND NOT sample")
    op.create_index(op.f("ix_news_articles_public_id"), "news_articles", ["public", "id"])
    op.execute("DELETE FROM news_collectors")
    op.execute("DELETE FROM news_trails WHERE sender IS NULL")
    # Only a like that is passed on for another server has no hop left.
    op.execute(sa.text("DELETE FROM news_outbox WHERE body NOT LIKE :end").bindparams(end='%"ttl":0}'))

    # What readers who left or were deleted had left behind.
    op.execute("DELETE FROM news_confirmations")
    op.execute(
        f"UPDATE news_articles SET feed = NULL, html = replace(html, {ADDRESS}, ''), "
        f"url = CASE WHEN url = replace(url, {ADDRESS}, '') THEN url END "
        f"WHERE feed IN ({ABANDONED}) AND id IN ({VALUED})"
    )
    op.execute(f"DELETE FROM news_feeds WHERE id IN ({ABANDONED})")
