"""Follow and cancel a collection's jobs."""

from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from ..errors import ConflictError, NotFoundError
from ..jobs.queue import end
from ..names import printable
from ..schemas import Job, Page
from ..storage.tables import UNFINISHED, Record, collections, job_notes, jobs
from .core import Catalogue
from .lookups import editing, find_collection
from .pages import Paging

_JOBS = select(jobs, collections.c.name.label("collection")).join(collections).where(~collections.c.deleted)


def get_job(catalogue: Catalogue, *, job_id: str, only: Sequence[str] = ()) -> Job:
    """A job's progress, with every failure and warning so far. `only` limits the collections."""
    with catalogue.database.read() as connection:
        row = _find(connection, job_id, only)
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


def cancel_job(catalogue: Catalogue, *, job_id: str, only: Sequence[str] = ()) -> Job:
    """Stop an import. What it has stored stays."""
    with catalogue.database.read() as connection:
        row = _find(connection, job_id, only)
    if row.kind == "fill":
        raise ConflictError("A fill cannot be cancelled. Remove the descriptor from the collection instead.")
    with editing(catalogue, row.collection_key) as connection:
        end(connection, row.key, "cancelled")
    catalogue.sweep()
    return get_job(catalogue, job_id=job_id)


def _find(connection: Connection, job_id: str, only: Sequence[str]) -> Record:
    row = connection.execute(_JOBS.where(jobs.c.id == printable(job_id))).first()
    if row is None or (only and row.collection not in only):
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
