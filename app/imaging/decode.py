"""The only decoder: a picture file's bytes to upright sRGB pixels."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageFile, PngImagePlugin, UnidentifiedImageError

from ..arrays import Pixels
from ..errors import NotAPictureError, TexturefindError
from ..lazy import lazy
from . import tiff
from .budget import reserve
from .code_points import code_points_of
from .colour import to_srgb
from .depth import from_array, load_eight_bits
from .jpeg import load_jpeg
from .loaded import Loaded
from .region import Region
from .resize import OVERSAMPLING, fitted_size, resample

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
Image.MAX_IMAGE_PIXELS = None  # `reserve` has the limit, and its refusal names it.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY  # Photoshop leaves megabytes of history there.
# glibc keeps freed blocks of up to 32 MB for each thread that used them, and gives larger ones back.
Image.core.set_block_size(1 << 26)  # type: ignore[attr-defined]

Encoded = bytes | Image.Image
"""A file's content, or a picture that Pillow holds."""
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "BMP", "GIF")
_BYTES_PER_PIXEL = {"WEBP": 22, "AVIF": 22, "HEIF": 22}
"""The memory that a decode takes at its peak. For the other formats it is `_THREE_COPIES`."""
_THREE_COPIES = 12.5
_ADVICE = "Send a JPEG, PNG, WebP, TIFF, HEIC, AVIF, BMP or GIF picture."


@dataclass(frozen=True)
class Decoded:
    """The pixels that were asked for, and facts about the file."""

    image: Image.Image
    """RGB."""
    size: tuple[int, int]
    """The (width, height) of the whole upright picture, before any cut or reduction."""
    media_type: str
    region: Region
    """The part of the whole picture that `image` shows."""
    alpha: Image.Image | None = None
    """How opaque each pixel of `image` was, if any was transparent."""

    @lazy
    def pixels(self) -> Pixels:
        """`image` as an array."""
        return np.array(self.image)


class _Wanted(NamedTuple):
    area: int | None
    region: Region | None
    trim: bool
    at_least: bool


def decode(
    data: Encoded,
    area: int | None = None,
    region: Region | None = None,
    trim: bool = False,
    at_least: bool = False,
) -> Decoded:
    """Read a picture by its content, cut `region` from it, and then reduce it to at most `area` pixels.

    `trim` also cuts away a fully transparent margin. `at_least` is for a picture that will be resampled
    later: it is reduced only by whole factors, which is quick, and keeps `area` pixels or more.
    """
    wanted = _Wanted(area, region, trim, at_least)
    if isinstance(data, Image.Image):
        return _finish(_already_open(data), wanted)
    if not data:
        raise NotAPictureError(f"The file is empty. {_ADVICE}")
    try:
        is_tiff = data.startswith(tiff.SIGNATURES) and not tiff.is_for_pillow(data)
        with tiff.open_tiff(data) if is_tiff else _open_with_pillow(data, wanted) as loaded:
            loaded.turn_upright()
            return _finish(loaded, wanted)
    except (TexturefindError, MemoryError):
        raise
    except Exception as error:  # Decoders report damage with errors of every type.
        raise NotAPictureError(
            f"The picture is damaged or cut short ({error}). Save it again from the original."
        ) from error


def _already_open(image: Image.Image) -> Loaded:
    """A caller's own image, which must not be changed."""
    pixels = image.copy() if image.mode not in ("I", "F", "I;16", "I;16B") else from_array(np.asarray(image))
    loaded = Loaded(pixels, image.size, "", image.info.get("icc_profile"), _orientation(image))
    loaded.turn_upright()
    return loaded


@contextmanager
def _open_with_pillow(data: bytes, wanted: _Wanted) -> Iterator[Loaded]:
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        is_pdf = data.startswith(b"%PDF")
        what = "a PDF" if is_pdf else "not a picture of a known format, or its header is damaged"
        raise NotAPictureError(f"The file is {what}. {_ADVICE}") from None
    with reserve(*image.size, _BYTES_PER_PIXEL.get(image.format or "", _THREE_COPIES)):
        loaded = _load(image, data, wanted)
        del image  # So that each later step frees the pixels of the one before.
        yield loaded


def _load(image: ImageFile.ImageFile, data: bytes, wanted: _Wanted) -> Loaded:
    size = image.size
    if image.format in ("JPEG", "MPO"):
        if wanted.area:
            held = math.prod(wanted.region[2:] if wanted.region else size)
            scale = min(1, (1 if wanted.at_least else OVERSAMPLING) * math.sqrt(wanted.area / held))
            image.draft(None, (math.ceil(size[0] * scale), math.ceil(size[1] * scale)))
        pixels, media_type = load_jpeg(image, data), "image/jpeg"
    else:
        pixels, media_type = load_eight_bits(image), str(image.get_format_mimetype())
        size = pixels.size  # The TIFF and HEIF decoders turn the picture themselves, and clear the tag.
    colour_space = image.info.get("icc_profile") or code_points_of(image, data)
    return Loaded(pixels, size, media_type, colour_space, _orientation(image))


def _orientation(image: Image.Image) -> object:
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # Editors leave every kind of damage there, and browsers show the picture anyway.
        return None


def _finish(loaded: Loaded, wanted: _Wanted) -> Decoded:
    area, region, trim, at_least = wanted
    image, scale = loaded.image, max(loaded.image.size) / max(loaded.size)
    del loaded.image
    if region:
        left, top, right, bottom = (round(edge * scale) for edge in region.box(loaded.size))
        image = image.crop((left, top, min(right, image.width), min(bottom, image.height)))
    region = region or Region(0, 0, *loaded.size)
    grey = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        image = _in_mode(image, "LA" if grey else "RGBA")
        if trim and (visible := image.getbbox()):
            image = image.crop(visible)
            region = Region(region.x + visible[0], region.y + visible[1], *image.size)
    elif image.mode != "CMYK":
        image = _in_mode(image, "L" if grey else "RGB")
    if at_least and area:
        factor = math.isqrt(image.width * image.height // area)
        image = image.reduce(factor) if factor > 1 else image
    elif image.size != (target := fitted_size((region.width, region.height), area)):
        image = resample(image, target)
    alpha = image.getchannel("A") if image.mode in ("LA", "RGBA") else None
    return Decoded(to_srgb(image, loaded.colour_space), loaded.size, loaded.media_type, region, alpha)


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    """Unlike `convert`, this does not copy a picture that needs no change."""
    return image if image.mode == mode else image.convert(mode)
