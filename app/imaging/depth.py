"""Bring pictures of more than 8 bits a sample down to 8."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile

_BLOCK = 1 << 20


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
