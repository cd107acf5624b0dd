"""Cellular noise (Worley 1996), for NumPy and PyTorch alike."""

from collections.abc import Callable

from ..arrays import Array, Library

PointOf = Callable[[Array, Array], tuple[Array, Array, Array]]
"""From a square's column and row: where its point is within it, across and down, and that point's values."""


def nearest_points(
    x: Array, y: Array, point_of: PointOf, xp: Library, stagger: Array = 0
) -> tuple[Array, Array, Array]:
    """The squared distances to the nearest and the second nearest point, and the nearest point's values.

    Each unit square holds one point. `stagger` shifts every other row of squares sideways.
    """
    nearest = second = xp.full_like(x, 81)
    values = 0.0
    for step in range(9):
        row = xp.floor(y) + step // 3 - 1
        shifted = x + row % 2 * stagger
        column = xp.floor(shifted) + step % 3 - 1
        across, down, own = point_of(column, row)
        distance = (column + across - shifted) ** 2 + (row + down - y) ** 2
        values = xp.where(distance < nearest, own, values)
        nearest, second = xp.minimum(nearest, distance), xp.minimum(second, xp.maximum(nearest, distance))
    return nearest, second, values
