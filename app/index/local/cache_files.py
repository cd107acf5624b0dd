"""One space's folder of cached files. Nothing in it is trusted, and failing to write it is no error."""

import logging
import mmap
import os
import shutil
import struct
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from ...features import Descriptor
from .. import projection
from ..checksum import MODULUS, checksum
from ..interface import Rows
from ..packing import pack, packing_of
from .candidates import Candidates
from .table import Table

log = logging.getLogger(__name__)

_FOOTER = struct.Struct("<qq")
"""The file holds vectors, then images, then materials, then their count and the table's sequence."""
_UNFINISHED = ".part"
_SPARE_BYTES = 100_000_000
"""A cache leaves the last of the disk to the database."""


class CacheFiles:
    """The vectors as one mapped file, and a FAISS file for each projection that is searched."""

    def __init__(self, folder: Path, descriptor: Descriptor) -> None:
        self._folder = folder
        self._size, self._packing = descriptor.stored_size, packing_of(descriptor)
        self._row_bytes = self._size * self._packing.itemsize
        self._vectors = f"vectors.{self._packing.kind}{8 * self._packing.itemsize}"
        self._as_mapped: os.stat_result | None = None

    def was_touched(self) -> bool:
        """Whether something has written to the file of vectors since it was mapped."""
        try:
            then, now = self._as_mapped, self._as_mapped and (self._folder / self._vectors).stat()
        except OSError:
            return False  # What is mapped outlives its name.
        return bool(
            then
            and now
            and then.st_ino == now.st_ino
            and (then.st_size, then.st_mtime_ns) != (now.st_size, now.st_mtime_ns)
        )

    def read_table(self) -> Table | None:
        """The table as it was filed. Only its checksum can tell whether it is sound."""
        try:
            with (self._folder / self._vectors).open("rb") as file:
                return self._mapped(file)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, struct.error) as error:
            log.warning(
                "The cached vectors in %s cannot be read, and will be made again: %s", self._folder, error
            )
            return None

    def write_table(self, sequence: int, count: int, batches: Iterable[Rows]) -> Table | None:
        """File batches of about `count` rows, and map them unread. None if they could not be written."""
        images, materials, total = [np.empty(0, np.int64)], [], 0
        try:
            with self._replacing(self._vectors, count * self._row_bytes) as file:
                for rows in batches:
                    file.write(pack(rows.vectors, self._packing).data)
                    images.append(rows.images)
                    materials.append(rows.materials)
                    total += checksum(rows)
                file.write(np.concatenate(images + materials).data)
                file.write(_FOOTER.pack(sum(map(len, images)), sequence))
                file.flush()
                return self._mapped(file, total % MODULUS)
        except OSError as error:
            log.warning("Vectors cannot be cached in %s, so they stay in memory: %s", self._folder, error)
            return None

    def read_candidates(self, name: str, table: Table) -> Candidates | None:
        """The index that was filed for this table's base, if it is whole."""
        try:
            data = memoryview((self._folder / f"{name}.faiss").read_bytes())
        except OSError:
            return None
        if data[:4] != _seal(data[4:], name, table):  # FAISS may abort on what it cannot parse.
            log.warning("The %s index in %s is stale or damaged, and will be made again.", name, self._folder)
            return None
        try:
            return Candidates.from_bytes(name, data[4:])
        except RuntimeError as error:
            log.warning("This FAISS cannot read the %s index in %s: %s", name, self._folder, error)
            return None

    def write_candidates(self, candidates: Candidates, table: Table) -> None:
        """File the index of this table's base."""
        name, data = candidates.projection.name, candidates.to_bytes()
        try:
            with self._replacing(f"{name}.faiss", len(data)) as file:
                file.writelines([_seal(data, name, table), data])
        except OSError as error:
            log.warning("The %s index cannot be cached in %s: %s", name, self._folder, error)

    def delete(self) -> None:
        """Remove the files."""
        delete_folder(self._folder)

    def _mapped(self, file: IO[bytes], total: int | None = None) -> Table:
        self._as_mapped = os.fstat(file.fileno())
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        count, sequence = _FOOTER.unpack(data[-_FOOTER.size :])
        if len(data) != count * (self._row_bytes + 16) + _FOOTER.size:
            raise ValueError("the file has the wrong length")
        vectors = np.frombuffer(data, self._packing, count * self._size).reshape(count, self._size)
        images, materials = np.frombuffer(data, np.int64, 2 * count, vectors.nbytes).reshape(2, count)
        return Table.of(sequence, images, materials, vectors, total)

    @contextmanager
    def _replacing(self, name: str, length: int) -> Iterator[IO[bytes]]:
        """A file that takes this name when it is whole. Checksums, not fsync, guard against a power cut."""
        self._folder.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(self._folder).free < length + _SPARE_BYTES:
            raise OSError("the disk is nearly full")
        descriptor, path = tempfile.mkstemp(_UNFINISHED, dir=self._folder)
        try:
            with os.fdopen(descriptor, "w+b") as file:
                yield file
            Path(path).replace(self._folder / name)
        finally:
            Path(path).unlink(missing_ok=True)


def delete_folder(folder: Path) -> None:
    """Remove a space's files, if it has any. What is mapped stays readable."""
    shutil.rmtree(folder, ignore_errors=True)


def clear_unfinished(folder: Path) -> None:
    """Delete what a killed server was writing in any space's folder."""
    for path in folder.glob(f"*/*{_UNFINISHED}"):
        path.unlink()


def _seal(data: bytes | memoryview, name: str, table: Table) -> bytes:
    """A CRC of an index and of what it was made from: which rows, in which order, by which method."""
    source = f"{projection.VERSION} {name} {table.base_checksum}".encode()
    return zlib.crc32(data, zlib.crc32(table.images[: len(table.base)].data, zlib.crc32(source))).to_bytes(4)
