"""What it takes to undo an import: the reverse of each step, and the originals that it removed."""

import time
from collections.abc import Iterable
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select

from ..storage import orphans
from ..storage.tables import UNFINISHED, held_files, jobs, undo_steps

UNDO_DAYS = 30

_JOURNALS = select(jobs.c.key).where(exists().where(undo_steps.c.job_key == jobs.c.key))


def record(
    connection: Connection, job_key: int, collection_key: int, step: dict[str, Any], digests: Iterable[str]
) -> None:
    """Note a step that reverses part of a job, and keep the originals that it would add again."""
    connection.execute(insert(undo_steps), {"job_key": job_key, "step": step})
    orphans.hold(connection, _holder(job_key), collection_key, map(orphans.original_file, digests))


def latest(connection: Connection, collection_key: int) -> int | None:
    """The key of the last import that changed a collection, if it can still be undone."""
    own = _JOURNALS.where(jobs.c.collection_key == collection_key)
    return connection.scalars(own.order_by(jobs.c.key.desc()).limit(1)).first()


def keep_latest(connection: Connection, collection_key: int) -> None:
    """Forget how to undo the imports before the `latest`."""
    if last := latest(connection, collection_key):
        forget(connection, (jobs.c.collection_key == collection_key) & (jobs.c.key < last))


def expired() -> ColumnElement[bool]:
    """The condition on `jobs` for journals that are too old to keep."""
    return (jobs.c.created < time.time() - UNDO_DAYS * 86_400) & exists().where(
        undo_steps.c.job_key == jobs.c.key
    )


def forget(connection: Connection, which: ColumnElement[bool]) -> None:
    """Drop the journals of the finished jobs that meet a condition."""
    for key in connection.scalars(_JOURNALS.where(which, ~UNFINISHED)).all():
        connection.execute(delete(undo_steps).where(undo_steps.c.job_key == key))
        orphans.let_go(connection, held_files.c.holder == _holder(key))


def _holder(job_key: int) -> str:
    return f"undo {job_key}"
