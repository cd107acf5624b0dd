"""Generated prints with large motifs, like furnishing fabrics, wallpapers and patterned tiles."""

import numpy as np
from PIL import Image, ImageDraw

from ...arrays import Pixels
from .canvas import Rng, log_uniform, muted_colour

_SIDE, _REPEAT = 320, 256


def random_print(rng: Rng) -> Pixels:
    """320×320 px of flowers and leaves, or of geometric shapes, repeated one to six times across."""
    ground = muted_colour(rng, 245, 170) if rng.random() < 0.6 else muted_colour(rng)
    inks = rng.uniform(20, 235, (rng.integers(1, 6), 1)) + rng.normal(size=(1, 3)) * rng.uniform(0, 30)
    inks = inks + rng.normal(size=inks.shape) * rng.choice((5, 45))
    inks = (ground + (inks - ground) * min(1, rng.uniform(0.2, 2))).clip(0, 255).astype(int)
    repeat = Image.new("RGB", (_REPEAT, _REPEAT), tuple(ground.astype(int)))
    draw, geometric = ImageDraw.Draw(repeat), rng.random() < 0.35
    for _ in range(rng.integers(3, 12) if geometric else round(log_uniform(rng, 3, 40))):
        shapes = _geometric(rng) if geometric else _botanical(rng)
        ink, line = (tuple(inks[rng.integers(len(inks))]) for _ in range(2))
        for shape in shapes:
            for shift in (0, -1, -1j, -1 - 1j, 1, 1j):
                draw.polygon(((shape + shift) * _REPEAT).view(float).tolist(), ink, line, 2)
    pixels = np.asarray(repeat)
    if geometric or rng.random() < 0.25:
        pixels = np.pad(pixels, ((0, _REPEAT), (0, _REPEAT), (0, 0)), "symmetric")
    side = round(_SIDE / log_uniform(rng, 1, 6))
    pixels = np.asarray(Image.fromarray(pixels).resize((side, side), Image.Resampling.BICUBIC))
    cloth = np.tile(pixels, (7, 7, 1))[:_SIDE, :_SIDE] + rng.normal(0, rng.uniform(0, 8), (_SIDE, _SIDE, 1))
    return np.asarray(cloth.clip(0, 255), np.uint8)


def _geometric(rng: Rng) -> list[np.ndarray]:
    """A polygon on a lattice, or a ring, as complex positions from 0 to 1."""
    if rng.random() < 0.7:
        return [rng.integers(0, 5, (rng.integers(3, 5), 2)) @ np.array([0.25, 0.25j])]
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 40)) * rng.uniform(0.1, 0.5)
    return [np.concatenate([circle, circle[::-1] * rng.uniform(0, 0.9)]) + rng.integers(2) * (1 + 1j)]


def _botanical(rng: Rng) -> list[np.ndarray]:
    """The petals of a flower, or the leaves along a stem, as complex positions from 0 to 1."""
    steps = np.linspace(0, 1, 8)
    half = steps + 1j * np.sin(np.pi * steps ** rng.uniform(0.6, 1.6)) * rng.uniform(0.08, 0.35)
    leaf = np.concatenate([half, half[::-1].conj()]) * log_uniform(rng, 0.05, 0.25)
    centre, count = complex(*rng.random(2)), int(rng.integers(1, 14))
    heading = np.exp(2j * np.pi * rng.random())
    if rng.random() < 0.5:
        return [centre + leaf * heading * np.exp(2j * np.pi * petal / count) for petal in range(count)]
    stem = centre + np.cumsum(heading * np.exp(1j * rng.normal(0, 0.12) * np.arange(count))) * 0.04
    return [at + leaf * heading * np.exp(0.8j * (-1) ** number) * 0.7 for number, at in enumerate(stem)]
