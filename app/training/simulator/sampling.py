"""Random parameters, one for each of a batch of pictures, on PyTorch's default device."""

import math

import torch
from torch import Tensor


def uniform(count: int, low: float = 0, high: float = 1) -> Tensor:
    """count×1×1×1, so that it broadcasts over planes and pixels."""
    return low + (high - low) * torch.rand(count, 1, 1, 1)


def log_uniform(count: int, low: float, high: float) -> Tensor:
    """As `uniform`, with every octave equally likely."""
    return uniform(count, math.log(low), math.log(high)).exp()


def sometimes(count: int, share: float) -> Tensor:
    """count×1×1×1 booleans, true for about `share` of them."""
    return uniform(count) < share


def either(share: float, rare: Tensor, usual: Tensor | float) -> Tensor:
    """`rare` for about `share` of the batch, else `usual`."""
    return torch.where(sometimes(len(rare), share), rare, usual)
