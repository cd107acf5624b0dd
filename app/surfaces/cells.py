"""Read a picture as a grid of cells: what each shows, and which look alike."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.special import softmax

from ..arrays import Floats
from ..features.fitted import network, robust
from ..features.fitted.batches import unit
from ..features.picture import Picture
from ..imaging.lab import lab
from ..models.fit_files import in_use
from . import head
from .kinds import Kind, Layout

_CUT, _CUT_WITH_TOKENS = 0.5, 0.4
_SURELY_A_TEXTURE = 0.93
_LEAST_LETTERING = 0.008
"""As a share of the cells."""
_PLAIN_CELL = 10
"""Pixels along a cell's side, without the network."""


class Cells(NamedTuple):
    """Arrays with two rows and two columns for each of the network's patches."""

    layouts: Floats
    """The probability of each `Layout`."""
    kinds: Floats
    """rows×columns×kinds probabilities."""
    embeddings: Floats
    """rows×columns×size. Half their squared distance is how unlike two cells are."""
    cut: float
    """Groups of cells that are more unlike than this, on average, are different surfaces."""

    @property
    def lettered(self) -> bool:
        """Whether the picture carries lettering, a logo or a watermark."""
        return bool((self.kinds[..., Kind.LETTERING] > 0.8).mean() > _LEAST_LETTERING)

    @property
    def is_one_material(self) -> bool:
        """Whether the picture surely shows one material and nothing else."""
        return bool(self.layouts[Layout.TEXTURE] > _SURELY_A_TEXTURE) and not self.lettered


def by_network(picture: Picture) -> Cells:
    """The surface head's reading, from the same run of the network that describes the whole picture."""
    grid, taps = picture.shared(network.look)
    averages = head.neighbourhoods(grid)
    reading = head.read(taps, averages, in_use("surfaces"), np)

    def spread(values: Floats) -> Floats:
        by_patch = values.reshape(*grid, head.CELLS, head.CELLS, -1)
        return by_patch.swapaxes(1, 2).reshape(grid[0] * head.CELLS, grid[1] * head.CELLS, -1)

    cells = Cells(
        softmax(reading.layouts[0]),
        spread(softmax(reading.kinds[0], -1)),
        spread(reading.embeddings[0]),
        _CUT,
    )
    layout = cells.layouts.argmax()
    if layout == Layout.ROOM or (
        layout == Layout.TEXTURE and not cells.is_one_material and not cells.lettered
    ):
        # The head has seen only simulated things. The network's own tokens part real ones that it does not.
        tokens = unit(averages[0] @ np.hstack([tap[0, 1:] for tap in taps[head.EARLY_TAPS :]]))
        both = [cells.embeddings, spread(np.repeat(tokens[:, None], head.CELLS**2, axis=1))]
        return cells._replace(
            embeddings=np.concatenate(both, -1) * np.float32(0.5**0.5), cut=_CUT_WITH_TOKENS
        )
    return cells


def by_statistics(picture: Picture) -> Cells:
    """A reading that needs no model: every cell is material, and is known by its colour and its roughness."""
    rows, columns = (head.CELLS * side for side in robust.grid_for(*picture.pixels.shape[1::-1]))
    size = columns * _PLAIN_CELL, rows * _PLAIN_CELL
    planes = lab(np.asarray(Image.fromarray(picture.pixels).resize(size, Image.Resampling.BICUBIC)))

    def means(plane: Floats) -> Floats:
        return np.asarray(plane.reshape(rows, _PLAIN_CELL, columns, _PLAIN_CELL).mean((1, 3)))

    features = [means(plane) * weight for plane, weight in zip(planes, (4, 12, 12), strict=True)]
    for step in (1, 3):
        for shift in ((0, step), (step, 0)):
            change = np.abs(planes[0] - ndimage.shift(planes[0], shift, order=0, mode="mirror"))
            features.append(0.55 * np.log(means(change) + 0.004))
    embeddings = ndimage.median_filter(np.stack(features, -1), (3, 3, 1), mode="nearest")
    kinds = np.zeros((rows, columns, len(Kind)), np.float32)
    kinds[..., Kind.MATERIAL] = 1
    return Cells(np.eye(len(Layout), dtype=np.float32)[Layout.COLLAGE], kinds, embeddings, _CUT)
