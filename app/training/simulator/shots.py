"""A set of simulated shots, held on the device that fits on them."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.nn.functional import interpolate

from ...arrays import Floats
from . import materials
from .camera import Staging, photograph
from .sampling import uniform

SIDE = 196
CASUAL = (0.0, 0.6, 1.0, 1.0, 1.0)
"""The shots of each colourway. The first is its catalogue picture."""
FAMILY = 32
"""Each run of this many materials is of one family, and so hard to tell apart."""
_MAPS_EVERY = 10
"""One run in this many is of the user's maps as they are."""


@dataclass(frozen=True)
class Shots:
    """Pictures of two colourways of each of many materials."""

    pictures: Tensor
    """materials×2×shots×3×side×side bytes."""
    patterns: Tensor
    """A number for each material. It is below 0, and recurs, for the user's maps."""

    def colourways(self) -> Tensor:
        """A number for each colourway, flat. It recurs for the user's maps in their own colours."""
        return torch.stack([2 * self.patterns, 2 * torch.arange(len(self.patterns)) + 1], 1).flatten()

    def measure(self, function: Callable[[Tensor], Tensor], side: int) -> Tensor:
        """`function` of every picture at `side` pixels, as materials×2×shots×…."""
        with torch.no_grad():
            parts = [function(resized(part, side)) for part in self.pictures.flatten(0, 2).split(500)]
        return torch.cat(parts).unflatten(0, self.pictures.shape[:3])

    def measure_each(self, function: Callable[[Floats], Floats], side: int) -> Tensor:
        """As `measure`, by the NumPy code that serves: one picture at a time, on every processor."""
        with ThreadPoolExecutor(os.cpu_count()) as pool, threadpool_limits(1, "blas"):

            def each(pictures: Tensor) -> Tensor:
                return torch.as_tensor(np.array([*pool.map(function, pictures.contiguous().cpu().numpy())]))

            return self.measure(each, side)


def resized(pictures: Tensor, side: int) -> Tensor:
    """N×3×side×side whole numbers as floats, as Pillow's bicubic filter gives them."""
    return interpolate(pictures.float(), side, mode="bicubic", antialias=True).round().clamp(0, 255)


def simulate(maps: Tensor, count: int, advance: Callable[[int], None]) -> Shots:
    """Photograph about `count` materials, made from `maps` or generated."""
    runs = -(-count // FAMILY)
    pictures = torch.empty(runs, FAMILY, 2, len(CASUAL), 3, SIDE, SIDE, dtype=torch.uint8)
    patterns = torch.arange(runs * FAMILY).view(runs, FAMILY)
    for run in range(runs):
        staging = Staging.random(FAMILY)
        if run % _MAPS_EVERY:
            batch = materials.invent(maps, FAMILY)
        else:
            chosen = torch.randperm(max(FAMILY, len(maps)))[:FAMILY] % len(maps)
            batch, patterns[run] = maps[chosen], -1 - chosen
            staging = replace(
                staging, metal=torch.zeros_like(staging.metal), footprint=uniform(FAMILY, 0.4, 0.6)
            )
        for way, dyed in enumerate((batch, materials.redye(batch))):
            for shot, casual in enumerate(CASUAL):
                pictures[run, :, way, shot] = resized(photograph(dyed, staging, casual), SIDE)
        advance(FAMILY)
    return Shots(pictures.flatten(0, 1), patterns.flatten())
