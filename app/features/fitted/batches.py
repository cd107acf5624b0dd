"""Batches of square pictures.

What both serving and fitting need is written once, for NumPy and for PyTorch alike. Such
functions take N×3×side×side floats from 0 to 255, and the array library as `xp`.
"""

import numpy as np
from PIL import Image

from ...arrays import Array, Floats, Values
from ..picture import Picture


def centre_square(picture: Picture, side: int) -> Floats:
    """A batch of one: the largest central square, enlarged or reduced to `side`."""
    height, width = picture.pixels.shape[:2]
    left, top = max(0, width - height) / 2, max(0, height - width) / 2
    box = (left, top, width - left, height - top)
    square = Image.fromarray(picture.pixels).resize((side, side), Image.Resampling.BICUBIC, box)
    return np.asarray(square).transpose(2, 0, 1)[None].astype(np.float32, order="C")


def unit(vectors: Array) -> Array:
    """Each row scaled to length 1."""
    return vectors / ((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-12) ** 0.5


def standardise(features: Array, values: Values) -> Array:
    """Features in deviations from their mean in the fit. One unlike any seen there counts as merely rare."""
    return ((features - values["mean"]) / values["deviation"]).clip(-6, 6)
