"""Search by words alone.

Materials come in tiers, and a result's distance is its tier's number plus its place within that, from 0 to 1.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Integers, Mask
from ..catalogue import words
from ..catalogue.core import Catalogue
from ..errors import InvalidRequestError
from ..features import palette
from ..index.dissimilarity import Measure
from ..index.interface import Query
from ..schemas import Ranking
from ..storage.tables import images
from .ranking import PICTURED, in_scope
from .results import Ranked, as_results, depths, one_of_each_group
from .roster import Roster, roster_of
from .scope import Scope, SearchOptions
from .steering import look_distances, most_words, text_vector
from .wording import Wording

EXACT, NAME, NAME_BEGINNINGS, ANYWHERE, COLOUR, LOOK, SOME_WORDS = range(7)
_LOOKED_AT = 32
"""At least so many of the index's candidates are compared with the words again, by two views."""
_CANDIDATES = 2000
"""Words lie about as far from all pictures, so being sure of the nearest would take a scan."""
_Places = NDArray[np.floating[Any]]
_Tier = tuple[int, Mask, _Places]
"""Its number, its members among the roster, and each one's place."""


def search(catalogue: Catalogue, *, collection: str, options: SearchOptions) -> Ranking:
    """Rank by names, keys and metadata, then by colours and, if a descriptor can read words, by look."""
    if not options.text:
        raise InvalidRequestError("Send a photo as `file`, words as `text`, or both.")

    def work(scope: Scope) -> Ranking:
        for depth in depths(options):
            ranked = _first(catalogue, scope, depth)
            if len(listed := one_of_each_group(ranked, options)) == options.k or len(ranked) < depth:
                break
        by_look = scope.reader and any(LOOK <= each.distance < SOME_WORDS for each in listed)
        return Ranking(
            descriptor=scope.reader.descriptor.name if scope.reader and by_look else "words",
            metric="words",
            colour=None,
            match=None,
            verdict=None,
            hidden_by_filter=False,
            unreadable_images=0,
            results=as_results(catalogue, listed, options.public),
        )

    return in_scope(catalogue, collection, options, work)


def judged(ranking: Ranking) -> Ranking:
    """A search by words with a verdict for the history, which goes by its first result's tier."""
    tier = int(ranking.results[0].distance) if ranking.results else SOME_WORDS
    verdict = "found" if tier <= ANYWHERE else "possibly" if tier < SOME_WORDS else "absent"
    return ranking.model_copy(update={"verdict": verdict, "match": tier == EXACT})


def _first(catalogue: Catalogue, scope: Scope, count: int) -> list[Ranked]:
    wording, distances = Wording.of(scope.options.text), dict[int, float]()
    with catalogue.database.read() as connection:
        roster = roster_of(catalogue, connection, scope.collection)
    left = np.ones(len(roster.keys), np.bool_) if scope.allowed is None else roster.having(scope.allowed)
    for tier, members, places in _tiers(catalogue, scope, wording, roster, left.copy(), count):
        chosen = _least(np.flatnonzero(members & left), places, count - len(distances))
        distances |= zip(
            roster.images[chosen].tolist(), (tier + 0.999 * places[chosen]).tolist(), strict=True
        )
        left[chosen] = False
        if len(distances) == count:
            break
    with catalogue.database.read() as connection:
        rows = {row.key: row for row in connection.execute(PICTURED.where(images.c.key.in_(distances)))}
    return [Ranked(rows[key], distance) for key, distance in distances.items() if key in rows]


def _least(among: Integers, places: _Places, count: int) -> Integers:
    if len(among) > count:
        among = among[places[among] <= np.partition(places[among], count - 1)[count - 1]]
    return among[places[among].argsort(kind="stable")[:count]]


def _tiers(
    catalogue: Catalogue, scope: Scope, wording: Wording, roster: Roster, allowed: Mask, count: int
) -> Iterator[_Tier]:
    """Each is worked out only if those before it have too few."""
    names, everywhere = (words.places(scope.options.public, only_names=only) for only in (True, False))

    def having(wanted: list[str], where: list[str], *, prefixes: bool = True) -> Mask:
        with catalogue.database.read() as connection:
            return roster.having(
                words.matching(connection, scope.collection.key, wanted, where, prefixes=prefixes)
            )

    exact = having([words.whole(wording.text)], everywhere, prefixes=False) & allowed
    yield EXACT, exact, roster.brevity
    order = palette.unlikeness(roster.palettes, wording.colours) if wording.colours else roster.brevity
    if wording.words:
        yield NAME, having(wording.words, names, prefixes=False), order
        yield NAME_BEGINNINGS, having(wording.words, names), order
        yield ANYWHERE, having(wording.words, everywhere, prefixes=False), order / 2
        if not wording.colours:
            yield ANYWHERE, having(wording.words, everywhere), (1 + order) / 2
    if wording.colours and not (scope.reader and wording.may_be_things):
        yield (
            COLOUR,
            having(wording.others, everywhere) if wording.others else np.ones(len(order), np.bool_),
            order,
        )
    if scope.reader and wording.words:
        yield LOOK, *_by_look(catalogue, scope, wording, roster, count)
    elif len(wording.words) > 1 and not exact.any():
        shares = most_words(catalogue, scope, wording.words, roster)
        yield SOME_WORDS, shares > 0, 1 - shares + order / (2 * len(wording.words))


def _by_look(
    catalogue: Catalogue, scope: Scope, wording: Wording, roster: Roster, count: int
) -> tuple[Mask, Floats]:
    assert scope.reader
    measure = Measure.choose(scope.reader.descriptor, scope.reader.statistics)
    vector = text_vector(catalogue, scope.reader, wording)
    query = Query(
        vector, measure, max(count, _LOOKED_AT), scope.allowed, exact=scope.options.exact, enough=_CANDIDATES
    )
    hits = catalogue.index.nearest(scope.reader, query) if scope.reader.count else []
    distances = dict(
        zip(
            (hit.material for hit in hits), look_distances(catalogue, scope.reader, vector, hits), strict=True
        )
    )
    members = roster.having(np.array(list(distances), np.int64))
    places = np.ones(len(members), np.float32)
    places[members] = [distances[key] / 2 for key in roster.keys[members]]
    return members, places
