"""Fit the heads that sit on fixed statistics: the colour values, and `classic`."""

import torch
from torch import Tensor

from app.features.fitted import classic, colour
from app.features.fitted.batches import Values
from app.fitting import contrast
from app.fitting.contrast import Advance, random_matrix
from app.fitting.shots import Shots


def colour_statistics(shots: Shots) -> Tensor:
    """materials×2×shots×90."""
    return shots.measure(lambda pictures: colour.statistics(pictures, torch), colour.SIDE)


def classic_statistics(shots: Shots) -> Tensor:
    """materials×2×shots×7×114."""
    return shots.measure(lambda pictures: classic.statistics(pictures, torch), classic.SIDE)


def fit_colour(statistics: Tensor, steps: int, advance: Advance, temperature: float = 0.1) -> Values:
    """Tell colourways apart by colour alone."""
    ways = statistics.flatten(0, 1)
    values = contrast.scaling(ways.flatten(0, 1)) | {
        "hidden": random_matrix(ways.shape[-1], 256),
        "bias": torch.zeros(256, requires_grad=True),
        "output": random_matrix(256, colour.SIZE),
    }

    def objective() -> Tensor:
        chosen = torch.randperm(len(ways))[:400]
        vectors = colour.head(ways[chosen].flatten(0, 1), values)
        return contrast.loss(vectors, chosen.repeat_interleave(ways.shape[1]), temperature)

    contrast.minimise(objective, [(values, 5e-3)], steps, advance)
    return values


def fit_classic(
    shots: Shots,
    statistics: Tensor,
    steps: int,
    advance: Advance,
    hidden: int = 512,
    temperature: float = 0.07,
) -> Values:
    """Tell patterns apart, in whichever colourway."""
    features = statistics.flatten(0, 2)
    pairs, width = features.shape[1] - 1, features.shape[2]
    waves = torch.arange(classic.POOLS)[:, None] * (torch.arange(pairs) + 0.5) * torch.pi / pairs
    values = contrast.scaling(features) | {
        "finer": random_matrix(width, hidden),
        "coarser": random_matrix(width, hidden),
        "bias": torch.zeros(hidden, requires_grad=True),
        "pools": (waves.cos() / pairs).requires_grad_(),
        "output": random_matrix(classic.POOLS * hidden, classic.SIZE),
    }

    def objective() -> Tensor:
        taken, labels = contrast.draw(shots, 768, 4)
        return contrast.loss(classic.head(features[taken], values), labels, temperature)

    contrast.minimise(objective, [(values, 4e-3)], steps, advance)
    return values
