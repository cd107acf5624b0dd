"""From a picture's own colour space and transparency to opaque sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms, ImageOps

from ..errors import UnusablePictureError
from .code_points import CodePoints


def to_srgb(image: Image.Image, space: bytes | CodePoints | None) -> Image.Image:
    """An RGB picture, converted by its ICC profile or its code points. It may be `image`, changed.

    Hidden pixels take the visible ones' mean colour.
    """
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    opaque = image.convert(image.mode[:-1]) if alpha else image
    result = opaque if opaque.mode == "RGB" else opaque.convert("RGB")
    if isinstance(space, CodePoints):
        result = space.to_srgb(result)
    elif space and (transform := _transform(space, opaque.mode)):
        transform.apply(opaque, result)
    result.info = {}  # What the file said of its colours, orientation and location must not be saved again.
    if alpha is None or alpha.getextrema()[0] == 255:
        return result
    if not alpha.getbbox():
        raise UnusablePictureError("The picture is fully transparent. Use one that shows the material.")
    cover = np.asarray(alpha)
    ground = np.einsum("yxc,yx->c", np.asarray(result), cover, dtype=np.int64) / cover.sum(dtype=np.int64)
    result.paste(tuple(round(level) for level in ground), mask=ImageOps.invert(alpha))
    return result


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None  # A broken profile, or one for another colour model, is ignored as browsers ignore it.
