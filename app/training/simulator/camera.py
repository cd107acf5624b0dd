"""Simulated photographs of materials: viewpoint, light, lens, sensor and compression."""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, interpolate

from .fields import SIDE, look_up
from .materials import ALBEDO, HEIGHT, ROUGHNESS
from .sampling import either, log_uniform, sometimes, uniform

SENSOR = 320
"""Pixels a side."""


@dataclass(frozen=True)
class Staging:
    """What all the shots of one material share. Each is count×1×1×1."""

    footprint: Tensor
    """The usual width in view, in tiles."""
    zoom: Tensor
    """How many octaves nearer or further a shot may be."""
    gloss: Tensor
    metal: Tensor
    upright: Tensor
    """Whether the material has a way up that most shots keep, as a wall or a floor does."""
    wander: Tensor
    """How far apart shots may be, in tiles. A small sample is shot in nearly the same place each time."""

    @classmethod
    def random(cls, count: int) -> Self:
        """Mostly dielectrics, seen over a range of up to four octaves."""
        gloss = either(0.3, log_uniform(count, 0.3, 3), 1) * 0.04
        wander = either(0.25, log_uniform(count, 0.01, 0.3), 1)
        zoom = uniform(count, 0.7, 1.9) * wander**0.5
        upright = sometimes(count, 0.4)
        return cls(log_uniform(count, 0.28, 0.6), zoom, gloss, sometimes(count, 0.08), upright, wander)


def _screen() -> tuple[Tensor, Tensor]:
    steps = (torch.arange(SENSOR) + 0.5) / SENSOR - 0.5
    return steps.view(1, 1, 1, -1), steps.view(1, 1, -1, 1)


def _turned(x: Tensor, y: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    return x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos()


def _direction(x: Tensor, y: Tensor, z: Tensor) -> Tensor:
    vector = torch.cat(torch.broadcast_tensors(x, y, z), 1)
    return vector * vector.square().sum(1, keepdim=True).rsqrt()


def _blurred(planes: Tensor, across: Tensor, down: Tensor) -> Tensor:
    gaps = (torch.arange(SENSOR) - torch.arange(SENSOR)[:, None]) ** 2
    rows, columns = (torch.softmax(-0.5 * gaps / sigma**2, -1) for sigma in (down, across))
    return rows @ planes @ columns.mT


def _radiance(materials: Tensor, staging: Staging, casual: float) -> Tensor:
    """Lambert and GGX (Walter et al. 2007) under one lamp and the sky, with cast shadows."""
    count = len(materials)
    width = (staging.footprint * 2 ** (casual * staging.zoom * uniform(count, -1, 1))).clamp(0.1, 1.5)
    tilt = casual * uniform(count) ** 2 * 0.9
    roll = uniform(count, 0, math.tau)
    x, y = _turned(*_screen(), roll)
    # Cloth hangs in folds, and bark is round.
    fold, cycles = either(0.25 * casual, uniform(count, 0.2, 1), 0), uniform(count, 3, 10)
    swell = fold * torch.sin(cycles * (x + y * uniform(count, -0.5, 0.5)) + uniform(count, 0, math.tau))
    x, y = x + 0.4 * swell / cycles, y + uniform(count, -0.4, 0.4) * swell / cycles
    depth = 1 + y * tilt.tan() * uniform(count, 0.1, 0.6)
    square = (uniform(count) * 4).floor() * math.pi / 2 * ~staging.upright + casual * uniform(
        count, -0.1, 0.1
    )
    askew = uniform(count) < casual * torch.where(staging.upright, 0.15, 0.9)
    heading = torch.where(askew, uniform(count, 0, math.tau), square) - roll
    x, y = _turned(x / depth, y / depth / tilt.cos(), heading)
    at_x, at_y = (uniform(count) * staging.wander + 0.5 + axis * width for axis in (x, y))

    relief = materials[:, HEIGHT]
    slopes = [(relief.roll(1, axis) - relief.roll(-1, axis)) / 2 for axis in (3, 2)]
    seen, slope_x, slope_y = look_up(torch.cat([materials, *slopes], 1), at_x, at_y).split(
        [materials.shape[1], 1, 1], 1
    )
    albedo, height, roughness = seen[:, ALBEDO].exp(), seen[:, HEIGHT], seen[:, ROUGHNESS].clamp(0.22, 1)
    normal = _direction(slope_x + swell / 3, slope_y, torch.ones(1, 1, 1, 1))

    flash = sometimes(count, 0.2 * casual)
    declination = torch.where(flash, uniform(count, 0, 0.6), uniform(count, 0.1, 0.7 + 0.7 * casual))
    azimuth = uniform(count, 0, math.tau)
    distance = torch.where(flash, log_uniform(count, 0.7, 3), log_uniform(count, 20 - 17.5 * casual, 40))
    aside = distance * declination.sin()
    to_lamp = (aside * azimuth.cos() - x, aside * azimuth.sin() - y, distance * declination.cos())
    light = _direction(*to_lamp)
    eye = _direction(tilt.sin() * heading.sin() - x / 3, -tilt.sin() * heading.cos() - y / 3, tilt.cos())
    halfway = _direction(*(light + torch.where(flash, light, eye)).split(1, 1))
    lit = (normal * light).sum(1, keepdim=True).clamp(0) * (light[:, 2:] / declination.cos()) ** 2
    for texels in (2, 5, 11):
        ahead = look_up(relief, at_x + azimuth.cos() * texels / SIDE, at_y + azimuth.sin() * texels / SIDE)
        lit = lit * (1 - 2 * (ahead - height - texels / declination.tan())).clamp(0, 1)

    alpha2 = roughness**4
    facets = alpha2 / ((normal * halfway).sum(1, keepdim=True) ** 2 * (alpha2 - 1) + 1) ** 2 / 4
    reflected = torch.where(staging.metal, albedo * (0.4 + 0.6 * facets), albedo + staging.gloss * facets)
    around = uniform(count, 4, 10)
    open_sky = torch.sigmoid((height - _blurred(height, around, around)) * uniform(count, 0, 0.6) + 1) / 0.73
    sky = either(0.35 * casual, uniform(count, 0.01, 0.15), uniform(count, 0.4 - 0.25 * casual, 0.75))
    sky = torch.where(flash, sky / 5, sky)
    return sky * open_sky * albedo + (1 - sky) * lit * reflected


def _compressed(pictures: Tensor, step: Tensor) -> Tensor:
    """JPEG's losses: halved chroma, and 8×8 cosine coefficients rounded more coarsely as they get finer."""
    order = torch.arange(8.0)
    block = torch.cos(order[:, None] * (order + 0.5) * math.pi / 8) / 2
    block[0] /= math.sqrt(2)

    def rounded(planes: Tensor, coarseness: float) -> Tensor:
        blocks = planes.shape[-1] // 8
        basis = torch.block_diag(*[block] * blocks)
        steps = step * coarseness * (1 + (order[:, None] + order) ** 2 / 16).tile(blocks, blocks)
        return basis.T @ ((basis @ planes @ basis.T / steps).round() * steps) @ basis

    luma = (pictures * torch.tensor([0.299, 0.587, 0.114]).view(1, 3, 1, 1)).sum(1, keepdim=True)
    chroma = rounded(avg_pool2d(pictures - luma, 2), 2)
    return rounded(luma, 1) + interpolate(chroma, scale_factor=2, mode="bilinear")


def _develop(radiance: Tensor, casual: float) -> Tensor:
    count = len(radiance)
    x, y = _screen()
    uneven = (
        x * uniform(count, -0.7, 0.7)
        + y * uniform(count, -0.7, 0.7)
        - (x * x + y * y) * uniform(count, 0, 0.5)
    )
    warmth = either(0.4, uniform(count, -0.12, 0.12), uniform(count, -0.5, 0.5))
    tint = uniform(count, -0.12, 0.12) * uniform(count)
    stops = uniform(count, -0.9, 0.8) - either(0.05, uniform(count, 1, 4.5), 0)
    metering = (0.2 / (radiance.mean((1, 2, 3), keepdim=True) + 1e-3)).log2() * either(
        0.25, uniform(count), 0
    )
    gain = 2 ** (casual * (uneven + stops + metering + torch.cat([warmth, tint, -warmth], 1)))
    blur = either(0.25 * casual, log_uniform(count, 1, 2.8), uniform(count, 0.3, 0.6 + 0.5 * casual))
    exposed = _blurred(radiance * gain, blur * log_uniform(count, 0.8, 1.25), blur)

    signal = exposed.clamp(0, 1) ** (1 / (2.2 + casual * uniform(count, -0.35, 0.35)))
    signal = torch.lerp(
        signal, signal * signal * (3 - 2 * signal), casual * either(0.3, uniform(count, 0, 0.6), 0)
    )
    grain = torch.randn_like(signal) + torch.randn_like(signal[:, :1]) * uniform(count)
    signal = 255 * signal + grain * log_uniform(count, 0.3, 1 + 2.5 * casual)
    radius = uniform(count, 0.8, 2)
    signal = signal + (signal - _blurred(signal, radius, radius)) * either(0.25, uniform(count), 0)
    grey = signal.mean(1, keepdim=True)
    signal = _compressed(
        torch.lerp(grey, signal, 1 + casual * uniform(count, -0.12, 0.12)), log_uniform(count, 1, 7)
    )
    luma = 0.3 * signal[:, :1] + 0.59 * signal[:, 1:2] + 0.11 * signal[:, 2:]
    return either(0.07 * casual, luma.expand_as(signal), signal).clamp(0, 255)


def photograph(materials: Tensor, staging: Staging, casual: float) -> Tensor:
    """count×3×320×320 shots from 0 to 255. `casual` runs from 0, a catalogue picture, to 1, anything goes."""
    return _develop(_radiance(materials, staging, casual), casual)
