"""Pictures of several materials with known, irregular borders, to fit and to score on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...arrays import Pixels


def irregular_parts(shape: tuple[int, int], count: int, generator: np.random.Generator) -> NDArray[np.uint8]:
    """Split an H×W picture into `count` parts: the cells around random points, bent by random waves."""
    size = np.sqrt(shape[0] * shape[1])
    # Of a few draws, take the one whose two closest points are farthest apart, so that no part is tiny.
    draws = generator.random((4, count, 2)) * shape
    gaps = np.linalg.norm(draws[:, :, None] - draws[:, None], axis=3) + size * np.eye(count)
    centres = draws[gaps.min(axis=(1, 2)).argmax()].astype(np.float32)
    grid = np.indices(shape, np.float32)
    bent = grid.copy()
    for cycles in (1, 2, 5):
        for axis in bent:
            direction, phase = generator.uniform(0, 2 * np.pi, 2).tolist()
            along = np.float32(np.cos(direction)) * grid[0] + np.float32(np.sin(direction)) * grid[1]
            height = float(generator.uniform(0, 0.08) * size / cycles)
            axis += height * np.sin(float(2 * np.pi * cycles / size) * along + phase)
    return np.asarray(np.square(bent - centres[:, :, None, None]).sum(axis=1).argmin(axis=0), np.uint8)


def collage(parts: NDArray[np.uint8], materials: Sequence[Pixels]) -> Pixels:
    """Fill part i with `materials[i]`, mirrored as often as it takes to cover the part."""
    pixels = np.empty((*parts.shape, 3), np.uint8)
    for index in np.unique(parts):
        rows, columns = np.nonzero(parts == index)
        room = np.array([(0, np.ptp(rows)), (0, np.ptp(columns)), (0, 0)])
        cover = np.pad(materials[index], room, "symmetric")
        pixels[rows, columns] = cover[rows - rows.min(), columns - columns.min()]
    return pixels
