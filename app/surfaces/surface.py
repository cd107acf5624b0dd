"""One material's part of a picture."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from ..arrays import Doubles, Mask
from .shapes import outline

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels of the decoded picture."""


@dataclass(frozen=True, eq=False)
class Surface:
    """Two coarse masks of the same shape, stretched over `box`."""

    box: Box
    extent: Mask
    """Where the surface is: one connected region."""
    core: Mask
    """The part of it that is described, clear of its border, lettering and clutter."""
    prominence: float = 1
    """How likely it is to be what the picture is of, from its size, its place and how material it looks."""
    material: float = 1
    """How likely it is to be a material, and not a backdrop or clutter."""

    @classmethod
    def filling(cls, box: Box) -> Self:
        """All of a rectangle."""
        everything = np.ones((1, 1), np.bool_)
        return cls(box, everything, everything)

    @property
    def area(self) -> float:
        """In pixels."""
        left, top, right, bottom = self.box
        return float(self.extent.mean()) * (right - left) * (bottom - top)

    def to_pixels(self, places: Doubles) -> Doubles:
        """From (x, y) in the masks to (x, y) in the picture."""
        start, end = np.reshape(self.box, (2, 2))
        return np.asarray(start + places * (end - start) / self.extent.shape[::-1])

    def box_of(self, left: int, top: int, right: int, bottom: int) -> Box:
        """From a rectangle of the masks to the same in the picture."""
        (x0, y0), (x1, y1) = self.to_pixels(np.array([(left, top), (right, bottom)], float)).tolist()
        return x0, y0, x1, y1

    def outline(self) -> Doubles:
        """The outer polygon, as N×2 (x, y)."""
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * self.extent.shape[::-1]
        return self.to_pixels(corners if self.extent.all() else outline(self.extent))

    def middle(self) -> Doubles:
        """The (x, y) that lies deepest inside the core."""
        depth = ndimage.distance_transform_cdt(np.pad(self.core, 1), "taxicab")[1:-1, 1:-1]
        return self.to_pixels(np.array(np.unravel_index(depth.argmax(), depth.shape)[::-1], float) + 0.5)

    def is_like(self, other: "Surface") -> bool:
        """Whether each of the two lies under the other's middle."""
        return self.contains(*other.middle()) and other.contains(*self.middle())

    def overlap(self, other: "Surface") -> float:
        """Within this surface's box, the intersection of the two over their union."""
        rows, columns = self.extent.shape
        places = np.mgrid[0.5:columns:4, 0.5:rows:4].reshape(2, -1).T
        ours, theirs = np.array(
            [(self.contains(*at), other.contains(*at)) for at in self.to_pixels(places).tolist()]
        ).T
        return float((ours & theirs).sum() / max(1, (ours | theirs).sum()))

    def contains(self, x: float, y: float) -> bool:
        """Whether a position in the picture lies on the surface."""
        left, top, right, bottom = self.box
        if not (left <= x <= right and top <= y <= bottom):
            return False
        rows, columns = self.extent.shape
        row, column = int((y - top) / (bottom - top) * rows), int((x - left) / (right - left) * columns)
        return bool(self.extent[min(row, rows - 1), min(column, columns - 1)])
