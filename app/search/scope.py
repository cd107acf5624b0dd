"""Check a search's options against its collection."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from ..access.fields import is_listed
from ..arrays import Integers
from ..catalogue import filters
from ..catalogue.core import Catalogue
from ..catalogue.lookups import collection_by_key, find_collection
from ..catalogue.originals import count_faults
from ..errors import ConflictError, ForbiddenError, InvalidRequestError
from ..index import vectors
from ..index.dissimilarity import Measure
from ..index.interface import Space
from ..index.spaces import answering, choose_space, descriptor_of, spaces_of, usable, uses_network
from ..limits import MAX_PUBLIC_RESULTS
from ..schemas import Grant, Metadata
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
    group_by: str | None = None
    public: Grant | None = None
    """The grant of a public key. Whatever it does not show is as if it were not there."""
    text: str = ""
    second_opinion: bool = True


@dataclass(frozen=True)
class Scope:
    """A search with its options checked and settled, ready for vectors of `measure.descriptor`."""

    collection: Record
    options: SearchOptions
    space: Space
    measure: Measure
    allowed: Integers | None
    """The keys of the materials that pass the filter, if there is one."""
    visible: Integers | None
    """The same for a public key's own filter, which `allowed` heeds too."""
    network: bool
    """Whether the collection finds surfaces with the network."""
    unreadable_images: int
    reader: Space | None = None
    """The space of a descriptor that can read the search's words."""
    opinion: Space | None = None
    """The space of one that gives a second opinion on its photos."""


def open_scope(catalogue: Catalogue, collection: str, options: SearchOptions) -> Scope:
    """Settle a search's options against the collection as it is now."""
    if options.public:
        _check_public(options, options.public)
    with catalogue.database.read() as connection:
        return _read_scope(catalogue, connection, find_collection(connection, collection), options)


def _check_public(options: SearchOptions, grant: Grant) -> None:
    if options.k > MAX_PUBLIC_RESULTS:
        raise InvalidRequestError(f"A public key may ask for at most {MAX_PUBLIC_RESULTS} results.")
    if options.exact or options.metric:
        raise ForbiddenError("A public key cannot choose `exact` or `metric`.")
    for field in (*(options.filter or ()), *filter(None, [options.group_by])):
        if not is_listed(field, grant.fields):
            raise ForbiddenError(f"This key does not list the field {field!r}.")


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
    allowed, visible = (
        filters.allowed(catalogue, connection, collection, wanted) if wanted else None
        for wanted in (options.filter, options.public and options.public.filter)
    )
    if visible is not None:
        allowed = visible if allowed is None else np.intersect1d(allowed, visible, assume_unique=True)
    unreadable = 0 if options.public else count_faults(connection, collection.key)
    network = uses_network(usable(stored))
    ready = {row.key: descriptor_of(row.descriptor) for row in answering(stored).values()}
    readers = [key for key, row in ready.items() if row.encode_text and options.text]
    # It sees colour, and its weight suits the distances of the network.
    is_open = options.second_opinion and not options.text and measure.colour and space.descriptor.uses_network
    advisers = [key for key, row in ready.items() if row.opinion_weight and is_open]
    reader, opinion = (
        vectors.read_space(connection, keys[0]) if keys else None for keys in (readers, advisers)
    )
    return Scope(collection, options, space, measure, allowed, visible, network, unreadable, reader, opinion)
