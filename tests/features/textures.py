"""Generated pictures for the descriptors' tests."""

import numpy as np
from scipy import ndimage


def texture(height=96, width=128, seed=0):
    """A colour texture with grain at several scales, a slant, and three distinct principal axes."""
    random = np.random.default_rng(seed)
    noise = random.normal(size=(height, width, 3))
    fields = sum(size * ndimage.gaussian_filter(noise, (size, 1.5 * size, 0)) for size in (0.4, 1.5, 4))
    fields += 0.5 * np.roll(fields, (1, 1, 1), (0, 1, 2))
    mixed = (fields + 0.3 * fields**2) @ np.array([[1, 0.9, 0.7], [0.4, 0, -0.4], [0.1, -0.2, 0.1]])
    return np.rint(255 * (mixed - mixed.min()) / np.ptp(mixed)).astype(np.uint8)


def in_colour(plane):
    """A grey picture as H×W×3 bytes."""
    return np.repeat(np.rint(plane).astype(np.uint8)[..., None], 3, 2)


def grating(frequency, degrees, amplitude=100, side=160):
    """A grey cosine of about `frequency` cycles a pixel, rounded so that the picture tiles."""
    across, down = (round(side * frequency * part(np.radians(degrees))) for part in (np.cos, np.sin))
    rows, columns = np.mgrid[:side, :side]
    return in_colour(128 + amplitude * np.cos(2 * np.pi * (across * columns + down * rows) / side + 0.3))
