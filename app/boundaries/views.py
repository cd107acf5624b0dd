"""Rectangular pictures of an irregular region, for descriptors that take only rectangles."""

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from app.arrays import Mask, Pixels
from app.boundaries.shapes import inner_box
from app.imaging.resize import reduce_to

_MARGIN = 2
"""Pixels of the mask left between a border and what is shown."""


def views(photo: Pixels, mask: Mask, area: int, smallest_side: int) -> list[Pixels]:
    """The largest box in a region; the whole region, filled out to a rectangle; and that, to a square.

    The box may show far less of a material than a catalogue picture does. The others make up for that, the
    square for descriptors that see only a picture's central square. `mask` may be smaller than `photo`.
    The rectangle has at most about `area` pixels.
    """
    left, top, right, bottom = inner_box(mask)
    margin = min(_MARGIN, (right - left) // 4, (bottom - top) // 4)
    box = _cut(photo, mask, slice(top + margin, bottom - margin), slice(left + margin, right - margin))
    whole = _at_least(_whole(photo, mask, area), smallest_side)
    below, beside = max(whole.shape[:2]) - np.array(whole.shape[:2])
    return [
        _at_least(box, smallest_side),
        whole,
        np.pad(whole, ((0, below), (0, beside), (0, 0)), "symmetric"),
    ]


def _cut(photo: Pixels, mask: Mask, rows: slice, columns: slice) -> Pixels:
    down, across = np.divide(photo.shape[:2], mask.shape)
    return photo[
        int(rows.start * down) : int(rows.stop * down),
        int(columns.start * across) : int(columns.stop * across),
    ]


def _whole(photo: Pixels, mask: Mask, area: int) -> Pixels:
    """The region's bounding box, with the region mirrored at its border into the rest."""
    core = ndimage.minimum_filter(mask, 2 * _MARGIN + 1)
    core = core if core.any() else mask
    [bounds] = ndimage.find_objects(core.view(np.uint8))
    pixels = reduce_to(_cut(photo, mask, *bounds), area)
    inside = np.asarray(Image.fromarray(core[bounds]).resize(pixels.shape[1::-1], Image.Resampling.NEAREST))
    nearest = ndimage.distance_transform_edt(~inside, return_distances=False, return_indices=True)
    last = np.array(inside.shape)[:, None, None] - 1
    source = np.indices(inside.shape)
    for _ in range(4):  # A reflection may land beyond the region's far side.
        source = np.abs(last - np.abs(last - np.abs(2 * nearest[:, *source] - source))).clip(0, last)
    return np.asarray(pixels[*nearest[:, *source]])


def _at_least(pixels: Pixels, side: int) -> Pixels:
    """Cut a strip to at most 1:3, and enlarge it if it is under `side` wide."""
    pixels = pixels[: 3 * pixels.shape[1], : 3 * pixels.shape[0]]
    if min(pixels.shape[:2]) >= side:
        return pixels
    return np.asarray(ImageOps.cover(Image.fromarray(pixels), (side, side)))
