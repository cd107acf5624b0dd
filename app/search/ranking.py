"""Rank a collection's materials by vectors, and judge the results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from sqlalchemy import bindparam, select

from ..arrays import Floats
from ..catalogue.core import Catalogue
from ..errors import BusyError
from ..index import vectors
from ..index.interface import Hit, Query, Space
from ..schemas import Ranking
from ..storage import tables
from ..storage.tables import Record, images, materials
from . import steering
from .confidence import RIVALS, judge, verdict_of
from .opinion import reconsidered
from .results import Ranked, as_results, depths, one_of_each_group
from .scope import Scope, SearchOptions, open_scope, reopen_scope

_ATTEMPTS = 20
_KEYS_A_QUERY = 10_000
PICTURED = select(
    images.c.key,
    images.c.id,
    images.c.filename,
    images.c.material_key,
    materials.c.name,
    materials.c.shop_key,
    materials.c.metadata,
).join_from(images, materials)
"""What a result needs to know of an image."""
_FOUND = (
    PICTURED.add_columns(tables.vectors.c.data)
    .join(tables.vectors, tables.vectors.c.image_key == images.c.key)
    .where(tables.vectors.c.space_key == bindparam("space"))
    .where(images.c.key.in_(bindparam("images", expanding=True)))
)
_Reply = TypeVar("_Reply")


class _ReplacedError(Exception):
    """Another descriptor, or another version, took over during the search."""


def in_scope(
    catalogue: Catalogue, collection: str, options: SearchOptions, work: Callable[[Scope], _Reply]
) -> _Reply:
    """Run a search's `work`, and run it again if another descriptor or version took over meanwhile."""
    scope = open_scope(catalogue, collection, options)
    while True:
        try:
            return work(scope)
        except _ReplacedError:
            scope = reopen_scope(catalogue, scope)


def rank(
    catalogue: Catalogue,
    scope: Scope,
    shots: Floats,
    exclude: int | None = None,
    *,
    second: Floats | None = None,
) -> Ranking:
    """The materials that the filter allows, by their nearness to N×size `shots` of one.

    Ties go by name. Results are judged against the nearest of the whole collection, so a filter raises no
    one's confidence. `second` are the same shots for `scope.opinion`. Words leave no confidence, since they
    may ask for something else than the picture shows.
    """
    adviser, least = scope.opinion, steering.DEPTH if scope.options.text else RIVALS
    scope = _worded(catalogue, scope)
    for depth in depths(scope.options):
        query = Query(shots, scope.measure, max(depth, least), scope.allowed, exclude, scope.options.exact)
        scope, hits, everyone, found = _candidates(catalogue, scope, query)
        if scope.options.text:
            everyone, probabilities = steering.steered(catalogue, scope, everyone), None
        else:
            probabilities = judge(scope.measure, shots, stored_vectors(scope, everyone, found))
        allowed = np.isin([hit.image for hit in everyone], [hit.image for hit in hits])
        if adviser and second is not None and probabilities is not None:
            everyone, allowed, probabilities = reconsidered(
                catalogue, adviser, second, everyone, allowed, probabilities
            )
        ranked = [
            Ranked(found[hit.image], hit.distance, None if probabilities is None else probabilities[place])
            for place, hit in enumerate(everyone)
            if allowed[place]
        ]
        if len(listed := one_of_each_group(ranked, scope.options)) == scope.options.k or len(hits) < query.k:
            break
    verdict, hidden = None, False
    if probabilities is not None:
        verdict = verdict_of(probabilities[allowed])
        hidden = not allowed[:1].all() and verdict_of(probabilities[~allowed]) != "absent"
    return Ranking(
        descriptor=scope.measure.descriptor.name,
        metric=scope.measure.metric,
        colour=scope.measure.colour,
        match=None if verdict is None else verdict == "found",
        verdict=verdict,
        hidden_by_filter=hidden,
        unreadable_images=scope.unreadable_images,
        results=as_results(catalogue, listed, scope.options.public),
    )


def _candidates(
    catalogue: Catalogue, scope: Scope, query: Query
) -> tuple[Scope, list[Hit], list[Hit], dict[int, Record]]:
    """The scope by now, the query's hits, those with their unfiltered rivals in order, and all their rows."""
    for _ in range(_ATTEMPTS):
        hits = rivals = nearest(
            catalogue, scope, replace(query, measure=scope.measure, materials=scope.allowed)
        )
        if scope.options.filter and scope.measure.is_calibrated and not scope.options.text:
            rivals = nearest(
                catalogue, scope, replace(query, measure=scope.measure, k=RIVALS, materials=scope.visible)
            )
        wanted = {hit.image: hit for hit in (*rivals, *hits)}
        found = look_up(catalogue, scope.space, list(wanted.values()))
        if len(found) == len(wanted) and (rivals or not _moved_on(catalogue, scope)):
            return (
                scope,
                hits,
                sorted(wanted.values(), key=lambda hit: (hit.distance, found[hit.image].name)),
                found,
            )
        scope = _reopened(catalogue, scope)  # A hit was deleted during the search.
    raise BusyError("The best matches keep being deleted during the search. Try again.")


def nearest(catalogue: Catalogue, scope: Scope, query: Query) -> list[Hit]:
    """The index's answer, in any order."""
    return catalogue.index.nearest(scope.space, query) if scope.space.count else []


def _moved_on(catalogue: Catalogue, scope: Scope) -> bool:
    """Whether the space is gone, which is why its index found nothing."""
    return bool(scope.space.count) and _reopened(catalogue, scope).space.id != scope.space.id


def _reopened(catalogue: Catalogue, scope: Scope) -> Scope:
    now = reopen_scope(catalogue, scope)
    if now.measure.descriptor is not scope.measure.descriptor:
        raise _ReplacedError
    return _worded(catalogue, now)


def _worded(catalogue: Catalogue, scope: Scope) -> Scope:
    return steering.narrowed(catalogue, scope) if scope.options.text else scope


def require_unchanged(catalogue: Catalogue, scope: Scope) -> None:
    """Have `in_scope` start again if the space that was searched is gone."""
    if reopen_scope(catalogue, scope).space.id != scope.space.id:
        raise _ReplacedError


def stored_vectors(scope: Scope, hits: Sequence[Hit], found: dict[int, Record]) -> Floats:
    """hits×stored size, from what `look_up` found."""
    if not hits:
        return np.empty((0, scope.measure.descriptor.stored_size), np.float32)
    return vectors.to_matrix([found[hit.image].data for hit in hits])


def look_up(catalogue: Catalogue, space: Space, hits: Sequence[Hit]) -> dict[int, Record]:
    """The id, material name, metadata and vectors of each hit's image that still exists, by its key."""
    keys = [hit.image for hit in hits]
    with catalogue.database.read() as connection:
        parts = (keys[start : start + _KEYS_A_QUERY] for start in range(0, len(keys), _KEYS_A_QUERY))
        replies = (connection.execute(_FOUND, {"space": space.key, "images": part}) for part in parts)
        return {row.key: row for reply in replies for row in reply}
