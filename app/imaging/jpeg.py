"""Decode JPEG data with libjpeg-turbo's warnings in view. Pillow hides them, and paints lost parts grey."""

import simplejpeg
from PIL import Image, ImageFile

_END_MARKER = b"\xff\xd9"
_LOSSES = ("premature end", "instead of rst", "bad huffman code", "bad arithmetic code")


def load_jpeg(image: ImageFile.ImageFile, data: bytes) -> Image.Image:
    """Decode `image`, which was opened from `data`, at the size that it was drafted to.

    A file that lacks only its end marker is whole. One that lacks part of its picture raises `EOFError`.
    """
    data = data if data.endswith(_END_MARKER) else data + _END_MARKER
    space = {"L": "GRAY", "RGB": "RGBX"}.get(image.mode, "CMYK")
    try:
        pixels = simplejpeg.decode_jpeg(
            data, space, min_width=image.width, min_height=image.height, strict=True
        )
    except ValueError as error:
        if any(loss in str(error).lower() for loss in _LOSSES):
            raise EOFError("part of the picture is missing") from error
    else:
        if pixels.shape[1::-1] == image.size and space != "CMYK":
            return Image.frombytes(image.mode, image.size, pixels.data, "raw", space.replace("GRAY", "L"))
    # Pillow knows Adobe's inverted inks, and passes over harmless faults. Arithmetic coding cannot be fed in
    # parts.
    image.decodermaxblock = len(data)
    image.load()
    return image
