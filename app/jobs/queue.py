"""Background jobs. A job is a queue of tasks in the database, which any worker may take."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, delete, exists, insert, select, update

from ..schemas import Failure, JobState, Summary
from ..storage import orphans
from ..storage.tables import UNFINISHED, held_files, job_notes, jobs, tasks
from . import journal

Kind = Literal["import", "fill"]


class TaskGoneError(Exception):
    """The task was cancelled, or another worker finished it first."""


@dataclass(frozen=True)
class Task:
    """A chunk of a job, held by this worker until its lease runs out."""

    key: int
    job_key: int
    job_id: str
    kind: Kind
    collection_key: int
    items: list[Any]
    attempts: int


def create(
    connection: Connection,
    *,
    job_id: str,
    kind: Kind,
    collection_key: int,
    chunks: Iterable[list[Any]],
    files: int,
    unchanged: int = 0,
    failures: Sequence[Failure] = (),
    warnings: Sequence[Failure] = (),
    summary: Summary | None = None,
) -> None:
    """Queue a job with one task for each chunk. `files` is how many the chunks hold together."""
    chunks, settled = list(chunks), unchanged + len(failures)
    counts = {"total": files + settled, "processed": 0, "added": 0, "failed": 0}
    new = insert(jobs).values(id=job_id, kind=kind, collection_key=collection_key, state="queued", **counts)
    key = connection.execute(
        new.values(created=time.time(), summary=summary and summary.model_dump()).returning(jobs.c.key)
    ).scalar_one()
    if chunks:
        queued = insert(tasks).values(job_key=key, attempts=0, leased_until=0)
        connection.execute(queued, [{"items": chunk} for chunk in chunks])
    _note(connection, key, warnings, failed=False)
    _advance(connection, key, processed=settled, added=0, failures=failures)


def finish_task(
    connection: Connection, task: Task, *, files: int, added: int, failures: Sequence[Failure]
) -> bool:
    """Record a task in the transaction that stores its results. Says whether it was the job's last."""
    if not connection.execute(delete(tasks).where(tasks.c.key == task.key)).rowcount:
        raise TaskGoneError
    connection.execute(update(jobs).where(jobs.c.key == task.job_key).values(state="running"))
    return _advance(connection, task.job_key, processed=files, added=added, failures=failures)


def _advance(
    connection: Connection, key: int, *, processed: int, added: int, failures: Sequence[Failure]
) -> bool:
    _note(connection, key, failures, failed=True)
    connection.execute(
        update(jobs)
        .where(jobs.c.key == key)
        .values(
            processed=jobs.c.processed + processed,
            added=jobs.c.added + added,
            failed=jobs.c.failed + len(failures),
        )
    )
    last = not connection.scalar(select(exists().where(tasks.c.job_key == key)))
    if last:
        end(connection, key, "done")
    return last


def _note(connection: Connection, key: int, notes: Sequence[Failure], failed: bool) -> None:
    if notes:
        rows = [{"note": note.model_dump()} for note in notes]
        connection.execute(insert(job_notes).values(job_key=key, failed=failed), rows)


def end(connection: Connection, key: int, state: JobState, error: str | None = None) -> None:
    """End a job that is unfinished, and drop what it had left to do."""
    ended = update(jobs).where(jobs.c.key == key, UNFINISHED).values(state=state, error=error)
    job = connection.execute(ended.returning(jobs.c.id, jobs.c.kind, jobs.c.collection_key)).first()
    connection.execute(delete(tasks).where(tasks.c.job_key == key))
    if job and job.kind == "import":
        orphans.let_go(connection, held_files.c.holder == job.id)
        journal.keep_latest(connection, job.collection_key)


def cancel_all(connection: Connection, collection_key: int) -> None:
    """Cancel a collection's unfinished jobs."""
    for key in connection.scalars(
        select(jobs.c.key).where(jobs.c.collection_key == collection_key, UNFINISHED)
    ).all():
        end(connection, key, "cancelled")


Heartbeat = Callable[[], AbstractContextManager[None]]
"""Wrap each slow step of a task in this.

It renews the lease, waits for a spare core, and raises at shutdown.
"""
