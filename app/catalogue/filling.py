"""Fill in a new descriptor, or a new version of one, from the stored originals."""

import uuid
from collections.abc import Callable
from contextlib import AbstractContextManager

import numpy as np
from sqlalchemy import Connection, select, update

from app.arrays import Floats
from app.catalogue import jobs
from app.catalogue.access import editing, spaces_of
from app.catalogue.core import Catalogue
from app.catalogue.describing import read_for_describing
from app.catalogue.store import tables, vectors
from app.catalogue.store.files import original_name
from app.catalogue.store.tables import images, spaces
from app.errors import TexturefindError, UnavailableError
from app.features import describe_many
from app.imaging.region import Region
from app.index.interface import Rows
from app.schemas import Failure

_IMAGES_A_TASK = 16


def schedule(connection: Connection, collection_key: int, *, restart: bool) -> None:
    """See that one job fills every descriptor that is not ready. `restart` when there is a new one."""
    own = tables.jobs.c.collection_key == collection_key, tables.jobs.c.kind == "fill", jobs.UNFINISHED
    running = connection.scalar(select(tables.jobs.c.key).where(*own))
    needed = not all(space.ready for space in spaces_of(connection, collection_key).values())
    if running and needed and not restart:
        return
    if running:
        jobs.end(connection, running, "cancelled")
    if not needed:
        return
    keys = connection.scalars(select(images.c.key).where(images.c.collection_key == collection_key))
    if shares := [list(share) for share in keys.partitions(_IMAGES_A_TASK)]:
        jobs.create(
            connection, job_id=uuid.uuid4().hex, kind="fill", collection_key=collection_key, shares=shares
        )
    else:
        _mark_ready(connection, collection_key)


def run_task(catalogue: Catalogue, task: jobs.Task, turn: Callable[[], AbstractContextManager[None]]) -> None:
    """Describe a share of the images, each within a `turn`."""
    with catalogue.database.read() as connection:
        wanted = {
            name: row.key for name, row in spaces_of(connection, task.collection_key).items() if not row.ready
        }
        rows = connection.execute(select(images).where(images.c.key.in_(task.items))).all()
        stored = select(tables.vectors.c.image_key, tables.vectors.c.space_key)
        done = {
            tuple(row) for row in connection.execute(stored.where(tables.vectors.c.image_key.in_(task.items)))
        }
    described: dict[int, dict[str, Floats]] = {}
    failures = {}
    for row in rows:
        if not (names := [name for name, space in wanted.items() if (row.key, space) not in done]):
            continue
        try:
            with turn():
                original = catalogue.files.read(original_name(row.sha256))
                picture = read_for_describing(original, Region.parse(row.region) if row.region else None)
                described[row.key] = describe_many(picture.pixels, names)
        except UnavailableError:
            raise
        except TexturefindError as error:
            failures[row.key] = Failure.of(row.filename, error)

    with editing(catalogue, task.collection_key) as connection:
        # Images and descriptors may have been deleted meanwhile.
        live = select(images.c.key, images.c.material_key).where(images.c.key.in_(task.items))
        material_of = {row.key: row.material_key for row in connection.execute(live)}
        failed = [failure for key, failure in failures.items() if key in material_of]
        last = jobs.finish_task(connection, task, added=len(described), failures=failed)
        for name, space in spaces_of(connection, task.collection_key).items():
            if keys := [key for key in material_of if name in described.get(key, ())]:
                matrix = np.stack([described[key][name] for key in keys])
                owners = np.array([material_of[key] for key in keys])
                vectors.add(connection, space.key, Rows(np.array(keys), owners, matrix))
        if last:
            _mark_ready(connection, task.collection_key)


def _mark_ready(connection: Connection, collection_key: int) -> None:
    connection.execute(update(spaces).where(spaces.c.collection_key == collection_key).values(ready=True))
