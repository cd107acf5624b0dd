"""Write searches down in the background, so that the history can neither slow nor fail them."""

import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from typing import IO, Any, NamedTuple

from sqlalchemy import insert, update

from ..catalogue.core import Catalogue
from ..catalogue.lookups import collection_by_key, collection_key, editing
from ..imaging.decode import decode
from ..imaging.encode import to_jpeg
from ..imaging.region import Region
from ..names import printable
from ..schemas import Findings, Surface
from ..storage import orphans
from ..storage.files import search_photo_name
from ..storage.tables import searches

log = logging.getLogger(__name__)

_FLUSH_SECONDS = 1
_MAX_WAITING = 10_000
_MAX_WAITING_PHOTO_BYTES = 100_000_000
_KEPT_RESULTS = 5
_NEARLY_ALL = 0.99
_PHOTO_AREA = 1400 * 1050


class Asked(NamedTuple):
    """What a search was by."""

    photo: IO[bytes] | None
    region: Region | None
    surface: Surface | None
    text: str = ""


@dataclass
class _Entry:
    collection: str
    values: dict[str, Any]
    asked: Asked
    photo: bytes = b""


class Recorder:
    """Holds searches for up to a second.

    If the database is away for long, or the process dies, they are lost.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._waiting: deque[_Entry] = deque()
        self._photo_bytes = 0
        self._keep_no_photos: set[str] = set()
        self._counting, self._writing = threading.Lock(), threading.Lock()

    def record(self, collection: str, asked: Asked, findings: Findings, *, by_customer: bool) -> str | None:
        """Note a search, and give its id. None if too many are waiting."""
        if len(self._waiting) >= _MAX_WAITING:
            return None
        search_id, names = (
            secrets.token_hex(16),
            [result.material for result in findings.results[:_KEPT_RESULTS]],
        )
        values = {
            "id": search_id,
            "created": time.time(),
            "by_customer": by_customer,
            "with_photo": asked.photo is not None,
            "text": printable(asked.text),
            "verdict": findings.verdict if names else "absent",
            "results": names,
            "wanted": names[0] if names and findings.match else None,
        }
        entry = _Entry(collection, values, asked._replace(photo=None))
        # The request's own file is about to be closed. Whether to keep it is decided when it is written.
        if (
            asked.photo
            and collection not in self._keep_no_photos
            and self._photo_bytes < _MAX_WAITING_PHOTO_BYTES
        ):
            with suppress(OSError):
                asked.photo.seek(0)
                entry.photo = asked.photo.read()
            with self._counting:
                self._photo_bytes += len(entry.photo)
        self._waiting.append(entry)
        return search_id

    def reconsider(self) -> None:
        """A collection may have begun to keep photos."""
        self._keep_no_photos = set()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Write what is waiting every second, and once more at the exit."""
        stopping = threading.Event()

        def loop() -> None:
            while not stopping.wait(_FLUSH_SECONDS):
                self.flush()
            self.flush()

        thread = threading.Thread(target=loop, name="history")
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()

    def flush(self) -> None:
        """Write what is waiting."""
        with self._writing:
            entries = [self._waiting.popleft() for _ in range(len(self._waiting))]
            for name, group in groupby(
                sorted(entries, key=lambda each: each.collection), lambda each: each.collection
            ):
                try:
                    self._write(name, list(group))
                except Exception as error:  # Whatever it is, the next searches must still be written.
                    log.warning("Some searches are missing from the history: %r", error)
            with self._counting:
                self._photo_bytes -= sum(len(entry.photo) for entry in entries)

    def _write(self, name: str, entries: list[_Entry]) -> None:
        key = collection_key(self._catalogue, name)
        with editing(self._catalogue, key) as connection:
            keeps_photos = collection_by_key(connection, key).photo_days
            connection.execute(
                insert(searches).values(collection_key=key), [entry.values for entry in entries]
            )
        if keeps_photos:
            self._keep_no_photos.discard(name)
            for entry in filter(lambda entry: entry.photo, entries):
                self._keep_photo(key, entry)
        else:
            self._keep_no_photos.add(name)

    def _keep_photo(self, key: int, entry: _Entry) -> None:
        """The picture is encoded anew, upright and reduced, which leaves its EXIF behind."""
        catalogue, search_id, (_, region, surface, _) = self._catalogue, entry.values["id"], entry.asked
        with catalogue.workers.spare_core():
            picture = decode(entry.photo, _PHOTO_AREA, region)
        mark = ""
        if surface and not region and surface.area < _NEARLY_ALL:
            mark = ",".join(str(int(at * picture.image.width / picture.size[0])) for at in surface.point)
        files: list[orphans.StoredFile] = [(search_photo_name(search_id), None)]
        with orphans.writing(catalogue.database, files) as declared:
            catalogue.files.write(search_photo_name(search_id), to_jpeg(picture.pixels, 90))
            with editing(catalogue, key) as connection:
                orphans.adopt(connection, declared)
                orphans.hold(connection, search_id, key, files)
                connection.execute(update(searches).filter_by(id=search_id).values(photo_mark=mark))
