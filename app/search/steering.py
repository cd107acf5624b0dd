"""Let words narrow or steer a search by a picture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import select

from ..arrays import Floats
from ..catalogue import words
from ..catalogue.core import Catalogue
from ..features import palette
from ..index import views
from ..index.interface import Hit, Space
from ..storage.tables import images
from .roster import Roster, roster_of
from .scope import Scope
from .wording import Wording

DEPTH = 100
"""Words choose among this many of the materials that are nearest to the picture."""
_COLOUR_WEIGHT = 0.5
"""Twice as far from the colour costs 0.7 times this share of a typical candidate's distance."""
_LOOK_WEIGHT = 6
_SAME_PATTERN = 0.5
"""Nearer than this share of the typical distance counts little, or the picture's own colourway wins."""
_UNLIKE_PATTERNS = 0.8
"""The least typical distance by `robust` or `classic`. The candidates may all be one range's colourways."""


def text_vector(catalogue: Catalogue, reader: Space, wording: Wording) -> Floats:
    """1×size: the text, as the descriptor that can read words sees it."""
    encode = reader.descriptor.encode_text
    assert encode
    return catalogue.workers.run(lambda: encode(wording.text))[None]


def look_distances(catalogue: Catalogue, reader: Space, vector: Floats, hits: Sequence[Hit]) -> Floats:
    """The cosine distance from a `text_vector` to the mean of each hit's surface and closer view."""
    with catalogue.database.read() as connection:
        stored = views.read(connection, reader.key, [hit.image for hit in hits])
    means = {key: each[:2].mean(0) for key, each in stored.items()}
    cosines = {key: vector[0] @ mean / np.linalg.norm(mean) for key, mean in means.items()}
    return 1 - np.array([cosines.get(hit.image, 0) for hit in hits], np.float32)


def most_words(catalogue: Catalogue, scope: Scope, wanted: Sequence[str], roster: Roster) -> Floats:
    """The share of these words that each material has anywhere."""
    where = words.places(scope.options.public)
    with catalogue.database.read() as connection:
        each = [
            words.matching(connection, scope.collection.key, [word], where, prefixes=True) for word in wanted
        ]
    return np.asarray(np.mean([roster.having(keys) for keys in each], 0), np.float32)


def narrowed(catalogue: Catalogue, scope: Scope) -> Scope:
    """The search among the materials that have most of the words, in any colour if one is named.

    If none has them all and a descriptor can read words, they are left to `steered`.
    """
    wording = Wording.of(scope.options.text)
    if wording.colours and scope.options.colour is None and scope.measure.colour is not None:
        scope = replace(scope, measure=replace(scope.measure, colour=0))
    if not wording.others:
        return replace(scope, reader=None)
    with catalogue.database.read() as connection:
        roster = roster_of(catalogue, connection, scope.collection)
    shares = most_words(catalogue, scope, wording.others, roster)
    if scope.allowed is not None:
        shares *= roster.having(scope.allowed)
    best = shares.max(initial=0)
    if scope.reader and best < 1:
        return scope
    return replace(scope, reader=None, allowed=roster.keys[(shares == best) & (shares > 0)])


def steered(catalogue: Catalogue, scope: Scope, hits: list[Hit]) -> list[Hit]:
    """The hits of a `narrowed` search in order, with a cost for being unlike the words."""
    wording, keys = Wording.of(scope.options.text), [hit.image for hit in hits]
    costs = np.zeros(len(hits))
    if hits and wording.colours:
        with catalogue.database.read() as connection:
            own = dict(
                connection.execute(select(images.c.key, images.c.palette).where(images.c.key.in_(keys))).all()
            )
        unlike = palette.unlikeness(palette.unpack([own.get(key) for key in keys]), wording.colours)
        costs -= _COLOUR_WEIGHT * np.log(1.01 - unlike)
    if hits and scope.reader:
        vector = text_vector(catalogue, scope.reader, wording)
        costs += _LOOK_WEIGHT * look_distances(catalogue, scope.reader, vector, hits)
    typical = np.median([hit.distance for hit in hits]) if hits else 0
    if scope.measure.colour is not None:
        typical = max(typical, _UNLIKE_PATTERNS)
    costs = typical * (costs - costs.min(initial=np.inf))
    costs += [max(hit.distance, _SAME_PATTERN * typical) + hit.distance / 10 for hit in hits]
    moved = [hit._replace(distance=float(cost)) for hit, cost in zip(hits, costs, strict=True)]
    return sorted(moved, key=lambda hit: hit.distance)
