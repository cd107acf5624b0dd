"""A space's vectors at one moment. A table never changes, so searches need no lock."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...arrays import Integers, Mask, kernel
from ..checksum import MODULUS, checksum
from ..interface import Changes, Query, Rows
from ..packing import Packed, Packing, pack, unpack
from ..ranking import Scored

BATCH = 4096
_CACHED_ROWS = 512
"""So few vectors stay in the processor's cache between two passes."""
_Value = TypeVar("_Value", bound=np.generic)


@dataclass(frozen=True)
class Table:
    """The rows of `base`, which may be a mapped file, then those added since. A row keeps its number."""

    sequence: int
    checksum: int
    """Of the rows that are alive."""
    images: Integers
    materials: Integers
    alive: Mask
    base: Packed
    base_checksum: int
    recent: Packed

    @classmethod
    def of(
        cls, sequence: int, images: Integers, materials: Integers, base: Packed, total: int | None = None
    ) -> Self:
        """A table that is all base. Its vectors are read, unless `total` gives their checksum."""
        if total is None:
            parts = (slice(start, start + _CACHED_ROWS) for start in range(0, len(base), _CACHED_ROWS))
            total = sum(checksum(Rows(images[at], materials[at], unpack(base[at]))) for at in parts) % MODULUS
        alive = np.ones(len(images), np.bool_)
        return cls(sequence, total, images.copy(), materials.copy(), alive, base, total, base[:0].copy())

    @classmethod
    def gather(cls, sequence: int, count: int, size: int, packing: Packing, batches: Iterable[Rows]) -> Self:
        """A table in memory, from batches of about `count` vectors of `size` values."""
        images, materials = np.empty(count, np.int64)[:0], np.empty(count, np.int64)[:0]
        vectors: NDArray[Any] = np.empty((count, size), packing)[:0]
        for rows in batches:
            images, materials = _extended(images, rows.images), _extended(materials, rows.materials)
            vectors = _extended(vectors, pack(rows.vectors, packing))
        return cls.of(sequence, images, materials, vectors)

    def __len__(self) -> int:
        return len(self.alive)

    @cached_property
    def count(self) -> int:
        """How many rows are alive."""
        return int(np.count_nonzero(self.alive))

    @cached_property
    def alive_bits(self) -> NDArray[np.uint8] | None:
        """`alive` as FAISS takes it, or None if every row is."""
        return None if self.count == len(self) else np.packbits(self.alive, bitorder="little")

    def after(self, changes: Changes) -> "Table | None":
        """The table with these changes made, or None if it then differs from the database.

        The two share memory, so only the latest table of a line may be asked for its successor.
        """
        images, materials, recent, total = self.images, self.materials, self.recent, self.checksum
        for rows in changes.added():
            images, materials = _extended(images, rows.images), _extended(materials, rows.materials)
            recent = _extended(recent, pack(rows.vectors, recent.dtype))
            total += checksum(rows)
        alive = np.concatenate([self.alive, np.ones(len(images) - len(self), np.bool_)])
        if len(changes.removed):
            gone = np.flatnonzero(_among(self.images, self.alive, changes.removed))
            alive[gone] = False
            total -= sum(map(checksum, self.batches(gone)))
        if total % MODULUS != changes.checksum:
            return None
        now = changes.sequence, changes.checksum
        return Table(*now, images, materials, alive, self.base, self.base_checksum, recent)

    def batches(self, rows: Integers) -> Iterator[Rows]:
        """Copies of the rows with these ascending numbers."""
        for start in range(0, len(rows), BATCH):
            part = rows[start : start + BATCH]
            cut = np.searchsorted(part, len(self.base))
            vectors = np.concatenate([self.base[part[:cut]], self.recent[part[cut:] - len(self.base)]])
            yield Rows(self.images[part], self.materials[part], unpack(vectors))

    def allowed(self, materials: Integers | None) -> Mask:
        """Which rows are alive, and of one of these materials if any are named."""
        return self.alive if materials is None else _among(self.materials, self.alive, materials)

    def score(self, query: Query, rows: Integers) -> Scored:
        """These rows, less those of the excluded material, in the order given."""
        if query.exclude is not None:
            rows = rows[self.materials[rows] != query.exclude]
        distances = np.empty(len(rows))
        in_base = rows < len(self.base)
        for vectors, chosen, first in (self.base, in_base, 0), (self.recent, ~in_base, len(self.base)):
            if len(own := rows[chosen]):
                distances[chosen] = query.measure.distances(query.vectors, vectors, own - first).mean(0)
        return Scored(self.images[rows], self.materials[rows], distances)


def _extended(array: NDArray[_Value], more: NDArray[_Value]) -> NDArray[_Value]:
    """Both, end to end: in the spare room behind `array` if an earlier call left enough."""
    room, length = array.base, len(array) + len(more)
    if not isinstance(room, np.ndarray) or len(room) < length:
        room = np.empty((length + length // 2, *array.shape[1:]), array.dtype)
        room[: len(array)] = array
    room[len(array) : length] = more
    return room[:length]


def _among(keys: Integers, alive: Mask, wanted: Integers) -> Mask:
    """`alive & np.isin(keys, wanted)`, five times sooner."""
    if not len(wanted):
        return np.zeros_like(alive)
    lowest = int(wanted.min())
    marks = np.zeros(wanted.max() - lowest + 2, np.bool_)
    marks[wanted - lowest] = True
    return _marked(keys, alive, marks, lowest)


@kernel
def _marked(keys: Integers, alive: Mask, marks: Mask, lowest: int) -> Mask:
    found = np.empty(len(keys), np.bool_)
    unmarked = np.uint64(len(marks) - 1)
    for row in range(len(keys)):
        found[row] = alive[row] & marks[min(np.uint64(keys[row] - lowest), unmarked)]
    return found
