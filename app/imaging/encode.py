"""Pixels to picture files, which carry no EXIF or other metadata."""

import io

from PIL import Image

from ..arrays import Pixels


def to_jpeg(pixels: Pixels, quality: int = 85) -> bytes:
    """An H×W×3 array as a JPEG file."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return file.getvalue()
