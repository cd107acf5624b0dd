"""The values that end `robust`: the mean CIE L*a*b* of a surface, as the camera saw it.

The fitted colour values ignore small differences, which may be the light's. Near shades of one range differ
by no more than that, so these values keep them.
"""

import numpy as np

from ...arrays import Floats, Pixels
from ...imaging.lab import lab

SIZE = 4
LIGHTNESS, GREEN_RED, BLUE_YELLOW, MONOCHROME = range(SIZE)
UNIT = 128
"""L*, a* and b* are divided by this, which brings them within ±1."""


def values(pixels: Pixels, monochrome: float) -> Floats:
    """Four values from H×W×3 pixels. `monochrome` is 1 for a picture with no chroma at all, else 0."""
    return np.append(lab(pixels).mean(axis=(1, 2)) * (100 / UNIT), monochrome).astype(np.float32)
