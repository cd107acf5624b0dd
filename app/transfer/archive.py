"""Read a user's ZIP within limits."""

import hashlib
import io
import struct
import zipfile
import zlib
from typing import IO

from ..errors import InvalidRequestError, NotAPictureError, TexturefindError, TooLargeError
from ..limits import MAX_ZIP_FILES
from ..schemas import Failure
from .inventory import Entry
from .listing import Listed, decoded_name

_MAX_DIRECTORY_BYTES = 400 * MAX_ZIP_FILES
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, OverflowError, ValueError)
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH = 0x7075


def _too_many() -> TooLargeError:
    return TooLargeError(f"The ZIP has more than {MAX_ZIP_FILES:,} files. Split it, or import the folder.")


class _Guarded(io.BufferedIOBase):
    """`zipfile` reads the whole directory in one call, so refusing that call bounds the memory it takes."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self._file.seek(offset, whence)

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MAX_DIRECTORY_BYTES:
            raise _too_many()
        return self._file.read(-1 if size is None else size)


def open_archive(file: IO[bytes]) -> zipfile.ZipFile:
    """Read a ZIP's directory. Several threads may then read its files."""
    try:
        archive = zipfile.ZipFile(_Guarded(file))
    except _DAMAGE as error:
        raise InvalidRequestError(
            "The file is not a ZIP, or it is cut short. Zip the folder again."
        ) from error
    if len(archive.filelist) > MAX_ZIP_FILES:
        raise _too_many()
    if any(member.flag_bits & _ENCRYPTED for member in archive.filelist):
        raise InvalidRequestError("The ZIP has a password. Unpack it, and import the folder.")
    if any(member.compress_type not in _METHODS and not member.is_dir() for member in archive.filelist):
        raise InvalidRequestError(
            "The ZIP is packed by a rare method, such as the Deflate64 that Windows uses past 2 GB. "
            "Unpack it, and import the folder."
        )
    return archive


def member_names(archive: zipfile.ZipFile, encoding: str | None) -> list[str]:
    """Each file's path. `encoding` is the code page of those that the ZIP does not give in Unicode."""
    return [_name(member, encoding) for member in archive.filelist]


def _name(member: zipfile.ZipInfo, encoding: str | None) -> str:
    if member.flag_bits & _UTF8_NAME:
        return member.orig_filename
    raw, extra = member.orig_filename.encode("cp437"), member.extra
    while len(extra) > 4:
        kind, length = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + length], extra[4 + length :]
        if kind == _UNICODE_PATH and field[:5] == struct.pack("<BI", 1, zlib.crc32(raw)):
            return decoded_name(field[5:], None)
    return decoded_name(raw, encoding)


def read_member(archive: zipfile.ZipFile, place: int, most_bytes: int) -> bytes:
    """The file at this place in the directory. Nothing past its declared size is unpacked."""
    member = archive.filelist[place]
    if member.file_size > most_bytes:
        raise TooLargeError(f"The file is over the limit of {most_bytes // 10**6} MB. Send a smaller copy.")
    try:
        with archive.open(member) as content:
            return b"".join(iter(lambda: content.read(1 << 22), b""))
    except _DAMAGE as error:
        raise NotAPictureError(
            f"The file is damaged inside the ZIP ({error}). Zip the folder again."
        ) from error


def member_entry(archive: zipfile.ZipFile, file: Listed, most_bytes: int) -> Entry:
    """A file's digest, or why it cannot be read."""
    try:
        return Entry(
            file.path,
            hashlib.sha256(read_member(archive, file.place, most_bytes)).hexdigest(),
            None,
            file.place,
        )
    except TexturefindError as error:
        return Entry(file.path, "", Failure.of(file.path, error))
