"""From a picture's own colour space and transparency to opaque sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from app.arrays import Pixels
from app.errors import UnusablePictureError

_STRIP_ROWS = 256


def to_srgb(image: Image.Image, profile: bytes | None) -> Pixels:
    """Convert by the embedded profile, if it is sound. Hidden pixels take the visible ones' mean colour."""
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    opaque = image.convert(image.mode[:-1]) if alpha else image
    transform = _transform(profile, opaque.mode) if profile else None
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    for top in range(0, image.height, _STRIP_ROWS):  # Whole, each step would be another copy of the picture.
        strip = opaque.crop((0, top, image.width, min(top + _STRIP_ROWS, image.height)))
        pixels[top : top + _STRIP_ROWS] = transform.apply(strip) if transform else strip.convert("RGB")
    if alpha is None or alpha.getextrema()[0] == 255:
        return pixels
    cover = np.asarray(alpha, np.float32)[..., None] / 255
    if not cover.any():
        raise UnusablePictureError("The picture is fully transparent. Use one that shows the material.")
    visible = pixels * cover
    ground = visible.sum((0, 1), dtype=np.float64) / cover.sum(dtype=np.float64)
    return np.asarray(np.rint(visible + (1 - cover) * ground.astype(np.float32)), np.uint8)


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None  # A broken profile, or one for another colour model, is ignored as browsers ignore it.
