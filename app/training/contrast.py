"""Contrastive learning: shots of one material are drawn together, and all others apart."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from ..arrays import Values
from .simulator.shots import FAMILY, Shots

Advance = Callable[[int], None]
"""Told how much work has just been done."""


def loss(vectors: Tensor, labels: Tensor, temperature: float) -> Tensor:
    """InfoNCE (van den Oord et al. 2018): each pair with one label, against all shots with another."""
    lengths = vectors.square().sum(1)
    scores = (vectors @ vectors.T - (lengths[:, None] + lengths) / 2) / temperature
    same = labels[:, None] == labels
    rivals = scores.masked_fill(same, -1e4).logsumexp(1, keepdim=True)
    pairs = same & ~torch.eye(len(labels), dtype=torch.bool)
    return ((torch.nn.functional.softplus(rivals - scores) * pairs).sum(1) / pairs.sum(1).clamp(1)).mean()


def draw(shots: Shots, count: int, each: int) -> tuple[Tensor, Tensor]:
    """`each` shots of about `count` materials, in half-families: flat indices, and their pattern labels."""
    total, ways, takes = shots.pictures.shape[:3]
    runs = torch.randint(total // FAMILY, (max(1, 2 * count // FAMILY), 1))
    chosen = (runs * FAMILY + torch.rand(len(runs), FAMILY).argsort(1)[:, : FAMILY // 2]).flatten()
    taken = torch.rand(len(chosen), ways * takes).argsort(1)[:, :each]
    return (chosen[:, None] * ways * takes + taken).flatten(), shots.patterns[chosen].repeat_interleave(each)


def random_matrix(inputs: int, outputs: int, gain: float = 1) -> Tensor:
    """A matrix to be fitted, which keeps the size of its input to begin with."""
    return (torch.randn(inputs, outputs) * gain / math.sqrt(inputs)).requires_grad_()


def scaling(features: Tensor) -> Values:
    """What `standardise` needs, from features along the first axis."""
    deviation, mean = torch.std_mean(features, 0)
    return {"mean": mean, "deviation": deviation + 1e-3}


def minimise(
    objective: Callable[[], Tensor], rates: list[tuple[Values, float]], steps: int, advance: Advance
) -> None:
    """Fit the values that need gradients, each group at its own peak rate, by AdamW on a cosine schedule."""
    groups = [
        {"params": [value for value in values.values() if value.requires_grad], "lr": rate}
        for values, rate in rates
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min(1, (step + 1) / (0.05 * steps)) * (1 + math.cos(math.pi * step / steps)) / 2,
    )
    for _ in range(steps):
        optimiser.zero_grad()
        objective().backward()
        optimiser.step()
        schedule.step()
        advance(1)
