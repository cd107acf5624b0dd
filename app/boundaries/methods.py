"""Every boundary detector, by name."""

from pathlib import Path
from typing import get_args

import numpy as np

from ..arrays import Floats, Pixels
from ..errors import InvalidRequestError
from ..imaging.resize import reduce_to
from .edges import canny, sobel
from .filters import brightness
from .layer import Layers
from .options import LiteOptions, Method
from .pb import WEIGHTS, pb
from .pb_lite import pb_lite

WORKING_AREA = 512 * 512
"""A picture with more pixels is reduced to this many, the size that the detectors suit."""

METHODS: tuple[Method, ...] = get_args(Method)


def layers(
    pixels: Pixels, method: str = "pb", options: LiteOptions | None = None, weights: Path = WEIGHTS
) -> Layers:
    """The boundaries of an H×W×3 picture and then the maps behind them, at the working size."""
    pixels = reduce_to(pixels, WORKING_AREA)
    if method == "pb":
        return pb(pixels, weights)
    if method == "pb_lite":
        return pb_lite(brightness(pixels), options or LiteOptions())
    if method in ("canny", "sobel"):
        return iter([("boundaries", (canny if method == "canny" else sobel)(brightness(pixels)))])
    raise InvalidRequestError(f"There is no method {method!r}. Use one of: {', '.join(METHODS)}.")


def detect(
    pixels: Pixels, method: str = "pb", options: LiteOptions | None = None, weights: Path = WEIGHTS
) -> Floats:
    """Thin boundaries from 0 to 1, at the working size. The same picture always gives the same map."""
    return np.asarray(next(layers(pixels, method, options, weights))[1], np.float32)


def warm_up() -> None:
    """Compile the kernels and load the weights."""
    pixels = np.random.default_rng(0).integers(0, 256, (64, 64, 3), dtype=np.uint8)
    for method in METHODS:
        detect(pixels, method)
