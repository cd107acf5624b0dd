"""Rotation-free statistics of a picture at half-octave scales.

At each scale, every pixel gets a few measures of local shape that do not change with rotation or
contrast, in the spirit of Basic Image Features (Crosier and Griffin 2010). Their means and covariance
describe the scale (Tuzel, Porikli and Meer 2006).
"""

import math

import numpy as np

from ...arrays import Floats, kernel

SIDE = 192
LEVELS = (192, 136, 96, 68, 48, 34, 24)

_SHAPES = 13
_SUMMARIES = 10
PER_LEVEL = _SUMMARIES + _SHAPES + _SHAPES * (_SHAPES + 1) // 2
_QUIET = np.float32(1e-7)
"""A squared log contrast far under one grey level, which keeps flat pictures finite."""
_HALF, _TENTH = np.float32(0.5), np.float32(0.1)
_WITH_GREY = np.array([[1 / 3] * 3, *np.eye(3)], np.float32)
_OPPONENTS = np.array([[1, 0, 0, 0], [0, 1, 0, -1], [0, -1, 2, -1]] / np.sqrt([[1], [2], [6]]), np.float32)


@kernel
def _resample_and_transpose(planes: Floats, target: int, sigma: float) -> Floats:
    """Resample every column to `target` values, with a Gaussian of `sigma` target pixels."""
    count, height, width = planes.shape
    step = height / target
    lines = np.empty((count, target, width), np.float32)
    weights = np.empty(height, np.float32)
    for y in range(target):
        centre, reach = (y + 0.5) * step - 0.5, 3.3 * sigma * step
        first, last = max(0, math.ceil(centre - reach)), min(height, math.floor(centre + reach) + 1)
        total = 0.0
        for source in range(first, last):
            weights[source] = math.exp(-0.5 * ((source - centre) / (sigma * step)) ** 2)
            total += weights[source]
        for plane in range(count):
            line = lines[plane, y]
            line[:] = 0
            for source in range(first, last):
                weight, row = np.float32(weights[source] / total), planes[plane, source]
                for x in range(width):
                    line[x] += weight * row[x]
    turned = np.empty((count, width, target), np.float32)
    for plane in range(count):
        for x in range(width):
            for y in range(target):
                turned[plane, x, y] = lines[plane, y, x]
    return turned


@kernel
def _smooth(planes: Floats, side: int, sigma: float) -> Floats:
    return _resample_and_transpose(_resample_and_transpose(planes, side, sigma), side, sigma)


@kernel
def _surround(planes: Floats) -> Floats:
    """A Gaussian blur of about 3 pixels, by way of a smaller picture."""
    side = planes.shape[-1]
    return _smooth(_smooth(planes, side // 3, 0.7), side, 2.1)


@kernel
def _jets(planes: Floats, surround: Floats) -> Floats:
    """12 planes for the inner pixels, as `_shapes` names them. Directions are of doubled angles."""
    inner = planes.shape[1] - 2
    jets = np.empty((12, inner, inner), np.float32)
    for y in range(inner):
        above, row, below = planes[0, y], planes[0, y + 1], planes[0, y + 2]
        for x in range(inner):
            across, down = (row[x + 2] - row[x]) * _HALF, (below[x + 1] - above[x + 1]) * _HALF
            level, upright = row[x] + row[x + 2], above[x + 1] + below[x + 1]
            curve, saddle = level + upright - np.float32(4) * row[x + 1], level - upright
            twist = (below[x + 2] + above[x] - below[x] - above[x + 2]) * _HALF
            band = (row[x + 1] - surround[0, y + 1, x + 1]) * _HALF
            warm = planes[1, y + 1, x + 1] - surround[1, y + 1, x + 1]
            green = planes[2, y + 1, x + 1] - surround[2, y + 1, x + 1]
            slope2, bend2 = across * across + down * down + _QUIET, saddle * saddle + twist * twist + _QUIET
            slope = math.sqrt(slope2)
            jets[0, y, x] = (across * across - down * down) / slope
            jets[1, y, x] = across * (down + down) / slope
            jets[2, y, x] = math.sqrt(slope2 + bend2 + curve * curve + band * band)
            jets[3, y, x], jets[4, y, x], jets[5, y, x], jets[6, y, x] = (
                slope,
                saddle,
                twist,
                math.sqrt(bend2),
            )
            jets[7, y, x], jets[8, y, x], jets[9, y, x], jets[10, y, x] = (
                curve,
                band,
                row[x + 1],
                abs(row[x + 1]),
            )
            jets[11, y, x] = math.sqrt(warm * warm + green * green + _QUIET)
    return jets


@kernel
def _shapes(jets: Floats, near: Floats, typical: np.float32, spread: np.float32) -> Floats:
    """13×pixels bounded measures, from flattened jets and the surround of their first three."""
    shapes = np.empty((_SHAPES, jets.shape[1]), np.float32)
    for at in range(jets.shape[1]):
        energy, slope, saddle, twist, bend = jets[2, at], jets[3, at], jets[4, at], jets[5, at], jets[6, at]
        curve, band, light, chroma = jets[7, at], jets[8, at], jets[9, at], jets[11, at]
        cosine, sine = jets[0, at] / slope, jets[1, at] / slope
        near_cosine, near_sine = near[0, at] / near[2, at], near[1, at] / near[2, at]
        scale = energy + _TENTH * typical
        shapes[0, at], shapes[1, at], shapes[2, at] = slope / scale, curve / scale, bend / scale
        shapes[3, at], shapes[4, at], shapes[5, at] = band / scale, abs(curve) / scale, abs(band) / scale
        shapes[6, at] = (saddle * cosine + twist * sine) / scale
        shapes[7, at] = cosine * near_cosine + sine * near_sine
        shapes[8, at] = math.sqrt(near_cosine * near_cosine + near_sine * near_sine)
        shapes[9, at] = energy / (energy + typical)
        shapes[10, at] = near[2, at] / (near[2, at] + typical)
        shapes[11, at] = chroma / (chroma + energy)
        shapes[12, at] = light / (abs(light) + spread)
    return shapes


@kernel
def _harmonics(across: Floats, down: Floats, length: Floats, strengths: Floats) -> None:
    """How strongly these vectors line up in one, two, three and four directions."""
    total = real1 = real2 = real3 = real4 = odd1 = odd2 = odd3 = odd4 = np.float32(0)
    for at in range(len(length)):
        cosine, sine = across[at] / length[at], down[at] / length[at]
        x2, y2 = across[at] * cosine - down[at] * sine, across[at] * sine + down[at] * cosine
        x3, y3 = x2 * cosine - y2 * sine, x2 * sine + y2 * cosine
        total, real1, odd1, real2, odd2 = (
            total + length[at],
            real1 + across[at],
            odd1 + down[at],
            real2 + x2,
            odd2 + y2,
        )
        real3, odd3, real4, odd4 = (
            real3 + x3,
            odd3 + y3,
            real4 + x3 * cosine - y3 * sine,
            odd4 + x3 * sine + y3 * cosine,
        )
    for order, (real, odd) in enumerate(((real1, odd1), (real2, odd2), (real3, odd3), (real4, odd4))):
        strengths[order] = math.sqrt(math.hypot(real, odd) / total)


@kernel
def _moments(shapes: Floats, moments: Floats) -> None:
    """The means, then the upper triangle of correlations, with log deviations on its diagonal."""
    count = shapes.shape[1]
    deviations = np.empty(_SHAPES)
    for first in range(_SHAPES):
        total = squares = np.float32(0)
        for at in range(count):
            total += shapes[first, at]
            squares += shapes[first, at] * shapes[first, at]
        moments[first] = total / count
        deviations[first] = math.sqrt(max(squares / count - moments[first] ** 2, 0) + 1e-4)
    place = _SHAPES
    for first in range(_SHAPES):
        moments[place] = math.log(deviations[first])
        for second in range(first + 1, _SHAPES):
            total = np.float32(0)
            for at in range(count):
                total += shapes[first, at] * shapes[second, at]
            covariance = total / count - moments[first] * moments[second]
            moments[place + second - first] = covariance / (deviations[first] * deviations[second])
        place += _SHAPES - first


@kernel
def _mean(values: Floats) -> np.float32:
    total = np.float32(0)
    for at in range(len(values)):
        total += values[at]
    return np.float32(total / len(values))


@kernel
def _levels(planes: Floats) -> Floats:
    rows = np.empty((len(LEVELS), PER_LEVEL), np.float32)
    for level, side in enumerate(LEVELS):
        planes = _smooth(planes, side, 0.65)
        square = _jets(planes, _surround(planes))
        jets, near = square.reshape(12, -1), _surround(square[:3]).reshape(3, -1)
        row, typical = rows[level], _mean(jets[2])
        row[0], row[1] = math.log(typical), math.log(_mean(jets[11]))
        _harmonics(jets[0], jets[1], jets[3], row[2:6])
        _harmonics(jets[4], jets[5], jets[6], row[6:_SUMMARIES])
        _moments(_shapes(jets, near, typical, np.float32(_mean(jets[10]) + 1e-3)), row[_SUMMARIES:])
    return rows


def statistics(picture: Floats) -> Floats:
    """7×114 values for 3×192×192 pixels, finest scale first. Quarter turns and mirroring change none."""
    planes = np.einsum("ij,jyx->iyx", _WITH_GREY, picture)
    planes += 0.2 * planes[0].mean() + 2
    planes = np.einsum("ij,jyx->iyx", _OPPONENTS, np.log(planes, out=planes), order="C")
    planes[:1] -= _smooth(_smooth(planes[:1], 8, 0.7), SIDE, 17.0)  # uneven lighting
    return _levels(planes)
