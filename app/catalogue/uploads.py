"""Store pictures, one or a batch at a time: describe, write the files, then commit the rows."""

import hashlib
import time
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import IO, Any

from sqlalchemy import Connection, bindparam, insert, select

from ..errors import NotFoundError, TooLargeError, UnavailableError
from ..features.picture import read_whole
from ..imaging.region import Region
from ..index.spaces import spaces_of, usable, uses_network
from ..limits import MAX_NAME_CHARACTERS
from ..names import checked_name, printable
from ..schemas import Image, Metadata, Role
from ..storage import orphans
from ..storage.files import original_name, thumbnail_name
from ..storage.tables import Record, images, materials
from . import backfill, corrections, lookups, originals
from .core import Catalogue
from .images import IMAGES, present
from .indexing import Indexed, Surveyed, add_vectors, index_surface, survey_image
from .lookups import count, editing
from .materials import merge_material

_SAME = IMAGES.where(
    materials.c.collection_key == bindparam("collection"),
    materials.c.name == bindparam("material"),
    images.c.sha256 == bindparam("sha256"),
    images.c.region == bindparam("region"),
)
_DIGESTS = images.c.sha256.in_(bindparam("digests", expanding=True))
_OWNED = select(images.c.sha256).where(_DIGESTS).distinct()
_AWAITING_REPAIR = select(images.c.collection_key).where(_DIGESTS, images.c.fault_code != "").distinct()
_INSERT = insert(images).returning(images.c.key, images.c.material_key)


class OvertakenError(Exception):
    """The collection changed in a way that calls for preparing the pictures again."""


@dataclass(frozen=True)
class Upload:
    """What a user says about a picture."""

    material: str
    metadata: Metadata
    region: Region | None
    filename: str
    role: Role | None = None
    mark: str = ""

    def corrects(self, row: Record) -> bool:
        """Whether it gives the stored image of the same picture a role or a mark that it lacks."""
        role = row.role if row.role_chosen else None
        return self.role not in (None, role) or self.mark not in ("", row.mark)


@dataclass(frozen=True)
class _Content:
    thumbnail: bytes
    columns: dict[str, Any]
    indexed: Indexed


@dataclass(frozen=True)
class Prepared:
    """An upload with its slow work done. It has no content if the collection already held it."""

    upload: Upload
    image_id: str
    sha256: str
    original: IO[bytes]
    content: _Content | None = None

    def content_for(self, spaces: Collection[str]) -> _Content:
        """The content, if it is what a collection with these spaces needs."""
        if self.content is None or self.content.indexed.columns["surveyed"] != Surveyed.wanted(spaces):
            raise OvertakenError
        if self.upload.role != "display" and not self.content.indexed.vectors.keys() >= set(spaces):
            raise OvertakenError
        return self.content

    def stored(self, connection: Connection, collection_key: int) -> Record | None:
        """The image with the same bytes, material and region."""
        identity = {
            "material": self.upload.material,
            "sha256": self.sha256,
            "region": str(self.upload.region or ""),
        }
        return connection.execute(_SAME, {"collection": collection_key, **identity}).first()


@dataclass(frozen=True)
class Batch:
    """The open transaction of `storing`, and for each upload whether it was new, or why it was refused."""

    connection: Connection
    outcomes: list[bool | TooLargeError]


def add_image(
    catalogue: Catalogue, *, collection: str, file: IO[bytes], upload: Upload
) -> tuple[Image, bool]:
    """Store a picture, and say whether it was new. On return it is searchable and safe on disk."""
    key = lookups.collection_key(catalogue, collection)
    while True:
        with catalogue.workers.spare_core():
            prepared = prepare(catalogue, key, file, upload)
        with suppress(OvertakenError), storing(catalogue, key, [prepared]) as batch:
            [outcome] = batch.outcomes
            if isinstance(outcome, TooLargeError):
                raise outcome
            row = prepared.stored(batch.connection, key)
            assert row is not None
            return present(row), outcome


def prepare(catalogue: Catalogue, collection_key: int, file: IO[bytes], upload: Upload) -> Prepared:
    """Check and describe a picture, unless the collection has it."""
    file.seek(0)
    data = file.read()
    upload = replace(upload, material=checked_name(upload.material))
    prepared = Prepared(upload, uuid.uuid4().hex, hashlib.sha256(data).hexdigest(), file)
    with catalogue.database.read() as connection:
        row = prepared.stored(connection, collection_key)
        names = list(usable(spaces_of(connection, collection_key)))
    if row and not upload.corrects(row):
        return prepared
    mark, region = upload.mark or (row.mark if row else ""), str(upload.region or "")
    survey, where = survey_image(data, region, mark, network=uses_network(names))
    columns = {
        "filename": printable(upload.filename)[-MAX_NAME_CHARACTERS:],
        "media_type": survey.photo.media_type,
        "role": upload.role or "surface",
        "role_chosen": upload.role is not None,
        "mark": mark,
    }
    indexed = index_surface(survey, where, [] if upload.role == "display" else names)
    thumbnail = originals.stored_thumbnail(read_whole(data, upload.region) if mark else survey.untrimmed)
    return replace(prepared, content=_Content(thumbnail, columns, indexed))


@contextmanager
def storing(catalogue: Catalogue, collection_key: int, batch: Sequence[Prepared]) -> Iterator[Batch]:
    """Write the files, and add the rows in a transaction that commits on exit.

    Damaged originals are repaired.
    """
    digests = [item.sha256 for item in batch]
    with orphans.writing(catalogue.database, [file for item in batch for file in _files(item)]) as declared:
        # An original that an image owns stays on disk, now that it is declared.
        with catalogue.database.read() as connection:
            owned = set(connection.scalars(_OWNED, {"digests": digests}))
            repaired = connection.scalars(_AWAITING_REPAIR, {"digests": digests}).all()
            if (
                batch
                and not owned
                and catalogue.files.looks_unmounted
                and connection.scalar(select(images.c.key).limit(1))
            ):
                raise UnavailableError(
                    "The data folder's files/ is empty, though the catalogue has pictures. "
                    "Mount it. If they are lost, upload one of them again first."
                )
        for item in batch:
            if item.sha256 not in owned or catalogue.files.fault_of(item.sha256):
                item.original.seek(0)
                catalogue.files.write(original_name(item.sha256), item.original)
            if item.content:
                catalogue.files.write(thumbnail_name(item.image_id), item.content.thumbnail, durable=False)
        with editing(catalogue, collection_key) as connection:
            orphans.adopt(connection, declared)
            yield Batch(connection, _insert(connection, collection_key, batch))
    for key in repaired:
        with suppress(NotFoundError), editing(catalogue, key) as connection:
            backfill.retry(connection, key, digests)
        catalogue.new_tasks.set()


def _files(item: Prepared) -> list[orphans.StoredFile]:
    """What storing an upload may write. One that the collection already held brings no thumbnail."""
    return orphans.files_of(item.image_id, item.sha256)[: 2 if item.content else 1]


def _insert(
    connection: Connection, collection_key: int, batch: Sequence[Prepared]
) -> list[bool | TooLargeError]:
    spaces = usable(spaces_of(connection, collection_key))
    outcomes: list[bool | TooLargeError] = []
    added: list[tuple[Record, Indexed]] = []
    corrected: list[Prepared] = []
    for item in batch:
        upload = item.upload
        try:
            material = merge_material(connection, collection_key, upload.material, upload.metadata)
        except TooLargeError as error:
            outcomes.append(error)
        else:
            row = item.stored(connection, collection_key)
            outcomes.append(row is None)
            if row and upload.corrects(row):
                corrected.append(item)
        if outcomes[-1] is not True:
            orphans.release(connection, _files(item))
            continue
        content = item.content_for(spaces)
        identity = {"id": item.image_id, "sha256": item.sha256, "region": str(upload.region or "")}
        owners = {"collection_key": collection_key, "material_key": material, "created": time.time()}
        values = identity | owners | content.columns | content.indexed.columns
        added.append((connection.execute(_INSERT, values).one(), content.indexed))
    if added:
        add_vectors(connection, spaces, added)
        count(connection, collection_key, images=len(added))
        backfill.settle_roles(connection, collection_key, (row.material_key for row, _ in added))
    for item in corrected:
        row, content = item.stored(connection, collection_key), item.content_for(spaces)
        assert row is not None
        role = item.upload.role or (row.role if row.role_chosen else None)
        corrections.apply(connection, spaces, row, content.indexed, role=role, mark=content.columns["mark"])
    return outcomes
