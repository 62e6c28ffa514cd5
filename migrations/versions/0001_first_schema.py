"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "admin_jobs",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("progress", sa.Float(), nullable=True),
        sa.Column("result", sa.LargeBinary(), nullable=True),
        sa.Column("error", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_admin_jobs")),
    )
    op.create_table(
        "admin_sessions",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_admin_sessions")),
    )
    op.create_table(
        "admin_uploads",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("uploaded_at", sa.DateTime(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("template", sa.String(), nullable=True),
        sa.Column("filename", sa.String(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_admin_uploads")),
    )
    op.create_table(
        "api_keys",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("client", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("revoked_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_api_keys")),
        sa.UniqueConstraint("digest", name=op.f("uq_api_keys_digest")),
    )
    op.create_table(
        "movie_catalogue",
        sa.Column("only", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("low", sa.Double(), nullable=False),
        sa.Column("high", sa.Double(), nullable=False),
        sa.Column("profiles", sa.Integer(), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("only", name=op.f("pk_movie_catalogue")),
    )
    op.create_table(
        "movie_films",
        sa.Column("key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), nullable=True),
        sa.Column("added_at", sa.Double(), nullable=False),
        sa.Column("document", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_movie_films")),
    )
    op.create_table(
        "movie_imported_ratings",
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("user_id", name=op.f("pk_movie_imported_ratings")),
    )
    op.create_table(
        "movie_imported_totals",
        sa.Column("film", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("ratings", sa.Integer(), nullable=False),
        sa.Column("total", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("film", name=op.f("pk_movie_imported_totals")),
    )
    op.create_table(
        "movie_picks",
        sa.Column("film", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("film", name=op.f("pk_movie_picks")),
    )
    op.create_table(
        "movie_snapshot_parts",
        sa.Column("generation", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("generation", "number", name=op.f("pk_movie_snapshot_parts")),
    )
    op.create_table(
        "movie_snapshots",
        sa.Column("only", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("format", sa.Integer(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("trained_at", sa.Double(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("generation", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("only", name=op.f("pk_movie_snapshots")),
    )
    op.create_table(
        "movie_viewers",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("taste", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_movie_viewers")),
        sa.UniqueConstraint("user_id", name=op.f("uq_movie_viewers_user_id")),
    )
    op.create_table(
        "news_collectors",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("born", sa.DateTime(), nullable=False),
        sa.Column("examples", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_news_collectors")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "news_confirmations",
        sa.Column("address_digest", sa.String(), nullable=False),
        sa.Column("sent", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("address_digest", name=op.f("pk_news_confirmations")),
    )
    op.create_table(
        "news_feeds",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("site_url", sa.String(), nullable=True),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("etag", sa.String(), nullable=True),
        sa.Column("modified", sa.String(), nullable=True),
        sa.Column("tried_at", sa.DateTime(), nullable=True),
        sa.Column("content_key", sa.String(), nullable=True),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("error", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_news_feeds")),
        sa.UniqueConstraint("url", name=op.f("uq_news_feeds_url")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_news_feeds_due_at"), "news_feeds", ["due_at"], unique=False)
    op.create_table(
        "news_invitations",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("expires", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_news_invitations")),
    )
    op.create_table(
        "news_node",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("private_key", sa.LargeBinary(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("cards_from", sa.Float(), nullable=False),
        sa.Column("neighbours", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_news_node")),
    )
    op.create_table(
        "news_peers",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("relation", sa.String(), nullable=False),
        sa.Column("card", sa.Text(), nullable=True),
        sa.Column("heard_at", sa.DateTime(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("retry_at", sa.DateTime(), nullable=True),
        sa.Column("error", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_news_peers")),
        sa.UniqueConstraint("key", name=op.f("uq_news_peers_key")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "news_readers",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("sharing", sa.Boolean(), nullable=False),
        sa.Column("keywords", sa.JSON(), nullable=False),
        sa.Column("marked_at", sa.DateTime(), nullable=True),
        sa.Column("seen_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_news_readers")),
    )
    op.create_index(op.f("ix_news_readers_marked_at"), "news_readers", ["marked_at"], unique=False)
    op.create_table(
        "news_receipts",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("nonce", sa.String(), nullable=False),
        sa.Column("received", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key", "nonce", name=op.f("pk_news_receipts")),
    )
    op.create_table(
        "news_trails",
        sa.Column("story", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("offered", sa.DateTime(), nullable=False),
        sa.Column("sender", sa.BigInteger(), nullable=True),
        sa.Column("holders", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("story", name=op.f("pk_news_trails")),
    )
    op.create_index(op.f("ix_news_trails_offered"), "news_trails", ["offered"], unique=False)
    op.create_table(
        "order_lines",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("line", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_order_lines")),
    )
    op.create_table(
        "orders",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("placed_at", sa.DateTime(), nullable=False),
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.Column("price", sa.BigInteger(), nullable=True),
        sa.Column("price_excl_vat", sa.BigInteger(), nullable=True),
        sa.Column("vat_percent", sa.String(), nullable=False),
        sa.Column("customer", sa.String(), nullable=True),
        sa.Column("searched", sa.String(), nullable=False),
        sa.Column("retry_key", sa.String(), nullable=True),
        sa.Column("retry_request", sa.String(), nullable=True),
        sa.Column("lines", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_orders")),
        sa.UniqueConstraint("retry_key", name=op.f("uq_orders_retry_key")),
    )
    op.create_index(
        op.f("ix_orders_placed_at_id_product_status_searched"),
        "orders",
        ["placed_at", "id", "product", "status", "searched"],
        unique=False,
    )
    op.create_index(
        op.f("ix_orders_version_product_status_placed_at"),
        "orders",
        ["version", "product", "status", "placed_at"],
        unique=False,
    )
    op.create_table(
        "product_versions",
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("document", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("product", "number", name=op.f("pk_product_versions")),
    )
    op.create_table(
        "recommender_parts",
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("part", sa.String(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("profiles", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("product", "part", name=op.f("pk_recommender_parts")),
    )
    op.create_table(
        "revisions",
        sa.Column("topic", sa.String(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("topic", name=op.f("pk_revisions")),
    )
    op.create_table(
        "sale_batches",
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("piece", sa.Integer(), nullable=False),
        sa.Column("sales", sa.Integer(), nullable=False),
        sa.Column("newest_day", sa.Date(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("product", "revision", "piece", name=op.f("pk_sale_batches")),
    )
    op.create_table(
        "sales_imports",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("file", sa.String(), nullable=False),
        sa.Column("imported_at", sa.DateTime(), nullable=False),
        sa.Column("marks", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sales_imports")),
    )
    op.create_index(op.f("ix_sales_imports_product"), "sales_imports", ["product"], unique=False)
    op.create_table(
        "seeded",
        sa.Column("service", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("service", name=op.f("pk_seeded")),
    )
    op.create_table(
        "units_sold",
        sa.Column("product", sa.String(), nullable=False),
        sa.Column("sku", sa.String(), nullable=False),
        sa.Column("category", sa.String(), nullable=False),
        sa.Column("units", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("product", "sku", "category", name=op.f("pk_units_sold")),
    )
    op.create_table(
        "movie_comments",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("viewer", sa.BigInteger(), nullable=False),
        sa.Column("film", sa.Integer(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["viewer"], ["movie_viewers.key"], name=op.f("fk_movie_comments_viewer"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_movie_comments")),
        sa.UniqueConstraint("viewer", "film", name=op.f("uq_movie_comments_viewer_film")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_movie_comments_film"), "movie_comments", ["film"], unique=False)
    op.create_table(
        "movie_events",
        sa.Column("viewer", sa.BigInteger(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("film", sa.Integer(), nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["viewer"], ["movie_viewers.key"], name=op.f("fk_movie_events_viewer"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("viewer", "id", name=op.f("pk_movie_events")),
    )
    op.create_table(
        "movie_hidden",
        sa.Column("viewer", sa.BigInteger(), nullable=False),
        sa.Column("film", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["viewer"], ["movie_viewers.key"], name=op.f("fk_movie_hidden_viewer"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("viewer", "film", name=op.f("pk_movie_hidden")),
    )
    op.create_table(
        "movie_ratings",
        sa.Column("viewer", sa.BigInteger(), nullable=False),
        sa.Column("film", sa.Integer(), nullable=False),
        sa.Column("rating", sa.Double(), nullable=False),
        sa.Column("low", sa.Double(), nullable=False),
        sa.Column("high", sa.Double(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["viewer"], ["movie_viewers.key"], name=op.f("fk_movie_ratings_viewer"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("viewer", "film", name=op.f("pk_movie_ratings")),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_movie_ratings_film", "movie_ratings", ["film", "rating", "low", "high"], unique=False)
    op.create_table(
        "news_articles",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("feed", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True),
        sa.Column("story", sa.BigInteger(), nullable=True),
        sa.Column("public", sa.Boolean(), nullable=False),
        sa.Column("sample", sa.Boolean(), nullable=False),
        sa.Column("published", sa.DateTime(), nullable=False),
        sa.Column("added", sa.DateTime(), nullable=False),
        sa.Column("guid_key", sa.String(), nullable=True),
        sa.Column("url_key", sa.String(), nullable=True),
        sa.Column("title_key", sa.String(), nullable=True),
        sa.Column("lead_key", sa.String(), nullable=True),
        sa.Column("body_key", sa.String(), nullable=True),
        sa.Column("date_key", sa.String(), nullable=False),
        sa.Column("revision", sa.String(), nullable=False),
        sa.Column("words", sa.Integer(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("url", sa.String(), nullable=True),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("html", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["feed"], ["news_feeds.id"], name=op.f("fk_news_articles_feed"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_news_articles")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_news_articles_feed_published_story"),
        "news_articles",
        ["feed", "published", "story"],
        unique=False,
    )
    op.create_index(op.f("ix_news_articles_lead_key"), "news_articles", ["lead_key"], unique=False)
    op.create_index(
        op.f("ix_news_articles_published_id_feed_story"),
        "news_articles",
        ["published", "id", "feed", "story"],
        unique=False,
    )
    op.create_index(op.f("ix_news_articles_story"), "news_articles", ["story"], unique=False)
    op.create_index(op.f("ix_news_articles_title_key"), "news_articles", ["title_key"], unique=False)
    op.create_index(op.f("ix_news_articles_url_key"), "news_articles", ["url_key"], unique=False)
    op.create_table(
        "news_digests",
        sa.Column("reader", sa.String(), nullable=False),
        sa.Column("email", sa.String(), nullable=False),
        sa.Column("token", sa.String(), nullable=False),
        sa.Column("every_days", sa.Integer(), nullable=False),
        sa.Column("covered_until", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("sent_stories", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["reader"], ["news_readers.id"], name=op.f("fk_news_digests_reader"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("reader", name=op.f("pk_news_digests")),
        sa.UniqueConstraint("token", name=op.f("uq_news_digests_token")),
    )
    op.create_index(op.f("ix_news_digests_due_at"), "news_digests", ["due_at"], unique=False)
    op.create_table(
        "news_marks",
        sa.Column("reader", sa.String(), nullable=False),
        sa.Column("story", sa.BigInteger(), nullable=False),
        sa.Column("article", sa.BigInteger(), nullable=False),
        sa.Column("liked", sa.Boolean(), nullable=False),
        sa.Column("read_at_length", sa.Boolean(), nullable=False),
        sa.Column("marked_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["reader"], ["news_readers.id"], name=op.f("fk_news_marks_reader"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("reader", "story", name=op.f("pk_news_marks")),
    )
    op.create_index(op.f("ix_news_marks_liked_marked_at"), "news_marks", ["liked", "marked_at"], unique=False)
    op.create_index(
        op.f("ix_news_marks_reader_liked_read_at_length_marked_at"),
        "news_marks",
        ["reader", "liked", "read_at_length", "marked_at"],
        unique=False,
    )
    op.create_index(op.f("ix_news_marks_story"), "news_marks", ["story"], unique=False)
    op.create_table(
        "news_outbox",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("peer", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("nonce", sa.String(), nullable=False),
        sa.Column("queued", sa.DateTime(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["peer"], ["news_peers.id"], name=op.f("fk_news_outbox_peer"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_news_outbox")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_news_outbox_peer"), "news_outbox", ["peer"], unique=False)
    op.create_table(
        "news_subscriptions",
        sa.Column("reader", sa.String(), nullable=False),
        sa.Column("feed", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("folder", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["feed"], ["news_feeds.id"], name=op.f("fk_news_subscriptions_feed"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["reader"], ["news_readers.id"], name=op.f("fk_news_subscriptions_reader"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("reader", "feed", name=op.f("pk_news_subscriptions")),
    )
    op.create_index(op.f("ix_news_subscriptions_feed"), "news_subscriptions", ["feed"], unique=False)
    op.create_table(
        "news_finds",
        sa.Column("collector", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("story", sa.BigInteger(), nullable=False),
        sa.Column("article", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("found", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["article"], ["news_articles.id"], name=op.f("fk_news_finds_article"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["collector"], ["news_collectors.id"], name=op.f("fk_news_finds_collector"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("collector", "story", name=op.f("pk_news_finds")),
    )
    op.create_index(op.f("ix_news_finds_article"), "news_finds", ["article"], unique=False)
    op.create_table(
        "news_peer_likes",
        sa.Column("article", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("via", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("origin_name", sa.String(), nullable=False),
        sa.Column("origin_url", sa.String(), nullable=False),
        sa.Column("received", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["article"], ["news_articles.id"], name=op.f("fk_news_peer_likes_article"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["via"], ["news_peers.id"], name=op.f("fk_news_peer_likes_via"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("article", "via", name=op.f("pk_news_peer_likes")),
    )
    op.create_index(op.f("ix_news_peer_likes_received"), "news_peer_likes", ["received"], unique=False)
