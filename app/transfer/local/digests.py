"""Remember the digests of files and downloads, so that what has not changed is not read again."""

import sqlite3
from contextlib import suppress
from typing import NamedTuple

from ...caches import cache_folder


class Remembered(NamedTuple):
    """A digest, and what tells whether it still holds: a file's size and times, or a reply's validators."""

    version: str
    sha256: str


class Digests:
    """A table in the cache folder, by path or URL. If that cannot be used, everything is read again."""

    def __init__(self) -> None:
        self._new: dict[str, Remembered] = {}
        self._database: sqlite3.Connection | None = None
        with suppress(OSError, sqlite3.Error):
            cache_folder().mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(cache_folder() / "digests.sqlite3")
            self._database.execute("CREATE TABLE IF NOT EXISTS digests (name PRIMARY KEY, version, sha256)")

    def get(self, name: str) -> Remembered | None:
        """What was last noted for a path or a URL."""
        with suppress(sqlite3.Error):
            query = "SELECT version, sha256 FROM digests WHERE name = ?"
            if self._database and (row := self._database.execute(query, [ascii(name)]).fetchone()):
                return Remembered(*row)
        return None

    def note(self, name: str, remembered: Remembered) -> None:
        """It is saved by `close`."""
        self._new[ascii(name)] = remembered

    def close(self) -> None:
        """Save what was noted."""
        if self._database:
            with suppress(sqlite3.Error), self._database:
                rows = ((name, *remembered) for name, remembered in self._new.items())
                self._database.executemany("INSERT OR REPLACE INTO digests VALUES (?, ?, ?)", rows)
            self._database.close()
