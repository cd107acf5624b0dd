"""Originals, thumbnails and ZIPs awaiting import, in the data folder or an S3 store."""

import errno
import hashlib
import io
import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store
from typing_extensions import Buffer

from ..errors import DamagedError, UnavailableError, of_disk

if TYPE_CHECKING:
    from obstore.store import ObjectStore

FILES_FOLDER = "files"
_READ_AHEAD = 1 << 20


def original_name(sha256: str) -> str:
    """Where the original with this content is kept."""
    return f"originals/{sha256[:2]}/{sha256}"


def thumbnail_name(image_id: str) -> str:
    """Where an image's thumbnail is kept."""
    return f"thumbnails/{image_id[:2]}/{image_id}.jpg"


def archive_name(job_id: str) -> str:
    """Where an import's ZIP is kept until the job ends."""
    return f"imports/{job_id}.zip"


def search_photo_name(search_id: str) -> str:
    """Where a search's photo is kept, if the owner has turned that on."""
    return f"searches/{search_id[:2]}/{search_id}.jpg"


class Files:
    """Whole files by name. A file appears complete or not at all.

    Reading one that is missing, or that a local disk will not give, raises `DamagedError`.
    """

    def __init__(self, data_dir: Path, url: str | None = None) -> None:
        self._store: ObjectStore
        with _translated():
            if url:  # By default obstore retries for three minutes, while the request waits.
                self._store = S3Store.from_url(url, retry_config={"max_retries": 3})
            else:
                self._store = LocalStore(data_dir / FILES_FOLDER, mkdir=True)
        self._folder = self._store.prefix if isinstance(self._store, LocalStore) else None
        if url:
            try:
                self._store.list_with_delimiter()
            except (OSError, BaseError) as error:
                raise UnavailableError(
                    f"The bucket of {url} cannot be listed. Check that it exists, and the AWS_* variables."
                ) from error

    @property
    def looks_unmounted(self) -> bool:
        """Whether this is a folder in which no original has ever been stored."""
        return bool(self._folder and not (self._folder / "originals").exists())

    def write(self, name: str, content: bytes | IO[bytes], *, durable: bool = True) -> None:
        """Store a file, in place of any with that name. Unless `durable`, a power cut may lose it."""
        with _translated():
            self._store.put(name, content, max_concurrency=2)
            if (
                self._folder and durable
            ):  # obstore renames the finished file into place, but does not flush it.
                for part in (Path(name), *Path(name).parents):
                    flush(self._folder / part)

    def read(self, name: str) -> bytes:
        """A file's content."""
        with self._reading(name):
            return self._store.get(name).bytes().to_bytes()

    def stream(self, name: str) -> Iterator[bytes]:
        """A file's content in pieces."""
        with self._reading(name):
            yield from map(bytes, self._store.get(name).stream(_READ_AHEAD))

    def open(self, name: str) -> IO[bytes]:
        """A seekable view of a file, which fetches only what is read."""
        with self._reading(name):
            size = self._store.head(name)["size"]
        return io.BufferedReader(_Ranges(self._store, name, size), _READ_AHEAD // 4)

    def checked(self, sha256: str) -> Iterator[bytes]:
        """An original in pieces. If it is not what was stored, `DamagedError` follows the last."""
        digest = hashlib.sha256()
        for piece in self.stream(original_name(sha256)):
            digest.update(piece)
            yield piece
        if digest.hexdigest() != sha256:
            raise DamagedError(f"The file {original_name(sha256)} is damaged.")

    def fault_of(self, sha256: str) -> str | None:
        """A sentence on what is wrong with an original, if anything is."""
        try:
            deque(self.checked(sha256), maxlen=0)
        except DamagedError as error:
            return str(error)
        return None

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, NotADirectoryError) as error:
            raise DamagedError(f"The file {name} is missing.") from error
        except (OSError, BaseError) as error:
            if self._folder:
                raise DamagedError(
                    f"The file {name} cannot be read. Check its disk and its owner."
                ) from error
            raise of_disk(error, "pictures") from error

    def delete(self, names: Sequence[str]) -> None:
        """Remove those of these files that exist."""
        for name in names:
            with _translated(), suppress(FileNotFoundError):
                self._store.delete(name)
            if self._folder:  # What a killed write left under obstore's staging name.
                (self._folder / f"{name}#1").unlink(missing_ok=True)

    def names(self) -> Iterator[str]:
        """Every stored file."""
        with _translated():
            for batch in self._store.list(chunk_size=1000):
                yield from (entry["path"] for entry in batch)


class _Ranges(io.RawIOBase):
    def __init__(self, store: "ObjectStore", name: str, size: int) -> None:
        self._store, self._name, self._size, self._position = store, name, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "Before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Buffer, /) -> int:
        view = memoryview(buffer)
        length = max(0, min(len(view), self._size - self._position))
        if length:
            with _translated():
                view[:length] = self._store.get_range(self._name, start=self._position, length=length)
        self._position += length
        return length


def flush(path: Path) -> None:
    """Force a file, or a folder's list of names, onto the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (OSError, BaseError) as error:
        raise of_disk(error, "pictures") from error
