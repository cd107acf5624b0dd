"""Boundary maps as files."""

import io
import math
import threading
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext

import numpy as np
from PIL import Image, ImageFilter

from .. import heaps
from ..arrays import Floats
from ..imaging.decode import decode
from .layer import Layer, Layers
from .methods import WORKING_AREA, detect, layers
from .options import Format, LiteOptions, Method

_LINE_COLOUR = (255, 225, 0)
_VALUES_A_PIECE = 1 << 18
_LARGE_PIXELS = 16_000_000
_large_overlay = threading.Lock()
"""An overlay holds its photo at full size, outside the decoder's budget, so large ones take turns."""
_LABEL_COLOURS = np.random.default_rng(0).integers(30, 256, 3 * 256).tolist()


def boundary_file(data: bytes, method: Method, form: Format, options: LiteOptions) -> Iterable[bytes]:
    """The boundaries of a picture file, as a file in pieces. Only an overlay needs the whole photo."""
    photo = decode(data, WORKING_AREA)
    if form == "layers":
        return [as_layers(layers(photo.pixels, method, options))]
    strength = detect(photo.pixels, method, options)
    if form == "overlay":
        with _large_overlay if math.prod(photo.size) > _LARGE_PIXELS else nullcontext():
            if photo.image.size != photo.size:
                heaps.trim()
            return [as_overlay(strength, decode(data).image)]
    return as_npy(strength, photo.size) if form == "npy" else [as_png(strength, photo.size)]


def enlarge(layer: Layer, size: tuple[int, int]) -> Image.Image:
    """A map at (width, height). Repeating pixels keeps every strength, and keeps closed contours closed."""
    return Image.fromarray(layer).resize(size, Image.Resampling.NEAREST)


def as_png(strength: Floats, size: tuple[int, int]) -> bytes:
    """An 8-bit grey PNG of (width, height), in which 255 is certain."""
    return _png(enlarge(_grey(strength), size))


def as_npy(strength: Floats, size: tuple[int, int]) -> Iterator[bytes]:
    """A NumPy file of height×width `float32`, in pieces, so that a large map is never whole in memory."""
    width, height = size
    rows = np.asarray(enlarge(strength, (width, len(strength))), "<f4")
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f4", "fortran_order": False, "shape": (height, width)}
    )
    yield header.getvalue()
    sources = (2 * np.arange(height) + 1) * len(rows) // (2 * height)
    for part in np.array_split(sources, 1 + width * height // _VALUES_A_PIECE):
        yield rows[part].tobytes()


def as_overlay(strength: Floats, picture: Image.Image) -> bytes:
    """Dim an RGB picture a little and draw the boundaries on it in yellow, in place. Gives it as a PNG."""
    picture.paste(0, mask=Image.new("L", picture.size, 64))
    lines = Image.fromarray(_grey(np.interp(strength, (0.1, 0.45), (0, 1)).astype(np.float32)))
    if lines.size != picture.size:
        lines = lines.filter(ImageFilter.SMOOTH).point(lambda level: 2 * level)
    picture.paste(_LINE_COLOUR, mask=lines.resize(picture.size, Image.Resampling.BILINEAR))
    return _png(picture)


def as_layers(maps: Layers) -> bytes:
    """A ZIP with NAME.npy and NAME.png for each map, at the working size. `numpy.load` opens it."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, layer in maps:
            # A bare ZipInfo has a fixed date, so that the same picture gives the same bytes.
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), _npy(layer), zipfile.ZIP_DEFLATED, 1)
            archive.writestr(zipfile.ZipInfo(f"{name}.png"), _png(picture_of(layer)))
    return file.getvalue()


def picture_of(layer: Layer) -> Image.Image:
    """Strengths in grey, or labels in colours of their own."""
    if layer.dtype != np.uint8:
        return Image.fromarray(_grey(layer))
    picture = Image.fromarray(layer)
    picture.putpalette(_LABEL_COLOURS)
    return picture


def _grey(strength: Layer) -> Layer:
    return (strength * 255 + 0.5).astype(np.uint8)


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()


def _npy(layer: Layer) -> bytes:
    file = io.BytesIO()
    np.save(file, layer)
    return file.getvalue()
