"""Fit the head of `classic`."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from app.features.fitted import classic, local_shape
from app.features.fitted.batches import Values
from app.fitting import contrast
from app.fitting.contrast import Advance, random_matrix
from app.fitting.shots import Shots

_HIDDEN = 512
_POOLS = 3
"""How many weightings of the scales the head keeps."""
_TEMPERATURE = 0.06


def classic_statistics(shots: Shots) -> Tensor:
    """materials×2×shots×7×114, from the very kernels that serve, on every processor."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:

        def statistics(pictures: Tensor) -> Tensor:
            return torch.as_tensor(
                np.array(list(pool.map(local_shape.statistics, pictures.contiguous().cpu().numpy())))
            )

        return shots.measure(statistics, local_shape.SIDE)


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
