"""The only decoder: a picture file's bytes to upright sRGB pixels."""

import io
import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pi_heif
import tifffile
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from app.arrays import Pixels
from app.errors import NotAPictureError, TexturefindError
from app.imaging.budget import reserve
from app.imaging.colour import to_srgb
from app.imaging.depth import load_eight_bits, to_eight_bits
from app.imaging.region import Region
from app.imaging.resize import OVERSAMPLING, fitted_size, resample

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = None  # `reserve` has the limit, and its refusal names it.
# glibc keeps freed blocks of up to 32 MB for each thread that used them, and gives larger ones back.
Image.core.set_block_size(1 << 26)  # type: ignore[attr-defined]

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "BMP", "GIF")
_ADVICE = "Send a JPEG, PNG, WebP, TIFF, HEIC, AVIF, BMP or GIF picture."
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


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

    @cached_property
    def pixels(self) -> Pixels:
        """`image` as an array."""
        return np.array(self.image)


@dataclass(frozen=True)
class _Loaded:
    image: Image.Image
    """Upright, 8 bits a sample, and for a JPEG perhaps already reduced."""
    size: tuple[int, int]
    media_type: str
    profile: bytes | None = None


class _Wanted(NamedTuple):
    area: int | None
    region: Region | None
    trim: bool
    at_least: bool


def decode(
    data: bytes,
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
    if not data:
        raise NotAPictureError(f"The file is empty. {_ADVICE}")
    try:
        try:
            image = Image.open(io.BytesIO(data), formats=FORMATS)
        except UnidentifiedImageError:
            return _decode_other(data, wanted)
        with reserve(*image.size, weight=1 if image.format == "JPEG" else 2):
            return _finish(_load(image, data, wanted), wanted)
    except (TexturefindError, MemoryError):
        raise
    except Exception as error:  # Decoders report damage with errors of every type.
        raise NotAPictureError(
            f"The picture is damaged or cut short ({error}). Save it again from the original."
        ) from error


def _load(image: ImageFile.ImageFile, data: bytes, wanted: _Wanted) -> _Loaded:
    width, height = image.size
    if wanted.area:
        held = wanted.region.width * wanted.region.height if wanted.region else width * height
        scale = min(1, (1 if wanted.at_least else OVERSAMPLING) * math.sqrt(wanted.area / held))
        image.draft(None, (math.ceil(width * scale), math.ceil(height * scale)))
    drafted = image.size != (width, height)
    loaded = load_eight_bits(image, data)
    # After loading, because the TIFF and HEIF decoders turn the picture themselves and clear the tag.
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if orientation in _UPRIGHTING:
        loaded = loaded.transpose(_UPRIGHTING[orientation])
    size = (height, width) if orientation in (5, 6, 7, 8) else (width, height)
    media_type = "image/jpeg" if image.format == "MPO" else str(image.get_format_mimetype())
    return _Loaded(loaded, size if drafted else loaded.size, media_type, image.info.get("icc_profile"))


def _decode_other(data: bytes, wanted: _Wanted) -> Decoded:
    """Pillow reads no colour TIFF of floats; anything else that it does not know is not for us."""
    if not data.startswith(_TIFF_SIGNATURES):
        what = (
            "a PDF"
            if data.startswith(b"%PDF")
            else "not a picture of a known format, or its header is damaged"
        )
        raise NotAPictureError(f"The file is {what}. {_ADVICE}")
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = file.pages.first
        if page.samplesperpixel > 4 or page.imagedepth > 1:
            raise NotAPictureError("The TIFF has more than four channels. Save it as RGB.")
        with reserve(page.imagewidth, page.imagelength, weight=4):
            samples = page.asarray()
            pixels = to_eight_bits(samples.transpose(1, 2, 0) if page.axes == "SYX" else samples)
            image = Image.fromarray(pixels)
            if turn := _UPRIGHTING.get(page.tags.valueof("Orientation")):
                image = image.transpose(turn)
            return _finish(_Loaded(image, image.size, "image/tiff", page.iccprofile), wanted)


def _finish(loaded: _Loaded, wanted: _Wanted) -> Decoded:
    area, region, trim, at_least = wanted
    image, scale = loaded.image, max(loaded.image.size) / max(loaded.size)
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
    return Decoded(to_srgb(image, loaded.profile), loaded.size, loaded.media_type, region, alpha)


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    """Unlike `convert`, this does not copy a picture that needs no change."""
    return image if image.mode == mode else image.convert(mode)
