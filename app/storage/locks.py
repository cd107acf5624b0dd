"""Locks on a data folder, between processes and between threads."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from ..errors import ConflictError


@contextmanager
def _locked(path: Path, *, wait: bool) -> Iterator[bool]:
    """Gives whether the lock is held. The file is opened only to read, so a read-only one serves too."""
    file = os.open(path, os.O_RDONLY | os.O_CREAT, 0o666)
    try:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            is_held = True
        except BlockingIOError:
            is_held = False
        yield is_held
    finally:
        os.close(file)


def deletion_lock(data_dir: Path, *, wait: bool = True) -> AbstractContextManager[bool]:
    """While this is held, no other holder deletes a stored file. Gives whether it is held."""
    return _locked(data_dir / "deletion.lock", wait=wait)


@contextmanager
def sole_use(data_dir: Path) -> Iterator[None]:
    """Refuse to go on if a server has this SQLite folder, and keep any other out."""
    with _locked(data_dir / "server.lock", wait=False) as is_held:
        if not is_held:
            raise ConflictError(
                f"Another texturefind is using {data_dir}. Stop it, or choose another --data-dir."
            )
        yield
