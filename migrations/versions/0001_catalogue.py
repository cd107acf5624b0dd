"""The catalogue, its vectors, jobs and keys."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("key", KEY, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("can_write", sa.Boolean(), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_api_keys"),
        sa.UniqueConstraint("digest", name="uq_api_keys_digest"),
    )
    op.create_table(
        "collections",
        sa.Column("key", KEY, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("follows_defaults", sa.Boolean(), nullable=False),
        sa.Column("material_count", sa.BigInteger(), nullable=False),
        sa.Column("image_count", sa.BigInteger(), nullable=False),
        sa.Column("metadata_revision", sa.BigInteger(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_collections"),
        sa.UniqueConstraint("name", name="uq_collections_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "loose_files",
        sa.Column("key", KEY, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=True),
        sa.Column("due", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_loose_files"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_loose_files_due", "loose_files", ["due"])
    op.create_index("ix_loose_files_name", "loose_files", ["name"])
    op.create_table(
        "sessions",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("key_digest", sa.Text(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_sessions"),
    )
    op.create_index("ix_sessions_expires", "sessions", ["expires"])
    op.create_table(
        "jobs",
        sa.Column("key", KEY, nullable=False),
        sa.Column("collection_key", KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.Column("processed", sa.BigInteger(), nullable=False),
        sa.Column("added", sa.BigInteger(), nullable=False),
        sa.Column("failed", sa.BigInteger(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("created", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_key"], ["collections.key"], name="fk_jobs_collection_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_jobs"),
        sa.UniqueConstraint("id", name="uq_jobs_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_collection_key_key", "jobs", ["collection_key", "key"])
    op.create_table(
        "materials",
        sa.Column("key", KEY, nullable=False),
        sa.Column("collection_key", KEY, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_key"], ["collections.key"], name="fk_materials_collection_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_materials"),
        sa.UniqueConstraint("collection_key", "name", name="uq_materials_collection_key_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "spaces",
        sa.Column("key", KEY, nullable=False),
        sa.Column("collection_key", KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("descriptor", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("ready", sa.Boolean(), nullable=False),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
        sa.Column("vector_count", sa.BigInteger(), nullable=False),
        sa.Column("checksum", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("moments", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_key"], ["collections.key"], name="fk_spaces_collection_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_spaces"),
        sa.UniqueConstraint("collection_key", "descriptor", name="uq_spaces_collection_key_descriptor"),
        sa.UniqueConstraint("id", name="uq_spaces_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "attributes",
        sa.Column("key", KEY, nullable=False),
        sa.Column("material_key", KEY, nullable=False),
        sa.Column("collection_key", KEY, nullable=False),
        sa.Column("field", NAME, nullable=False),
        sa.Column("value", NAME, nullable=False),
        sa.Column("number", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["material_key"], ["materials.key"], name="fk_attributes_material_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_attributes"),
    )
    op.create_index(
        "ix_attributes_collection_key_field_number_material_key",
        "attributes",
        ["collection_key", "field", "number", "material_key"],
    )
    op.create_index(
        "ix_attributes_collection_key_field_value_material_key",
        "attributes",
        ["collection_key", "field", "value", "material_key"],
    )
    op.create_index("ix_attributes_material_key", "attributes", ["material_key"])
    op.create_table(
        "images",
        sa.Column("key", KEY, nullable=False),
        sa.Column("collection_key", KEY, nullable=False),
        sa.Column("material_key", KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("region", sa.Text(), nullable=False),
        sa.Column("filename", sa.Text(), nullable=False),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_key"], ["collections.key"], name="fk_images_collection_key", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["material_key"], ["materials.key"], name="fk_images_material_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_images"),
        sa.UniqueConstraint("id", name="uq_images_id"),
        sa.UniqueConstraint("material_key", "sha256", "region", name="uq_images_material_key_sha256_region"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_images_collection_key_key", "images", ["collection_key", "key"])
    op.create_index("ix_images_sha256", "images", ["sha256"])
    op.create_table(
        "job_notes",
        sa.Column("key", KEY, nullable=False),
        sa.Column("job_key", KEY, nullable=False),
        sa.Column("failed", sa.Boolean(), nullable=False),
        sa.Column("note", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["job_key"], ["jobs.key"], name="fk_job_notes_job_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name="pk_job_notes"),
    )
    op.create_index("ix_job_notes_job_key", "job_notes", ["job_key"])
    op.create_table(
        "removals",
        sa.Column("space_key", KEY, nullable=False),
        sa.Column("sequence", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("image_key", KEY, nullable=False),
        sa.ForeignKeyConstraint(
            ["space_key"], ["spaces.key"], name="fk_removals_space_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("space_key", "sequence", name="pk_removals"),
    )
    op.create_table(
        "tasks",
        sa.Column("key", KEY, nullable=False),
        sa.Column("job_key", KEY, nullable=False),
        sa.Column("items", sa.JSON(), nullable=False),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("leased_until", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["job_key"], ["jobs.key"], name="fk_tasks_job_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name="pk_tasks"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_tasks_job_key", "tasks", ["job_key"])
    op.create_index("ix_tasks_priority_key", "tasks", ["priority", "key"])
    op.create_table(
        "vectors",
        sa.Column("image_key", KEY, nullable=False),
        sa.Column("space_key", KEY, nullable=False),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
        sa.Column("material_key", KEY, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["image_key"], ["images.key"], name="fk_vectors_image_key", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["space_key"], ["spaces.key"], name="fk_vectors_space_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("image_key", "space_key", name="pk_vectors"),
    )
    op.create_index("ix_vectors_space_key_sequence", "vectors", ["space_key", "sequence"], unique=True)
