"""Read a user's ZIP within limits."""

import io
import zipfile
import zlib
from typing import IO

from app.errors import InvalidRequestError, NotAPictureError, TooLargeError
from app.limits import MOST_ZIP_FILES

_MOST_DIRECTORY_BYTES = 400 * MOST_ZIP_FILES
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, OverflowError, ValueError)
_ENCRYPTED = 0x1


def _too_many() -> TooLargeError:
    return TooLargeError(f"The ZIP has more than {MOST_ZIP_FILES:,} files. Split it, or import the folder.")


class _Guarded(io.BufferedIOBase):
    """`zipfile` reads the whole directory in one call, so refusing that call bounds the memory it takes."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self._file.seek(offset, whence)

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MOST_DIRECTORY_BYTES:
            raise _too_many()
        return self._file.read(-1 if size is None else size)


def open_archive(file: IO[bytes]) -> zipfile.ZipFile:
    """Read a ZIP's directory. Several threads may then read its files."""
    try:
        try:  # macOS writes UTF-8 names without saying so; Windows writes the format's own code page.
            archive = zipfile.ZipFile(_Guarded(file), metadata_encoding="utf-8")
        except UnicodeDecodeError:
            archive = zipfile.ZipFile(_Guarded(file))
    except _DAMAGE as error:
        raise InvalidRequestError(
            "The file is not a ZIP, or it is cut short. Zip the folder again."
        ) from error
    if len(archive.filelist) > MOST_ZIP_FILES:
        raise _too_many()
    return archive


def read_member(archive: zipfile.ZipFile, place: int, most_bytes: int) -> bytes:
    """The file at this place in the directory. Nothing past its declared size is unpacked."""
    member = archive.filelist[place]
    if member.file_size > most_bytes:
        raise TooLargeError(f"The file is over the limit of {most_bytes // 10**6} MB. Send a smaller copy.")
    if member.flag_bits & _ENCRYPTED or member.compress_type not in (
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    ):
        raise InvalidRequestError(
            "The file is encrypted or unusually packed. Zip it with no password, as Deflate."
        )
    try:
        with archive.open(member) as content:
            return b"".join(iter(lambda: content.read(1 << 22), b""))
    except _DAMAGE as error:
        raise NotAPictureError(
            f"The file is damaged inside the ZIP ({error}). Zip the folder again."
        ) from error
