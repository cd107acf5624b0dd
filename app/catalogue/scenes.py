"""Find the material of each large region of a photo."""

from dataclasses import dataclass
from functools import partial
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from app.arrays import Floats, Mask, Pixels
from app.boundaries import WORKING_AREA
from app.boundaries.pieces import split
from app.boundaries.regions import Labels, arcs_between
from app.boundaries.shapes import inner_box, outline
from app.catalogue.core import Catalogue
from app.catalogue.search import Scope, SearchOptions, open_scope, rank
from app.errors import UnusablePictureError
from app.features import describe
from app.features.picture import SMALLEST_SIDE
from app.imaging.decode import Decoded, decode
from app.imaging.resize import reduce_to
from app.index.dissimilarity import Measure
from app.schemas import Ranking, Scene, SceneRegion

_DETAIL_AREA = 2048 * 2048
"""Regions are cut from a copy this large, so that the weave of a small one survives."""
_MARGIN = 2
"""Pixels of the working size left between a border and the part that is searched."""


@dataclass(frozen=True)
class _Look:
    """What one region looks like, and what it matches."""

    vector: Floats
    ranking: Ranking


def identify(catalogue: Catalogue, *, collection: str, file: IO[bytes], options: SearchOptions) -> Scene:
    """Split a photo along its boundaries, search each piece, and merge the neighbours that match alike."""
    scope = open_scope(catalogue, collection, options)
    photo, labels, strength = catalogue.workers.run(_read_and_split, file)
    looks: dict[int, _Look] = {}
    changed = np.unique(labels).tolist()
    while changed:
        masks = (labels == label for label in changed)
        vectors = catalogue.workers.map(partial(_describe_region, photo.pixels, scope), masks)
        for label, vector in zip(changed, vectors, strict=True):
            looks[label] = _Look(vector, rank(catalogue, scope, vector[None]))
        changed = _merge_alike(labels, strength, looks, scope.measure)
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
    working = reduce_to(photo.pixels, WORKING_AREA)
    if min(working.shape[:2]) < SMALLEST_SIDE:
        raise UnusablePictureError(
            f"The picture is too small or narrow to split: {working.shape[1]}×{working.shape[0]} px at "
            f"working size. Use one of at least {SMALLEST_SIDE} px a side."
        )
    return photo, *split(working)


def _describe_region(pixels: Pixels, scope: Scope, mask: Mask) -> Floats:
    """Describe the largest box in a region. `mask` may be smaller than `pixels`."""
    left, top, right, bottom = inner_box(mask)
    margin = min(_MARGIN, (right - left) // 4, (bottom - top) // 4)
    down, across = np.divide(pixels.shape[:2], mask.shape)
    rows = slice(int((top + margin) * down), int((bottom - margin) * down))
    crop = Image.fromarray(pixels[rows, int((left + margin) * across) : int((right - margin) * across)])
    if min(crop.size) < SMALLEST_SIDE:
        crop = ImageOps.cover(crop, (SMALLEST_SIDE, SMALLEST_SIDE))
    return describe(np.asarray(crop), scope.measure.descriptor.name)


def _merge_alike(labels: Labels, strength: Floats, looks: dict[int, _Look], measure: Measure) -> list[int]:
    """Merge neighbours in `labels` and `looks`, weakest border first. Gives the regions that grew."""
    arcs = arcs_between(labels, strength)
    owner = {label: label for label in looks}
    for arc in arcs.strengths.argsort():
        one, other = arcs.sides[:, arc].tolist()
        if _alike(looks[one], looks[other], float(arcs.strengths[arc]), measure):
            kept, gone = owner[one], owner[other]
            owner = {label: kept if now == gone else now for label, now in owner.items()}
    for label, now in owner.items():
        if label != now:
            labels[labels == label] = now
            del looks[label]
    return sorted({now for label, now in owner.items() if label != now})


def _alike(one: _Look, other: _Look, border: float, measure: Measure) -> bool:
    apart = float(measure.distances(one.vector[None], other.vector[None])[0, 0])
    firsts = [look.ranking.results[0] for look in (one, other) if look.ranking.results]
    if len(firsts) < 2:
        return False
    return firsts[0].material == firsts[1].material and apart <= max(first.distance for first in firsts)


def _region(mask: Mask, ranking: Ranking, size: tuple[int, int]) -> SceneRegion:
    points = outline(mask) * np.divide(size, mask.shape[::-1])
    return SceneRegion(
        outline=points.round().astype(int).tolist(),
        area=float(mask.mean()),
        match=ranking.match,
        results=ranking.results,
    )
