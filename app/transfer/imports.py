"""An import from start to finish: receive a source, plan it, take its pictures, and queue its steps."""

import hashlib
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from sqlalchemy import Connection, delete, insert, select, update

from ..catalogue import jobs
from ..catalogue.core import Catalogue
from ..catalogue.descriptors import set_descriptors
from ..catalogue.lookups import collection_by_key, collection_key, editing, find_collection
from ..catalogue.uploads import require_mounted
from ..errors import ConflictError, InvalidRequestError, NotFoundError
from ..features import why_unavailable
from ..features.picture import read_whole
from ..imaging.encode import to_jpeg
from ..jobs import journal, queue
from ..names import printable
from ..schemas import Job, Plan
from ..storage import orphans, tables
from ..storage.files import archive_name, original_name
from ..storage.tables import UNFINISHED, Record, collections, held_files, plans
from .batches import batches
from .inventory import Choices, Inventory
from .planning import Planned, make_plan, missing_digests
from .receiving import Received, archived_file
from .steps import PICTURES_A_STEP

_PLAN_SECONDS = 86_400
_STEPS_A_TASK = 100
_planning = threading.Lock()
"""The largest sheet takes much memory, so one is planned at a time."""


def import_now(catalogue: Catalogue, *, collection: str, received: Received, choices: Choices) -> Job:
    """Plan an import and start it."""
    key, job_id = collection_key(catalogue, collection), uuid.uuid4().hex
    with _planning:
        planned, missing = _plan(catalogue, key, received.sheet, received.inventory, choices)
        _require_startable(planned, missing)
        with _keeping_archive(catalogue, key, job_id, received.archive) as connection:
            _queue(connection, key, job_id, planned, choices)
    return _started(catalogue, job_id)


def create_plan(
    catalogue: Catalogue, *, collection: str, received: Received, choices: Choices, shown: int
) -> Plan:
    """Say what an import would do, and keep its source for a day."""
    key, plan_id = collection_key(catalogue, collection), uuid.uuid4().hex
    with _planning:
        planned, missing = _plan(catalogue, key, received.sheet, received.inventory, choices)
        values = _state(planned, choices) | {
            "sheet": received.sheet,
            "listing": received.inventory.model_dump_json().encode(),
        }
        with _keeping_archive(catalogue, key, plan_id, received.archive) as connection:
            connection.execute(insert(plans).values(id=plan_id, collection_key=key), values)
        return _present(plan_id, planned, missing, shown)


def update_plan(
    catalogue: Catalogue,
    *,
    collection: str,
    plan_id: str,
    inventory: Inventory | None,
    choices: Choices,
    shown: int,
) -> Plan:
    """Plan the same source again with other choices, or with the digests of its downloads."""
    row = _find(catalogue, collection, plan_id)
    with _planning:
        listing = row.listing if inventory is None else inventory.model_dump_json().encode()
        planned, missing = _plan(
            catalogue, row.collection_key, row.sheet, Inventory.model_validate_json(listing), choices
        )
        with editing(catalogue, row.collection_key) as connection:
            connection.execute(
                update(plans).where(plans.c.key == row.key), _state(planned, choices) | {"listing": listing}
            )
        return _present(row.id, planned, missing, shown)


def send_pictures(catalogue: Catalogue, *, collection: str, plan_id: str, files: Sequence[IO[bytes]]) -> None:
    """Keep pictures that a plan is `missing`, until its job has ended."""
    row = _find(catalogue, collection, plan_id, with_source=False)
    contents = {hashlib.sha256(file.read()).hexdigest(): file for file in files}
    with catalogue.database.read() as connection:
        require_mounted(catalogue, connection, list(contents))
    stored = [orphans.original_file(digest) for digest in contents]
    with orphans.writing(catalogue.database, stored) as declared:
        for digest, file in contents.items():
            file.seek(0)
            catalogue.files.write(original_name(digest), file)
        with editing(catalogue, row.collection_key) as connection:
            if not connection.execute(
                update(plans).where(plans.c.key == row.key).values(touched=time.time())
            ).rowcount:
                raise _no_plan()
            orphans.adopt(connection, declared)
            orphans.hold(connection, row.id, row.collection_key, stored)


def read_thumbnail(catalogue: Catalogue, *, collection: str, plan_id: str, place: int) -> bytes:
    """A small JPEG of a file in a plan's ZIP."""
    row = _find(catalogue, collection, plan_id, with_source=False)
    with catalogue.database.read() as connection:
        if not connection.scalar(select(held_files.c.key).filter_by(name=archive_name(row.id))):
            raise NotFoundError("The plan has no ZIP.")
    with catalogue.workers.spare_core():
        return to_jpeg(read_whole(archived_file(catalogue, row.id, place)))


def start_plan(catalogue: Catalogue, *, collection: str, plan_id: str) -> Job:
    """Start a plan, if it would still do just what was shown. Starting it again gives the same job."""
    with catalogue.database.read() as connection:
        own = tables.jobs.c.collection_key == find_collection(connection, collection).key
        if connection.scalar(select(tables.jobs.c.key).where(own, tables.jobs.c.id == printable(plan_id))):
            return jobs.get_job(catalogue, job_id=plan_id)
    row = _find(catalogue, collection, plan_id)
    choices = Choices(**row.options)
    with _planning:
        planned, missing = _plan(
            catalogue, row.collection_key, row.sheet, Inventory.model_validate_json(row.listing), choices
        )
        if planned.digest() != row.digest:
            raise ConflictError("The catalogue has changed since this was planned. Plan the import again.")
        _require_startable(planned, missing)
        with editing(catalogue, row.collection_key) as connection:
            if not connection.execute(delete(plans).where(plans.c.key == row.key)).rowcount:
                raise _no_plan()
            _queue(connection, row.collection_key, row.id, planned, choices)
    return _started(catalogue, row.id)


def discard_plan(catalogue: Catalogue, *, collection: str, plan_id: str) -> None:
    """Forget a plan, with the files that were sent for it."""
    row = _find(catalogue, collection, plan_id, with_source=False)
    with editing(catalogue, row.collection_key) as connection:
        _discard(connection, row.id)
    catalogue.sweep()


def expire(catalogue: Catalogue) -> None:
    """Forget the plans that nobody started, and how to undo old imports."""
    with catalogue.database.read() as connection:
        stale = connection.execute(
            select(plans.c.id, plans.c.collection_key).where(plans.c.touched < time.time() - _PLAN_SECONDS)
        ).all()
        old = connection.execute(
            select(tables.jobs.c.key, tables.jobs.c.collection_key).where(journal.expired())
        ).all()
    for plan_id, key in stale:
        with editing(catalogue, key) as connection:
            _discard(connection, plan_id)
    for job_key, key in old:
        with editing(catalogue, key) as connection:
            journal.forget(connection, tables.jobs.c.key == job_key)


def _discard(connection: Connection, plan_id: str) -> None:
    if connection.execute(delete(plans).where(plans.c.id == plan_id)).rowcount:
        orphans.let_go(connection, held_files.c.holder == plan_id)


def _find(catalogue: Catalogue, collection: str, plan_id: str, *, with_source: bool = True) -> Record:
    wanted = select(plans) if with_source else select(plans.c.key, plans.c.id, plans.c.collection_key)
    with catalogue.database.read() as connection:
        own = plans.c.collection_key == find_collection(connection, collection).key
        if row := connection.execute(wanted.where(own, plans.c.id == printable(plan_id))).first():
            return row
    raise _no_plan()


def _no_plan() -> NotFoundError:
    return NotFoundError("There is no such plan. It has been started or discarded, or is over a day old.")


def _state(planned: Planned, choices: Choices) -> dict[str, object]:
    return {"options": choices.model_dump(), "digest": planned.digest(), "touched": time.time()}


def _plan(
    catalogue: Catalogue, key: int, sheet: bytes | None, inventory: Inventory, choices: Choices
) -> tuple[Planned, list[str]]:
    with catalogue.database.read() as connection:
        planned = make_plan(connection, collection_by_key(connection, key), sheet, inventory, choices)
        missing = missing_digests(connection, key, planned.steps)
    source = planned.source
    if reason := next(filter(None, map(why_unavailable, source.descriptors or ())), None):
        source.notes.warn(
            "descriptors", "model_unavailable", f"The export's descriptors are not restored. {reason}"
        )
        source.descriptors = None
    return planned, missing


def _present(plan_id: str, planned: Planned, missing: list[str], shown: int) -> Plan:
    source, (summary, changes) = planned.source, planned.changes()
    loose = all("/" not in picture.label for product in source.products for picture in product.pictures)
    return Plan(
        id=plan_id,
        layout=source.layout,
        columns=source.columns,
        summary=summary,
        changes=changes[:shown],
        failures=source.notes.failures,
        warnings=source.notes.warnings,
        refusal=source.refusal,
        too_many_removals=planned.too_many_removals,
        may_be_one_material=source.layout == "folders" and loose and len(source.products) > 1,
        downloads=source.downloads,
        missing=missing,
    )


def _require_startable(planned: Planned, missing: list[str]) -> None:
    if planned.source.refusal:
        raise InvalidRequestError(planned.source.refusal)
    if missing:
        raise ConflictError(
            f"{len(missing):,} pictures have not been sent, or changed meanwhile. Import again."
        )


@contextmanager
def _keeping_archive(
    catalogue: Catalogue, key: int, holder: str, archive: IO[bytes] | None
) -> Iterator[Connection]:
    """Store the ZIP, if there is one, and give the transaction that records what needs it."""
    files: list[orphans.StoredFile] = [(archive_name(holder), None)] if archive else []
    with orphans.writing(catalogue.database, files) as declared:
        if archive:
            archive.seek(0)
            catalogue.files.write(archive_name(holder), archive)
        with editing(catalogue, key) as connection:
            orphans.adopt(connection, declared)
            orphans.hold(connection, holder, key, files)
            yield connection


def _queue(connection: Connection, key: int, job_id: str, planned: Planned, choices: Choices) -> None:
    source, collection = planned.source, collection_by_key(connection, key)
    running = select(tables.jobs.c.key).filter_by(collection_key=key, kind="import").where(UNFINISHED)
    if (choices.sync or choices.undo) and connection.scalar(running):
        raise ConflictError("Another import of this collection is running. Wait for it to end, or cancel it.")
    if source.descriptors and collection.follows_defaults and not collection.image_count:
        connection.execute(update(collections).where(collections.c.key == key).values(follows_defaults=False))
        set_descriptors(connection, key, list(dict.fromkeys(source.descriptors)))
    steps = [part for step in planned.steps for part in step.split()]
    pictures = [picture for step in steps for picture in step.add]
    # A picture that moves must outlive the step that takes it from its old material.
    orphans.hold(
        connection,
        job_id,
        key,
        {orphans.original_file(each.sha256) for each in pictures if each.place is None},
    )
    chunks = batches(steps, lambda step: len(step.add), most_items=_STEPS_A_TASK, most_size=PICTURES_A_STEP)
    queue.create(
        connection,
        job_id=job_id,
        kind="import",
        collection_key=key,
        chunks=([step.to_json() for step in chunk] for chunk in chunks),
        files=sum(step.files for step in steps),
        unchanged=max(0, sum(len(product.pictures) for product in source.products) - len(pictures)),
        failures=source.notes.failures,
        warnings=source.notes.warnings,
        summary=planned.changes()[0],
    )


def _started(catalogue: Catalogue, job_id: str) -> Job:
    catalogue.new_tasks.set()
    return jobs.get_job(catalogue, job_id=job_id)
