"""Store pictures, one or a batch at a time: describe, write the files, then commit the rows."""

import hashlib
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import IO, Any

import numpy as np
from sqlalchemy import Connection, bindparam, insert, select

from app.arrays import Floats
from app.catalogue import access
from app.catalogue.access import count, editing, spaces_of
from app.catalogue.core import Catalogue
from app.catalogue.describing import read_for_describing
from app.catalogue.images import IMAGES, present
from app.catalogue.materials import merge_material
from app.catalogue.names import checked_name, printable
from app.catalogue.store import loose, vectors
from app.catalogue.store.tables import Record, images, materials
from app.errors import TooLargeError
from app.features import describe_many
from app.imaging.encode import to_jpeg
from app.imaging.region import Region
from app.index.interface import Rows
from app.limits import MOST_NAME_CHARACTERS
from app.schemas import Image, Metadata

_SAME = IMAGES.where(
    materials.c.collection_key == bindparam("collection"),
    materials.c.name == bindparam("material"),
    images.c.sha256 == bindparam("sha256"),
    images.c.region == bindparam("region"),
)
_OWNED = select(images.c.sha256).where(images.c.sha256.in_(bindparam("digests", expanding=True))).distinct()
_INSERT = insert(images).returning(images.c.key)


class OvertakenError(Exception):
    """The collection changed in a way that calls for preparing the pictures again."""


@dataclass(frozen=True)
class Upload:
    """What a user says about a picture."""

    material: str
    metadata: Metadata
    region: Region | None
    filename: str


@dataclass(frozen=True)
class _Content:
    original: bytes
    thumbnail: bytes
    columns: dict[str, Any]
    vectors: dict[str, Floats]


@dataclass(frozen=True)
class Prepared:
    """An upload with its slow work done. It has no content if the collection already held it."""

    upload: Upload
    image_id: str
    sha256: str
    content: _Content | None = None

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
    key = access.collection_key(catalogue, collection)
    while True:
        file.seek(0)
        prepared = catalogue.workers.run(lambda: prepare(catalogue, key, file.read(), upload))
        with suppress(OvertakenError), storing(catalogue, key, [prepared]) as batch:
            [outcome] = batch.outcomes
            if isinstance(outcome, TooLargeError):
                raise outcome
            row = prepared.stored(batch.connection, key)
            assert row is not None
            return present(row), outcome


def prepare(catalogue: Catalogue, collection_key: int, data: bytes, upload: Upload) -> Prepared:
    """Check and describe a picture, unless the collection has it."""
    upload = replace(upload, material=checked_name(upload.material))
    prepared = Prepared(upload, uuid.uuid4().hex, hashlib.sha256(data).hexdigest())
    with catalogue.database.read() as connection:
        if prepared.stored(connection, collection_key):
            return prepared
        names = list(spaces_of(connection, collection_key))
    picture = read_for_describing(data, upload.region)
    columns = {
        "filename": printable(upload.filename)[-MOST_NAME_CHARACTERS:],
        "media_type": picture.media_type,
        "width": picture.size[0],
        "height": picture.size[1],
    }
    described = describe_many(picture.pixels, names)
    return replace(prepared, content=_Content(data, to_jpeg(picture.pixels), columns, described))


@contextmanager
def storing(catalogue: Catalogue, collection_key: int, batch: Sequence[Prepared]) -> Iterator[Batch]:
    """Write the files, and add the rows in a transaction that commits on exit."""
    writes = [
        pair
        for item in batch
        if item.content
        for pair in zip(
            loose.files_of(item.image_id, item.sha256),
            (item.content.original, item.content.thumbnail),
            strict=True,
        )
    ]
    with loose.writing(catalogue.database, [file for file, _ in writes]) as declared:
        # An original that an image owns is safe on disk, and being declared keeps it there.
        with catalogue.database.read() as connection:
            kept = set(connection.scalars(_OWNED, {"digests": [item.sha256 for item in batch]}))
        for (name, sha256), data in writes:
            if sha256 not in kept:
                catalogue.files.write(name, data)
        with editing(catalogue, collection_key) as connection:
            loose.adopt(connection, declared)
            yield Batch(connection, _insert(connection, collection_key, batch))


def _insert(
    connection: Connection, collection_key: int, batch: Sequence[Prepared]
) -> list[bool | TooLargeError]:
    spaces = spaces_of(connection, collection_key)
    outcomes: list[bool | TooLargeError] = []
    added: list[tuple[int, int, dict[str, Floats]]] = []
    for item in batch:
        upload, content = item.upload, item.content
        try:
            material = merge_material(connection, collection_key, upload.material, upload.metadata)
        except TooLargeError as error:
            outcomes.append(error)
        else:
            outcomes.append(item.stored(connection, collection_key) is None)
        if outcomes[-1] is not True:
            loose.release(connection, loose.files_of(item.image_id, item.sha256) if content else [])
            continue
        if content is None or not spaces.keys() <= content.vectors.keys():
            raise OvertakenError
        identity = {"id": item.image_id, "sha256": item.sha256, "region": str(upload.region or "")}
        owners = {"collection_key": collection_key, "material_key": material, "created": time.time()}
        key = connection.execute(_INSERT, identity | owners | content.columns).scalar_one()
        added.append((key, material, content.vectors))
    if added:
        keys, owners_of, described = zip(*added, strict=True)
        for name, space in spaces.items():
            matrix = np.stack([each[name] for each in described])
            vectors.add(connection, space.key, Rows(np.array(keys), np.array(owners_of), matrix))
        count(connection, collection_key, images=len(added))
    return outcomes
