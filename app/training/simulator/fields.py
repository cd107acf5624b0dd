"""Batches of tiling scalar fields, count×1×side×side, from which materials are generated."""

import math

import torch
from torch import Tensor
from torch.nn.functional import grid_sample

from .sampling import either, log_uniform, uniform

SIDE = 640


def coordinates() -> tuple[Tensor, Tensor]:
    """Each texel's x and y, from 0 to 1, as a row and a column."""
    steps = (torch.arange(SIDE) + 0.5) / SIDE
    return steps.view(1, 1, 1, -1), steps.view(1, 1, -1, 1)


def frequencies() -> tuple[Tensor, Tensor]:
    """The cycles per tile, across and down, of `rfft2`'s result."""
    return torch.fft.rfftfreq(SIDE, 1 / SIDE), torch.fft.fftfreq(SIDE, 1 / SIDE)[:, None]


def standard(field: Tensor) -> Tensor:
    """Each plane with mean 0 and deviation 1."""
    deviation, mean = torch.std_mean(field, (2, 3), keepdim=True)
    return (field - mean) / (deviation + 1e-6)


def look_up(planes: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """The tiling planes at count×1×H×W positions, measured in tiles."""
    grid = torch.stack(torch.broadcast_tensors(x[:, 0], y[:, 0]), -1) % 1 * 2 - 1
    return grid_sample(planes, grid, padding_mode="border", align_corners=False)


def smooth_noise(count: int, cycles: Tensor) -> Tensor:
    """Gaussian noise with little detail beyond `cycles` per tile."""
    across, down = frequencies()
    return _filtered_noise(count, torch.exp(-(across**2 + down**2) / cycles**2))


def _filtered_noise(count: int, gain: Tensor) -> Tensor:
    spectrum = torch.randn(count, 1, SIDE, SIDE // 2 + 1, dtype=torch.complex64)
    return standard(torch.fft.irfft2(spectrum * gain))


def noise(count: int) -> Tensor:
    """Gaussian noise with a random spectrum: a power law with a knee, a peak and a direction."""
    across, down = frequencies()
    stretch = either(0.35, log_uniform(count, 1.5, 25), 1)
    radius = torch.hypot(across * stretch, down) + 0.5
    knee = log_uniform(count, 3, 100)
    peak = either(0.4, uniform(count, 1, 8), 0) * torch.exp(-((radius / knee).log() ** 2) * 8)
    return _filtered_noise(count, (1 + peak) * (1 + (radius / knee) ** 2) ** -uniform(count, 0.4, 1.6))


def shaped_noise(count: int) -> Tensor:
    """Noise left as it is, or turned into ridges, patches, specks, veins or rings."""
    field = noise(count)
    shapes = (
        (0.2, field.abs()),
        (0.2, torch.sigmoid((field - uniform(count, 0, 2.2)) * log_uniform(count, 2, 20))),
        (0.12, torch.exp(-field.abs() * log_uniform(count, 3, 20))),
        (0.1, torch.sin(field * uniform(count, 1.5, 6))),
    )
    for share, shape in shapes:
        field = either(share, shape, field)
    return standard(field) * either(0.5, -torch.ones(count, 1, 1, 1), 1)


def warped(count: int, strength: Tensor) -> tuple[Tensor, Tensor]:
    """Coordinates pushed about smoothly. At a `strength` of 1 they begin to fold over."""
    cycles = log_uniform(count, 3, 50)
    x, y = (axis + smooth_noise(count, cycles) * strength / (math.tau * cycles) for axis in coordinates())
    return x % 1, y % 1


def per_cell(column: Tensor, row: Tensor, values: int) -> Tensor:
    """count×values×side×side uniform numbers, constant within each cell of a grid of up to 128×128."""
    count = len(column)
    cell = (row.long() % 128 * 128 + column.long() % 128).expand(count, 1, SIDE, SIDE)
    table = torch.rand(count, values, 128 * 128)
    return table.gather(2, cell.flatten(2).expand(-1, values, -1)).view(count, values, SIDE, SIDE)
