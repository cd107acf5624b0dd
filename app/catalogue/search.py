"""Rank a collection's materials."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import IO

import numpy as np
from sqlalchemy import Connection, bindparam, select

from app.arrays import Floats, Integers
from app.catalogue.access import find_collection, spaces_of
from app.catalogue.core import Catalogue
from app.catalogue.describing import describe_files
from app.catalogue.images import find_image
from app.catalogue.store import tables, vectors
from app.catalogue.store.tables import Record, images, materials
from app.errors import BusyError, ConflictError, InvalidRequestError, StillFillingError, TooLargeError
from app.features import lookup
from app.imaging.region import Region
from app.index.confidence import RIVALS, judge
from app.index.dissimilarity import Measure
from app.index.interface import Hit, Query, Space
from app.limits import MOST_SHOTS
from app.schemas import Metadata, Ranking, Result

_ATTEMPTS = 20
_KEYS_A_QUERY = 10_000
_FOUND = (
    select(images.c.key, images.c.id, materials.c.name, materials.c.metadata, tables.vectors.c.data)
    .join_from(images, materials)
    .join(tables.vectors, tables.vectors.c.image_key == images.c.key)
    .where(tables.vectors.c.space_key == bindparam("space"))
    .where(images.c.key.in_(bindparam("images", expanding=True)))
)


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


def search(
    catalogue: Catalogue,
    *,
    collection: str,
    files: Sequence[IO[bytes]],
    region: Region | None,
    options: SearchOptions,
) -> Ranking:
    """Rank by one or more shots of a material."""
    if len(files) > MOST_SHOTS:
        raise TooLargeError(f"A search takes at most {MOST_SHOTS} pictures, not {len(files)}.")
    scope = open_scope(catalogue, collection, options)
    name = scope.measure.descriptor.name
    shots = describe_files(catalogue, files, [name], region)
    return rank(catalogue, scope, np.stack([shot[name] for shot in shots]))


def similar(catalogue: Catalogue, *, collection: str, image_id: str, options: SearchOptions) -> Ranking:
    """Rank the other materials by a stored image."""
    with catalogue.database.read() as connection:
        scope = _scope(catalogue, connection, collection, options)
        image = find_image(connection, scope.collection.key, image_id)
        own = tables.vectors.c.image_key == image.key, tables.vectors.c.space_key == scope.space.key
        data = connection.scalar(select(tables.vectors.c.data).where(*own))
    if data is None:
        raise ConflictError("This image could not be described that way. Delete it and upload it again.")
    return rank(catalogue, scope, vectors.to_matrix([data]), exclude=image.material_key)


def open_scope(catalogue: Catalogue, collection: str, options: SearchOptions) -> Scope:
    """Settle a search's options against the collection as it is now."""
    with catalogue.database.read() as connection:
        return _scope(catalogue, connection, collection, options)


def rank(catalogue: Catalogue, scope: Scope, shots: Floats, exclude: int | None = None) -> Ranking:
    """Rank by N×size vectors of one material. Ties go by name."""
    for _ in range(_ATTEMPTS):
        options, measure = scope.options, scope.measure
        query = Query(shots, measure, max(options.k, RIVALS), scope.allowed, exclude, options.exact)
        hits = catalogue.index.nearest(scope.space, query) if scope.space.count else []
        found = look_up(catalogue, scope.space, hits)
        if len(found) == len(hits):
            break
        # A hit was deleted during the search.
        scope = open_scope(
            catalogue, scope.collection.name, replace(options, descriptor=measure.descriptor.name)
        )
    else:
        raise BusyError("The best matches keep being deleted during the search. Try again.")

    hits = sorted(hits, key=lambda hit: (hit.distance, found[hit.image].name))[: query.k]
    rivals = scope.collection.material_count if scope.allowed is None else len(scope.allowed)
    verdict = judge(measure, shots, stored_vectors(scope, hits, found), max(rivals, len(hits)))
    results = [
        Result(
            material=found[hit.image].name,
            image_id=found[hit.image].id,
            distance=hit.distance,
            confidence=float(verdict.confidences[place]) if verdict else None,
            metadata=found[hit.image].metadata,
        )
        for place, hit in enumerate(hits[: options.k])
    ]
    return Ranking(
        descriptor=measure.descriptor.name,
        metric=measure.metric,
        colour=measure.colour,
        match=verdict.match if verdict else None,
        results=results,
    )


def stored_vectors(scope: Scope, hits: Sequence[Hit], found: dict[int, Record]) -> Floats:
    """hits×size, from what `look_up` found."""
    if not hits:
        return np.empty((0, scope.measure.descriptor.size), np.float32)
    return vectors.to_matrix([found[hit.image].data for hit in hits])


def look_up(catalogue: Catalogue, space: Space, hits: Sequence[Hit]) -> dict[int, Record]:
    """The id, material name, metadata and vector of each hit's image that still exists, by its key."""
    keys = [hit.image for hit in hits]
    with catalogue.database.read() as connection:
        parts = (keys[start : start + _KEYS_A_QUERY] for start in range(0, len(keys), _KEYS_A_QUERY))
        replies = (connection.execute(_FOUND, {"space": space.key, "images": part}) for part in parts)
        return {row.key: row for reply in replies for row in reply}


def find_space(connection: Connection, collection_key: int, descriptor: str | None) -> Space:
    """The named descriptor's vectors in a collection, or else those of its first that is ready."""
    stored = spaces_of(connection, collection_key)
    name = descriptor or min(stored, key=lambda name: not stored[name].ready)
    if lookup(name).name not in stored:
        raise InvalidRequestError(
            f"The collection does not store {name}. Use one of {', '.join(stored)}, "
            "or add it to the collection's descriptors."
        )
    if not stored[name].ready:
        raise StillFillingError(
            f"{name} is still being filled in from the originals. Wait for the collection's job to end, "
            "or use another descriptor."
        )
    return vectors.read_space(connection, stored[name].key)


def _scope(catalogue: Catalogue, connection: Connection, name: str, options: SearchOptions) -> Scope:
    collection = find_collection(connection, name)
    space = find_space(connection, collection.key, options.descriptor)
    measure = Measure.choose(space.descriptor, space.statistics, options.metric, options.colour)
    allowed = catalogue.filters.allowed(connection, collection, options.filter) if options.filter else None
    return Scope(collection, options, space, measure, allowed)
