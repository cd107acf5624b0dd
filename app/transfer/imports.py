"""Import a ZIP as a job."""

import io
import threading
import uuid
import zipfile
from contextlib import suppress
from typing import IO, NamedTuple

from cachetools import LRUCache, cached
from sqlalchemy import Connection, select

from ..catalogue import jobs
from ..catalogue.core import Catalogue
from ..catalogue.lookups import collection_key, editing
from ..catalogue.materials import find_material, set_metadata
from ..catalogue.uploads import OvertakenError, Upload, prepare, storing
from ..errors import (
    InvalidRequestError,
    NotFoundError,
    TexturefindError,
    TooLargeError,
    UnavailableError,
)
from ..imaging.region import Region
from ..jobs import queue
from ..limits import MAX_MANIFEST_BYTES, MAX_ZIP_EXPANSION, MAX_ZIP_FILES
from ..schemas import Failure, Job, Metadata, Role
from ..storage import orphans
from ..storage.files import archive_name
from ..storage.tables import job_metadata
from .archive import member_names, open_archive, read_member
from .batches import batches
from .listing import Listing
from .plan import Plan, make_plan

_FILES_A_TASK = 16
_BYTES_A_TASK = 32_000_000
_planning = threading.Lock()
"""The largest manifest takes much memory, so one is read at a time."""


class _Item(NamedTuple):
    """Stored in `tasks.items` as a JSON list. With no `place` in the ZIP, it only brings metadata."""

    path: str
    material: str
    metadata: Metadata
    """Besides what `job_metadata` has for the material."""
    place: int | None = None
    region: str | None = None
    filename: str | None = None
    role: Role | None = None
    mark: str | None = None


def start_import(
    catalogue: Catalogue,
    *,
    collection: str,
    file: IO[bytes],
    name: str,
    sheet: IO[bytes] | None,
    encoding: str | None,
) -> Job:
    """Check a ZIP and its manifest, store it, and queue its pictures."""
    key, job_id = collection_key(catalogue, collection), uuid.uuid4().hex
    with _planning:
        plan, sizes = _plan(catalogue, file, name, sheet, encoding)
    items = [
        _Item(
            entry.file.path,
            entry.material,
            {},
            entry.file.place,
            entry.region,
            entry.filename,
            entry.role,
            entry.mark,
        )
        for entry in plan.entries
    ]
    items += [_Item(material, material, {}) for material in plan.metadata_alone()]
    if not items and not plan.failures:
        raise InvalidRequestError("The ZIP holds no pictures. Zip a folder that has some.")
    chunks = batches(
        items,
        lambda item: 0 if item.place is None else sizes[item.place],
        most_items=_FILES_A_TASK,
        most_bytes=_BYTES_A_TASK,
    )
    with orphans.writing(catalogue.database, [(archive_name(job_id), None)]) as declared:
        file.seek(0)
        catalogue.files.write(archive_name(job_id), file)
        with editing(catalogue, key) as connection:
            orphans.adopt(connection, declared)
            queue.create(
                connection,
                job_id=job_id,
                kind="import",
                collection_key=key,
                chunks=chunks,
                failures=plan.failures,
                warnings=plan.warnings,
                metadata=plan.metadata,
            )
    catalogue.new_tasks.set()
    return jobs.get_job(catalogue, job_id=job_id)


def _plan(
    catalogue: Catalogue, file: IO[bytes], name: str, sheet: IO[bytes] | None, encoding: str | None
) -> tuple[Plan, list[int]]:
    archive = open_archive(file)
    sizes = [member.file_size for member in archive.filelist]
    most_mb = catalogue.settings.most_zip_mb * MAX_ZIP_EXPANSION
    if sum(sizes) > most_mb * 10**6:
        raise TooLargeError(f"The ZIP unpacks to more than the limit of {most_mb:,} MB. Split it.")
    sheet_data = sheet.read(MAX_MANIFEST_BYTES + 1) if sheet else None
    if sheet_data and len(sheet_data) > MAX_MANIFEST_BYTES:
        raise TooLargeError(f"The manifest is over the limit of {MAX_MANIFEST_BYTES // 10**6} MB. Split it.")
    listing = Listing(member_names(archive, encoding), name)
    return make_plan(
        listing, lambda listed: read_member(archive, listed.place, MAX_MANIFEST_BYTES), sheet_data
    ), sizes


class Importer:
    """Runs import tasks, keeping the latest ZIPs' directories in memory."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        directories: LRUCache[object, zipfile.ZipFile] = LRUCache(
            2 * MAX_ZIP_FILES, lambda archive: len(archive.filelist) + 1000
        )
        self._archive = cached(directories, lock=threading.Lock())(self._open)

    def _open(self, job_id: str) -> zipfile.ZipFile:
        return open_archive(self._catalogue.files.open(archive_name(job_id)))

    def rest(self) -> None:
        """Free the directories."""
        self._archive.cache_clear()

    def run_task(self, task: queue.Task, heartbeat: queue.Heartbeat) -> None:
        """Describe a chunk of the ZIP, each picture within a `heartbeat`, and store it in one transaction."""
        while True:
            with suppress(OvertakenError):
                return self._attempt(task, heartbeat)

    def _attempt(self, task: queue.Task, heartbeat: queue.Heartbeat) -> None:
        catalogue, archive = self._catalogue, self._archive(task.job_id)
        items = [_Item(*stored) for stored in task.items]
        with catalogue.database.read() as connection:
            own = select(job_metadata.c.material, job_metadata.c.metadata).filter_by(job_key=task.job_key)
            shared = dict(
                connection.execute(
                    own.where(job_metadata.c.material.in_({item.material for item in items}))
                ).all()
            )
        items = [item._replace(metadata=shared.get(item.material, {}) | item.metadata) for item in items]
        prepared, paths, failures = [], [], []
        for item in items:
            if item.place is None:
                continue
            region = Region.parse(item.region) if item.region else None
            filename = item.filename or item.path.rpartition("/")[2]
            upload = Upload(item.material, item.metadata, region, filename, item.role, item.mark or "")
            try:
                with heartbeat():
                    data = read_member(archive, item.place, catalogue.settings.most_upload_mb * 10**6)
                    prepared.append(prepare(catalogue, task.collection_key, io.BytesIO(data), upload))
                paths.append(item.path)
            except UnavailableError:
                raise
            except TexturefindError as error:
                failures.append(Failure.of(item.path, error))

        with storing(catalogue, task.collection_key, prepared) as batch:
            outcomes = zip(paths, batch.outcomes, strict=True)
            failures += [
                Failure.of(path, outcome) for path, outcome in outcomes if not isinstance(outcome, bool)
            ]
            failures += _merge_metadata(
                batch.connection, task.collection_key, [item for item in items if item.place is None]
            )
            queue.finish_task(batch.connection, task, added=batch.outcomes.count(True), failures=failures)


def _merge_metadata(connection: Connection, collection_key: int, items: list[_Item]) -> list[Failure]:
    failures = []
    for item in items:
        try:
            material = find_material(connection, collection_key, item.material)
            set_metadata(connection, material, material.metadata | item.metadata)
        except (NotFoundError, TooLargeError) as error:
            failures.append(Failure.of(item.path, error))
    return failures
