"""Locks on a data folder, between processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import ConflictError


def deletion_lock(data_dir: Path) -> FileLock:
    """While this is held, no other holder deletes a stored file."""
    return FileLock(data_dir / "deletion.lock")


@contextmanager
def sole_use(data_dir: Path) -> Iterator[None]:
    """Refuse to go on if a server has this SQLite folder, and keep any other out."""
    try:
        held = FileLock(data_dir / "server.lock", thread_local=False).acquire(blocking=False)
    except Timeout:
        raise ConflictError(
            f"Another texturefind is using {data_dir}. Stop it, or choose another --data-dir."
        ) from None
    with held:
        yield
