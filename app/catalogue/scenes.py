"""Find the material of each large region of a photo."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import IO

import numpy as np

from app import boundaries, features
from app.arrays import Floats, Mask, Pixels
from app.boundaries.pieces import split
from app.boundaries.regions import Labels, arcs_between
from app.boundaries.shapes import outline
from app.boundaries.views import views
from app.catalogue.core import Catalogue
from app.catalogue.search import SearchOptions, open_scope, rank
from app.errors import UnusablePictureError
from app.features.picture import SMALLEST_SIDE
from app.imaging.decode import Decoded, decode
from app.imaging.resize import reduce_to
from app.index.confidence import same_material
from app.index.dissimilarity import Measure
from app.schemas import Ranking, Scene, SceneRegion

_DETAIL_AREA = 2048 * 2048
"""Regions are cut from a copy this large, so that the weave of a small one survives."""
_WEAK_BORDER, _CLEAR_BORDER = 0.6, 0.75
"""Most lines within a material are under the first, and most borders between two are over the second."""
_FAINT_BORDER, _UNKNOWN = 0.5, 0.02
"""Across a fainter border, a region with less confidence than this is taken for a part of its neighbour."""
_SCRAP_AREA, _SCRAP_SPLIT = 0.05, 0.15
"""A scrap has under this share of the photo, and its border strength × √(reduced area) is under that."""

_STRONG_BORDER = 0.85
"""Across a stronger border, no union is tried."""

_Region = frozenset[int]
"""The numbers of its pieces."""


@dataclass(frozen=True)
class _Look:
    """The vector of a region's largest box, and the ranking by its view that came nearest to a material."""

    vector: Floats
    ranking: Ranking

    @property
    def distance(self) -> float:
        """To the nearest material."""
        return self.ranking.results[0].distance if self.ranking.results else np.inf


def identify(catalogue: Catalogue, *, collection: str, file: IO[bytes], options: SearchOptions) -> Scene:
    """Split a photo along its boundaries, search each piece, and merge the neighbours that match alike."""
    scope = open_scope(catalogue, collection, options)
    photo, pieces, strength = catalogue.workers.run(_read_and_split, file)
    describe = partial(features.describe, name=scope.measure.descriptor.name)

    @cache
    def look(region: _Region) -> _Look:
        pictures = catalogue.workers.run(_views, photo.pixels, pieces, region)
        vectors = catalogue.workers.map(describe, pictures)
        looks = [_Look(vectors[0], rank(catalogue, scope, vector[None])) for vector in vectors]
        return min(looks, key=lambda each: each.distance)

    merged = [frozenset([piece]) for piece in range(pieces.max() + 1)]
    while (fewer := _merge_pairs(merged, pieces, strength, look, scope.measure)) != merged:
        merged = fewer
    regions = [_outlined(np.isin(pieces, list(each)), look(each).ranking, photo.size) for each in merged]
    return Scene(
        descriptor=scope.measure.descriptor.name,
        metric=scope.measure.metric,
        width=photo.size[0],
        height=photo.size[1],
        regions=sorted(regions, key=lambda region: -region.area),
    )


def _read_and_split(file: IO[bytes]) -> tuple[Decoded, Labels, Floats]:
    photo = decode(file.read(), _DETAIL_AREA)
    working = reduce_to(photo.pixels, boundaries.WORKING_AREA)
    if min(working.shape[:2]) < SMALLEST_SIDE:
        raise UnusablePictureError(
            f"The picture is too small or narrow to split: {working.shape[1]}×{working.shape[0]} px at "
            f"working size. Use one of at least {SMALLEST_SIDE} px a side."
        )
    return photo, *split(working)


def _views(photo: Pixels, pieces: Labels, region: _Region) -> list[Pixels]:
    return views(photo, np.isin(pieces, list(region)), features.WORKING_AREA // 2, SMALLEST_SIDE)


def _merge_pairs(
    regions: list[_Region],
    pieces: Labels,
    strength: Floats,
    look: Callable[[_Region], _Look],
    measure: Measure,
) -> list[_Region]:
    """Merge each region with at most one neighbour, the slightest splits first."""
    owners = {piece: number for number, region in enumerate(regions) for piece in region}
    labels = np.array([owners[piece] for piece in sorted(owners)], np.int32)[pieces]
    arcs = arcs_between(labels, strength)
    areas = np.bincount(labels.ravel()) / labels.size
    splits = arcs.strengths / np.sqrt((1 / areas[arcs.sides]).sum(axis=0))
    scraps = (areas[arcs.sides].min(axis=0) < _SCRAP_AREA) & (splits < _SCRAP_SPLIT)
    by_area = (sorted(sides, key=areas.__getitem__) for sides in arcs.sides.T.tolist())
    pairs = [(regions[smaller], regions[larger]) for smaller, larger in by_area]
    order = splits.argsort().tolist()
    wanted = [
        pairs[arc]
        for arc in order
        if _alike(look(pairs[arc][0]), look(pairs[arc][1]), arcs.strengths[arc], scraps[arc], measure)
    ]
    if not wanted:
        better = (pairs[arc] for arc in order if _better_together(pairs[arc], arcs.strengths[arc], look))
        wanted = list(islice(better, 1))
    merged, spoken_for = list(regions), set[_Region]()
    for one, other in wanted:
        # A region whose best partner is taken waits for the next round, and does not settle for another.
        if spoken_for.isdisjoint((one, other)):
            merged = [*(each for each in merged if each not in (one, other)), one | other]
        spoken_for.update((one, other))
    return merged


def _better_together(pair: tuple[_Region, _Region], border: float, look: Callable[[_Region], _Look]) -> bool:
    """Parts of a large pattern look unlike each other, but are nearer to a material together than apart."""
    nearest = min(look(part).distance for part in pair)
    if border > _STRONG_BORDER or nearest == np.inf or all(look(part).ranking.match for part in pair):
        return False
    union = look(pair[0] | pair[1])
    # A mixture of unknown things is often a little nearer to something, by chance.
    return union.distance < nearest and (bool(union.ranking.match) or border < _WEAK_BORDER)


def _alike(smaller: _Look, larger: _Look, border: float, scrap: bool, measure: Measure) -> bool:
    """Whether two neighbours show one material. The weaker their border, the less evidence it takes."""
    pair = smaller.vector[None], larger.vector[None]
    apart = measure.distances(*pair)[0]
    firsts = [first for look in (smaller, larger) for first in look.ranking.results[:1]]
    matches = smaller.ranking.match, larger.ranking.match
    chance = same_material(measure, *pair)
    # A descriptor that is not calibrated has no scale of its own, so the rankings lend it one.
    twins = all(apart[0] <= first.distance for first in firsts) if chance is None else bool(chance[0] > 0.9)
    if len(firsts) == 2 and firsts[0].material == firsts[1].material:
        strongest = _WEAK_BORDER if matches == (False, False) else _CLEAR_BORDER
        if twins or all(matches) or border < strongest:
            return True
    unknown = any(first.confidence is not None and first.confidence < _UNKNOWN for first in firsts)
    if unknown and border < _FAINT_BORDER:
        return True
    return (scrap and not smaller.ranking.match) or (twins and border < _WEAK_BORDER and not all(matches))


def _outlined(mask: Mask, ranking: Ranking, size: tuple[int, int]) -> SceneRegion:
    points = outline(mask) * np.divide(size, mask.shape[::-1])
    return SceneRegion(
        outline=points.round().astype(int).tolist(),
        area=float(mask.mean()),
        match=ranking.match,
        results=ranking.results,
    )
