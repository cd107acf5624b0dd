"""Check a search's options against its collection."""

from dataclasses import dataclass

from sqlalchemy import Connection

from ..arrays import Integers
from ..catalogue import filters
from ..catalogue.core import Catalogue
from ..catalogue.lookups import collection_by_key, find_collection
from ..catalogue.originals import count_faults
from ..errors import ConflictError, InvalidRequestError
from ..index import vectors
from ..index.dissimilarity import Measure
from ..index.interface import Space
from ..index.spaces import choose_space, spaces_of, usable, uses_network
from ..schemas import Metadata
from ..storage.tables import Record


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
    unreadable_images: int


def open_scope(catalogue: Catalogue, collection: str, options: SearchOptions) -> Scope:
    """Settle a search's options against the collection as it is now."""
    with catalogue.database.read() as connection:
        return _read_scope(catalogue, connection, find_collection(connection, collection), options)


def reopen_scope(catalogue: Catalogue, scope: Scope) -> Scope:
    """The same search, against its collection as that is by now."""
    with catalogue.database.read() as connection:
        try:
            return _read_scope(
                catalogue, connection, collection_by_key(connection, scope.collection.key), scope.options
            )
        except InvalidRequestError as error:
            raise ConflictError(f"The collection's descriptors changed during the search. {error}") from error


def _read_scope(
    catalogue: Catalogue, connection: Connection, collection: Record, options: SearchOptions
) -> Scope:
    stored = spaces_of(connection, collection.key)
    space = vectors.read_space(connection, choose_space(stored, options.descriptor).key)
    measure = Measure.choose(space.descriptor, space.statistics, options.metric, options.colour)
    allowed = filters.allowed(catalogue, connection, collection, options.filter) if options.filter else None
    network = uses_network(usable(stored))
    return Scope(
        collection, options, space, measure, allowed, network, count_faults(connection, collection.key)
    )
