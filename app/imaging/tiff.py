"""Read TIFF files with tifffile, which knows more of their kinds than Pillow does."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from ..errors import NotAPictureError
from .budget import reserve
from .colour import to_srgb
from .depth import to_eight_bits
from .loaded import Loaded

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_MODES = {
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.PALETTE: "P",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.YCBCR: "YCbCr",
    PHOTOMETRIC.SEPARATED: "CMYK",
    PHOTOMETRIC.CIELAB: "LAB",
    PHOTOMETRIC.ICCLAB: "LAB",
}
# libtiff, through Pillow, reads these: faxes, old-style JPEG, and chroma that is subsampled.
_FOR_PILLOW = (COMPRESSION.CCITTRLE, COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4, COMPRESSION.OJPEG)
_COMPRESSIONS = (
    *(
        COMPRESSION.NONE,
        COMPRESSION.PACKBITS,
        COMPRESSION.LZW,
        COMPRESSION.DEFLATE,
        COMPRESSION.ADOBE_DEFLATE,
    ),
    *(COMPRESSION.JPEG, COMPRESSION.LZMA, COMPRESSION.ZSTD, COMPRESSION.WEBP, *_FOR_PILLOW),
)
_MAX_PAGES = 16
"""Only this many pages are looked at, for the picture that a thumbnail stands for."""


def is_for_pillow(data: bytes) -> bool:
    """Whether a TIFF is of the few kinds that `open_tiff` leaves to Pillow."""
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = _main_page(file, data)
        raw_chroma = page.photometric == PHOTOMETRIC.YCBCR and page.compression != COMPRESSION.JPEG
        return page is file.pages.first and (raw_chroma or page.compression in _FOR_PILLOW)


@contextmanager
def open_tiff(data: bytes) -> Iterator[Loaded]:
    """The file's first picture that is no thumbnail. Its memory is reserved until the exit."""
    with tifffile.TiffFile(io.BytesIO(data)) as file:
        page = _main_page(file, data)
        if any(
            start + length > len(data)
            for start, length in zip(page.dataoffsets, page.databytecounts, strict=True)
        ):
            raise EOFError("part of the TIFF is missing")
        size = page.imagewidth, page.imagelength
        # A segment is unpacked, and then copied. Only a small file's tiles are much larger than its picture.
        raw, segment = page.nbytes, math.prod(page.chunks) * np.dtype(page.dtype).itemsize
        with reserve(*size, max(raw + 2 * segment, raw * 1.5) / math.prod(size) + 9):
            image, profile = _image(page), page.iccprofile
            if image.mode == "LAB":
                image, profile = image.convert("RGB"), None
            yield Loaded(image, size, "image/tiff", profile, page.tags.valueof("Orientation"))


def _main_page(file: tifffile.TiffFile, data: bytes) -> tifffile.TiffPage:
    first = file.pages.first
    pages = [each.aspage() for each in (*file.pages[:_MAX_PAGES], *(first.pages or [])[:_MAX_PAGES])]
    is_mosaic = any(page.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW) for page in pages)
    if is_mosaic or first.is_dng or data[8:10] == b"CR":
        raise NotAPictureError("The file is a camera's raw picture, such as DNG. Export it as JPEG or TIFF.")
    page = next((page for page in pages if not (page.is_reduced or page.is_mask)), first)
    if page.photometric not in _MODES or page.imagedepth > 1 or page.dtype is None or page.dtype.kind == "c":
        raise NotAPictureError("The TIFF has a rare colour model. Save it as RGB.")
    if page.compression not in _COMPRESSIONS:
        raise NotAPictureError("The TIFF has a rare compression. Save it with LZW or ZIP compression.")
    return page


def _image(page: tifffile.TiffPage) -> Image.Image:
    mode = _MODES[PHOTOMETRIC(page.photometric)].replace("YCbCr", "RGB")  # The JPEG codec converts it.
    count = Image.getmodebands(mode)
    if page.samplesperpixel - len(page.extrasamples) > count + 1 or page.samplesperpixel < count:
        raise NotAPictureError(f"The TIFF has {page.samplesperpixel} channels. Save it as RGB.")
    samples = np.atleast_3d(page.asarray(maxworkers=1, buffersize=1 << 22))
    samples = samples.transpose(1, 2, 0) if page.axes == "SYX" else samples
    white = 1 if samples.dtype.kind == "f" else 2 ** (page.bitspersample - (samples.dtype.kind == "i")) - 1
    has_alpha = samples.shape[2] > count and page.extrasamples[:1] != (EXTRASAMPLE.UNSPECIFIED,)
    alpha = Image.fromarray(to_eight_bits(samples[..., count], white)) if has_alpha else None
    image = _colours(page, mode, samples[..., :count], white)
    del samples
    if alpha is None or mode == "LAB":
        return image
    if mode == "CMYK":
        image = to_srgb(image, page.iccprofile)
    image.putalpha(alpha)
    if page.extrasamples[:1] == (EXTRASAMPLE.ASSOCALPHA,) and mode != "CMYK":
        image = Image.merge(image.mode[:-1] + "a", image.split()).convert(image.mode)
    return image


def _colours(page: tifffile.TiffPage, mode: str, samples: NDArray[Any], white: float) -> Image.Image:
    if mode == "P":
        palette = np.transpose(np.asarray(page.colormap))
        return Image.fromarray(
            to_eight_bits(palette, 65535 if palette.max() > 255 else 255)[samples[..., 0].astype(np.uint16)]
        )
    if samples.dtype.kind == "f":
        white = float(samples.max(initial=1, where=np.isfinite(samples)))
    if page.photometric == PHOTOMETRIC.CIELAB:  # Its a* and b* are signed.
        samples[..., 1:] ^= (int(white) + 1) // 2
    pixels = samples if samples.dtype == np.uint8 and white == 255 else to_eight_bits(samples, white)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        pixels = ~pixels
    if mode == "LAB":
        return Image.merge(mode, [Image.fromarray(pixels[..., plane]) for plane in range(3)])
    return Image.frombytes(mode, pixels.shape[1::-1], np.ascontiguousarray(pixels).data)
