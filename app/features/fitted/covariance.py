"""The second half of `robust`'s pattern values: which of the network's responses occur in the same patches.

Means and deviations forget that. The square root of the tokens' second moments (Lin and Maji 2017) keeps
it, and lets a rare kind of patch count for more than its area.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Values
from .batches import unit

TAPS = 3
"""How many of the network's taps it reads, counted from the last."""
AXES = 48
SIZE = 224
"""With more, a stored vector would fill over half of a SQLite page, and leave its row in PostgreSQL."""

_ROWS, _COLUMNS = np.triu_indices(AXES)
_WEIGHTS = np.where(_ROWS == _COLUMNS, 1, math.sqrt(2)).astype(np.float32)
"""With these, two upper triangles are as far apart as their whole matrices."""


def patch_tokens(taps: Sequence[Floats]) -> list[Floats]:
    """patches×384 for each tap that is read, from one picture's 1×(1+patches)×384 taps."""
    return [tap[0, 1:] for tap in taps[-TAPS:]]


def statistics(taps: Sequence[Floats], values: Values) -> Floats:
    """3528 values: for each tap, the upper triangle of the root of the whitened tokens' second moments."""
    spaces = zip(patch_tokens(taps), values["centres"], values["axes"], strict=True)
    points = [unit((tokens - centre) @ axes) for tokens, centre, axes in spaces]
    powers, directions = np.linalg.eigh([each.T @ each / len(each) for each in points])
    roots = (directions * np.sqrt(powers.clip(0))[:, None]) @ directions.mT
    return np.ravel(roots[:, _ROWS, _COLUMNS] * _WEIGHTS)


def head(features: Floats, values: Values) -> Floats:
    """224 values of length 1."""
    return np.asarray(unit((features - values["mean"]) @ values["output"]))
