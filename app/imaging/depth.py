"""Bring pictures of more than 8 bits a sample down to 8."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile

from ..errors import InvalidRequestError

_BLOCK = 1 << 20
_OVERSHOOT = 0.25
"""Resampling and sharpening leave floats a little outside 0 to 1."""


def to_eight_bits(samples: NDArray[Any], white: float) -> NDArray[np.uint8]:
    """Scale samples so that `white` is 255. NaN is black."""
    result = np.empty(samples.shape, np.uint8)
    step = max(1, _BLOCK // samples[0].size)
    for start in range(0, len(samples), step):
        block = np.nan_to_num(samples[start : start + step].astype(np.float32)).clip(0, white)
        result[start : start + step] = np.rint(block * (255 / white))
    return result


def load_eight_bits(image: ImageFile.ImageFile) -> Image.Image:
    """Decode a picture at 8 bits a sample. Pillow does that by itself for all but 16-bit grey."""
    _rescale_transparent_colour(image)
    image.load()
    if not image.mode.startswith("I"):
        return image
    samples = np.asarray(image)
    result = Image.fromarray(to_eight_bits(samples, 2**16 - 1))
    if "transparency" in image.info:
        result.putalpha(Image.fromarray(samples != image.info["transparency"]).convert("L"))
    return result


def _rescale_transparent_colour(image: ImageFile.ImageFile) -> None:
    """Pillow brings a PNG's pixels to 8 bits, but leaves its transparent colour at the file's depth."""
    colour, raw_mode = image.info.get("transparency"), image.tile[0].args if image.tile else None
    if isinstance(colour, int) and raw_mode in ("L;2", "L;4"):
        image.info["transparency"] = colour * 255 // (2 ** int(raw_mode[-1]) - 1)
    elif isinstance(colour, tuple) and raw_mode == "RGB;16B":
        image.info["transparency"] = tuple(sample >> 8 for sample in colour)


def from_array(array: NDArray[Any]) -> Image.Image:
    """An 8-bit picture from H×W, or from H×W×C with grey, grey and alpha, RGB or RGBA along the last axis.

    Floats run from 0 to 1, `uint16` to 65,535, and other integers to 255.
    """
    samples = array[..., 0] if array.shape[2:] == (1,) else array
    if not samples.size or samples.ndim < 2 or samples.shape[2:] not in ((), (2,), (3,), (4,)):
        raise InvalidRequestError(f"A picture is H×W, or H×W×C with 1 to 4 channels, not {array.shape}.")
    if samples.dtype == np.uint8:
        return Image.fromarray(samples)
    is_deep = samples.dtype.kind == "u" and samples.itemsize == 2
    white = 2**16 - 1 if is_deep else 255 if samples.dtype.kind in "iu" else 1
    slack = _OVERSHOOT if samples.dtype.kind == "f" else 0
    if samples.dtype.kind not in "biuf" or not -slack <= samples.min() <= samples.max() <= white + slack:
        raise InvalidRequestError(
            f"The values of a {samples.dtype} picture must be numbers from 0 to {white}. "
            "Scale them, or convert the array to uint8."
        )
    return Image.fromarray(to_eight_bits(samples, white))
