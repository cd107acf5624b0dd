"""Materials to photograph: the user's maps, variations of them, and generated ones.

A batch of materials is count×5×side×side: the logarithm of linear albedo (RGB), height in texels, and
roughness.
"""

import math
import random
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from ...imaging.decode import decode
from .fields import SIDE, frequencies, look_up, shaped_noise, standard, warped
from .patterns import FAMILIES
from .sampling import either, log_uniform, sometimes, uniform

ALBEDO, HEIGHT, ROUGHNESS = slice(0, 3), slice(3, 4), slice(4, 5)
"""Where each is among a material's planes."""
_VARIED = 0.3
"""The share of new materials that start from one of the user's."""


def _read(folder: Path, name: str) -> Tensor:
    image = Image.fromarray(decode(min(folder.glob(f"{name}.*")).read_bytes(), area=None).pixels)
    pixels = np.array(image.resize((SIDE, SIDE), Image.Resampling.LANCZOS))
    return torch.as_tensor(pixels).permute(2, 0, 1) / 255


def load(folder: Path) -> Tensor:
    """One material from tiling maps. Its height is the least-squares integral of the OpenGL normals."""
    right, up, out = _read(folder, "normal") * 2 - 1
    slopes = torch.fft.rfft2(torch.stack([-right, up]) / out.clamp(0.25))
    across, down = (axis * math.tau / SIDE for axis in frequencies())
    height = torch.fft.irfft2((across * slopes[0] + down * slopes[1]) / (1j * (across**2 + down**2 + 1e-3)))
    return torch.cat(
        [(_read(folder, "color") ** 2.2 + 0.002).log(), height[None], _read(folder, "roughness")[:1]]
    )


def _body_colour(count: int) -> Tensor:
    """count×3×1×1 log albedos: mostly earthy or nearly grey, as real materials are."""
    hue = either(0.4, uniform(count, 0, math.tau), uniform(count, 0.3, 1.1))
    saturation = either(0.25, uniform(count, 0, 0.12), 0.1 + 1.5 * uniform(count) ** 2)
    chroma = saturation * torch.cos(hue - torch.arange(3).view(1, 3, 1, 1) * math.tau / 3)
    return chroma - chroma.amax(1, keepdim=True) + (0.015 + 0.8 * uniform(count) ** 1.6).log()


def _with_colour(albedo: Tensor, colour: Tensor) -> Tensor:
    return (albedo - albedo.exp().mean((2, 3), keepdim=True).log() + colour).clamp(max=0)


def _paint(surface: Tensor) -> Tensor:
    count = len(surface)
    tone, accent = standard(surface[:, :2]).clamp(-5, 5).split(1, 1)
    tints = torch.randn(2, count, 3, 1, 1) * either(
        0.2, uniform(count, 0.3, 1), log_uniform(count, 0.02, 0.25)
    )
    albedo = (tone * (1 + tints[0]) + accent * (tints[1] + uniform(count, 0, 0.4))) * log_uniform(
        count, 0.03, 0.9
    )
    roughness = uniform(count, 0.3, 1) + tone * uniform(count, -0.08, 0.08)
    return torch.cat([_with_colour(albedo, _body_colour(count)), surface[:, 2:], roughness], 1)


def _varied(maps: Tensor, count: int) -> Tensor:
    """The user's materials stretched, bent, inverted and given other relief."""
    x, y = warped(count, either(0.5, log_uniform(count, 0.1, 1.5), 0))
    stretch = either(0.4, uniform(count, 2, 4).floor(), 1)
    x, y = either(0.5, torch.cat([x * stretch, y], 1), torch.cat([x, y * stretch], 1)).split(1, 1)
    albedo, height, roughness = look_up(maps[torch.randint(len(maps), (count,))], x, y).split([3, 1, 1], 1)
    height = either(0.3, maps[torch.randint(len(maps), (count,)), 3:4], height)
    contrast, depth = (
        either(0.25, -torch.ones(count, 1, 1, 1), 1) * log_uniform(count, 0.5, 2) for _ in range(2)
    )
    return torch.cat([_with_colour(albedo * contrast, _body_colour(count)), height * depth, roughness], 1)


def _single(maps: Tensor, count: int) -> Tensor:
    return _varied(maps, count) if random.random() < _VARIED else _paint(random.choice(FAMILIES)(count))


def invent(maps: Tensor, count: int) -> Tensor:
    """New materials of one family, often with a second material showing through them or in patches."""
    base, other = _single(maps, count), _single(maps, count)
    detail = other - other.mean((2, 3), keepdim=True)
    patches = torch.sigmoid((shaped_noise(count) - uniform(count, 0, 1.5)) * log_uniform(count, 1, 10))
    likeness = uniform(count) ** 0.5 * (base - other).mean((2, 3), keepdim=True)
    mixed = base + detail * either(0.7, log_uniform(count, 0.1, 0.8), 0)
    return either(0.15, torch.lerp(mixed, other + likeness, patches), mixed)


def redye(materials: Tensor) -> Tensor:
    """Another colourway of each material."""
    count = len(materials)
    albedo = either(0.6, materials[:, ALBEDO].roll(random.choice((1, 2)), 1), materials[:, ALBEDO])
    dyed = _with_colour(albedo * log_uniform(count, 0.8, 1.25), _body_colour(count))
    turned = materials[:, ALBEDO].roll(random.choice((1, 2)), 1)
    return torch.cat([torch.where(sometimes(count, 0.25), turned, dyed), materials[:, 3:]], 1)
