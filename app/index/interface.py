"""What an index back end does, and what it may ask of the database."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ..arrays import Floats, Integers
from ..features import Descriptor
from .dissimilarity import Measure
from .statistics import Statistics


@dataclass(frozen=True)
class Space:
    """The vectors of one version of one descriptor in one collection, at one moment."""

    key: int
    id: str
    """Random, so that a cache of another database is never taken for this one's."""
    descriptor: Descriptor
    count: int
    sequence: int
    """Each vector added or removed takes the next number; this is the latest."""
    statistics: Statistics


class Rows(NamedTuple):
    """Stored vectors, with the keys of their images and materials."""

    images: Integers
    materials: Integers
    vectors: Floats


class Hit(NamedTuple):
    """A material's best image."""

    image: int
    material: int
    distance: float


@dataclass(frozen=True)
class Query:
    """Shots of one material. An image's distance is its mean over the shots."""

    vectors: Floats
    measure: Measure
    k: int
    materials: Integers | None = None
    """The sorted keys of the only materials allowed."""
    exclude: int | None = None
    """The key of a material to leave out."""
    exact: bool = False
    enough: int | None = None
    """Settle for the best of this many of an index's candidates, where a near miss does no harm."""


@dataclass(frozen=True)
class Changes:
    """What has happened to a space since some change, and what it holds as a result."""

    sequence: int
    count: int
    checksum: int
    removed: Integers
    """Images. The oldest removals are forgotten in time, which the checksum then reveals."""
    added: Callable[[], Iterator[Rows]]
    """Reads the new vectors that are still stored, in batches."""


class VectorSource(Protocol):
    """The database, which is the truth."""

    def changes(self, space: Space, after: int) -> AbstractContextManager[Changes | None]:
        """All changes after number `after`, as of one moment. None if the space has been deleted."""

    def space_ids(self) -> set[str]:
        """The ids of all spaces."""


class VectorIndex(Protocol):
    """A cache of the database's vectors that finds the nearest."""

    def nearest(self, space: Space, query: Query) -> list[Hit]:
        """The k nearest materials and any that tie with the last, in any order, at exact distances.

        Every change up to `space.sequence` shows in the answer. Later ones may.
        """

    def neighbours(self, space: Space, queries: Sequence[Query]) -> list[list[Hit]]:
        """`nearest` for many unfiltered queries of one shot and one measure, from a short list of candidates.

        It finds near copies as surely, at a small part of the cost, but may miss a material that is far off.
        If the collection needs an index for that, this waits until it is built.
        """

    def keep_only(self, space_ids: set[str]) -> None:
        """Drop whatever is held for any other space, unless the database has it by now."""

    def settle(self) -> None:
        """Wait for the background work that searches have set off."""

    def close(self) -> None:
        """Stop background work."""
