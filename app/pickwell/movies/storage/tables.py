"""The tables of the film recommender. Times are seconds since 1970, as the model wants them."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    UniqueConstraint,
)

from pickwell.base.schema import SERIAL, metadata

catalogue = Table(
    "movie_catalogue",
    metadata,
    Column("only", Integer, primary_key=True, autoincrement=False),
    Column("low", Double, nullable=False),
    Column("high", Double, nullable=False),
    Column("profiles", Integer, nullable=False),
    Column("seed", BigInteger, nullable=False),
    # Null until an admin chooses one.
    Column("scheme", String),
)

films = Table(
    "movie_films",
    metadata,
    Column("key", Integer, primary_key=True, autoincrement=False),
    # Null for a film that a later catalogue left out. It stays, and so do users' opinions of it.
    Column("position", Integer),
    Column("added_at", Double, nullable=False),
    Column("document", String, nullable=False),
)

snapshots = Table(
    "movie_snapshots",
    metadata,
    Column("only", Integer, primary_key=True, autoincrement=False),
    Column("format", Integer, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("trained_at", Double, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("generation", BigInteger, nullable=False),
)

# In parts, since both databases limit a value to 1 GB.
snapshot_parts = Table(
    "movie_snapshot_parts",
    metadata,
    Column("generation", BigInteger, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)

imported = Table(
    "movie_imported_ratings",
    metadata,
    Column("user_id", String, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)

imported_totals = Table(
    "movie_imported_totals",
    metadata,
    Column("film", Integer, primary_key=True, autoincrement=False),
    Column("ratings", Integer, nullable=False),
    Column("total", Double, nullable=False),
)

# What users took back, so that an import does not bring it again.
deletions = Table(
    "movie_deletions",
    metadata,
    Column("user_digest", String, primary_key=True),
    Column("film", Integer, primary_key=True),
    Column("at", Double, nullable=False),
)

picks = Table(
    "movie_picks",
    metadata,
    Column("film", Integer, primary_key=True, autoincrement=False),
    Column("note", String, nullable=False),
    Column("at", Double, nullable=False),
)

viewers = Table(
    "movie_viewers",
    metadata,
    Column("key", SERIAL, primary_key=True),
    Column("user_id", String, nullable=False, unique=True),
    Column("taste", String),
    # Where a visitor first wrote from. Null for a client's user.
    Column("source", Integer),
)


def _viewer(*, primary_key: bool = True) -> Column[int]:
    owner = ForeignKey(viewers.c.key, ondelete="CASCADE")
    return Column("viewer", BigInteger, owner, primary_key=primary_key, nullable=False)


ratings = Table(
    "movie_ratings",
    metadata,
    _viewer(),
    Column("film", Integer, primary_key=True),
    # A rating keeps the scale that it was given on, so that a change of catalogue loses nothing.
    Column("rating", Double, nullable=False),
    Column("low", Double, nullable=False),
    Column("high", Double, nullable=False),
    Column("at", Double, nullable=False),
    Column("source", Integer),
    Index("ix_movie_ratings_film", "film", "rating", "low", "high"),
    Index("ix_movie_ratings_source", "film", "source"),
    sqlite_with_rowid=False,
)

events = Table(
    "movie_events",
    metadata,
    _viewer(),
    Column("id", String, primary_key=True),
    Column("film", Integer, nullable=False),
    Column("type", String, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("at", Double, nullable=False),
)

hidden = Table("movie_hidden", metadata, _viewer(), Column("film", Integer, primary_key=True))

comments = Table(
    "movie_comments",
    metadata,
    Column("id", SERIAL, primary_key=True),
    _viewer(primary_key=False),
    Column("film", Integer, nullable=False, index=True),
    Column("author", String, nullable=False),
    Column("text", String, nullable=False),
    Column("at", Double, nullable=False),
    UniqueConstraint("viewer", "film"),
    # The admin removes a comment by its id, which must not pass to a newer one.
    sqlite_autoincrement=True,
)
