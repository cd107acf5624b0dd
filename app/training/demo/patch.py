"""A piece of an endless material: where each pixel lies on it, and the randomness that shapes it there."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import ndimage

from ...arrays import Doubles
from ..worley import nearest_points

_TABLE = 256
_TEXELS_A_FEATURE = 4


class Cells(NamedTuple):
    """The cell that each pixel lies in."""

    edge: Doubles
    """About how far its border is, as a share of the cell's size."""
    draws: Doubles
    """2×H×W, from 0 to 1, and constant within a cell."""


@dataclass(frozen=True)
class Patch:
    """`x` and `y` are H×W positions, in pixels of a catalogue picture. Each call draws fresh randomness."""

    x: Doubles
    y: Doubles
    rng: np.random.Generator

    def at(self, x: Doubles, y: Doubles) -> Self:
        """The same pixels at other positions."""
        return replace(self, x=x, y=y)

    def noise(self, width: float, height: float | None = None) -> Doubles:
        """Smooth noise of deviation 1, with blobs of about this size."""
        table = ndimage.gaussian_filter(self.rng.normal(size=(_TABLE, _TABLE)), 1.6, mode="wrap")
        places = np.stack([self.y / (height or width), self.x / width]) * _TEXELS_A_FEATURE % _TABLE
        return ndimage.map_coordinates(np.pad(table / table.std(), (0, 1), "wrap"), places, order=1)

    def clouds(self, size: float, octaves: int = 4, roughness: float = 0.5) -> Doubles:
        """Noise of this size, with ever finer and fainter noise on top."""
        layers = [self.noise(size / 2.5**octave) * roughness**octave for octave in range(octaves)]
        return np.asarray(np.sum(layers, 0))

    def per_cell(self, column: Doubles, row: Doubles, count: int) -> Doubles:
        """count×H×W numbers from 0 to 1, which are equal where the whole parts of column and row are."""
        cell = np.floor(column).astype(int) % 64 * 64 + np.floor(row).astype(int) % 64
        return np.asarray(self.rng.random((count, 64 * 64))[:, cell])

    def cells(self, size: float) -> Cells:
        """The cells around jittered points about `size` apart (Worley 1996)."""
        points = self.rng.random((4, _TABLE**2))

        def point_of(column: Doubles, row: Doubles) -> tuple[Doubles, Doubles, Doubles]:
            across, down, *draws = points[:, (column % _TABLE * _TABLE + row % _TABLE).astype(int)]
            return across, down, np.array(draws)

        nearest, second, draws = nearest_points(self.x / size, self.y / size, point_of, np)
        return Cells((second - nearest) / 2, draws)
