"""Keep what an export makes on disk, so that its memory does not grow with the collection."""

import pickle
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Generic, TypeVar

_Item = TypeVar("_Item")
_PIECE = 1 << 20


def scratch_file(folder: Path) -> IO[bytes]:
    """A file that is deleted when it is closed. While it is small, it stays in memory."""
    return tempfile.SpooledTemporaryFile(_PIECE, dir=str(folder))


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    """A file's content from its start."""
    file.seek(0)
    return iter(lambda: file.read(_PIECE), b"")


class Spool(Generic[_Item]):
    """A list in a file: first appended to, then read through any number of times."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._length = file, 0

    def append(self, item: _Item) -> None:
        """Add an item at the end."""
        pickle.dump(item, self._file)
        self._length += 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[_Item]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._length))
