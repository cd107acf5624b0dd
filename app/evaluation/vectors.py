"""Describe picture files, and keep the vectors for the next run."""

import hashlib
import sqlite3
import threading
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import InvalidRequestError, TooLargeError
from ..features import Descriptor
from ..features.picture import Picture
from ..features.registry import BUILT_IN
from ..imaging.decode import decode

NATIVE_LIMIT = 4096 * 4096
"""The most pixels that are described at native size."""


def _recipe(descriptor: Descriptor, area: int | None) -> str:
    """How vectors are made. The vector of a fixed picture tells one fit of a descriptor from another."""
    probe = np.random.default_rng(0).integers(0, 256, (64, 64, 3), dtype=np.uint8)
    fingerprint = hashlib.sha256(descriptor.describe(Picture(probe)).tobytes()).hexdigest()[:16]
    return f"{version('texturefind')} {descriptor.name} {descriptor.version} {area} {fingerprint}"


class Describer:
    """Gives the vectors of a file. The cache is keyed by content, so edited and moved files are safe."""

    def __init__(self, descriptors: Sequence[Descriptor], area: int | None, cache: Path | None) -> None:
        self._area = area
        self._descriptors = {row.name: row for row in descriptors}
        # A user's own function may be edited between runs in ways that no probe would show.
        self._keys = {row.name: _recipe(row, area) for row in descriptors if row in BUILT_IN.values()}
        self._lock = threading.Lock()
        try:
            if cache:
                cache.mkdir(parents=True, exist_ok=True)
            # An empty name is a private database that vanishes when it is closed.
            self._database = sqlite3.connect(
                cache / "vectors.sqlite" if cache else "", 60, check_same_thread=False
            )
            self._database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS vectors (content, recipe, vector, PRIMARY KEY (content, recipe));"
            )
        except (OSError, sqlite3.Error) as error:
            raise InvalidRequestError(
                f"Cannot use the cache in {cache} ({error}). Delete it, or pass --cache-dir or --no-cache."
            ) from error

    def __call__(self, path: Path) -> dict[str, Floats]:
        """Each descriptor of the picture at `path`. Safe to call from several threads."""
        data = path.read_bytes()
        content = hashlib.sha256(data).digest()
        with self._lock:
            rows = self._database.execute("SELECT recipe, vector FROM vectors WHERE content = ?", [content])
            kept = dict(rows)
        known = {
            name: np.frombuffer(kept[key], np.float32) for name, key in self._keys.items() if key in kept
        }
        if missing := [name for name in self._descriptors if name not in known]:
            pixels = decode(data, self._area, trim=True).pixels
            if pixels.shape[0] * pixels.shape[1] > NATIVE_LIMIT:
                raise TooLargeError("The picture is over 4096×4096 px. Crop it, or leave out --native.")
            picture = Picture(pixels, self._area)
            known |= {name: self._descriptors[name].describe(picture) for name in missing}
            fresh = [
                (content, self._keys[name], known[name].tobytes()) for name in missing if name in self._keys
            ]
            with self._lock, self._database:
                self._database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", fresh)
        return known

    def close(self) -> None:
        """Close the cache."""
        self._database.close()
