"""Find the file that a sheet means by a name or a URL."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote

from ..errors import InvalidRequestError, NotFoundError
from ..names import printable
from .inventory import Entry, Inventory
from .listing import Listed, Listing, digest_in, is_picture_name
from .products import Picture

_BEFORE_A_URL = re.compile(r"[\s,;|](?=https?://)", re.IGNORECASE)
_VERSIONED = re.compile(r"[?&]v=\w")
"""Shopify changes a picture's `v` whenever it changes the picture."""


def is_url(source: str) -> bool:
    """Whether a picture is named by a web address."""
    return source[:8].lower().startswith(("http://", "https://"))


def path_of(source: str) -> str:
    """A file's path, or the path within a URL."""
    return printable(unquote(re.split("[?#]", source)[0].split("/", 3)[-1])) if is_url(source) else source


def _filename(source: str) -> str:
    return path_of(source).rpartition("/")[2]


class Finder:
    """Looks among the source's own files, then among what the command downloaded."""

    def __init__(self, inventory: Inventory) -> None:
        self._entries = inventory.files
        self._downloaded = {entry.path: entry for entry in inventory.urls}
        self.listing = Listing([entry.path for entry in inventory.files])
        self._namesakes: Counter[str] = Counter()

    def split(self, cell: str) -> list[str]:
        """The pictures in a cell. A name or a URL may hold a comma itself."""
        if is_url(cell):
            return [part.rstrip(",;| \n") for part in _BEFORE_A_URL.split(cell) if part.strip(",;| \n")]
        parts = [part.strip() for part in re.split(r"[,;|\n]", cell) if part.strip()]
        if len(parts) < 2 or all(map(is_picture_name, parts)):
            return parts
        with suppress(NotFoundError, InvalidRequestError):
            self.listing.find(cell)
            return [cell]
        ends = [
            part.strip()
            for part in re.sub(r"(\.\w{3,4})\s*[,;|\n]", "\\1\0", cell).split("\0")
            if part.strip()
        ]
        return ends if is_picture_name(ends[0]) else parts

    def expect(self, sources: Iterable[str]) -> None:
        """Note all the sheet's pictures: two URLs that end alike cannot both mean one file."""
        paths = {path_of(source).lower() for source in sources if is_url(source)}
        self._namesakes = Counter(path.rpartition("/")[2] for path in paths)

    def file(self, source: str) -> Listed | None:
        """The source's own file, if it has the one."""
        if not self.listing.files:
            return None
        with suppress(NotFoundError):
            if not is_url(source):
                return self.listing.find(source)
            with suppress(InvalidRequestError):
                if self._namesakes[_filename(source).lower()] < 2:
                    with suppress(NotFoundError):
                        return self.listing.find(path_of(source))
                    return self.listing.find(_filename(source))
                if len((file := self.listing.find(path_of(source))).parts) > 1:
                    return file
        return None

    def entry(self, file: Listed) -> Entry:
        """A listed file's digest."""
        return self._entries[file.place]

    def downloaded(self, url: str) -> Entry | None:
        """The outcome of a URL's download, if the command has tried it."""
        return self._downloaded.get(url)


class StoredFinder:
    """Looks among a collection's pictures, so that a sheet can be imported without them."""

    def __init__(self, pictures: Iterable[Picture]) -> None:
        self._by_digest: dict[str, Picture] = {}
        self._by_label: dict[str, Picture | None] = {}
        for picture in pictures:
            self._by_digest[picture.sha256] = picture
            first = self._by_label.setdefault(picture.label, picture)
            if first is None or first.sha256 != picture.sha256:
                self._by_label[picture.label] = None

    @cached_property
    def _labels(self) -> list[str]:
        return list(self._by_label)

    @cached_property
    def _listing(self) -> Listing:
        return Listing([path_of(label) for label in self._labels])

    def find(self, wanted: Picture) -> Picture | None:
        """`wanted` with its digest, if just one stored picture fits."""
        source = wanted.label
        found = self._by_digest.get(digest_in(source) or "") or self._by_label.get(source)
        if not found and not is_url(source):
            with suppress(NotFoundError, InvalidRequestError):
                found = self._by_label[self._labels[self._listing.find(source).place]]
        return found and replace(wanted, source=found.source, filename=found.filename, sha256=found.sha256)


def found_as(wanted: Picture, entry: Entry, file: Listed | None) -> Picture:
    """`wanted` with the digest of a file of the source, or of a download."""
    source = file.path if file and not is_url(wanted.label) else printable(wanted.label)
    filename = wanted.filename or (printable(file.parts[-1]) if file else _filename(source))
    return replace(wanted, source=source, filename=filename, sha256=entry.sha256, place=entry.place)


def cannot_change(url: str) -> bool:
    """Whether a URL that was downloaded once need never be asked for again."""
    return bool(_VERSIONED.search(url))
