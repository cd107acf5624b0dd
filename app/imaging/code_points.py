"""Colour spaces that a file gives by number, as ITU-T H.273 lists them, in place of an ICC profile."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..arrays import Doubles
from ..errors import NotAPictureError

_D65 = (0.3127, 0.3290)
_BT709 = ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))
_P3 = ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060))
_SMPTE_C = ((0.630, 0.340), (0.310, 0.595), (0.155, 0.070))
_PRIMARIES = {
    1: _BT709,
    2: _BT709,  # Unspecified.
    5: ((0.64, 0.33), (0.29, 0.60), (0.15, 0.06)),
    6: _SMPTE_C,
    7: _SMPTE_C,
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),  # BT.2020
    11: _P3,
    12: _P3,
}
_HDR_WHITE = 203
"""The luminance of diffuse white, in cd/m² (ITU-R BT.2408). Brighter highlights are clipped."""
_ROWS = 256


def _srgb(signal: Doubles) -> Doubles:
    return np.where(signal > 0.04045, ((signal + 0.055) / 1.055) ** 2.4, signal / 12.92)


def _pq(signal: Doubles) -> Doubles:
    root = signal ** (32 / 2523)
    light = ((root - 107 / 128).clip(0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)
    return np.asarray(light * 10_000 / _HDR_WHITE)


def _hlg(signal: Doubles) -> Doubles:
    """The scene's light, with diffuse white at a signal of 75%."""
    light = np.where(
        signal > 0.5, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12, signal**2 / 3
    )
    return light / 0.26496256


# Browsers show the curves of standard-range video as sRGB.
_TRANSFERS: dict[int, Callable[[Doubles], Doubles]] = dict.fromkeys((1, 2, 6, 7, 11, 13, 14, 15), _srgb) | {
    4: lambda signal: signal**2.2,
    5: lambda signal: signal**2.8,
    8: lambda signal: signal,
    16: _pq,
    18: _hlg,
}


class CodePoints(NamedTuple):
    """The numbers of a colour space's primaries and of its transfer function."""

    primaries: int
    transfer: int

    def to_srgb(self, image: Image.Image) -> Image.Image:
        """An RGB picture in this colour space, converted."""
        if self.primaries not in _PRIMARIES or self.transfer not in _TRANSFERS:
            raise NotAPictureError(
                f"The picture has a rare colour space (primaries {self.primaries}, "
                f"transfer {self.transfer}). "
                "Save it as sRGB."
            )
        primaries, transfer = _PRIMARIES[self.primaries], _TRANSFERS[self.transfer]
        if primaries is _BT709 and transfer is _srgb:
            return image
        light = transfer(np.arange(256) / 255).astype(np.float32)
        matrix = np.linalg.solve(_to_xyz(_BT709), _to_xyz(primaries)).T.astype(np.float32)
        codes = np.searchsorted(_srgb((np.arange(255) + 0.5) / 255), np.linspace(0, 1, 2**14)).astype(
            np.uint8
        )
        pixels = np.array(image)
        for rows in np.split(pixels, range(_ROWS, len(pixels), _ROWS)):
            rows[:] = codes[np.rint((light[rows] @ matrix).clip(0, 1) * (len(codes) - 1)).astype(np.uint16)]
        return Image.fromarray(pixels)


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> Doubles:
    *columns, white = ((x / y, 1, (1 - x - y) / y) for x, y in (*primaries, _D65))
    matrix = np.transpose(columns)
    return np.asarray(matrix * np.linalg.solve(matrix, white))


def code_points_of(image: Image.Image, data: bytes) -> CodePoints | None:
    """What an open file declares. Pillow reads neither a PNG's `cICP` chunk nor an AVIF's `nclx` box."""
    if nclx := image.info.get("nclx_profile"):
        return CodePoints(nclx["color_primaries"], nclx["transfer_characteristics"])
    pattern, pixels = {"PNG": (b"\0\0\0\4cICP(.)(.)", b"IDAT"), "AVIF": (b"colrnclx\0(.)\0(.)", b"mdat")}.get(
        image.format or "", (b"", b"")
    )
    found = pattern and re.search(pattern, data[: data.find(pixels)], re.DOTALL)
    return CodePoints(*map(ord, found.groups())) if found else None
