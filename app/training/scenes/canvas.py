"""A picture that is painted layer by layer, and that remembers what each pixel shows."""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw
from scipy import ndimage

from ...arrays import Floats, Pixels
from ...imaging.encode import to_jpeg
from ...surfaces.kinds import Kind

Rng = np.random.Generator


def log_uniform(rng: Rng, low: float, high: float) -> float:
    """A random number, with every octave between `low` and `high` equally likely."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def muted_colour(rng: Rng, lightest: float = 250, darkest: float = 10) -> Floats:
    """A random sRGB colour from 0 to 255. Most are nearly grey, as paint and furniture are."""
    tint = rng.normal(size=3) * (0.3 if rng.random() < 0.25 else 0.03)
    return np.asarray((rng.uniform(darkest, lightest) * np.exp(tint)).clip(0, 255), np.float32)


class Canvas:
    """H×W colours from 0 to 255, with each pixel's `Kind` and the number of its surface.

    Positions are (x, y) from 0 to 1 across the picture. `unit` pixels make one side of a square of its area.
    """

    def __init__(self, size: tuple[int, int], rng: Rng) -> None:
        self.size, self.rng = size, rng
        self.unit = float(np.sqrt(size[0] * size[1]))
        self.y, self.x = (np.indices(size[::-1], np.float32).T / np.array(size[::-1], np.float32)).T
        self.colours = np.zeros((*self.x.shape, 3), np.float32)
        self.kinds = np.zeros(self.x.shape, np.uint8)
        self.surfaces = np.zeros(self.x.shape, np.uint8)
        self._painted = 0

    def paint(self, cover: ArrayLike, colours: ArrayLike, kind: Kind, opacity: float = 1) -> None:
        """Add a surface. `cover` runs from 0 to 1, and both arrays broadcast over the picture."""
        cover = np.broadcast_to(np.asarray(cover, np.float32), self.x.shape)
        self.colours += (opacity * cover)[..., None] * (np.asarray(colours, np.float32) - self.colours)
        self._painted = self._painted % 255 + 1
        self.kinds[cover > 0.5], self.surfaces[cover > 0.5] = kind, self._painted

    def light(self, gain: ArrayLike) -> None:
        """Brighten or darken what has been painted, by an H×W factor."""
        self.colours *= np.asarray(gain, np.float32)[..., None]

    def polygon(self, corners: ArrayLike) -> Floats:
        """The cover of a polygon, from N×2 positions."""
        cover = Image.new("L", (2 * self.size[0], 2 * self.size[1]))
        ImageDraw.Draw(cover).polygon((np.asarray(corners) * cover.size).ravel().tolist(), 255)
        return np.asarray(cover.reduce(2), np.float32) / np.float32(255)

    def box(self, left: float, top: float, right: float, bottom: float) -> Floats:
        """The cover of an upright rectangle."""
        return np.asarray(
            (self.x >= left) & (self.x < right) & (self.y >= top) & (self.y < bottom), np.float32
        )

    def stroke(self, points: Sequence[ArrayLike], width: float) -> Floats:
        """The cover of a line with round ends. `width` is a share of `unit`."""
        cover = Image.new("L", self.size)
        draw, places, pixels = ImageDraw.Draw(cover), np.array(points) * self.size, width * self.unit
        draw.line(places.ravel().tolist(), 255, max(1, round(pixels)))
        for place in places:
            draw.circle(place.tolist(), pixels / 2, 255)
        return np.asarray(cover, np.float32) / np.float32(255)

    def blurred(self, plane: Floats, radius: float) -> Floats:
        """A soft copy of an H×W array. `radius` is a share of `unit`."""
        width = 1 + 2 * round(radius * self.unit)
        return ndimage.uniform_filter(ndimage.uniform_filter(plane, width), width)

    def noise(self, across: int, down: int | None = None) -> Floats:
        """Smooth H×W noise of deviation near 1, with about this many bumps."""
        coarse = self.rng.standard_normal((down or across, across), np.float32)
        return np.asarray(Image.fromarray(coarse).resize(self.size, Image.Resampling.BICUBIC))

    def photograph(self) -> Pixels:
        """The picture with a camera's noise and compression."""
        grain = self.rng.standard_normal((*self.x.shape, 1), np.float32) * self.rng.uniform(0, 1.5)
        pixels = (self.colours + grain).clip(0, 255).round().astype(np.uint8)
        return np.asarray(Image.open(io.BytesIO(to_jpeg(pixels, int(self.rng.integers(70, 96))))))
