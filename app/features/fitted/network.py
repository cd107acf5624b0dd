"""Show a picture to the adapted network."""

from typing import NamedTuple

import numpy as np
import onnxruntime
from PIL import Image

from ...arrays import Floats
from ...models import adapted, dinov2
from ..picture import Picture
from . import robust


class Look(NamedTuple):
    """What the network made of a picture."""

    grid: tuple[int, int]
    """Rows and columns of patches."""
    taps: list[Floats]
    """The normalised tokens at each tap, 1×tokens×384. The class token comes first."""


def look(picture: Picture, session: onnxruntime.InferenceSession | None = None) -> Look:
    """Run the network on the patches that a picture shows, or else on all of it, as about 196 patches.

    `session` stands in for the network of the fit that is in use.
    """
    pixels = picture.pixels
    if picture.shown is None:
        rows, columns = robust.grid_for(*pixels.shape[1::-1])
        size = columns * dinov2.PATCH, rows * dinov2.PATCH
        pixels = np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC))
    inputs = robust.inputs(pixels.transpose(2, 0, 1).astype(np.float32), picture.shown)
    return Look((len(inputs["rows"]), len(inputs["columns"])), adapted.run(inputs, session))
