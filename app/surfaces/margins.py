"""Trim plain margins, such as white paper round a swatch or a screenshot's black bars. Needs no model."""

import numpy as np
from scipy import ndimage

from ..arrays import Mask, Pixels

_TOLERANCE = 10
"""A pixel within so many levels of a margin's colour is part of the margin."""
_FLAT_SHARE = 0.98
_MAX_NESTED = 3
_SMALLEST_SHARE = 0.08
"""Of a side. Anything smaller that is left is a blemish or a logo on a plain material."""
_CLEAN_EDGE = 0.4
"""Along the edge of a rectangle, at most this share of the pixels look like its margin."""
_MAX_PLAIN_INSIDE = 0.7


def trim(pixels: Pixels, *, rectangles_only: bool) -> tuple[slice, slice]:
    """The rows and columns of an H×W×3 picture that are left without its plain margins.

    With `rectangles_only`, a margin is trimmed only if a straight edge ends it. The backdrop of a tile that
    is seen at a slant then stays.
    """
    rows, columns = (slice(0, side) for side in pixels.shape[:2])
    for _ in range(_MAX_NESTED):
        if (inner := _trim_once(pixels[rows, columns], rectangles_only)) is None:
            break
        rows, columns = (
            slice(outer.start + part.start, outer.start + part.stop)
            for outer, part in zip((rows, columns), inner, strict=True)
        )
    return rows, columns


def backdrop(pixels: Pixels, rows: slice, columns: slice) -> Mask:
    """Within what `trim` left, the pixels that are joined to the margin and have its colour."""
    plain = _like_margin(pixels)
    if plain is None:
        return np.zeros(pixels[rows, columns].shape[:2], np.bool_)
    margin = plain.copy()
    margin[rows, columns] = False
    return np.asarray(ndimage.binary_propagation(margin, mask=plain)[rows, columns])


def _near(pixels: Pixels, colour: Pixels) -> Mask:
    gaps = np.abs(pixels.astype(np.int16) - colour)
    return np.asarray(np.maximum(np.maximum(gaps[..., 0], gaps[..., 1]), gaps[..., 2]) <= _TOLERANCE)


def _like_margin(pixels: Pixels) -> Mask | None:
    """The pixels with the colour of the first side that is flat. None if no side is."""
    for side in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]):
        colour = np.sort(side, axis=0)[len(side) // 2]
        if _near(side, colour).mean() >= _FLAT_SHARE:
            return _near(pixels, colour)
    return None


def _trim_once(pixels: Pixels, rectangles_only: bool) -> tuple[slice, slice] | None:
    if (plain := _like_margin(pixels)) is None:
        return None
    spans = []
    for axis, side in zip((1, 0), plain.shape, strict=True):
        busy = np.flatnonzero(plain.mean(axis) < _FLAT_SHARE)
        if not len(busy):
            return None
        # Two more lines go, which compression has smeared with the margin.
        start, stop = busy[0] + 2 * (busy[0] > 0), busy[-1] + 1 - 2 * (busy[-1] < side - 1)
        if stop - start < max(4, _SMALLEST_SHARE * side):
            return None
        spans.append(slice(int(start), int(stop)))
    rows, columns = spans
    inner = plain[rows, columns]
    trimmed = (rows.start > 0, rows.stop < len(plain), columns.start > 0, columns.stop < plain.shape[1])
    edges = [
        edge
        for edge, cut in zip((inner[0], inner[-1], inner[:, 0], inner[:, -1]), trimmed, strict=True)
        if cut
    ]
    if not edges or inner.mean() > _MAX_PLAIN_INSIDE:
        return None
    straight = max(edge.mean() for edge in edges) <= _CLEAN_EDGE
    # A dark corner of a photo is flat too, but ends in no straight edge and has no twin opposite.
    opposite = all(trimmed[:2]) or all(trimmed[2:])
    return (rows, columns) if straight or (opposite and not rectangles_only) else None
