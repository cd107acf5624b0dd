"""A folder, a ZIP or a sheet on the command's own machine."""

import hashlib
import os
import time
import zipfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ...errors import InvalidRequestError, TooLargeError
from ...imaging.folders import pictures_in
from ...limits import MAX_MANIFEST_BYTES
from ...schemas import Failure
from ..archive import member_entry, member_names, open_archive, read_member
from ..inventory import Entry, separate_sheet
from ..listing import SHEET_SUFFIXES, Listed, Listing, decoded_name
from .digests import Digests, Remembered

_SETTLED_SECONDS = 2
"""A file that changed more recently could change again without its times showing it."""


class LocalFiles:
    """A source's sheet and files. A ZIP stays open until `stack` closes."""

    def __init__(
        self,
        source: Path,
        manifest: Path | None,
        encoding: str | None,
        digests: Digests,
        most_bytes: int,
        stack: ExitStack,
    ) -> None:
        self._digests, self._most_bytes = digests, most_bytes
        self._listed: dict[str, Listed] = {}
        self._archive: zipfile.ZipFile | None = None
        self._paths: list[Path] = []
        suffix = source.suffix.lower()
        if source.is_dir():
            self._paths = pictures_in(source)
            names = (str(path)[len(str(source / "_")) - 1 :] for path in self._paths)
            # Python keeps the bytes of a name that is not UTF-8 as surrogates, which are not printable.
            listing = Listing(
                [name if name.isprintable() else decoded_name(os.fsencode(name), encoding) for name in names]
            )
        elif suffix == ".zip" or (suffix not in SHEET_SUFFIXES and zipfile.is_zipfile(source)):
            self._archive = open_archive(stack.enter_context(source.open("rb")))
            listing = Listing(member_names(self._archive, encoding), source.name)
        elif manifest:
            raise InvalidRequestError("With --manifest, the source must be a folder or a ZIP.")
        else:
            listing, manifest = Listing([]), source
        self.sheet, self.files = separate_sheet(
            listing, partial(self._read, MAX_MANIFEST_BYTES), manifest.read_bytes() if manifest else None
        )

    def entry(self, file: Listed) -> Entry:
        """A file's digest, or why it cannot be read."""
        if self._archive:
            entry = member_entry(self._archive, file, self._most_bytes)._replace(place=None)
        else:
            try:
                entry = Entry(file.path, self._digest(self._paths[file.place]))
            except OSError as error:
                entry = Entry(
                    file.path, "", Failure(file=file.path, code="unreadable", detail=f"{error.strerror}.")
                )
            except TooLargeError as error:
                entry = Entry(file.path, "", Failure.of(file.path, error))
        self._listed[entry.sha256] = file
        return entry

    def content(self, sha256: str) -> bytes | None:
        """The file that had this digest, if any did."""
        return self._read(self._most_bytes, self._listed[sha256]) if sha256 in self._listed else None

    def _read(self, most_bytes: int, file: Listed) -> bytes:
        return (
            read_member(self._archive, file.place, most_bytes)
            if self._archive
            else self._paths[file.place].read_bytes()
        )

    def _digest(self, path: Path) -> str:
        status, name = path.stat(), str(path.absolute())
        if status.st_size > self._most_bytes:
            raise TooLargeError(
                f"The file is over the limit of {self._most_bytes // 10**6} MB. Use a smaller copy."
            )
        version = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if (known := self._digests.get(name)) and known.version == version:
            return known.sha256
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if status.st_ctime < time.time() - _SETTLED_SECONDS:
            self._digests.note(name, Remembered(version, digest))
        return digest
