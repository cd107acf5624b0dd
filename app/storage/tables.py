"""The tables. A change here needs a revision in `migrations/`."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Row,
    Table,
    Text,
    UniqueConstraint,
    false,
)

Record = Row[*tuple[Any, ...]]
"""A row of any query."""

schema = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

LAST_POSITION = 1_000_000
"""The position of a picture that no import has put in order."""

_KEY = BigInteger().with_variant(Integer, "sqlite")
_NAME = Text().with_variant(Text(collation="C"), "postgresql")  # The same order on both back ends.


def _key() -> Column[int]:
    return Column("key", _KEY, primary_key=True)


def _owner(table: str, primary_key: bool = False) -> Column[int]:
    target = ForeignKey(f"{table}s.key", ondelete="CASCADE")
    return Column(f"{table}_key", _KEY, target, nullable=False, primary_key=primary_key)


# `sqlite_autoincrement` keeps a deleted row's key from coming back under a cache that still holds it.
# Times are seconds since 1970.

collections = Table(
    "collections",
    schema,
    _key(),
    Column("name", _NAME, nullable=False, unique=True),
    Column("follows_defaults", Boolean, nullable=False),
    Column("material_count", BigInteger, nullable=False),
    Column("image_count", BigInteger, nullable=False),
    Column("metadata_revision", BigInteger, nullable=False),  # Rises when a filter's answer may change.
    Column("created", Double, nullable=False),
    Column("deleted", Boolean, nullable=False, server_default=false()),  # Its rows are being cleared away.
    Column("sort_key", _NAME, nullable=False, server_default=""),
    Column("photo_days", Integer, nullable=False, server_default="0"),  # How long searches' photos are kept.
    sqlite_autoincrement=True,
)

materials = Table(
    "materials",
    schema,
    _key(),
    _owner("collection"),
    Column("name", _NAME, nullable=False),
    Column("metadata", JSON, nullable=False),
    Column("sort_key", _NAME, nullable=False, server_default=""),  # See `names.name_columns`.
    Column("folded_name", _NAME, nullable=False, server_default=""),
    Column("shop_key", _NAME),  # The shop's own SKU or handle. The API calls it `key`.
    UniqueConstraint("collection_key", "name"),
    Index(None, "collection_key", "shop_key", unique=True),
    Index(None, "collection_key", "sort_key"),
    Index(None, "collection_key", "key"),
    sqlite_autoincrement=True,
)

# Metadata again, one value a row, so that filters use an index.
attributes = Table(
    "attributes",
    schema,
    _key(),
    _owner("material"),
    Column("collection_key", _KEY, nullable=False),
    Column("field", _NAME, nullable=False),
    Column("value", _NAME, nullable=False),
    Column("number", Double),
    Index(None, "material_key"),
    Index(None, "collection_key", "field", "value", "material_key"),
    Index(None, "collection_key", "field", "number", "material_key"),
)

# Each material's tokens, as `catalogue.words` makes them. The database's full-text index of them, which only
# the migration can declare, is called `word_index`.
words = Table("words", schema, _owner("material", primary_key=True), Column("tokens", Text, nullable=False))

images = Table(
    "images",
    schema,
    _key(),
    _owner("collection"),
    _owner("material"),
    Column("id", Text, nullable=False, unique=True),
    Column("sha256", Text, nullable=False, index=True),
    Column("region", Text, nullable=False),  # Empty for the whole picture.
    Column("filename", Text, nullable=False),
    Column("media_type", Text, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("created", Double, nullable=False),
    Column("role", Text, nullable=False, server_default="surface"),  # A `display` image has no vectors.
    Column("role_chosen", Boolean, nullable=False, server_default=false()),
    Column("is_room", Boolean, nullable=False, server_default=false()),
    Column("mark", Text, nullable=False, server_default=""),  # The owner's point or rectangle, if any.
    Column("surface", JSON),
    Column("surveyed", Integer, nullable=False, server_default="0"),  # An `indexing.Surveyed`.
    Column("fault_code", Text, nullable=False, server_default=""),  # Why its original last failed to be read.
    Column("fault_detail", Text, nullable=False, server_default=""),
    Column("source", Text),  # The path or URL that it was imported from. Empty if by hand; null if unknown.
    Column("position", Integer, nullable=False, server_default=str(LAST_POSITION)),  # Among its material's.
    Column("palette", LargeBinary),  # Its surface's main colours. See `features.palette`.
    UniqueConstraint("material_key", "sha256", "region"),
    Index(None, "collection_key", "fault_code"),
    Index(None, "collection_key", "surveyed"),
    Index(None, "collection_key", "key"),
    sqlite_autoincrement=True,
)

# One version of one descriptor in one collection.
spaces = Table(
    "spaces",
    schema,
    _key(),
    _owner("collection"),
    Column("id", Text, nullable=False, unique=True),
    Column("descriptor", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("fingerprint", Text, nullable=False, server_default=""),  # Of the fit that made its vectors.
    Column("position", Integer, nullable=False),
    Column("ready", Boolean, nullable=False),
    Column("sequence", BigInteger, nullable=False),  # How many vectors were ever added or removed.
    Column("vector_count", BigInteger, nullable=False),
    Column("checksum", BigInteger, nullable=False, server_default="0"),  # An index compares its own.
    Column("moments", LargeBinary, nullable=False),
    UniqueConstraint("collection_key", "descriptor"),
    sqlite_autoincrement=True,
)

vectors = Table(
    "vectors",
    schema,
    _owner("image", primary_key=True),
    _owner("space", primary_key=True),
    Column("sequence", BigInteger, nullable=False),
    Column("material_key", _KEY, nullable=False),
    Column("data", LargeBinary, nullable=False),  # The image's vectors end to end, as little-endian float32.
    Index(None, "space_key", "sequence", unique=True),
)

# Further views of an image, for a second opinion. No index holds them.
views = Table(
    "views",
    schema,
    _owner("image", primary_key=True),
    _owner("space", primary_key=True),
    Column("data", LargeBinary, nullable=False),  # Their vectors end to end, as little-endian float16.
)

# The latest removals of each space, from which an index catches up.
removals = Table(
    "removals",
    schema,
    _owner("space", primary_key=True),
    Column("sequence", BigInteger, primary_key=True, autoincrement=False),
    Column("image_key", _KEY, nullable=False),
)

# Stored files that no row may own: just written, or just released. Deleted once `due`, unless owned.
orphan_files = Table(
    "loose_files",
    schema,
    _key(),
    Column("name", Text, nullable=False, index=True),
    Column("sha256", Text),  # Of an original, which other images may share.
    Column("due", Double, nullable=False, index=True),
    sqlite_autoincrement=True,
)

jobs = Table(
    "jobs",
    schema,
    _key(),
    _owner("collection"),
    Column("id", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("total", BigInteger, nullable=False),
    Column("processed", BigInteger, nullable=False),
    Column("added", BigInteger, nullable=False),
    Column("failed", BigInteger, nullable=False),
    Column("error", Text),
    Column("summary", JSON),  # What an import was planned to do.
    Column("created", Double, nullable=False),
    Index(None, "collection_key", "key"),
    sqlite_autoincrement=True,
)

UNFINISHED = jobs.c.state.in_(("queued", "running"))

# The chunks of a job that are still to do. A task's row goes in the transaction that stores its results.
tasks = Table(
    "tasks",
    schema,
    _key(),
    _owner("job"),
    Column("items", JSON, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("leased_until", Double, nullable=False),
    Index(None, "job_key", "key"),
    sqlite_autoincrement=True,
)

# An import that has been planned and not yet started. Its job takes over its id.
plans = Table(
    "plans",
    schema,
    _key(),
    _owner("collection"),
    Column("id", Text, nullable=False, unique=True),
    Column("options", JSON, nullable=False),
    Column("digest", Text, nullable=False),  # Of the steps that the user was last shown.
    Column("touched", Double, nullable=False),
    Column("sheet", LargeBinary),
    Column("listing", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

# The steps that would reverse what an import has done.
undo_steps = Table(
    "undo_steps",
    schema,
    _key(),
    _owner("job"),
    Column("step", JSON, nullable=False),
    Index(None, "job_key", "key"),
    sqlite_autoincrement=True,
)

# Files that a plan, an import, its undoing or a search needs, whether or not an image owns them.
held_files = Table(
    "held_files",
    schema,
    _key(),
    _owner("collection"),
    Column("holder", Text, nullable=False, index=True),
    Column("name", Text, nullable=False, index=True),
    Column("sha256", Text),
)

job_notes = Table(
    "job_notes",
    schema,
    _key(),
    _owner("job"),
    Column("failed", Boolean, nullable=False),
    Column("note", JSON, nullable=False),
    Index(None, "job_key"),
)

api_keys = Table(
    "api_keys",
    schema,
    _key(),
    Column("name", _NAME, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("can_write", Boolean, nullable=False),
    Column("revoked", Boolean, nullable=False),
    Column("created", Double, nullable=False),
    Column("grant", JSON(none_as_null=True)),  # A `schemas.Grant`, if the key is limited or public.
    Column("published", Text),  # A public key itself, which is no secret.
)

# Random values that the replicas of one installation share.
secrets = Table(
    "secrets", schema, Column("name", Text, primary_key=True), Column("value", Text, nullable=False)
)

searches = Table(
    "searches",
    schema,
    _key(),
    _owner("collection"),
    Column("id", Text, nullable=False, unique=True),
    Column("created", Double, nullable=False),
    Column("by_customer", Boolean, nullable=False),
    Column("with_photo", Boolean, nullable=False),
    Column("text", Text, nullable=False),
    Column("verdict", Text),
    Column("results", JSON, nullable=False),  # The names of the first few.
    Column("chosen", _NAME),
    Column("wanted", _NAME),  # What was chosen, or else found.
    Column("photo_mark", Text),  # Where its kept photo was searched. Null if none is kept.
    Index(None, "collection_key", "key"),
    Index(None, "collection_key", "photo_mark"),
    sqlite_autoincrement=True,
)

sessions = Table(
    "sessions",
    schema,
    Column("digest", Text, primary_key=True),
    Column("key_digest", Text, nullable=False),
    Column("expires", Double, nullable=False, index=True),
)
