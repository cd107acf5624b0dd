"""Take a collection out: as a ZIP that imports again, as a spreadsheet, or as vectors."""

import csv
import hashlib
import io
import json
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np
from sqlalchemy import Connection, select
from typing_extensions import Buffer

from app.catalogue.access import find_collection
from app.catalogue.core import Catalogue
from app.catalogue.images import IMAGES
from app.catalogue.pages import Paging
from app.catalogue.spaces import answering, choose_space, descriptor_names, spaces_of
from app.catalogue.store.files import original_name
from app.catalogue.store.tables import Record, images, materials, vectors
from app.catalogue.store.vectors import read_space
from app.catalogue.transfer.manifest import (
    MANIFEST_FILE,
    SHEET_FILE,
    Manifest,
    ManifestImage,
    ManifestMaterial,
)
from app.errors import NotFoundError
from app.index.interface import Space
from app.spreadsheets import safe_cell

_PIECE = 1 << 20


def export_archive(catalogue: Catalogue, *, collection: str) -> Iterator[bytes]:
    """A ZIP of the originals with both manifests, made as it is read."""
    key, descriptors = _find(catalogue, collection)

    def pieces() -> Iterator[bytes]:
        pipe, written = _Pipe(), set()
        found: dict[int, ManifestMaterial] = {}
        with zipfile.ZipFile(pipe, "w") as archive:
            for row in _images(catalogue, key):
                if row.sha256 not in written:
                    if (original := _original(catalogue, row)) is None:
                        continue
                    archive.writestr(_path(row), original)
                    written.add(row.sha256)
                    yield pipe.drain()
                _enter(found, row)
            sheet = _sheet(list(found.values()))
            digest = hashlib.sha256(sheet).hexdigest()
            manifest = Manifest(descriptors=descriptors, sheet_sha256=digest, materials=list(found.values()))
            archive.writestr(MANIFEST_FILE, manifest.model_dump_json(indent=1), zipfile.ZIP_DEFLATED)
            archive.writestr(SHEET_FILE, sheet, zipfile.ZIP_DEFLATED)
        yield pipe.drain()

    return pieces()


def export_sheet(catalogue: Catalogue, *, collection: str) -> bytes:
    """The archive's CSV alone: a row for each image."""
    found: dict[int, ManifestMaterial] = {}
    for row in _images(catalogue, _find(catalogue, collection)[0]):
        _enter(found, row)
    return _sheet(list(found.values()))


def export_vectors(catalogue: Catalogue, *, collection: str, descriptors: Sequence[str]) -> Iterator[bytes]:
    """An `.npz` of `image_ids`, `materials`, and an N×size array for each named or ready descriptor."""
    file = tempfile.TemporaryFile(dir=catalogue.settings.data_dir)  # noqa: SIM115 (`_read_out` closes it)
    try:
        with catalogue.database.read() as connection, zipfile.ZipFile(file, "w") as archive:
            key = find_collection(connection, collection).key
            stored = spaces_of(connection, key)
            names = dict.fromkeys(descriptors or answering(stored))
            spaces = [read_space(connection, choose_space(stored, name).key) for name in names]
            own = select(images.c.id, materials.c.name).join(materials).where(images.c.collection_key == key)
            rows = connection.execute(own.order_by(images.c.key)).all()
            for column, name in enumerate(("image_ids", "materials")):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, np.array([row[column] for row in rows], str))
            for space in spaces:
                with archive.open(f"{space.descriptor.name}.npy", "w", force_zip64=True) as member:
                    _write_vectors(connection, key, space, len(rows), member)
    except BaseException:
        file.close()
        raise
    return _read_out(file)


def _write_vectors(connection: Connection, key: int, space: Space, count: int, file: IO[bytes]) -> None:
    size = space.descriptor.size
    np.lib.format.write_array_header_1_0(
        file, {"descr": "<f4", "fortran_order": False, "shape": (count, size)}
    )
    missing = np.full(size, np.nan, "<f4").tobytes()
    paired = images.outerjoin(
        vectors, (vectors.c.image_key == images.c.key) & (vectors.c.space_key == space.key)
    )
    wanted = (
        select(vectors.c.data)
        .select_from(paired)
        .where(images.c.collection_key == key)
        .order_by(images.c.key)
    )
    for blobs in connection.scalars(wanted.execution_options(yield_per=1000)).partitions():
        file.write(b"".join(blob[: len(missing)] if blob else missing for blob in blobs))


def _read_out(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(_PIECE), b"")


def _find(catalogue: Catalogue, collection: str) -> tuple[int, list[str]]:
    with catalogue.database.read() as connection:
        key = find_collection(connection, collection).key
        return key, descriptor_names(spaces_of(connection, key))


def _images(catalogue: Catalogue, key: int) -> Iterator[Record]:
    """A page at a time, so that a slow download holds no transaction open."""
    cursor = None
    while True:
        with catalogue.database.read() as connection:
            rows, cursor = Paging(cursor, 1000).rows(
                connection, IMAGES.where(images.c.collection_key == key), images.c.key
            )
        yield from rows
        if cursor is None:
            return


def _original(catalogue: Catalogue, row: Record) -> bytes | None:
    """None if the image was deleted a moment ago. A file that is lost breaks the export."""
    try:
        return catalogue.files.read(original_name(row.sha256))
    except NotFoundError:
        with catalogue.database.read() as connection:
            if connection.scalar(select(images.c.key).where(images.c.key == row.key)):
                raise
        return None


def _path(row: Record) -> str:
    return f"originals/{row.sha256}.{row.media_type.partition('/')[2]}"


def _enter(found: dict[int, ManifestMaterial], row: Record) -> None:
    if row.material_key not in found:
        found[row.material_key] = ManifestMaterial(name=row.material, metadata=row.metadata)
    found[row.material_key].images.append(
        ManifestImage(
            file=_path(row),
            region=row.region or None,
            filename=row.filename,
            role=row.role if row.role_chosen else None,
            mark=row.mark or None,
        )
    )


def _sheet(found: list[ManifestMaterial]) -> bytes:
    fields = list(dict.fromkeys(field for material in found for field in material.metadata))
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)  # So that no semicolon can begin a cell.
    pictures = [image for material in found for image in material.images]
    extras = [
        "region",
        *(name for name in ("role", "mark") if any(getattr(image, name) for image in pictures)),
    ]
    writer.writerow(["file", "material", *(f"image {name}" for name in extras), *map(safe_cell, fields)])
    for material in sorted(found, key=lambda material: material.name):
        cells = [_cell(material.metadata.get(field, "")) for field in fields]
        writer.writerows(
            [image.file, safe_cell(material.name), *(getattr(image, name) or "" for name in extras), *cells]
            for image in material.images
        )
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> str | int | float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    return safe_cell(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


class _Pipe(io.RawIOBase):
    """Takes what `zipfile` writes, and gives it up in pieces."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Buffer, /) -> int:
        self._pieces.append(bytes(data))
        return len(self._pieces[-1])

    def drain(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)
