"""Count how many pixels of a boundary map agree with people's drawings, as the BSDS benchmark does."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..arrays import Doubles, Floats, Integers, Mask, kernel

TOLERANCE = 0.0075
"""How far apart two matched pixels may be, as a share of the picture's diagonal."""


def count_matches(
    strength: Floats, drawings: Sequence[Mask], thresholds: Doubles, tolerance: float = TOLERANCE
) -> Integers:
    """thresholds×4 counts: drawn pixels matched, drawn pixels, found pixels matched, found pixels.

    At each threshold the map is thinned, and matched one to one with each drawing. A found pixel is right
    if any drawing matches it. Each matching is as large as can be, and takes the closest pairs first.
    """
    radius = tolerance * np.hypot(*strength.shape)
    margin = int(radius) + 1
    stride = strength.shape[1] + 2 * margin
    down, right = np.mgrid[-margin : margin + 1, -margin : margin + 1].reshape(2, -1)
    distances = np.hypot(down, right)
    steps = (down * stride + right)[distances.argsort(kind="stable")[: (distances <= radius).sum()]]
    drawn = [np.flatnonzero(np.pad(each, margin)) for each in drawings]
    rows = []
    for threshold in thresholds:
        found = np.pad(thin(strength >= threshold), margin).ravel()
        partners = np.concatenate([_match(each, found, steps) for each in drawn])
        hits = partners[partners >= 0]
        rows.append((len(hits), len(partners), len(np.unique(hits)), np.count_nonzero(found)))
    return np.array(rows)


def thin(mask: Mask) -> Mask:
    """Wear shapes down to lines one pixel wide (Guo and Hall, 1989): `skimage.morphology.thin`, but
    visiting only the pixels that are set."""
    padded = np.pad(np.ascontiguousarray(mask), 1)
    stride = padded.shape[1]
    ring = np.array([1, 1 - stride, -stride, -1 - stride, -1, stride - 1, stride, stride + 1])
    _wear_down(padded.ravel(), np.flatnonzero(padded), ring, _REMOVABLE)
    return padded[1:-1, 1:-1]


def _removable() -> Mask:
    """For each of the two passes and 256 neighbourhoods (bits anticlockwise from east): may the pixel go?"""
    bits = (np.arange(256) >> np.arange(8)[:, None]) & 1 > 0
    side, corner, next_side = bits[::2], bits[1::2], np.roll(bits[::2], -1, axis=0)
    crossings = (~side & (corner | next_side)).sum(axis=0)
    neighbours = np.minimum((side | corner).sum(axis=0), (corner | next_side).sum(axis=0))
    simple = (crossings == 1) & (neighbours >= 2) & (neighbours <= 3)
    return np.array([simple & ~((bits[at + 1] | bits[at + 2] | ~bits[at - 1]) & bits[at]) for at in (0, 4)])


_REMOVABLE = _removable()


@kernel
def _wear_down(mask: Mask, places: Integers, ring: Integers, removable: Mask) -> None:
    doomed = np.empty(len(places), np.int64)
    turn = idle = 0
    while idle < 2:
        count = 0
        for at in places:
            if mask[at]:
                code = 0
                for bit in range(8):
                    code |= mask[at + ring[bit]] << bit
                doomed[count] = at
                count += removable[turn, code]
        for at in doomed[:count]:
            mask[at] = False
        turn, idle = 1 - turn, 0 if count else idle + 1


@kernel
def _match(drawn: Integers, found: Mask, steps: Integers) -> Integers:
    """For each drawn pixel, the place of its partner in `found`, or −1. `steps` are the nearest first."""
    partner, owner = np.full(len(drawn), -1, np.int64), np.full(len(found), -1, np.int32)
    for step in steps:
        for index in range(len(drawn)):
            at = drawn[index] + step
            if partner[index] < 0 and found[at] and owner[at] < 0:
                partner[index], owner[at] = at, index
    came_from, queue = np.full(len(found), -1, np.int32), np.empty(len(drawn), np.int64)
    for index in range(len(drawn)):
        if partner[index] < 0:
            queue[0] = index
            _make_room(drawn, found, steps, partner, owner, came_from, queue)
    return partner


@kernel
def _make_room(
    drawn: Integers,
    found: Mask,
    steps: Integers,
    partner: Integers,
    owner: NDArray[np.int32],
    came_from: NDArray[np.int32],
    queue: Integers,
) -> None:
    """Give `queue[0]` a partner by moving others along, if there is a way.

    What a failed search has marked in `came_from` can never help a later one, so those marks stay.
    """
    head, tail = 0, 1
    while head < tail:
        for step in steps:
            at = drawn[queue[head]] + step
            if not found[at] or came_from[at] >= 0:
                continue
            came_from[at] = queue[head]
            if owner[at] >= 0:
                queue[tail], tail = owner[at], tail + 1
                continue
            while at >= 0:
                index = came_from[at]
                came_from[at], owner[at] = -1, index
                at, partner[index] = partner[index], at
            for index in queue[:tail]:
                if partner[index] >= 0:
                    came_from[partner[index]] = -1
            return
        head += 1
