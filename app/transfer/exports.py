"""Take a collection out as it is at one moment: as a ZIP that imports again, or as a spreadsheet."""

import csv
import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby
from typing import IO, Any, NamedTuple

from sqlalchemy import Connection, func, select
from typing_extensions import Buffer

from ..catalogue import originals
from ..catalogue.core import Catalogue
from ..catalogue.images import IMAGES
from ..catalogue.lookups import collection_by_key, find_collection
from ..errors import DamagedError
from ..index.spaces import descriptor_names, spaces_of
from ..schemas import Metadata
from ..spreadsheets import safe_cell
from ..storage.tables import Record, images, materials
from .manifest import MANIFEST_FILE, SHEET_FILE, Manifest
from .sheets.columns import RESERVED
from .sheets.exported import exported_cell
from .spools import Spool, pieces_of, scratch_file

_BATCH = 500
_PIECE = 1 << 16


class _Material(NamedTuple):
    """As a `ManifestMaterial`, but quick to spool."""

    name: str
    key: str | None
    metadata: Metadata
    images: list[dict[str, Any]]


@dataclass
class _Snapshot:
    """A collection's rows, read in one transaction so that a slow download holds none open."""

    key: int
    descriptors: list[str]
    materials: Spool[_Material]
    originals: Spool[tuple[str, str]]
    """Each digest once, with its media type."""
    scratch: Callable[[], IO[bytes]]


def export_archive(catalogue: Catalogue, *, collection: str) -> Iterator[bytes]:
    """A ZIP of the originals with both manifests, made as it is read.

    An image that is deleted meanwhile may be left out. Any other loss breaks the download.
    """
    with catalogue.database.read() as connection:
        own = images.c.collection_key == find_collection(connection, collection).key
        suspects = connection.execute(
            select(images).where(own, images.c.fault_code == DamagedError.code)
        ).all()
    for image in suspects:
        originals.stream(catalogue, image)  # This raises if it is still damaged.
    return _exported(catalogue, collection, lambda snapshot: _archive(catalogue, snapshot))


def export_sheet(catalogue: Catalogue, *, collection: str) -> Iterator[bytes]:
    """The archive's CSV alone: a row for each image."""
    return _exported(catalogue, collection, lambda snapshot: _sheet(lambda: iter(snapshot.materials)))


def _exported(
    catalogue: Catalogue, collection: str, write: Callable[[_Snapshot], Iterator[bytes]]
) -> Iterator[bytes]:
    """What `write` makes of a snapshot. That is taken at once, while the reply can still be an error."""

    def pieces() -> Iterator[bytes]:
        with ExitStack() as stack:
            with catalogue.database.read() as connection:
                key = find_collection(connection, collection).key
                snapshot = _snapshot(
                    connection, key, lambda: stack.enter_context(scratch_file(catalogue.settings.data_dir))
                )
            yield b""
            yield from write(snapshot)

    next(content := pieces())
    return content


def _snapshot(connection: Connection, key: int, scratch: Callable[[], IO[bytes]]) -> _Snapshot:
    snapshot = _Snapshot(
        key, descriptor_names(spaces_of(connection, key)), Spool(scratch()), Spool(scratch()), scratch
    )
    rows = IMAGES.add_columns(materials.c.shop_key).where(materials.c.collection_key == key)
    rows = rows.order_by(materials.c.sort_key, images.c.position, images.c.key)
    for name, group in groupby(
        connection.execute(rows.execution_options(yield_per=_BATCH)), lambda row: row.material
    ):
        shop_key, metadata, entries = None, {}, []
        for row in group:
            shop_key, metadata = row.shop_key, row.metadata
            entries.append(_entry(row))
        snapshot.materials.append(_Material(name, shop_key, metadata, entries))
    files = (
        select(images.c.sha256, func.min(images.c.media_type))
        .filter_by(collection_key=key)
        .group_by(images.c.sha256)
    )
    for sha256, media_type in connection.execute(files.execution_options(yield_per=_BATCH)):
        snapshot.originals.append((sha256, media_type))
    return snapshot


def _entry(row: Record) -> dict[str, Any]:
    chosen = {"region": row.region, "role": row.role_chosen and row.role, "mark": row.mark}
    given = {name: value for name, value in chosen.items() if value}
    return {"file": _path(row.sha256, row.media_type), "filename": row.filename, "source": row.source} | given


def _path(sha256: str, media_type: str) -> str:
    return f"originals/{sha256}.{media_type.partition('/')[2]}"


def _archive(catalogue: Catalogue, snapshot: _Snapshot) -> Iterator[bytes]:
    pipe, deleted = _Pipe(), set()

    def remaining() -> Iterator[_Material]:
        for material in snapshot.materials:
            if kept := [image for image in material.images if image["file"] not in deleted]:
                yield material._replace(images=kept)

    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.filelist = Spool(snapshot.scratch())  # type: ignore[assignment]
        for sha256, media_type in snapshot.originals:
            if (original := _original(catalogue, snapshot, sha256)) is None:
                deleted.add(_path(sha256, media_type))
                continue
            archive.writestr(_path(sha256, media_type), original, zipfile.ZIP_STORED)
            archive.NameToInfo.clear()
            if pipe.file.tell() > _PIECE:
                yield from pipe.drain()
        yield from pipe.drain()
        pipe.file = snapshot.scratch()
        digest = hashlib.sha256()
        with archive.open(SHEET_FILE, "w", force_zip64=True) as member:
            for piece in _sheet(remaining):
                digest.update(piece)
                member.write(piece)
        with archive.open(MANIFEST_FILE, "w", force_zip64=True) as member:
            heading = Manifest(
                descriptors=snapshot.descriptors, sheet_sha256=digest.hexdigest(), materials=[]
            )
            member.write(heading.model_dump_json().removesuffix("]}").encode())
            for number, material in enumerate(remaining()):
                member.write(
                    f"{',' * bool(number)}\n{json.dumps(material._asdict(), ensure_ascii=False)}".encode()
                )
            member.write(b"]}\n")
    yield from pipe.drain()


def _original(catalogue: Catalogue, snapshot: _Snapshot, sha256: str) -> bytes | None:
    """None if its images have been deleted. If the whole collection has, or the file is lost, this raises."""
    try:
        return b"".join(catalogue.files.checked(sha256))
    except DamagedError:
        with catalogue.database.read() as connection:
            collection_by_key(connection, snapshot.key)
            image = connection.execute(
                select(images).filter_by(sha256=sha256, collection_key=snapshot.key)
            ).first()
        return originals.read(catalogue, image) if image else None


def _sheet(found: Callable[[], Iterable[_Material]]) -> Iterator[bytes]:
    fields: dict[str, Any] = {}
    given = {"region"}
    for material in found():
        fields |= material.metadata
        given.update(*material.images, ["key"] if material.key else [])
    extras = [name for name in ("region", "role", "mark") if name in given]
    text = io.StringIO()
    text.write("\ufeff")
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)  # So that no semicolon can begin a cell.
    keyed = "key" in given
    headings = [f"'{name}" if name.lstrip("'") in {*RESERVED, ""} else safe_cell(name) for name in fields]
    writer.writerow(
        ["file", "material", *["material key"] * keyed, *(f"image {name}" for name in extras), *headings]
    )
    for number, material in enumerate(found(), 1):
        names = [safe_cell(material.name), *[safe_cell(material.key or "")] * keyed]
        cells = [
            exported_cell(material.metadata[field]) if field in material.metadata else "" for field in fields
        ]
        writer.writerows(
            [image["file"], *names, *(image.get(name, "") for name in extras), *cells]
            for image in material.images
        )
        if number % _BATCH == 0:
            yield text.getvalue().encode()
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode()


class _Pipe(io.RawIOBase):
    """Takes what `zipfile` writes, and gives it up in pieces.

    Pictures stay in memory; the ZIP's end need not.
    """

    def __init__(self) -> None:
        self.file: IO[bytes] = io.BytesIO()

    def write(self, data: Buffer, /) -> int:
        return self.file.write(data)

    def drain(self) -> Iterator[bytes]:
        yield from pieces_of(self.file)
        self.file = io.BytesIO()
