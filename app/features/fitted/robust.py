"""The pattern values of `robust`: what goes into the adapted DINOv2, and the head on what comes out."""

import math
from collections.abc import Sequence

import numpy as np

from ...arrays import Array, Floats, Integers, Library, Mask, Values
from ...models.dinov2 import PATCH, position_resampling
from . import covariance
from .batches import standardise, unit

GRID = 14
SIDE = GRID * PATCH
HEAD_SIZE = 224
SIZE = HEAD_SIZE + covariance.SIZE
WHITENED_SIZE = 444
PARTS = ("robust", "covariance")
"""The parts of a fit that `pattern` needs."""


def grid_for(width: float, height: float, patches: float = GRID * GRID) -> tuple[int, int]:
    """The (rows, columns) of a grid of about this shape and this many patches."""
    shorter = max(2, round(math.sqrt(patches * min(width, height) / max(width, height))))
    longer = max(2, round(patches / shorter))
    return (shorter, longer) if height < width else (longer, shorter)


def chequerboard(grid: tuple[int, ...]) -> Mask:
    """The patches that go on to the later blocks. A texture repeats, so those need no more."""
    return np.asarray(np.indices(grid).sum(0) % 2 == 0)


def kept_tokens(shown: Mask) -> Integers:
    """Which tokens go on to the later blocks: the class token, and those `shown` on the chequerboard."""
    return np.flatnonzero(np.append(True, chequerboard(shown.shape)[shown]))


def patches(pictures: Array) -> Array:
    """N×patches×588, row by row: each patch's three planes, one after the other."""
    count, rows, columns = len(pictures), pictures.shape[2] // PATCH, pictures.shape[3] // PATCH
    tiles = pictures.reshape(count, 3, rows, PATCH, columns, PATCH).swapaxes(3, 4)
    planes = tiles.reshape(count, 3, rows * columns, -1).swapaxes(1, 2)
    return (planes.reshape(count, rows * columns, -1) - 128) / 64


def inputs(planes: Floats, shown: Mask | None = None) -> Values:
    """What the network takes, for 3×H×W values from 0 to 255 whose sides are multiples of 14.

    `shown` has a value for each patch. The network sees only those that are set; by default, all.
    """
    rows, columns = planes.shape[1] // PATCH, planes.shape[2] // PATCH
    shown = np.ones((rows, columns), np.bool_) if shown is None else shown
    return {
        "patches": patches(planes[None])[:, shown.ravel()],
        "rows": position_resampling(rows),
        "columns": position_resampling(columns),
        "shown": np.flatnonzero(shown),
        "kept": kept_tokens(shown),
    }


def pool(tokens: Array, xp: Library) -> Array:
    """N×1152 from one tap's N×(1+patches)×384 tokens: the class token, and the others' mean and deviation."""
    mean = tokens[:, 1:].mean(axis=1, keepdims=True)
    deviation = (((tokens[:, 1:] - mean) ** 2).mean(axis=1) + 1e-6) ** 0.5
    return xp.concatenate([tokens[:, 0], mean[:, 0], deviation], axis=1)


def head(features: Array, values: Values) -> Array:
    """N×224 vectors of length 1, from the pooled taps side by side."""
    return unit(standardise(features, values) @ values["output"])


def pattern(taps: Sequence[Floats], parts: dict[str, Values]) -> Floats:
    """One picture's 448 values, of length 1: the head's and the covariance's, in equal shares."""
    learnt = head(np.hstack([pool(tap, np) for tap in taps]), parts["robust"])[0]
    second = covariance.head(covariance.statistics(taps, parts["covariance"]), parts["covariance"])
    return np.concatenate([learnt, second]) * math.sqrt(0.5)


def whitened(patterns: Floats, values: Values) -> Floats:
    """444 values of length 1 for each 448, damped where they vary with a surface's scale, slant and folds."""
    return np.asarray(unit(patterns @ values["output"]))
