"""Fit the head of `classic`."""

import torch
from torch import Tensor

from ..arrays import Values
from ..features.fitted import classic, local_shape
from . import contrast
from .contrast import Advance, random_matrix
from .simulator.shots import Shots

_HIDDEN = 512
_POOLS = 3
"""How many weightings of the scales the head keeps."""
_TEMPERATURE = 0.06


def classic_statistics(shots: Shots) -> Tensor:
    """materials×2×shots×7×114."""
    return shots.measure_each(local_shape.statistics, local_shape.SIDE)


def fit_classic(shots: Shots, statistics: Tensor, steps: int, advance: Advance) -> Values:
    """Tell patterns apart, in whichever colourway."""
    features = statistics.flatten(0, 2)
    pairs, width = features.shape[1] - 1, features.shape[2]
    waves = torch.arange(_POOLS)[:, None] * (torch.arange(pairs) + 0.5) * torch.pi / pairs
    values = contrast.scaling(features) | {
        "finer": random_matrix(width, _HIDDEN),
        "coarser": random_matrix(width, _HIDDEN),
        "bias": torch.zeros(_HIDDEN, requires_grad=True),
        "pools": (waves.cos() / pairs).requires_grad_(),
        "output": random_matrix(_POOLS * _HIDDEN, classic.SIZE),
    }

    def objective() -> Tensor:
        taken, labels = contrast.draw(shots, 768, 4)
        return contrast.loss(classic.head(features[taken], values), labels, _TEMPERATURE)

    contrast.minimise(objective, [(values, 4e-3)], steps, advance)
    return values
