"""Background jobs. A job is a queue of tasks in the database, which any worker may take."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import Connection, delete, exists, insert, select, update

from app.catalogue.access import editing, find_collection
from app.catalogue.core import Catalogue
from app.catalogue.names import printable
from app.catalogue.pages import Paging
from app.catalogue.store import loose
from app.catalogue.store.files import archive_name
from app.catalogue.store.tables import Record, collections, job_metadata, job_notes, jobs, tasks
from app.errors import ConflictError, NotFoundError
from app.schemas import Failure, Job, JobState, Metadata, Page

Kind = Literal["import", "fill"]
UNFINISHED = jobs.c.state.in_(("queued", "running"))
_JOBS = select(jobs, collections.c.name.label("collection")).join(collections).where(~collections.c.deleted)


class TaskGoneError(Exception):
    """The task was cancelled, or another worker finished it first."""


@dataclass(frozen=True)
class Task:
    """A share of a job, held by this worker until its lease runs out."""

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
    shares: Iterable[list[Any]],
    failures: Sequence[Failure] = (),
    warnings: Sequence[Failure] = (),
    metadata: Mapping[str, Metadata] | None = None,
) -> None:
    """Queue a job with one task for each share. `metadata` is an import's, by material."""
    shares = list(shares)
    total = sum(map(len, shares)) + len(failures)
    counts = {"total": total, "processed": 0, "added": 0, "failed": 0}
    new = insert(jobs).values(id=job_id, kind=kind, collection_key=collection_key, state="queued", **counts)
    key = connection.execute(new.values(created=time.time()).returning(jobs.c.key)).scalar_one()
    if shares:
        queued = insert(tasks).values(job_key=key, attempts=0, leased_until=0)
        connection.execute(queued, [{"items": share} for share in shares])
    if rows := [
        {"material": name, "metadata": values} for name, values in (metadata or {}).items() if values
    ]:
        connection.execute(insert(job_metadata).values(job_key=key), rows)
    _note(connection, key, warnings, failed=False)
    _advance(connection, key, processed=len(failures), added=0, failures=failures)


def finish_task(connection: Connection, task: Task, *, added: int, failures: Sequence[Failure]) -> bool:
    """Record a task in the transaction that stores its results. Says whether it was the job's last."""
    if not connection.execute(delete(tasks).where(tasks.c.key == task.key)).rowcount:
        raise TaskGoneError
    connection.execute(update(jobs).where(jobs.c.key == task.job_key).values(state="running"))
    return _advance(connection, task.job_key, processed=len(task.items), added=added, failures=failures)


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
    job = connection.execute(ended.returning(jobs.c.id, jobs.c.kind)).first()
    connection.execute(delete(tasks).where(tasks.c.job_key == key))
    if job and job.kind == "import":
        connection.execute(delete(job_metadata).where(job_metadata.c.job_key == key))
        loose.release(connection, [(archive_name(job.id), None)])


def cancel_all(connection: Connection, collection_key: int) -> None:
    """Cancel a collection's unfinished jobs."""
    for key in connection.scalars(
        select(jobs.c.key).where(jobs.c.collection_key == collection_key, UNFINISHED)
    ).all():
        end(connection, key, "cancelled")


def get_job(catalogue: Catalogue, *, job_id: str) -> Job:
    """A job's progress, with every failure and warning so far."""
    with catalogue.database.read() as connection:
        row = _find(connection, job_id)
        notes = connection.execute(
            select(job_notes).where(job_notes.c.job_key == row.key).order_by(job_notes.c.key)
        )
        return _present(row, notes.all())


def list_jobs(catalogue: Catalogue, *, collection: str, unfinished: bool, paging: Paging) -> Page[Job]:
    """A collection's jobs, oldest first."""
    with catalogue.database.read() as connection:
        wanted = _JOBS.where(jobs.c.collection_key == find_collection(connection, collection).key)
        return paging.page(
            connection, wanted.where(UNFINISHED) if unfinished else wanted, jobs.c.key, _present
        )


def cancel_job(catalogue: Catalogue, *, job_id: str) -> Job:
    """Stop an import. What it has stored stays."""
    with catalogue.database.read() as connection:
        row = _find(connection, job_id)
    if row.kind == "fill":
        raise ConflictError("A fill cannot be cancelled. Remove the descriptor from the collection instead.")
    with editing(catalogue, row.collection_key) as connection:
        end(connection, row.key, "cancelled")
    catalogue.sweep()
    return get_job(catalogue, job_id=job_id)


def _find(connection: Connection, job_id: str) -> Record:
    row = connection.execute(_JOBS.where(jobs.c.id == printable(job_id))).first()
    if row is None:
        raise NotFoundError(f"There is no job {job_id!r}. Jobs go when their collection is deleted.")
    return row


def _present(row: Record, notes: Sequence[Record] = ()) -> Job:
    return Job.model_validate(
        {
            **row._mapping,
            "created": datetime.fromtimestamp(row.created, UTC),
            "failures": [each.note for each in notes if each.failed],
            "warnings": [each.note for each in notes if not each.failed],
        }
    )
