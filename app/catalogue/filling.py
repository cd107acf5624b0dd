"""Describe stored originals in the background: for a new descriptor or version, or to find their surfaces."""

import uuid
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from sqlalchemy import Connection, delete, select, update

from app.catalogue import jobs, roles
from app.catalogue.access import editing
from app.catalogue.core import Catalogue
from app.catalogue.indexing import Indexed, Surveyed, index_surface, replace_vectors, survey_image
from app.catalogue.spaces import STAND_IN_SIGN, spaces_of, uses_network
from app.catalogue.store import tables
from app.catalogue.store.files import original_name
from app.catalogue.store.tables import Record, images, spaces
from app.errors import TexturefindError, UnavailableError
from app.schemas import Failure

_IMAGES_A_TASK = 16


def schedule(connection: Connection, collection_key: int, *, restart: bool) -> None:
    """See that one job describes whatever is due. `restart` when more has become due since it began."""
    own = tables.jobs.c.collection_key == collection_key, tables.jobs.c.kind == "fill", jobs.UNFINISHED
    running = connection.scalar(select(tables.jobs.c.key).where(*own))
    stored = spaces_of(connection, collection_key)
    due = select(images.c.key).where(images.c.collection_key == collection_key)
    if all(space.ready for space in stored.values()):
        due = due.where(images.c.surveyed.in_(set(Surveyed) - {Surveyed.wanted(stored)}))
    if running and not restart and connection.scalar(due.limit(1)):
        return
    if running:
        jobs.end(connection, running, "cancelled")
    if shares := [list(share) for share in connection.scalars(due).partitions(_IMAGES_A_TASK)]:
        jobs.create(
            connection, job_id=uuid.uuid4().hex, kind="fill", collection_key=collection_key, shares=shares
        )
    else:
        _mark_ready(connection, collection_key)


def settle_roles(connection: Connection, collection_key: int, material_keys: Iterable[int]) -> None:
    """After a change to these materials' images: settle their roles, and queue the vectors that calls for."""
    if roles.settle(connection, collection_key, material_keys):
        schedule(connection, collection_key, restart=True)


def run_task(catalogue: Catalogue, task: jobs.Task, turn: Callable[[], AbstractContextManager[None]]) -> None:
    """Describe a share of the images, each within a `turn`."""
    chosen = select(images).where(images.c.key.in_(task.items))
    with catalogue.database.read() as connection:
        stored = spaces_of(connection, task.collection_key)
        rows = connection.execute(chosen).all()
        pairs = select(tables.vectors.c.image_key, tables.vectors.c.space_key)
        done = {
            tuple(row) for row in connection.execute(pairs.where(tables.vectors.c.image_key.in_(task.items)))
        }
    described: dict[int, tuple[Record, Indexed]] = {}
    failures = {}
    for row in rows:
        outdated = row.surveyed != Surveyed.wanted(stored)
        names = [name for name, space in stored.items() if outdated or (row.key, space.key) not in done]
        names = names if row.role == "surface" else []
        if not names and not outdated:
            continue
        try:
            with turn():
                original = catalogue.files.read(original_name(row.sha256))
                survey, mark = survey_image(original, row.region, row.mark, network=uses_network(stored))
                described[row.key] = row, index_surface(survey, mark, names)
        except UnavailableError:
            raise
        except TexturefindError as error:
            failures[row.key] = Failure.of(row.filename, error)

    with editing(catalogue, task.collection_key) as connection:
        # Images and descriptors may have been deleted or corrected meanwhile.
        live = {row.key: (row.role, row.mark) for row in connection.execute(chosen)}
        found = [
            (row, indexed) for row, indexed in described.values() if live.get(row.key) == (row.role, row.mark)
        ]
        failed = [failure for key, failure in failures.items() if key in live]
        last = jobs.finish_task(connection, task, added=len(described), failures=failed)
        replace_vectors(connection, spaces_of(connection, task.collection_key), found)
        if last:
            _mark_ready(connection, task.collection_key)
        settle_roles(connection, task.collection_key, (row.material_key for row, _ in found))
    if last:
        catalogue.drop_unused_indexes()


def _mark_ready(connection: Connection, collection_key: int) -> None:
    own = spaces.c.collection_key == collection_key
    connection.execute(delete(spaces).where(own, spaces.c.descriptor.contains(STAND_IN_SIGN)))
    connection.execute(update(spaces).where(own).values(ready=True))
