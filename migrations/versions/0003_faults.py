"""Fingerprints of fits, faults of originals, names in natural order, and deletes in the background."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column(
        "collections", sa.Column("deleted", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    for table, column in (
        ("collections", "sort_key"),
        ("materials", "sort_key"),
        ("materials", "folded_name"),
    ):
        op.add_column(table, sa.Column(column, _NAME, nullable=False, server_default=""))
    for table, column in (("images", "fault_code"), ("images", "fault_detail"), ("spaces", "fingerprint")):
        op.add_column(table, sa.Column(column, sa.Text(), nullable=False, server_default=""))
    op.create_index("ix_materials_collection_key_sort_key", "materials", ["collection_key", "sort_key"])
    op.create_index("ix_materials_collection_key_key", "materials", ["collection_key", "key"])
    op.create_index("ix_images_collection_key_fault_code", "images", ["collection_key", "fault_code"])
    op.drop_index("ix_tasks_priority_key", "tasks")
    op.drop_index("ix_tasks_job_key", "tasks")
    op.drop_column("tasks", "priority")
    op.create_index("ix_tasks_job_key_key", "tasks", ["job_key", "key"])
    op.create_table(
        "job_metadata",
        sa.Column("job_key", _KEY, nullable=False),
        sa.Column("material", _NAME, nullable=False),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["job_key"], ["jobs.key"], name="fk_job_metadata_job_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("job_key", "material", name="pk_job_metadata"),
    )
