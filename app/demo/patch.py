"""A piece of an endless material: where each pixel lies on it, and the chance that shapes it there."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import ndimage

from app.arrays import Doubles

_TABLE = 256
_TEXELS_A_FEATURE = 4


class Cells(NamedTuple):
    """The cell that each pixel lies in."""

    edge: Doubles
    """About how far its border is, as a share of the cell's size."""
    luck: Doubles
    """2×H×W, from 0 to 1, and constant within a cell."""


@dataclass(frozen=True)
class Patch:
    """`x` and `y` are H×W positions, in pixels of a catalogue picture. Each call draws fresh randomness."""

    x: Doubles
    y: Doubles
    chance: np.random.Generator

    def at(self, x: Doubles, y: Doubles) -> Self:
        """The same pixels at other positions."""
        return replace(self, x=x, y=y)

    def noise(self, width: float, height: float | None = None) -> Doubles:
        """Smooth noise of deviation 1, with blobs of about this size."""
        table = ndimage.gaussian_filter(self.chance.normal(size=(_TABLE, _TABLE)), 1.6, mode="wrap")
        places = np.stack([self.y / (height or width), self.x / width]) * _TEXELS_A_FEATURE % _TABLE
        return ndimage.map_coordinates(np.pad(table / table.std(), (0, 1), "wrap"), places, order=1)

    def clouds(self, size: float, octaves: int = 4, roughness: float = 0.5) -> Doubles:
        """Noise of this size, with ever finer and fainter noise on top."""
        layers = [self.noise(size / 2.5**octave) * roughness**octave for octave in range(octaves)]
        return np.asarray(np.sum(layers, 0))

    def luck(self, column: Doubles, row: Doubles, count: int) -> Doubles:
        """count×H×W numbers from 0 to 1, which are equal where the whole parts of column and row are."""
        cell = np.floor(column).astype(int) % 64 * 64 + np.floor(row).astype(int) % 64
        return np.asarray(self.chance.random((count, 64 * 64))[:, cell])

    def cells(self, size: float) -> Cells:
        """The cells around jittered points about `size` apart (Worley 1996)."""
        x, y = self.x / size, self.y / size
        columns, rows = np.floor(x).astype(int), np.floor(y).astype(int)
        points = self.chance.random((4, _TABLE**2))
        nearest, second, owner = np.full_like(x, 9), np.full_like(x, 9), np.zeros_like(rows)
        for step in range(9):
            column, row = columns + step % 3 - 1, rows + step // 3 - 1
            cell = column % _TABLE * _TABLE + row % _TABLE
            distance = (column + points[0, cell] - x) ** 2 + (row + points[1, cell] - y) ** 2
            owner = np.where(distance < nearest, cell, owner)
            nearest, second = np.minimum(nearest, distance), np.minimum(second, np.maximum(nearest, distance))
        return Cells((second - nearest) / 2, points[2:, owner])
