"""Reduce pictures to a working size."""

import math

import numpy as np
from PIL import Image

from ..arrays import Pixels

OVERSAMPLING = 1.5
"""Cheap reductions (JPEG scaling, block averages) stop at this multiple of the final size."""


def fitted_size(size: tuple[float, float], area: int | None) -> tuple[int, int]:
    """The (width, height) of the same shape with about `area` pixels. Nothing is enlarged."""
    width, height = size
    scale = 1 if area is None else min(1, math.sqrt(area / (width * height)))
    return max(1, math.floor(width * scale + 1e-6)), max(1, math.floor(height * scale + 1e-6))


def resample(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Resize without aliasing."""
    return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=OVERSAMPLING)


def reduce_to(pixels: Pixels, area: int) -> Pixels:
    """Reduce an H×W×3 array to at most `area` pixels. A smaller one is returned as it is."""
    height, width = pixels.shape[:2]
    if width * height <= area:
        return pixels
    return np.array(resample(Image.fromarray(pixels), fitted_size((width, height), area)))
