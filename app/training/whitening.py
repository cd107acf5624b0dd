"""Fit the covariance half of `robust`, in closed form. NumPy only."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..arrays import Floats, Values
from ..features.fitted import covariance
from ..models import fit_files

_SHRINKAGE = 5
"""So many times the mean variance is added to each, so that only the largest nuisances are damped."""


def fit_axes(pictures: Iterable[Sequence[Floats]]) -> Values:
    """`centres` and `axes`: the whitened principal axes of each tap's tokens, from many pictures' taps."""
    centres, axes = [], []
    for parts in zip(*map(covariance.patch_tokens, pictures), strict=True):
        tokens = np.concatenate(parts)
        variances, directions = np.linalg.eigh(np.corrcoef(tokens.T))
        whitening = (directions / np.sqrt(variances.clip(1e-6)))[:, -covariance.AXES :]
        centres.append(tokens.mean(0))
        axes.append(whitening / tokens.std(0)[:, None])
    return {"centres": np.array(centres, np.float32), "axes": np.array(axes, np.float32)}


def fit_head(statistics: Floats, seed: int) -> Values:
    """`mean` and `output`, from materials×shots×statistics.

    What differs between shots of one material is damped, and the rest is projected at random. Principal or
    learnt axes would keep only what simulated materials show, and real ones differ in other ways too.
    """
    size = statistics.shape[-1]
    nuisance = (statistics - statistics.mean(1, keepdims=True)).reshape(-1, size)
    variances, directions = np.linalg.eigh(nuisance.T @ nuisance)
    damping = (directions / np.sqrt(variances + _SHRINKAGE * variances.mean())) @ directions.T
    projection = np.linalg.qr(np.random.default_rng(seed).normal(size=(size, covariance.SIZE))).Q
    return {"mean": statistics.mean((0, 1)), "output": fit_files.as_bytes(damping @ projection)}
