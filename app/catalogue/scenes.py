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
    regions = [_region(labels == label, look.ranking, photo.size) for label, look in looks.items()]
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
    """Merge each region with at most one neighbour, in `labels` and `looks`. Gives the regions that grew."""
    arcs = arcs_between(labels, strength)
    areas = np.bincount(labels.ravel()) / labels.size
    splits = arcs.strengths / np.sqrt((1 / areas[arcs.sides]).sum(axis=0))
    scraps = (areas[arcs.sides].min(axis=0) < _SCRAP_AREA) & (splits < _SCRAP_SPLIT)
    grown: list[int] = []
    for arc in splits.argsort():
        one, other = arcs.sides[:, arc].tolist()
        free = all(label in looks and label not in grown for label in (one, other))
        if free and _alike(looks[one], looks[other], arcs.strengths[arc], scraps[arc], measure):
            labels[labels == other] = one
            del looks[other]
            grown.append(one)
    return grown


def _alike(one: _Look, other: _Look, border: float, scrap: bool, measure: Measure) -> bool:
    """Whether two neighbours show one material. The weaker their border, the less evidence it takes."""
    apart = measure.distances(one.vector[None], other.vector[None])[0]
    firsts = [first for look in (one, other) for first in look.ranking.results[:1]]
    chance = same_material(measure, apart)
    # A descriptor that is not calibrated has no scale of its own, so the rankings lend it one.
    twins = all(apart[0] <= first.distance for first in firsts) if chance is None else bool(chance[0] > 0.9)
    if len(firsts) == 2 and firsts[0].material == firsts[1].material and (twins or border < _CLEAR_BORDER):
        return True
    both_known = one.ranking.match and other.ranking.match
    return not both_known and (scrap or (twins and border < _WEAK_BORDER))


def _region(mask: Mask, ranking: Ranking, size: tuple[int, int]) -> SceneRegion:
    points = outline(mask) * np.divide(size, mask.shape[::-1])
    return SceneRegion(
        outline=points.round().astype(int).tolist(),
        area=float(mask.mean()),
        match=ranking.match,
        results=ranking.results,
    )
