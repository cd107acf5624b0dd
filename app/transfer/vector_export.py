"""A collection's vectors as a NumPy `.npz` file."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import IO, Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, select

from ..catalogue.core import Catalogue
from ..catalogue.lookups import find_collection
from ..index.interface import Space
from ..index.spaces import answering, choose_space, spaces_of
from ..index.vectors import read_space
from ..storage.tables import images, materials, vectors
from .spools import pieces_of, scratch_file

_BATCH = 1000


def export_vectors(catalogue: Catalogue, *, collection: str, descriptors: Sequence[str]) -> Iterator[bytes]:
    """An `.npz` of `image_ids`, `materials`, and an N×size array for each named or ready descriptor."""
    with ExitStack() as stack:
        file = stack.enter_context(scratch_file(catalogue.settings.data_dir))
        with catalogue.database.read() as connection, zipfile.ZipFile(file, "w") as archive:
            row = find_collection(connection, collection)
            stored = spaces_of(connection, row.key)
            names = dict.fromkeys(descriptors or answering(stored))
            for space in [read_space(connection, choose_space(stored, name).key) for name in names]:
                with archive.open(f"{space.descriptor.name}.npy", "w", force_zip64=True) as member:
                    _write_header(member, "<f4", row.image_count, space.descriptor.size)
                    _write_vectors(connection, row.key, space, member)
            for name, column in ("image_ids", images.c.id), ("materials", materials.c.name):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    _write_texts(connection, row.key, row.image_count, column, member)
        file.flush()
        stack.pop_all()
    return _read_out(file)


def _write_header(file: IO[bytes], kind: str, *shape: int) -> None:
    np.lib.format.write_array_header_1_0(file, {"descr": kind, "fortran_order": False, "shape": shape})


def _write_texts(
    connection: Connection, key: int, count: int, column: ColumnElement[Any], file: IO[bytes]
) -> None:
    texts = select(column).select_from(images.join(materials)).where(images.c.collection_key == key)
    kind = f"<U{connection.scalar(texts.with_only_columns(func.max(func.length(column)))) or 1}"
    _write_header(file, kind, count)
    for batch in connection.scalars(
        texts.order_by(images.c.key).execution_options(yield_per=_BATCH)
    ).partitions():
        file.write(np.array(batch, kind).tobytes())


def _write_vectors(connection: Connection, key: int, space: Space, file: IO[bytes]) -> None:
    missing = np.full(space.descriptor.size, np.nan, "<f4").tobytes()
    paired = images.outerjoin(
        vectors, (vectors.c.image_key == images.c.key) & (vectors.c.space_key == space.key)
    )
    wanted = (
        select(vectors.c.data)
        .select_from(paired)
        .where(images.c.collection_key == key)
        .order_by(images.c.key)
    )
    for blobs in connection.scalars(wanted.execution_options(yield_per=_BATCH)).partitions():
        file.write(b"".join(blob[: len(missing)] if blob else missing for blob in blobs))


def _read_out(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from pieces_of(file)
