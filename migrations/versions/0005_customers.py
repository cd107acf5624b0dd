"""Limited and public keys, the secret that signs links, and the history of searches."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("api_keys", sa.Column("grant", sa.JSON()))
    op.add_column("api_keys", sa.Column("published", sa.Text()))
    op.add_column("collections", sa.Column("photo_days", sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "secrets",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_secrets"),
    )
    op.create_table(
        "searches",
        sa.Column("key", _KEY, nullable=False),
        sa.Column("collection_key", _KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("by_customer", sa.Boolean(), nullable=False),
        sa.Column("with_photo", sa.Boolean(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text()),
        sa.Column("results", sa.JSON(), nullable=False),
        sa.Column("chosen", _NAME),
        sa.Column("wanted", _NAME),
        sa.Column("photo_mark", sa.Text()),
        sa.ForeignKeyConstraint(
            ["collection_key"], ["collections.key"], name="fk_searches_collection_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name="pk_searches"),
        sa.UniqueConstraint("id", name="uq_searches_id"),
        sqlite_autoincrement=True,
    )
    for column in ("key", "photo_mark"):
        op.create_index(f"ix_searches_collection_key_{column}", "searches", ["collection_key", column])
