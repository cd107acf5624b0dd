"""What a client sends to be imported: a ZIP, a sheet, or a listing of files that it keeps."""

import threading
import zipfile
from typing import IO, NamedTuple

from cachetools import TTLCache, cached

from ..catalogue.core import Catalogue
from ..errors import InvalidRequestError, NotFoundError, TooLargeError
from ..limits import MAX_MANIFEST_BYTES, MAX_ZIP_EXPANSION, MAX_ZIP_FILES
from ..storage.files import archive_name
from .archive import member_entry, member_names, open_archive, read_member
from .inventory import Inventory, read_inventory, separate_sheet
from .listing import SHEET_SUFFIXES, Listing

_DIRECTORY_SECONDS = 60
_directories: TTLCache[object, zipfile.ZipFile] = TTLCache(
    2 * MAX_ZIP_FILES, _DIRECTORY_SECONDS, getsizeof=lambda archive: len(archive.filelist) + 1000
)
_opening = threading.Lock()


class Received(NamedTuple):
    """A source, ready to be planned."""

    sheet: bytes | None
    inventory: Inventory
    archive: IO[bytes] | None = None


def receive(
    catalogue: Catalogue,
    *,
    file: IO[bytes] | None,
    name: str,
    manifest: IO[bytes] | None,
    listing: IO[bytes] | None,
    encoding: str | None,
) -> Received:
    """Read a request's files. `file` is a ZIP, unless its `name` is a sheet's."""
    if file and not manifest and name.lower().endswith(SHEET_SUFFIXES):
        file, manifest = None, file
    if file and listing:
        raise InvalidRequestError("Send a ZIP or a listing, not both.")
    sheet = read_limited(manifest) if manifest else None
    if not file:
        return Received(sheet, read_inventory(read_limited(listing)) if listing else Inventory())

    archive, settings = open_archive(file), catalogue.settings
    most_mb = settings.most_zip_mb * MAX_ZIP_EXPANSION
    if sum(member.file_size for member in archive.filelist) > most_mb * 10**6:
        raise TooLargeError(f"The ZIP unpacks to more than the limit of {most_mb:,} MB. Split it.")
    sheet, others = separate_sheet(
        Listing(member_names(archive, encoding), name),
        lambda each: read_member(archive, each.place, MAX_MANIFEST_BYTES),
        sheet,
    )
    return Received(
        sheet,
        Inventory(files=[member_entry(archive, each, settings.most_upload_mb * 10**6) for each in others]),
        file,
    )


def read_limited(file: IO[bytes]) -> bytes:
    """The content of a sheet or a listing."""
    if len(data := file.read(MAX_MANIFEST_BYTES + 1)) > MAX_MANIFEST_BYTES:
        raise TooLargeError(
            f"The sheet or listing is over the limit of {MAX_MANIFEST_BYTES // 10**6} MB. Split it."
        )
    return data


def archived_file(catalogue: Catalogue, import_id: str, place: int) -> bytes:
    """A file of the ZIP that an import has stored."""
    archive = _stored_archive(catalogue, import_id)
    if place >= len(archive.filelist):
        raise NotFoundError("The ZIP has no such file.")
    return read_member(archive, place, catalogue.settings.most_upload_mb * 10**6)


@cached(_directories, key=lambda catalogue, import_id: (id(catalogue), import_id), lock=_opening)
def _stored_archive(catalogue: Catalogue, import_id: str) -> zipfile.ZipFile:
    return open_archive(catalogue.files.open(archive_name(import_id)))


def forget_directories() -> None:
    """Free the directories of the ZIPs that were opened a while ago."""
    with _opening:
        _directories.expire()
