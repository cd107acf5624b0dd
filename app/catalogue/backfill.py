"""Describe stored originals in the background: for a new descriptor, version or fit, or a new survey."""

import uuid
from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, Select, delete, exists, func, or_, select, update

from ..errors import DamagedError, TexturefindError, UnavailableError
from ..features.registry import BUILT_IN
from ..index.spaces import (
    MODEL_FREE,
    STAND_IN_SIGN,
    answering,
    descriptor_name,
    descriptor_of,
    spaces_of,
    usable,
    uses_network,
)
from ..jobs import queue
from ..schemas import Failure
from ..storage import tables
from ..storage.tables import Record, collections, images, spaces
from . import originals, roles
from .core import Catalogue
from .indexing import Indexed, Surveyed, index_surface, replace_vectors, survey_image
from .lookups import collection_by_key, editing

_IMAGES_A_TASK = 16
_TOLERATED_SHARE = 0.01
"""A descriptor becomes ready without one unreadable picture, or this share of them.

More may be a lost mount.
"""
_PROBES = 3
_IS_SOUND = func.length(images.c.fault_code) == 0
"""Written so that SQLite does not choose the index of faults, which would lead it past every image."""


def schedule(connection: Connection, collection_key: int, *, restart: bool) -> None:
    """See that one job describes whatever is due. `restart` when more has become due since it began."""
    own = tables.jobs.c.collection_key == collection_key, tables.jobs.c.kind == "fill", tables.UNFINISHED
    running = connection.scalar(select(tables.jobs.c.key).where(*own))
    due = _due(collection_key, spaces_of(connection, collection_key))
    if running and not restart and connection.scalar(due.limit(1)):
        return
    if running:
        queue.end(connection, running, "cancelled")
    if chunks := [list(chunk) for chunk in connection.scalars(due).partitions(_IMAGES_A_TASK)]:
        queue.create(
            connection,
            job_id=uuid.uuid4().hex,
            kind="fill",
            collection_key=collection_key,
            chunks=chunks,
            files=sum(map(len, chunks)),
        )
    else:
        _mark_ready(connection, collection_key)


def settle_roles(connection: Connection, collection_key: int, material_keys: Iterable[int]) -> None:
    """After a change to these materials' images: settle their roles, and queue the vectors that calls for."""
    if roles.settle(connection, collection_key, material_keys):
        schedule(connection, collection_key, restart=True)


def retry(connection: Connection, collection_key: int, digests: Iterable[str] | None = None) -> None:
    """Forget the faults of a collection's images, or of those with these originals, and redo them."""
    faulty = update(images).where(images.c.collection_key == collection_key, images.c.fault_code > "")
    faulty = faulty if digests is None else faulty.where(images.c.sha256.in_(digests))
    if connection.execute(faulty.values(surveyed=Surveyed.NOT_YET, **originals.fault_columns(None))).rowcount:
        schedule(connection, collection_key, restart=True)


def retry_recovered(catalogue: Catalogue) -> bool:
    """`retry` wherever a sample of the unreadable originals has come back.

    Says whether any was unreadable.
    """
    lost = select(images.c.sha256).where(images.c.fault_code == DamagedError.code)
    with catalogue.database.read() as connection:
        samples = {
            key: connection.scalars(
                lost.where(images.c.collection_key == key).order_by(func.random()).limit(_PROBES)
            ).all()
            for key in connection.scalars(select(collections.c.key).where(~collections.c.deleted)).all()
        }
    for key, digests in samples.items():
        if not all(map(catalogue.files.fault_of, digests)):
            with editing(catalogue, key) as connection:
                retry(connection, key)
    return any(samples.values())


def resume_all(catalogue: Catalogue) -> None:
    """Start again where a collection's last fill failed, or another server left images to describe."""
    with catalogue.database.read() as connection:
        keys = connection.scalars(select(collections.c.key).where(~collections.c.deleted)).all()
        keys = [key for key in keys if connection.scalar(_due(key, spaces_of(connection, key)).limit(1))]
    for key in keys:
        with editing(catalogue, key) as connection:
            schedule(connection, key, restart=False)


def run_task(catalogue: Catalogue, task: queue.Task, heartbeat: queue.Heartbeat) -> None:
    """Describe a chunk of the images, each within a `heartbeat`."""
    chosen = select(images).where(images.c.key.in_(task.items))
    with catalogue.database.read() as connection:
        stored = spaces_of(connection, task.collection_key)
        rows = connection.execute(chosen).all()
        pairs = select(tables.vectors.c.image_key, tables.vectors.c.space_key)
        done = {
            tuple(row) for row in connection.execute(pairs.where(tables.vectors.c.image_key.in_(task.items)))
        }
    described: list[tuple[Record, Indexed]] = []
    faults: list[tuple[Record, TexturefindError]] = []
    for row in rows:
        outdated = row.surveyed in Surveyed.outdated(stored)
        names = [
            name for name, space in _targets(stored).items() if outdated or (row.key, space.key) not in done
        ]
        names = names if row.role == "surface" else []
        if not names and not outdated and row.palette is not None:
            continue
        try:
            with heartbeat():
                original = b"".join(catalogue.files.checked(row.sha256))
                survey, mark = survey_image(
                    original, row.region, row.mark, network=uses_network(usable(stored))
                )
                described.append((row, index_surface(survey, mark, names)))
        except UnavailableError:
            raise
        except TexturefindError as error:
            faults.append((row, originals.named(row, error) if isinstance(error, DamagedError) else error))

    with editing(catalogue, task.collection_key) as connection:
        # Images and descriptors may have been deleted or corrected meanwhile.
        live = {row.key: (row.role, row.mark) for row in connection.execute(chosen)}
        found = [(row, indexed) for row, indexed in described if live.get(row.key) == (row.role, row.mark)]
        failures = [Failure.of(row.filename, error) for row, error in faults if row.key in live]
        last = queue.finish_task(
            connection, task, files=len(task.items), added=len(described), failures=failures
        )
        replace_vectors(connection, spaces_of(connection, task.collection_key), found)
        for row, fault in faults:
            values = {"surveyed": Surveyed.NOT_YET} | originals.fault_columns(fault)
            connection.execute(update(images).where(images.c.key == row.key).values(values))
        if last and (reason := _mark_ready(connection, task.collection_key)):
            this = update(tables.jobs).where(tables.jobs.c.key == task.job_key)
            connection.execute(this.values(state="failed", error=reason))
        settle_roles(connection, task.collection_key, (row.material_key for row, _ in found))
    if last:
        catalogue.drop_unused_indexes()


def _targets(stored: Mapping[str, Record]) -> dict[str, Record]:
    """The spaces to fill now: all that can be, but the quick one first while nothing can answer a search."""
    quick = {space: row for space, row in stored.items() if descriptor_name(space) == MODEL_FREE}
    return quick if quick and not answering(stored) and uses_network(stored) else usable(stored)


def _due(collection_key: int, stored: Mapping[str, Record]) -> Select[int]:
    lacking = (
        (images.c.role == "surface")
        & ~exists().where(tables.vectors.c.image_key == images.c.key, tables.vectors.c.space_key == space.key)
        for name, space in _targets(stored).items()
        if not space.ready
        or descriptor_name(name) not in BUILT_IN  # A plugin or a download may have been missing for a while.
        or descriptor_of(name).download
    )
    wanting = or_(images.c.surveyed.in_(Surveyed.outdated(stored)), images.c.palette.is_(None), *lacking)
    return select(images.c.key).where(images.c.collection_key == collection_key, wanting, _IS_SOUND)


def _mark_ready(connection: Connection, collection_key: int) -> str | None:
    """Let the spaces that have been filled answer searches, or say why they may not."""
    stored, total = (
        spaces_of(connection, collection_key),
        collection_by_key(connection, collection_key).image_count,
    )
    targets, faults = _targets(stored), originals.count_faults(connection, collection_key)
    waiting = [space.key for space in targets.values() if not space.ready]
    if waiting and faults > min(max(1, _TOLERATED_SHARE * total), max(0, total - 1)):
        return (
            f"{faults} of {total} pictures cannot be read. "
            "The fill goes on by itself when their files are back, "
            "or when they have been uploaded again or deleted."
        )
    connection.execute(update(spaces).where(spaces.c.key.in_(waiting)).values(ready=True))
    if len(targets) == len(stored):
        own = spaces.c.collection_key == collection_key
        connection.execute(delete(spaces).where(own, spaces.c.descriptor.contains(STAND_IN_SIGN)))
    elif len(targets) < len(usable(stored)):
        schedule(connection, collection_key, restart=False)
    return None
