"""Bring pictures of more than 8 bits a sample down to 8."""

import io
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile
from PIL.TiffImagePlugin import BITSPERSAMPLE, TiffImageFile

_MAX_SAMPLE_VALUE = 281
_BLOCK = 1 << 20
_OTHER_BYTE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def to_eight_bits(samples: NDArray[Any], declared_white: int | None = None) -> NDArray[np.uint8]:
    """Scale samples so that white is 255.

    White is the declared maximum, else the smallest of 8, 10, 12, 14 or 16 bits that holds the peak.
    For floats it is 1, or a higher peak.
    """
    peak = float(samples.max(initial=0, where=np.isfinite(samples)))
    if samples.dtype.kind == "f":
        white = max(peak, 1)
    else:
        white = declared_white or next((2**bits - 1 for bits in range(8, 17, 2) if peak < 2**bits), peak)
    flat, result = samples.ravel(), np.empty(samples.size, np.uint8)
    for start in range(0, len(flat), _BLOCK):
        block = np.nan_to_num(flat[start : start + _BLOCK].astype(np.float32)).clip(0, white)
        result[start : start + _BLOCK] = np.rint(block * (255 / white))
    return result.reshape(samples.shape)


def load_eight_bits(image: ImageFile.ImageFile, data: bytes) -> Image.Image:
    """Decode `image`, which was opened from `data`, at 8 bits a sample."""
    deep_colour = _raw_mode(image)[:-1] in ("RGB;16", "RGBA;16", "RGBX;16")
    white = _declared_white(image)
    _rescale_transparent_colour(image)
    image.load()
    if image.mode == "F" or image.mode.startswith("I"):
        samples = np.asarray(image)
        result = Image.fromarray(to_eight_bits(samples, white))
        if "transparency" in image.info:
            result.putalpha(Image.fromarray(samples != image.info["transparency"]).convert("L"))
        return result
    # Pillow keeps only the high byte of 16-bit colour, which is right only if all 16 bits are in use.
    if deep_colour and (white or max(np.ravel(image.getextrema()[:3])) < 64):
        samples = np.asarray(image)[..., :3].astype(np.uint16) << 8 | _low_bytes(data)[..., :3]
        result = Image.fromarray(to_eight_bits(samples, white))
        if image.mode == "RGBA":
            result.putalpha(image.getchannel("A"))
        return result
    return image


def _rescale_transparent_colour(image: ImageFile.ImageFile) -> None:
    """Pillow brings a PNG's pixels to 8 bits, but leaves its transparent colour at the file's depth."""
    colour, raw_mode = image.info.get("transparency"), _raw_mode(image)
    if isinstance(colour, int) and raw_mode in ("L;2", "L;4"):
        image.info["transparency"] = colour * 255 // (2 ** int(raw_mode[-1]) - 1)
    elif isinstance(colour, tuple) and raw_mode == "RGB;16B":
        image.info["transparency"] = tuple(sample >> 8 for sample in colour)


def _declared_white(image: Image.Image) -> int | None:
    if image.format == "HEIF":
        return 2**16 - 1  # The decoder stretches 10 and 12 bits over 16.
    if not isinstance(image, TiffImageFile):
        return None
    if _MAX_SAMPLE_VALUE in image.tag_v2:
        return int(np.max(image.tag_v2[_MAX_SAMPLE_VALUE]))
    return 2**12 - 1 if image.tag_v2.get(BITSPERSAMPLE) == (12,) else None


def _raw_mode(image: ImageFile.ImageFile) -> str:
    arguments = image.tile[0].args if image.tile else None
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _low_bytes(data: bytes) -> NDArray[np.uint8]:
    """Decode again with the byte order reversed, so that Pillow keeps the other byte of each sample."""
    image = Image.open(io.BytesIO(data), formats=("PNG", "TIFF"))
    raw_mode = _raw_mode(image)
    swapped = raw_mode[:-1] + _OTHER_BYTE_ORDER[raw_mode[-1]]
    image.tile = [
        tile._replace(args=(swapped, *tile.args[1:]) if isinstance(tile.args, tuple) else swapped)
        for tile in image.tile
    ]
    return np.asarray(image)
