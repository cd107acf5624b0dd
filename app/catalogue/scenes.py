"""Find the material of each large region of a photo."""

from dataclasses import dataclass
from functools import partial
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
_SCRAP_AREA, _SCRAP_SPLIT = 0.05, 0.15
"""A scrap has under this share of the photo, and its border strength × √(reduced area) is under that."""


@dataclass(frozen=True)
class _Look:
    """The vector of a region's largest box, and the ranking by its view that came nearest to a material."""

    vector: Floats
    ranking: Ranking


def identify(catalogue: Catalogue, *, collection: str, file: IO[bytes], options: SearchOptions) -> Scene:
    """Split a photo along its boundaries, search each piece, and merge the neighbours that match alike."""
    scope = open_scope(catalogue, collection, options)
    photo, labels, strength = catalogue.workers.run(_read_and_split, file)
    describe = partial(_describe_views, photo.pixels, scope.measure.descriptor.name)
    looks: dict[int, _Look] = {}
    changed = np.unique(labels).tolist()
    while changed:
        described = catalogue.workers.map(describe, (labels == label for label in changed))
        for label, vectors in zip(changed, described, strict=True):
            rankings = [rank(catalogue, scope, vector[None]) for vector in vectors]
            nearest = min(rankings, key=lambda ranking: [first.distance for first in ranking.results[:1]])
            looks[label] = _Look(vectors[0], nearest)
        changed = _merge_pairs(labels, strength, looks, scope.measure)
    regions = [_region(labels == label, looks[label].ranking, photo.size) for label in np.unique(labels)]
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


def _describe_views(photo: Pixels, descriptor: str, mask: Mask) -> list[Floats]:
    pictures = views(photo, mask, features.WORKING_AREA, SMALLEST_SIDE)
    return [features.describe(each, descriptor) for each in pictures]


def _merge_pairs(labels: Labels, strength: Floats, looks: dict[int, _Look], measure: Measure) -> list[int]:
    """Merge each region with at most one neighbour, in `labels`. Gives the regions that grew."""
    arcs = arcs_between(labels, strength)
    areas = np.bincount(labels.ravel()) / labels.size
    splits = arcs.strengths / np.sqrt((1 / areas[arcs.sides]).sum(axis=0))
    scraps = (areas[arcs.sides].min(axis=0) < _SCRAP_AREA) & (splits < _SCRAP_SPLIT)
    grown: list[int] = []
    spoken_for: set[int] = set()
    for arc in splits.argsort():
        smaller, larger = pair = sorted(arcs.sides[:, arc].tolist(), key=areas.__getitem__)
        if _alike(looks[smaller], looks[larger], arcs.strengths[arc], scraps[arc], measure):
            # A region whose best partner is taken waits for the next round, and does not settle for another.
            if spoken_for.isdisjoint(pair):
                labels[labels == smaller] = larger
                grown.append(larger)
            spoken_for.update(pair)
    return grown


def _alike(smaller: _Look, larger: _Look, border: float, scrap: bool, measure: Measure) -> bool:
    """Whether two neighbours show one material. The weaker their border, the less evidence it takes."""
    apart = measure.distances(smaller.vector[None], larger.vector[None])[0]
    firsts = [first for look in (smaller, larger) for first in look.ranking.results[:1]]
    matches = smaller.ranking.match, larger.ranking.match
    chance = same_material(measure, apart)
    # A descriptor that is not calibrated has no scale of its own, so the rankings lend it one.
    twins = all(apart[0] <= first.distance for first in firsts) if chance is None else bool(chance[0] > 0.9)
    if len(firsts) == 2 and firsts[0].material == firsts[1].material:
        strongest = _WEAK_BORDER if matches == (False, False) else _CLEAR_BORDER
        if twins or all(matches) or border < strongest:
            return True
    return (scrap and not smaller.ranking.match) or (twins and border < _WEAK_BORDER and not all(matches))


def _region(mask: Mask, ranking: Ranking, size: tuple[int, int]) -> SceneRegion:
    points = outline(mask) * np.divide(size, mask.shape[::-1])
    return SceneRegion(
        outline=points.round().astype(int).tolist(),
        area=float(mask.mean()),
        match=ranking.match,
        results=ranking.results,
    )
