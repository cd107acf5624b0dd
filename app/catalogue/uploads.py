"""Store pictures, one or a batch at a time: describe, write the files, then commit the rows."""

import hashlib
import time
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import IO, Any

from sqlalchemy import Connection, bindparam, insert, select

from ..errors import NotFoundError, UnavailableError
from ..features.picture import read_whole
from ..imaging.region import Region
from ..index.spaces import spaces_of, usable, uses_network
from ..limits import MAX_NAME_CHARACTERS
from ..names import checked_name, printable
from ..schemas import Image, Metadata, Role
from ..storage import orphans
from ..storage.files import original_name, thumbnail_name
from ..storage.tables import LAST_POSITION, Record, held_files, images, materials
from . import backfill, corrections, lookups
from .core import Catalogue
from .images import IMAGES, present
from .indexing import Indexed, Surveyed, add_vectors, index_surface, survey_image
from .lookups import count, editing
from .materials import merge_material
from .thumbnails import stored_thumbnail

_SAME = IMAGES.where(
    materials.c.collection_key == bindparam("collection"),
    materials.c.name == bindparam("material"),
    images.c.sha256 == bindparam("sha256"),
    images.c.region == bindparam("region"),
)
_DIGESTS = images.c.sha256.in_(bindparam("digests", expanding=True))
_OWNED = select(images.c.sha256).where(_DIGESTS).distinct()
_HELD = select(held_files.c.sha256).where(held_files.c.name.in_(bindparam("names", expanding=True)))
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
    source: str | None = ""
    """See `images.source`."""
    position: int = LAST_POSITION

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


def add_image(
    catalogue: Catalogue, *, collection: str, file: IO[bytes], upload: Upload
) -> tuple[Image, bool]:
    """Store a picture, and say whether it was new. On return it is searchable and safe on disk."""
    key = lookups.collection_key(catalogue, collection)
    while True:
        with catalogue.workers.spare_core():
            prepared = prepare(catalogue, key, file, upload)
        with suppress(OvertakenError), storing(catalogue, key, [prepared]) as connection:
            material = merge_material(connection, key, prepared.upload.material, upload.metadata)
            is_new = bool(insert_images(connection, key, material, [prepared]))
            row = prepared.stored(connection, key)
            assert row is not None
            return present(row), is_new


def prepare(
    catalogue: Catalogue, collection_key: int, file: IO[bytes], upload: Upload, *, afresh: bool = False
) -> Prepared:
    """Check and describe a picture, unless the collection has it and `afresh` is false."""
    file.seek(0)
    data = file.read()
    upload = replace(upload, material=checked_name(upload.material))
    prepared = Prepared(upload, uuid.uuid4().hex, hashlib.sha256(data).hexdigest(), file)
    with catalogue.database.read() as connection:
        row = None if afresh else prepared.stored(connection, collection_key)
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
        "source": upload.source,
        "position": upload.position,
    }
    indexed = index_surface(survey, where, [] if upload.role == "display" else names)
    thumbnail = stored_thumbnail(read_whole(data, upload.region) if mark else survey.untrimmed)
    return replace(prepared, content=_Content(thumbnail, columns, indexed))


@contextmanager
def storing(catalogue: Catalogue, collection_key: int, batch: Sequence[Prepared]) -> Iterator[Connection]:
    """Write the files, and give a transaction that commits on exit. Damaged originals are repaired.

    Within it, pass each item to `insert_images` or to `discard`.
    """
    digests = [item.sha256 for item in batch]
    with orphans.writing(catalogue.database, [file for item in batch for file in _files(item)]) as declared:
        # An original that an image owns stays on disk, now that it is declared.
        with catalogue.database.read() as connection:
            require_mounted(catalogue, connection, digests)
            owned = set(connection.scalars(_OWNED, {"digests": digests}))
            owned |= set(connection.scalars(_HELD, {"names": [*map(original_name, digests)]}))
            repaired = connection.scalars(_AWAITING_REPAIR, {"digests": digests}).all()
        for item in batch:
            if item.sha256 not in owned or catalogue.files.fault_of(item.sha256):
                item.original.seek(0)
                catalogue.files.write(original_name(item.sha256), item.original)
            if item.content:
                catalogue.files.write(thumbnail_name(item.image_id), item.content.thumbnail, durable=False)
        with editing(catalogue, collection_key) as connection:
            orphans.adopt(connection, declared)
            yield connection
    for key in repaired:
        with suppress(NotFoundError), editing(catalogue, key) as connection:
            backfill.retry(connection, key, digests)
        catalogue.new_tasks.set()


def _files(item: Prepared) -> list[orphans.StoredFile]:
    """What storing an upload may write. One that the collection already held brings no thumbnail."""
    return orphans.files_of(item.image_id, item.sha256)[: 2 if item.content else 1]


def require_mounted(catalogue: Catalogue, connection: Connection, digests: Sequence[str]) -> None:
    """Refuse to write these originals into a folder where a volume should be mounted."""
    if (
        digests
        and catalogue.files.looks_unmounted
        and not connection.scalar(_OWNED, {"digests": digests})
        and connection.scalar(select(images.c.key).limit(1))
    ):
        raise UnavailableError(
            "The data folder's files/ is empty, though the catalogue has pictures. "
            "Mount it. If they are lost, upload one of them again first."
        )


def discard(connection: Connection, items: Sequence[Prepared]) -> None:
    """Release the files that `storing` wrote for uploads that become no image."""
    orphans.release(connection, [file for item in items for file in _files(item)])


def insert_images(
    connection: Connection, collection_key: int, material_key: int, items: Sequence[Prepared]
) -> list[str]:
    """Add uploads to the material that they name, and give the ids of those that were new."""
    spaces = usable(spaces_of(connection, collection_key))
    added: dict[str, tuple[Record, Indexed]] = {}
    known: list[Prepared] = []
    for item in items:
        if item.stored(connection, collection_key):
            known.append(item)
            continue
        content = item.content_for(spaces)
        identity = {"id": item.image_id, "sha256": item.sha256, "region": str(item.upload.region or "")}
        owners = {"collection_key": collection_key, "material_key": material_key, "created": time.time()}
        values = identity | owners | content.columns | content.indexed.columns
        added[item.image_id] = connection.execute(_INSERT, values).one(), content.indexed
    if added:
        add_vectors(connection, spaces, list(added.values()))
        count(connection, collection_key, images=len(added), revisions=1)
        backfill.settle_roles(connection, collection_key, [material_key])
    discard(connection, known)
    for item in known:
        if (row := item.stored(connection, collection_key)) and item.upload.corrects(row):
            content, role = (
                item.content_for(spaces),
                item.upload.role or (row.role if row.role_chosen else None),
            )
            corrections.apply(
                connection, spaces, row, content.indexed, role=role, mark=content.columns["mark"]
            )
    return list(added)
