"""Pictures that each show one material, to build simulated scenes from. Needs PyTorch."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch

from ...arrays import Pixels
from ..simulator import materials
from ..simulator.camera import Staging, photograph

_BATCH = 2
_REAL_SHARE = 0.4
"""The share of swatches that show the user's maps. The rest show generated materials."""


def photograph_swatches(folders: Sequence[Path], count: int, seed: int) -> list[Pixels]:
    """About `count` shots of 320×320 px, from studio pictures to casual ones.

    Each of `folders` holds a material's tiling maps, as `texturefind fit` takes them.
    """
    random.seed(seed)
    torch.manual_seed(seed)
    maps = torch.stack([materials.load(folder) for folder in folders])
    swatches: list[Pixels] = []
    while len(swatches) < count:
        real = random.random() < _REAL_SHARE
        batch = maps[torch.randint(len(maps), (_BATCH,))] if real else materials.invent(maps, _BATCH)
        shots = photograph(batch, Staging.random(_BATCH), casual=random.choice((0, 0, 0.6, 1)))
        swatches.extend(shots.byte().permute(0, 2, 3, 1).contiguous().numpy())
    return swatches
