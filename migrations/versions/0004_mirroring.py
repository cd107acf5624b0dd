"""Shops' keys, where pictures came from, plans, and undoing. Waiting imports become steps."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _create(table: str, owner: str, *rest: sa.schema.SchemaItem, autoincrement: bool = True) -> None:
    op.create_table(
        table,
        sa.Column("key", _KEY, nullable=False),
        sa.Column(f"{owner}_key", _KEY, nullable=False),
        *rest,
        sa.ForeignKeyConstraint(
            [f"{owner}_key"], [f"{owner}s.key"], name=f"fk_{table}_{owner}_key", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name=f"pk_{table}"),
        sqlite_autoincrement=autoincrement,
    )


def upgrade() -> None:
    op.add_column("materials", sa.Column("shop_key", _NAME))
    op.create_index(
        "ix_materials_collection_key_shop_key", "materials", ["collection_key", "shop_key"], unique=True
    )
    op.add_column("images", sa.Column("source", sa.Text()))
    op.add_column("images", sa.Column("position", sa.Integer(), nullable=False, server_default="1000000"))
    op.add_column("jobs", sa.Column("summary", sa.JSON()))
    _create(
        "plans",
        "collection",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("touched", sa.Double(), nullable=False),
        sa.Column("sheet", sa.LargeBinary()),
        sa.Column("listing", sa.LargeBinary(), nullable=False),
        sa.UniqueConstraint("id", name="uq_plans_id"),
    )
    _create("undo_steps", "job", sa.Column("step", sa.JSON(), nullable=False))
    op.create_index("ix_undo_steps_job_key_key", "undo_steps", ["job_key", "key"])
    _create(
        "held_files",
        "collection",
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text()),
        autoincrement=False,
    )
    op.create_index("ix_held_files_holder", "held_files", ["holder"])
    op.create_index("ix_held_files_name", "held_files", ["name"])
    op.execute(
        "INSERT INTO held_files (collection_key, holder, name) "
        "SELECT collection_key, id, 'imports/' || id || '.zip' FROM jobs "
        "WHERE kind = 'import' AND state IN ('queued', 'running')"
    )
    _convert_tasks(op.get_bind())
    op.drop_table("job_metadata")


def _convert_tasks(connection: sa.Connection) -> None:
    """Each item was a list: path, material, metadata, place in the ZIP, region, filename, role and mark."""
    tasks = sa.table("tasks", sa.column("key"), sa.column("job_key"), sa.column("items", sa.JSON()))
    jobs = sa.table("jobs", sa.column("key"), sa.column("kind"))
    shared = sa.table(
        "job_metadata", sa.column("job_key"), sa.column("material"), sa.column("metadata", sa.JSON())
    )
    waiting = sa.select(tasks).where(tasks.c.job_key.in_(sa.select(jobs.c.key).filter_by(kind="import")))
    for key, job_key, items in connection.execute(waiting).all():
        steps = []
        for item in items:
            path, material, metadata, place, region, filename, role, mark = item + [None] * (8 - len(item))
            common = connection.scalar(
                sa.select(shared.c.metadata).filter_by(job_key=job_key, material=material)
            )
            picture = {
                "source": path,
                "filename": filename or path.rpartition("/")[2],
                "place": place,
                "region": region or "",
                "role": role or "",
                "mark": mark or "",
            }
            steps.append(
                {
                    "name": material,
                    "metadata": (common or {}) | metadata,
                    "add": [] if place is None else [picture],
                }
            )
        connection.execute(sa.update(tasks).where(tasks.c.key == key).values(items=steps))
