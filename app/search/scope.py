"""Check a search's options against its collection."""

from dataclasses import dataclass

from sqlalchemy import Connection

from app.arrays import Integers
from app.catalogue.access import find_collection
from app.catalogue.core import Catalogue
from app.catalogue.spaces import choose_space, spaces_of, uses_network
from app.catalogue.store import vectors
from app.catalogue.store.tables import Record
from app.index.dissimilarity import Measure
from app.index.interface import Space
from app.schemas import Metadata


@dataclass(frozen=True)
class SearchOptions:
    """How to rank. None stands for the collection's or the descriptor's default."""

    k: int = 10
    descriptor: str | None = None
    metric: str | None = None
    filter: Metadata | None = None
    colour: float | None = None
    exact: bool = False


@dataclass(frozen=True)
class Scope:
    """A search with its options checked and settled, ready for vectors of `measure.descriptor`."""

    collection: Record
    options: SearchOptions
    space: Space
    measure: Measure
    allowed: Integers | None
    """The keys of the materials that pass the filter, if there is one."""
    network: bool
    """Whether the collection finds surfaces with the network."""


def open_scope(catalogue: Catalogue, collection: str, options: SearchOptions) -> Scope:
    """Settle a search's options against the collection as it is now."""
    with catalogue.database.read() as connection:
        return read_scope(catalogue, connection, collection, options)


def read_scope(catalogue: Catalogue, connection: Connection, name: str, options: SearchOptions) -> Scope:
    """`open_scope`, within a transaction."""
    collection = find_collection(connection, name)
    stored = spaces_of(connection, collection.key)
    space = vectors.read_space(connection, choose_space(stored, options.descriptor).key)
    measure = Measure.choose(space.descriptor, space.statistics, options.metric, options.colour)
    allowed = catalogue.filters.allowed(connection, collection, options.filter) if options.filter else None
    return Scope(collection, options, space, measure, allowed, uses_network(stored))
