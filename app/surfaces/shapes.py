"""The geometry of one connected region."""

import numpy as np
from skimage.measure import find_contours

from ..arrays import Doubles, Mask, kernel

_LONGEST = 2
"""A box gains nothing by being more than this many times as long as it is wide."""


def outline(mask: Mask) -> Doubles:
    """The outer polygon as N×2 (x, y), within about a pixel. (0, 0) is the picture's top left corner."""
    contours = find_contours(np.pad(mask, 1), 0.5)
    outer = min(contours, key=lambda points: points[:, 0].min())
    points, size = _simplified(outer)[:, ::-1] - 0.5, np.array(mask.shape[::-1])
    # Contours cut each corner by half a pixel, which would tilt the sides that run along the frame.
    return np.where(points <= 0.5, 0, np.where(points >= size - 0.5, size, points))


def inner_box(mask: Mask) -> tuple[int, int, int, int]:
    """(left, top, right, bottom) of the largest box in an H×W mask, at most twice as long as wide."""
    return _inner_box(np.ascontiguousarray(mask))


def warm_up() -> None:
    """Compile the kernel, so that no request has to."""
    inner_box(np.ones((2, 2), np.bool_))


def _simplified(line: Doubles) -> Doubles:
    """The corners that keep a line within a pixel, less its last point (Douglas and Peucker, 1973).

    scikit-image's version imports `scipy.signal`, which would cost the server 50 MB.
    """
    points, corners = line[:, 0] + 1j * line[:, 1], []
    spans = [(0, len(line) - 1)]
    while spans:
        start, end = spans.pop()
        offsets, chord = points[start:end] - points[start], points[end] - points[start]
        along = (offsets / chord).real.clip(0, 1) if chord else 0
        strays = np.abs(offsets - along * chord)
        if strays.max() > 1:
            farthest = start + int(strays.argmax())
            spans += [(farthest, end), (start, farthest)]
        else:
            corners.append(start)
    return line[corners]


@kernel
def _inner_box(mask: Mask) -> tuple[int, int, int, int]:
    """Under each pixel, grow a box upward as far as the mask goes, and then sideways."""
    height, width = mask.shape
    tall, left, right = np.zeros(width, np.int64), np.zeros(width, np.int64), np.full(width, width)
    best, box = 0, (0, 0, 0, 0)
    for y in range(height):
        start, end = 0, width
        for x in range(width):
            start = start if mask[y, x] else x + 1
            tall[x], left[x] = (tall[x] + 1, max(left[x], start)) if mask[y, x] else (0, 0)
        for x in range(width - 1, -1, -1):
            end = end if mask[y, x] else x
            right[x] = min(right[x], end) if mask[y, x] else width
            across = min(right[x] - left[x], _LONGEST * tall[x])
            down = min(tall[x], _LONGEST * across)
            if across * down > best:
                first, top = (left[x] + right[x] - across) // 2, y + 1 - (tall[x] + down) // 2
                best, box = across * down, (first, top, first + across, top + down)
    return box
