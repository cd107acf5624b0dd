"""Ways to lay planks, tiles and bricks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...arrays import Doubles
from .patch import Patch


class Pieces(NamedTuple):
    """The piece that each pixel lies in."""

    along: Doubles
    """From the piece's centre, as is `across`."""
    across: Doubles
    edge: Doubles
    """How far the nearest joint is."""
    draws: Doubles
    """4×H×W, from 0 to 1, and constant within a piece."""


Layout = Callable[[Patch], Pieces]


def _rectangles(along: Doubles, across: Doubles, length: float, width: float, draws: Doubles) -> Pieces:
    """`along` and `across` run from 0 to 1 within a piece."""
    along, across = (along - 0.5) * length, (across - 0.5) * width
    return Pieces(along, across, np.minimum(length / 2 - abs(along), width / 2 - abs(across)), draws)


def rows(length: float, width: float, stagger: float = 0) -> Layout:
    """Each row is shifted from the last by `stagger` of a length."""

    def lay(patch: Patch) -> Pieces:
        row = patch.y / width
        column = patch.x / length + np.floor(row) * stagger
        return _rectangles(column % 1, row % 1, length, width, patch.per_cell(column, row, 4))

    return lay


def herringbone(width: float, widths_long: int) -> Layout:
    """Pieces meet at right angles, in zigzags."""

    def lay(patch: Patch) -> Pieces:
        x, y = ((patch.x + sign * patch.y) / (width * 2**0.5) for sign in (1, -1))
        step = (np.floor(x) - np.floor(y)) % (2 * widths_long)
        lying = step < widths_long
        done = np.where(lying, step, 2 * widths_long - 1 - step)
        along, across = (done + np.where(lying, x, y) % 1) / widths_long, np.where(lying, y, x) % 1
        draws = patch.per_cell(x - done * lying, y - done * ~lying, 4)
        return _rectangles(along, across, width * widths_long, width, draws)

    return lay


def hexagons(width: float) -> Layout:
    """A honeycomb: each pixel belongs to the nearer centre of two rectangular grids."""

    def lay(patch: Patch) -> Pieces:
        pitch = np.array([width, width * 3**0.5])[:, None, None]
        place = np.stack([patch.x, patch.y]) / pitch
        first, second = np.floor(place) + 0.5, np.round(place)
        gaps = [np.hypot(*((place - centre) * pitch)) for centre in (first, second)]
        centre = np.where(gaps[0] < gaps[1], first, second)
        along, across = (place - centre) * pitch
        reach = np.maximum(abs(along), abs(along) / 2 + abs(across) * 3**0.5 / 2)
        return Pieces(along, across, width / 2 - reach, patch.per_cell(2 * centre[0], 2 * centre[1], 4))

    return lay
