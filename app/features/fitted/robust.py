"""The pattern values of `robust`: what goes into the adapted DINOv2, and the head on what comes out."""

import math
from collections.abc import Sequence

import numpy as np

from app.arrays import Floats, Integers
from app.features.fitted import covariance
from app.features.fitted.batches import Array, Library, Values, standardise, unit
from app.features.fitted.weights import PATCH

GRID = 14
SIDE = GRID * PATCH
TAPS = (3, 6, 9, 12)
"""The head reads the tokens after this many blocks."""
THINNED_AFTER = 7
"""After this many blocks, only `kept_tokens` go on."""
HEAD_SIZE = 224
SIZE = HEAD_SIZE + covariance.SIZE
PARTS = ("robust", "covariance")
"""The parts of a fit that `pattern` needs."""


def kept_tokens() -> Integers:
    """The class token and a chequerboard of patches. A texture repeats, so the later blocks need no more."""
    row, column = np.divmod(np.arange(GRID * GRID), GRID)
    return np.flatnonzero([True, *((row + column) % 2 == 0)])


def patches(pictures: Array) -> Array:
    """N×patches×588: each patch's three planes, one after the other."""
    count, grid = len(pictures), pictures.shape[-1] // PATCH
    tiles = pictures.reshape(count, 3, grid, PATCH, grid, PATCH).swapaxes(3, 4)
    planes = tiles.reshape(count, 3, grid * grid, -1).swapaxes(1, 2)
    return (planes.reshape(count, grid * grid, -1) - 128) / 64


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


def adapted(layers: Values, adapters: Values) -> Values:
    """The layers with each low-rank adapter (Hu et al. 2022) added to its weights."""
    names = [name.removesuffix(".down") for name in adapters if name.endswith(".down")]
    return layers | {
        f"{name}.weight": layers[f"{name}.weight"] + adapters[f"{name}.down"] @ adapters[f"{name}.up"]
        for name in names
    }
