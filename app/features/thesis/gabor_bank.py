"""The Gabor filters of Manjunath and Ma (1996), as gains on a picture's spectrum."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers, kernel

SCALES, ANGLES = 4, 6
FINEST = 0.4
"""Cycles a pixel at the centre of the first scale. Each next scale is an octave lower."""
# Deviations as shares of the centre frequency, such that neighbouring filters meet at half their peak.
_ALONG = 1 / 3 / math.sqrt(2 * math.log(2))
_ACROSS = math.tan(math.pi / 2 / ANGLES) / math.sqrt(2 * math.log(2))
_CUT = 2 * math.log(1e4)
"""Gains under 1/10,000 are left out: that is, beyond this squared distance in deviations."""


class Bank(NamedTuple):
    """Each filter covers an ellipse of the centred spectrum, and is stored as one run for each row of it."""

    runs: Integers
    """4×6×H×3: a run's first column, its length, and where its gains start."""
    gains: Floats
    finer_gains: Floats
    """At the same places, the gains of the filter one scale finer."""


@kernel
def _exponents(height: int, width: int) -> tuple[Integers, Floats]:
    runs = np.zeros((SCALES, ANGLES, height, 3), np.int64)
    exponents = np.empty((2, ANGLES * 2 * height * width), np.float32)
    used = 0
    for scale in range(SCALES):
        centre = FINEST / 2**scale
        for angle in range(ANGLES):
            cosine, sine = math.cos(angle * math.pi / ANGLES), math.sin(angle * math.pi / ANGLES)
            # Distances from the filter's centre, in deviations, are linear along a row.
            along_step, across_step = cosine / (width * centre * _ALONG), -sine / (width * centre * _ACROSS)
            steepness = along_step**2 + across_step**2
            for row in range(height):
                vertical, leftmost = (row - height // 2) / height / centre, -(width // 2) / width / centre
                along = (leftmost * cosine + vertical * sine - 1) / _ALONG
                across = (vertical * cosine - leftmost * sine) / _ACROSS
                peak = -(along * along_step + across * across_step) / steepness
                room = peak**2 - (along**2 + across**2 - _CUT) / steepness
                reach = math.sqrt(max(room, 0))
                first, stop = max(0, math.ceil(peak - reach)), min(width, math.ceil(peak + reach))
                length = max(0, stop - first)
                run, own, finer = runs[scale, angle, row], exponents[0, used:], exponents[1, used:]
                run[0], run[1], run[2] = min(first, width), length, used
                for at in range(length):
                    u, v = along + (first + at) * along_step, across + (first + at) * across_step
                    own[at] = -(u * u + v * v) / 2
                    finer[at] = -((u - 1 / _ALONG) ** 2 + v * v) / 8
                used += length
    return runs, exponents[:, :used]


@lru_cache(maxsize=8)
def bank(height: int, width: int) -> Bank:
    """The 24 filters for a spectrum of this size, whose zero frequency is at [H // 2, W // 2]."""
    runs, exponents = _exponents(height, width)
    return Bank(runs, np.exp(exponents[0]), np.exp(exponents[1]))
