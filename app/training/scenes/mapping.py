"""Stretch a swatch over part of a canvas: flat, in perspective, laid in pieces, or hung in folds."""

import numpy as np
from PIL import Image

from ...arrays import Doubles, Floats, Pixels
from .canvas import Canvas, Rng, log_uniform

_MIPMAP_LEVELS = 4


def sample(swatch: Pixels, u: Floats, v: Floats, footprint: Floats | float) -> Floats:
    """H×W×3 colours at (u, v), in widths of a swatch that is mirrored without end.

    `footprint` is how many widths one pixel covers. It chooses a reduced copy, against aliasing.
    """
    image, colours = Image.fromarray(swatch), np.empty((*u.shape, 3), np.float32)
    levels = np.broadcast_to(np.log2(footprint * image.width).round().clip(0, _MIPMAP_LEVELS - 1), u.shape)
    for level in range(int(levels.min()), int(levels.max()) + 1):
        reduced, here = np.asarray(image.reduce(2**level)), levels == level
        rows, columns = (
            (np.abs((axis[here] + 1) % 2 - 1) * (length - 0.01)).astype(np.intp)
            for axis, length in zip((v, u), reduced.shape, strict=False)
        )
        colours[here] = reduced[rows, columns]
    return colours


def turned(u: Floats, v: Floats, rng: Rng) -> tuple[Floats, Floats]:
    """Positions turned by a right angle or by any angle, and shifted."""
    angle = rng.integers(4) * np.pi / 2 if rng.random() < 0.5 else rng.uniform(0, 2 * np.pi)
    cosine, sine = float(np.cos(angle)), float(np.sin(angle))
    across, down = u * cosine - v * sine + rng.uniform(0, 2), u * sine + v * cosine + rng.uniform(0, 2)
    return across.astype(np.float32), down.astype(np.float32)


def laid(swatch: Pixels, u: Floats, v: Floats, footprint: Floats | float, rng: Rng) -> Floats:
    """As `sample`, for a floor of tiles, planks or chevrons that are each cut from the swatch."""
    width = log_uniform(rng, 0.15, 1)
    length = width * (rng.choice((1, 1, 2)) if rng.random() < 0.4 else rng.uniform(3, 8))
    if length > 2 * width and rng.random() < 0.3:
        v, stagger = (v + np.abs(u / length % 2 - 1) * length * 0.8).astype(np.float32), 0.0
    else:
        stagger = float(rng.choice((0, 0.5, 0.37)))
    row = np.floor(v / width)
    along = u / length + row * stagger
    pieces = rng.random((3, 32, 32), np.float32)[:, row.astype(int) % 32, np.floor(along).astype(int) % 32]
    colours = sample(swatch, u + 2 * pieces[0], v + 2 * pieces[1], footprint)
    colours *= (1 + rng.uniform(0, 0.25) * (pieces[2] - 0.5))[..., None]
    from_joint = np.minimum(v % width, along % 1 * length)
    joint = (from_joint < np.maximum(footprint, width * 0.02)) * min(1, rng.uniform(0, 0.7))
    return np.asarray(colours + joint[..., None] * (rng.choice((30, 30, 200)) - colours), np.float32)


def flat(canvas: Canvas, swatch: Pixels, widths: float) -> Floats:
    """A swatch seen straight on, `widths` times across a side of the canvas."""
    u, v = (
        axis * side / canvas.unit * widths
        for axis, side in zip((canvas.x, canvas.y), canvas.size, strict=True)
    )
    return sample(swatch, *turned(u, v, canvas.rng), widths / canvas.unit)


def receding(canvas: Canvas, swatch: Pixels, horizon: float) -> Floats:
    """A floor that vanishes at the height `horizon`, which may be far above the picture."""
    rng = canvas.rng
    depth = (1 - horizon) / np.maximum(canvas.y - horizon, 0.03)
    widths = log_uniform(rng, 0.8, 5)
    u = (canvas.x - 0.5) * depth * widths * canvas.size[0] / canvas.unit
    v = depth * widths * (1 - horizon) * rng.uniform(1.1, 2)
    u, v = turned(u, v, rng)
    footprint = 1.4 * depth * widths / canvas.unit
    return laid(swatch, u, v, footprint, rng) if rng.random() < 0.7 else sample(swatch, u, v, footprint)


def draped(canvas: Canvas, swatch: Pixels) -> Floats:
    """Cloth that hangs in upright folds."""
    rng = canvas.rng
    folds = canvas.noise(int(rng.integers(15, 60)), 2)
    widths = log_uniform(rng, 1, 5)
    u, v = (canvas.x + folds * rng.uniform(0, 0.015)) * widths * 1.5, canvas.y * widths
    shading = (1 + rng.uniform(0.05, 0.3) * np.tanh(np.roll(folds, 2, 1))) * rng.uniform(0.6, 1)
    return np.asarray(sample(swatch, u, v, widths / canvas.unit) * shading[..., None])


def on_quadrilateral(canvas: Canvas, swatch: Pixels, corners: Doubles, extent: tuple[float, float]) -> Floats:
    """A rectangle of `extent` swatch widths, seen in perspective with these 4×2 corners."""
    targets = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * extent
    equations = [
        row
        for (x, y), (u, v) in zip(corners, targets, strict=True)
        for row in ((x, y, 1, 0, 0, 0, -u * x, -u * y), (0, 0, 0, x, y, 1, -v * x, -v * y))
    ]
    homography = np.append(np.linalg.solve(equations, targets.ravel()), 1).reshape(3, 3).astype(np.float32)
    u, v, w = (row[0] * canvas.x + row[1] * canvas.y + row[2] for row in homography)
    w = np.where(np.abs(w) < 1e-3, 1e-3, w)
    across = np.linalg.norm((corners[1] - corners[0]) * canvas.size)
    return sample(swatch, u / w, v / w, float(extent[0] / across))
