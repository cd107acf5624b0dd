"""Each image's role, and the surface of it that was described."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("images", sa.Column("role", sa.Text(), nullable=False, server_default="surface"))
    op.add_column("images", sa.Column("role_chosen", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("images", sa.Column("is_room", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("images", sa.Column("mark", sa.Text(), nullable=False, server_default=""))
    op.add_column("images", sa.Column("surface", sa.JSON(), nullable=True))
    op.add_column("images", sa.Column("surveyed", sa.Integer(), nullable=False, server_default="0"))
    op.create_index("ix_images_collection_key_surveyed", "images", ["collection_key", "surveyed"])
