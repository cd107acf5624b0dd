"""A surface's main colours, and how far they are from a colour that someone names."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ..arrays import Floats, Pixels, kernel
from ..imaging.lab import lab

COLOURS = 8
_SIDE = 64
_STEPS = 128
"""L*, a*, b* and the share in percent are stored in 16 bits, in this many steps to the unit."""
_LIGHTNESS_WEIGHT = 0.5
"""As CIE94 has it for textiles."""
_KNEE = 3
"""Differences well under this all count about the same."""


def measure(pixels: Pixels) -> bytes:
    """Eight colours with their shares, from cutting the most varied group of pixels in two, 7 times."""
    small = np.asarray(Image.fromarray(pixels).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))
    weights = np.array([_LIGHTNESS_WEIGHT**2, 1, 1])
    groups = [100 * lab(small).reshape(3, -1)]
    spreads = [groups[0].var(1) * weights * _SIDE**2]
    while len(groups) < COLOURS:
        widest = int(np.sum(spreads, 1).argmax())
        along = groups[widest][spreads[widest].argmax()]
        if np.ptp(along) < 0.1:
            break
        group, upper = groups.pop(widest), along > along.mean()
        del spreads[widest]
        groups += [group[:, upper], group[:, ~upper]]
        spreads += [half.var(1) * weights * half.shape[1] for half in groups[-2:]]
    palette = np.zeros((4, COLOURS))
    palette[:, : len(groups)] = np.transpose(
        [[*group.mean(1), 100 * group.shape[1] / _SIDE**2] for group in groups]
    )
    return np.rint(palette * _STEPS).astype("<i2").tobytes()


def unpack(stored: Sequence[bytes | None]) -> Floats:
    """5×colours×N: the L*, a*, b*, share and chroma of each palette's colours.

    One not measured has no shares.
    """
    data = b"".join(each or bytes(8 * COLOURS) for each in stored)
    values = np.frombuffer(data, "<i2").reshape(-1, 4, COLOURS).transpose(1, 2, 0) / np.float32(_STEPS)
    return np.ascontiguousarray(np.concatenate([values, np.hypot(values[1:2], values[2:3])]))


def unlikeness(palettes: Floats, colours: Sequence[Floats]) -> Floats:
    """From 0 to 1: how far each palette is from having all of these L*a*b* colours.

    For one colour, it grows with the harmonic mean of the CIE94 differences from the duller colour. So a
    green leaf on a white ground makes a print greener than a plain white, though not as green as a plain
    green.
    """
    each = [_closeness(palettes, np.asarray(colour, np.float32)) for colour in colours]
    return np.asarray(1 - _KNEE * np.prod(each, 0) ** (1 / len(each)), np.float32).clip(0, 1)


def warm_up() -> None:
    """Compile the kernel."""
    unlikeness(unpack([None, None]), [np.zeros(3, np.float32)])


@kernel
def _closeness(palettes: Floats, colour: Floats) -> Floats:
    lightness, green_red, blue_yellow, share, chroma = (
        palettes[0],
        palettes[1],
        palettes[2],
        palettes[3],
        palettes[4],
    )
    wanted, one = np.float32(np.hypot(colour[1], colour[2])), np.float32(1)
    total = np.zeros(palettes.shape[2], np.float32)
    for row in range(COLOURS):
        for at in range(len(total)):
            light = (lightness[row, at] - colour[0]) * np.float32(_LIGHTNESS_WEIGHT)
            across, up = green_red[row, at] - colour[1], blue_yellow[row, at] - colour[2]
            gap, duller = chroma[row, at] - wanted, min(chroma[row, at], wanted)
            hue = max(np.float32(0), across * across + up * up - gap * gap)
            chroma_scale, hue_scale = one + np.float32(0.045) * duller, one + np.float32(0.015) * duller
            squared = (
                light * light + gap * gap / (chroma_scale * chroma_scale) + hue / (hue_scale * hue_scale)
            )
            total[at] += share[row, at] * np.float32(0.01) / (np.sqrt(squared) + np.float32(_KNEE))
    return total
