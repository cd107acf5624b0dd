"""The pattern values of `classic`: rotation-free statistics at half-octave scales, and their fitted head.

At each scale, every pixel gets a few measures of local shape that do not change with rotation or
contrast, in the spirit of Basic Image Features (Crosier and Griffin 2010). Their covariance describes the
scale (Tuzel, Porikli and Meer 2006). The head treats every pair of neighbouring scales alike and then
pools them, so a change of distance mostly moves evidence from one pair to the next.
"""

from functools import cache

import numpy as np

from app.arrays import Floats
from app.features.fitted.batches import Array, Library, Values, standardise, unit

SIDE = 192
SIZE = 96
LEVELS = (192, 136, 96, 68, 48, 34, 24)
POOLS = 3
"""How many fitted weightings of the scales the head keeps."""

_SHAPES = 13
_UPPER = np.ravel_multi_index(np.triu_indices(_SHAPES), (_SHAPES, _SHAPES)).tolist()
_QUIET = 1e-7
"""Squared log contrast well under one grey level: it keeps flat pictures finite."""


@cache
def _gaussian(source: int, target: int, sigma: float) -> Floats:
    """target×source: resample a line with a Gaussian of `sigma` target pixels."""
    gaps = (np.arange(source) + 0.5) * target / source - (np.arange(target)[:, None] + 0.5)
    weights = np.where(np.abs(gaps) < 5 * sigma, np.exp(-0.5 * (gaps / sigma) ** 2), 0)
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)


def _smooth(planes: Array, side: int, sigma: float, xp: Library) -> Array:
    matrix = xp.asarray(_gaussian(planes.shape[-1], side, sigma), device=planes.device)
    return matrix @ planes @ matrix.T


def _surround(planes: Array, xp: Library) -> Array:
    """A Gaussian blur of about 3 pixels, by way of a smaller picture."""
    side = planes.shape[-1]
    return _smooth(_smooth(planes, side // 3, 0.7, xp), side, 2.1, xp)


def _harmonics(cosine: Array, sine: Array, weight: Array, xp: Library) -> list[Array]:
    """How strongly doubled angles line up in one, two, three and four directions."""
    total = weight.mean(axis=(1, 2))
    real, imaginary, strengths = weight, 0 * weight, []
    for _ in range(4):
        real, imaginary = real * cosine - imaginary * sine, real * sine + imaginary * cosine
        strengths.append((xp.hypot(real.mean(axis=(1, 2)), imaginary.mean(axis=(1, 2))) / total) ** 0.5)
    return strengths


def _level(planes: Array, xp: Library) -> Array:
    """The statistics of one scale, from N×3×side×side planes of log lightness and two of chroma."""
    count = len(planes)
    light = planes[:, 0]
    centre = light[:, 1:-1, 1:-1]
    left, right, above, below = (
        light[:, 1:-1, :-2],
        light[:, 1:-1, 2:],
        light[:, :-2, 1:-1],
        light[:, 2:, 1:-1],
    )
    across, down = (right - left) / 2, (below - above) / 2
    curve = left + right + above + below - 4 * centre
    saddle = left + right - above - below
    twist = (light[:, 2:, 2:] + light[:, :-2, :-2] - light[:, 2:, :-2] - light[:, :-2, 2:]) / 2
    bands = (planes - _surround(planes, xp))[:, :, 1:-1, 1:-1]
    band = bands[:, 0] / 2

    slope2, saddle2 = across * across + down * down + _QUIET, saddle * saddle + twist * twist + _QUIET
    energy = (slope2 + saddle2 + curve * curve + band * band) ** 0.5
    typical = energy.mean(axis=(1, 2), keepdims=True)
    scale = 1 / (energy + 0.1 * typical)
    slope, bend = slope2**0.5, saddle2**0.5
    cosine, sine = (across * across - down * down) / slope2, 2 * across * down / slope2
    near = _surround(xp.stack([slope * cosine, slope * sine, energy], axis=1), xp)
    near_cosine, near_sine = near[:, 0] / near[:, 2], near[:, 1] / near[:, 2]
    chroma = (bands[:, 1] ** 2 + bands[:, 2] ** 2 + _QUIET) ** 0.5
    shapes = [
        slope * scale,
        curve * scale,
        bend * scale,
        band * scale,
        abs(curve) * scale,
        abs(band) * scale,
        (saddle * cosine + twist * sine) * scale,
        cosine * near_cosine + sine * near_sine,
        (near_cosine * near_cosine + near_sine * near_sine) ** 0.5,
        energy / (energy + typical),
        near[:, 2] / (near[:, 2] + typical),
        chroma / (chroma + energy),
        centre / (abs(centre) + abs(centre).mean(axis=(1, 2), keepdims=True) + 1e-3),
    ]
    samples = xp.stack(shapes, axis=1).reshape(count, _SHAPES, -1)
    mean = samples.mean(axis=2, keepdims=True)
    covariance = (samples @ samples.mT / samples.shape[2] - mean * mean.mT).reshape(count, -1)
    deviation = (covariance[:, :: _SHAPES + 1].clip(0, None) + 1e-4) ** 0.5
    correlation = covariance / (deviation[:, :, None] * deviation[:, None]).reshape(count, -1)
    correlation[:, :: _SHAPES + 1] = xp.log(deviation)
    whole = [
        xp.log(typical[:, 0, 0]),
        xp.log(chroma.mean(axis=(1, 2))),
        *_harmonics(cosine, sine, slope, xp),
        *_harmonics(saddle / bend, twist / bend, bend, xp),
    ]
    return xp.concatenate([xp.stack(whole, axis=1), mean[:, :, 0], correlation[:, _UPPER]], axis=1)


def statistics(pictures: Array, xp: Library) -> Array:
    """N×7×114: the statistics of each scale, finest first. Quarter turns and mirroring change none."""
    grey = pictures.mean(axis=1, keepdims=True)
    floor = 0.2 * grey.mean(axis=(2, 3), keepdims=True) + 2
    logs = xp.log(pictures + floor)
    red, green, blue = logs[:, 0], logs[:, 1], logs[:, 2]
    light = xp.log(grey + floor)[:, 0]
    light = light - _smooth(_smooth(light, 8, 0.7, xp), SIDE, 17, xp)  # uneven lighting
    planes = xp.stack([light, (red - blue) / 2**0.5, (2 * green - red - blue) / 6**0.5], axis=1)
    levels = []
    for side in LEVELS:
        planes = _smooth(planes, side, 0.65, xp)
        levels.append(_level(planes, xp))
    return xp.stack(levels, axis=1)


def head(features: Array, values: Values) -> Array:
    """N×96 vectors of length 1."""
    levels = standardise(features, values)
    pairs = (levels[:, :-1] @ values["finer"] + levels[:, 1:] @ values["coarser"] + values["bias"]).clip(
        0, None
    )
    return unit((values["pools"] @ pairs).reshape(len(features), -1) @ values["output"])
