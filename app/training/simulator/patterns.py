"""Families of generated surfaces. Each gives count×3×side×side: two fields of tone, and height in texels."""

import math

import torch
from torch import Tensor

from ..worley import nearest_points
from .fields import (
    SIDE,
    look_up,
    noise,
    per_cell,
    shaped_noise,
    smooth_noise,
    standard,
    warped,
)
from .sampling import either, log_uniform, sometimes, uniform


def _surface(tone: Tensor, accent: Tensor, height: Tensor) -> Tensor:
    return torch.cat(torch.broadcast_tensors(tone, accent, height), 1)


def _relief(field: Tensor) -> Tensor:
    """The field as heights with a random typical slope."""
    slope = torch.hypot(field.diff(dim=2)[..., 1:], field.diff(dim=3)[:, :, 1:]).mean((2, 3), keepdim=True)
    return field / (slope + 1e-4) * log_uniform(len(field), 0.03, 0.7)


def mottled(count: int) -> Tensor:
    """Plaster, stone, bark, rust, paper."""
    tone = shaped_noise(count)
    surface = _surface(tone, shaped_noise(count), _relief(either(0.5, tone, shaped_noise(count))))
    return look_up(surface, *warped(count, either(0.4, uniform(count, 0.2, 2), 0)))


def grained(count: int) -> Tensor:
    """Wood, ribs, corduroy and strata: wavy bands with streaks along them."""
    x, y = warped(count, log_uniform(count, 0.01, 0.8))
    drift = look_up(smooth_noise(count, log_uniform(count, 2, 10)), x, y) * log_uniform(count, 0.02, 3)
    phase = (y * log_uniform(count, 6, 100).round() + drift) % 1
    crest = uniform(count, 0.05, 0.95)
    bands = torch.minimum(phase / crest, (1 - phase) / (1 - crest)) ** log_uniform(count, 0.4, 4)
    streaks = look_up(noise(count), (x - 0.5).abs() * log_uniform(count, 0.03, 0.3), y)
    tone = standard(bands) + streaks * log_uniform(count, 0.1, 3)
    return _surface(tone, streaks, _relief(either(0.5, standard(bands), tone)))


def cellular(count: int) -> Tensor:
    """Leather, paving, cracks, foam, scales and dots: the cells around jittered points (Worley 1996)."""
    x, y = warped(count, log_uniform(count, 0.02, 1))
    columns = log_uniform(count, 7, 100).round()
    rows = (columns * either(0.3, log_uniform(count, 0.25, 1), 1)).round()
    jitter, stagger = either(0.25, uniform(count, 0, 0.2), 1), sometimes(count, 0.5) / 2
    x, y = x * columns, y * rows
    points = torch.rand(count, 4, 128 * 128)

    def point_of(column: Tensor, row: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        cell = (row % rows * 128 + column % columns).long().flatten(2)
        across, down, tones = (
            points.gather(2, cell.expand(-1, 4, -1)).view(count, 4, SIDE, SIDE).split([1, 1, 2], 1)
        )
        return 0.5 + jitter * (across - 0.5), 0.5 + jitter * (down - 0.5), tones

    nearest, second, tones = nearest_points(x, y, point_of, torch, stagger)
    nearest, second = nearest.sqrt(), second.sqrt()
    plates = torch.tanh((second - nearest) * log_uniform(count, 1.5, 20))
    pores = torch.sigmoid((nearest - uniform(count, 0.1, 0.5) * (1.3 - jitter * tones[:, 1:])) * 15)
    shape = standard(either(0.35, pores, plates)) * either(0.25, -torch.ones(count, 1, 1, 1), 1)
    tone = shape * uniform(count, -1, 1) + standard(tones[:, :1]) * uniform(count) ** 2
    return _surface(tone, tones[:, 1:], _relief(shape))


def heaped(count: int) -> Tensor:
    """Gravel, seeds, leaves, straw and fibres: layers of like shapes that hide each other."""
    x, y = warped(count, log_uniform(count, 0.05, 0.9))
    size, variety = log_uniform(count, 6, 60), uniform(count) ** 2
    slim = either(0.4, log_uniform(count, 2.5, 20), log_uniform(count, 1, 2.5))
    corners, disorder = log_uniform(count, 1, 4), either(0.25, uniform(count, 0.03, 0.4), 1)
    filled, dome = either(0.3, log_uniform(count, 0.03, 0.5), 1), log_uniform(count, 0.1, 1)
    surface = torch.zeros(count, 3, SIDE, SIDE)
    for layer in range(16):
        cells = (size * 2 ** (variety * uniform(count, -1, 1))).round()
        across, down = ((axis + uniform(count)) % 1 * cells for axis in (x, y))
        tone, accent, turn, draw = per_cell(across, down, 4).split(1, 1)
        across, down, turn = across % 1 - 0.5, down % 1 - 0.5, turn * math.pi * disorder
        cosine, sine = turn.cos(), turn.sin()
        along, aside = (across * cosine + down * sine).abs(), (down * cosine - across * sine).abs() * slim
        reach = (along**corners + aside**corners) ** (1 / corners) / (0.3 + 0.18 * (draw * 97 % 1))
        height = ((1 - reach**2).clamp(0).sqrt() / slim + (layer + 1) / 16) * dome * SIDE * 0.3 / size
        on_top = (reach < 1) & (draw < filled) & (height > surface[:, 2:])
        surface = torch.where(on_top, _surface(tone + layer / 24, accent, height), surface)
    return surface


def porous(count: int) -> Tensor:
    """Foam, cork and travertine: a heap's imprint, darker where it is deeper."""
    depth = standard(heaped(count)[:, 2:])
    grain = noise(count)
    tone = grain * log_uniform(count, 0.1, 1) - depth
    return _surface(tone, grain, _relief(tone) * 1.5)


def woven(count: int) -> Tensor:
    """Plain weave, twill, satin and basket, with striped or uneven yarn."""
    x, y = warped(count, log_uniform(count, 0.02, 0.4))
    columns = log_uniform(count, 16, 128).round()
    x, y = x * columns, y * (columns * log_uniform(count, 0.5, 1)).round()
    repeat = uniform(count, 2, 7).floor()
    step, floats = (1 + (uniform(count) ** 2 * (repeat - 1)).floor() for _ in range(2))
    bundle = either(0.2, uniform(count, 2, 4).floor(), 1)
    warp_on_top = (x // bundle + step * (y // bundle)) % repeat < floats
    position, run = torch.where(warp_on_top, x, y), torch.where(warp_on_top, y, x)
    yarn = torch.sin(position % 1 * math.pi).abs() ** log_uniform(count, 0.4, 2)
    arch = torch.sin(run % 1 * math.pi) * uniform(count, 0, 0.7)
    ply = torch.sin(math.tau * (run * uniform(count, 1, 3) + position)) * uniform(count, 0, 0.3)
    stripe = (position // log_uniform(count, 1, 8).round()) % uniform(count, 2, 8).floor()
    dyes = per_cell(stripe, warp_on_top & sometimes(count, 0.5), 2) * either(0.4, uniform(count, 1, 4), 0)
    uneven = per_cell(position, warp_on_top, 1) * uniform(count)
    shape = yarn * (1 + arch + ply)
    tone = shape * uniform(count) + warp_on_top * uniform(count) ** 2 * 2 + dyes[:, :1] + uneven
    return _surface(tone, dyes[:, 1:] + warp_on_top * 0.3, _relief(shape))


def laid(count: int) -> Tensor:
    """Bricks, tiles, planks and shingles: joints between pieces that are each cut from another surface."""
    x, y = warped(count, log_uniform(count, 0.003, 0.25))
    rows = 2 * log_uniform(count, 2.5, 20).round()
    columns = (rows / either(0.7, log_uniform(count, 1.5, 10), 1)).ceil()
    down = y * rows
    offsets = either(0.35, per_cell(0 * down, down, 1), down.floor() % 2 * sometimes(count, 0.65) / 2)
    across = (x * columns + offsets) % columns
    piece = per_cell(across, down, 4)
    edge = torch.minimum((0.5 - (across % 1 - 0.5).abs()) * rows / columns, 0.5 - (down % 1 - 0.5).abs())
    face = torch.sigmoid((edge / log_uniform(count, 0.01, 0.12) - 1) * log_uniform(count, 1.5, 6))
    inner = look_up(either(0.4, grained(count), mottled(count)), x + piece[:, :1], y + piece[:, 1:2])
    tone = piece[:, 2:3] * uniform(count, 0, 2) + standard(inner[:, :1]) * log_uniform(count, 0.03, 0.6)
    height = face * log_uniform(count, 0.3, 4) + down % 1 * either(0.2, uniform(count, 1, 8), 0)
    return _surface(face * (tone + uniform(count, -3, 2)), face * piece[:, 3:], height + inner[:, 2:] / 3)


def printed(count: int) -> Tensor:
    """Prints, knits, mesh and embossing: one motif, repeated and often mirrored."""
    x, y = warped(count, log_uniform(count, 0.005, 0.35))
    repeats = log_uniform(count, 4, 60).round()
    y = y * (repeats * either(0.4, log_uniform(count, 0.5, 1.5), 1)).round()
    x = x * repeats + y.floor() % 2 * sometimes(count, 0.4) / 2
    x, y = (either(0.6, (axis % 1 - 0.5).abs(), axis) for axis in (x, y))
    detail = (log_uniform(count, 8, 40) / repeats).clamp(1, 6)
    motif = look_up(torch.cat([smooth_noise(count, detail), smooth_noise(count, detail)], 1), x, y)
    motif = either(0.3, motif.abs() - 0.4, motif)
    inks = torch.tanh((motif - uniform(count, -0.8, 0.8)) * log_uniform(count, 0.5, 10))
    return _surface(inks[:, :1], inks[:, 1:], _relief(inks[:, :1]))


FAMILIES = (mottled, mottled, grained, cellular, heaped, heaped, porous, woven, woven, laid, printed)
"""The broadest appear twice."""
