"""Estimate each descriptor's typical values from pictures of many materials."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from PIL import Image, ImageEnhance

from ..arrays import Floats, Pixels
from ..errors import InvalidRequestError
from ..features import describe_many

VIEWS = 8
LEAST_DEVIATION = 1e-5
"""Keeps a value that never varied, such as a rare pattern's share, from being divided by zero."""


def views(pixels: Pixels, random: np.random.Generator) -> Iterator[Pixels]:
    """Eight square crops that differ in scale, size, quarter turn and exposure. The last is grey."""
    height, width = pixels.shape[:2]
    image = Image.fromarray(pixels)
    for index in range(VIEWS):
        extent = min(height, width) * random.uniform(0.3, 1)
        left, top = random.uniform(0, width - extent), random.uniform(0, height - extent)
        side = int(random.integers(128, 257))
        view = image.resize((side, side), box=(left, top, left + extent, top + extent))
        view = ImageEnhance.Brightness(view.rotate(90 * index)).enhance(random.uniform(0.6, 1.3))
        yield np.array(view.convert("L").convert("RGB") if index == VIEWS - 1 else view)


def fit_priors(pictures: Iterable[Pixels], names: Sequence[str], seed: int = 0) -> dict[str, Floats]:
    """For each descriptor, 2×size: the mean and the deviation of its values over views of the pictures."""
    random = np.random.default_rng(seed)
    described = [describe_many(view, names) for pixels in pictures for view in views(pixels, random)]
    if not described:
        raise InvalidRequestError("There are no pictures to fit on. Check the folder and --match.")
    priors = {}
    for name in names:
        vectors = np.array([row[name] for row in described], np.float64)
        priors[name] = np.array([vectors.mean(0), np.maximum(vectors.std(0), LEAST_DEVIATION)], np.float32)
    return priors
