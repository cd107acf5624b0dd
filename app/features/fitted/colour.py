"""The colour values that end `robust` and `classic`: a material's own colour, whatever light it is under."""

from ...arrays import Array, Library, Values
from .batches import standardise, unit

SIDE = 48
SIZE = 32
MONOCHROME_LENGTH = 0.5
"""A monochrome picture may be of a grey material or of any other, so its colour lies nearer to all."""

_HUE_BINS = (-1.5, -0.9, -0.45, -0.15, 0.15, 0.45, 0.9, 1.5)
_TONE_BINS = (-1.5, -0.5, 0.5, 1.5)


def statistics(pictures: Array, xp: Library) -> Array:
    """N×90 moments and histograms of log lightness and chroma. The first says whether there is no chroma."""
    count = len(pictures)
    pixels = pictures.reshape(count, 3, -1)
    logs = xp.log(pixels + 6)
    red, green, blue = logs[:, 0], logs[:, 1], logs[:, 2]
    axes = xp.stack([xp.log(pixels.mean(axis=1) + 6), red - blue, 2 * green - red - blue], axis=1)
    mean = axes.mean(axis=2, keepdims=True)
    centred = axes - mean
    covariance = centred @ centred.mT / axes.shape[2]

    def memberships(positions: Array, bins: tuple[float, ...], width: float) -> Array:
        closeness = xp.stack([1 / (1 + ((positions - at) / width) ** 2) ** 2 for at in bins], axis=1)
        return closeness / closeness.sum(axis=1, keepdims=True)

    tones = memberships(centred[:, 0] / (covariance[:, 0, :1] + 1e-5) ** 0.5, _TONE_BINS, 0.8)
    by_tone = tones @ axes.mT / tones.sum(axis=2, keepdims=True)
    hues = memberships(axes[:, 1], _HUE_BINS, 0.4) @ memberships(axes[:, 2], _HUE_BINS, 0.4).mT
    spread = xp.sign(covariance) * abs(covariance) ** 0.25
    monochrome = 1 - (abs(axes[:, 1:]).mean(axis=(1, 2)) * 1000).clip(0, 1)
    clipped = (pixels - 249).clip(0, 1).mean(axis=(1, 2))
    parts = (monochrome, clipped, mean, by_tone, spread, (hues / axes.shape[2]) ** 0.5)
    return xp.concatenate([part.reshape(count, -1) for part in parts], axis=1)


def head(features: Array, values: Values) -> Array:
    """N×32 vectors of length 1, or `MONOCHROME_LENGTH`."""
    hidden = (standardise(features, values) @ values["hidden"] + values["bias"]).clip(0, None)
    return unit(hidden @ values["output"]) * (1 - (1 - MONOCHROME_LENGTH) * features[:, :1])
