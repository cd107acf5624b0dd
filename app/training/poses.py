"""Fit the whitening that ends `robust`'s pattern, on simulated poses of one material. NumPy only."""

from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image

from ..arrays import Floats, Pixels, Values
from ..features.fitted import robust
from ..features.picture import Picture
from ..models import fit_files
from ..surfaces import views
from ..surfaces.kinds import Kind
from ..surfaces.surface import Surface
from .boundaries.collages import irregular_parts
from .scenes import mapping
from .scenes.canvas import Canvas, Rng, log_uniform

_SIDE = 280
_GREY = 0.1
_SHRINKAGE = 2
"""So many times the mean variance is added to each, so that only the largest nuisances are damped."""


def random_poses(swatch: Pixels, rng: Rng) -> Iterator[Picture]:
    """Eight views of a swatch: whole, close, at a slant, far away, laid as a floor and hung as a curtain."""

    def slanted(canvas: Canvas) -> Floats:
        u, v = mapping.turned(canvas.x * 0.7, canvas.y * rng.uniform(1, 2), rng)
        return mapping.sample(swatch, u, v, 1 / _SIDE)

    poses: tuple[Callable[[Canvas], Floats], ...] = (
        lambda canvas: mapping.sample(swatch, canvas.x, canvas.y, 1 / _SIDE),
        *[lambda canvas: mapping.flat(canvas, swatch, log_uniform(rng, 0.25, 0.7))] * 2,
        slanted,
        lambda canvas: mapping.flat(canvas, swatch, log_uniform(rng, 1, 2)),
        *[lambda canvas: mapping.receding(canvas, swatch, -log_uniform(rng, 0.3, 2))] * 2,
        lambda canvas: mapping.draped(canvas, swatch),
    )
    for pose in poses:
        stretch = np.sqrt(log_uniform(rng, 0.5, 3))
        canvas = Canvas((round(_SIDE * stretch), round(_SIDE / stretch)), rng)
        canvas.paint(1, pose(canvas), Kind.MATERIAL)
        canvas.light(np.exp(rng.uniform(0, 0.12) * canvas.noise(3)))
        parts = irregular_parts((56, 56), 3, rng)
        mask = (parts != np.bincount(parts.ravel()).argmin()) | (rng.random() < 0.5)
        photo = Image.fromarray(canvas.photograph())
        photo = photo.convert("L").convert("RGB") if rng.random() < _GREY else photo
        yield views.masked(photo, Surface((0, 0, *canvas.size), mask, mask))


def fit_whitening(patterns: Floats) -> Values:
    """`output`, from materials×poses×448 patterns. The four directions that vary most are left out."""
    nuisance = (patterns - patterns.mean(1, keepdims=True)).reshape(-1, robust.SIZE)
    variances, directions = np.linalg.eigh(nuisance.T @ nuisance)
    damping = directions / np.sqrt(variances + _SHRINKAGE * variances.mean())
    return {"output": fit_files.as_bytes(damping[:, : robust.WHITENED_SIZE])}
