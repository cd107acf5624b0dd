"""pb-Lite: Sobel and Canny edges, weighed by how much texture and brightness change across them."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from .edges import canny, sobel
from .half_discs import chi_squared, one_vote_each
from .layer import Layers
from .options import LiteOptions
from .textons import texton_map

_FAINT = 0.25
"""A map whose strongest product is under this is not stretched to reach 1."""


def pb_lite(grey: Floats, options: LiteOptions) -> Layers:
    """The maps of an H×W picture with values from 0 to 1."""
    textons = texton_map(grey, options.textons, options.scales)
    bins = np.minimum(grey * options.brightness_bins, options.brightness_bins - 1).astype(np.uint8)
    texture, brightness = _mean_gradient(textons, options), _mean_gradient(bins, options)
    by_sobel, by_canny = sobel(grey), canny(grey)
    product = (texture + brightness) ** (2 if options.mean == "squared" else 1) * (by_sobel + by_canny)
    yield "boundaries", product / max(product.max(), _FAINT)
    yield "textons", textons
    yield "brightness_bins", bins
    yield "texture_gradient", texture
    yield "brightness_gradient", brightness
    yield "sobel", by_sobel
    yield "canny", by_canny


def _mean_gradient(labels: NDArray[np.uint8], options: LiteOptions) -> Floats:
    votes = one_vote_each(labels, int(labels.max()) + 1)
    mean: Floats = chi_squared(votes, options.radii, options.orientations).mean(axis=(0, 1))
    return mean
