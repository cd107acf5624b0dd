"""Simulated rooms: a floor in perspective, walls, windows, curtains and furniture."""

from collections.abc import Callable

import numpy as np

from ...arrays import Floats, Pixels
from ...surfaces.kinds import Kind
from . import mapping
from .canvas import Canvas, log_uniform, muted_colour


def paint_room(canvas: Canvas, floor: Pixels, other_swatch: Callable[[], Pixels]) -> None:
    """Show `floor` in a room whose other materials come from `other_swatch`."""
    rng = canvas.rng
    skirting = rng.uniform(-0.3, 0.75)
    corner = rng.uniform(0, 1)
    foot = skirting + np.abs(canvas.x - corner) * np.where(canvas.x < corner, *rng.uniform(0, 0.4, 2))
    paint = muted_colour(rng, 250, 170) if rng.random() < 0.7 else muted_colour(rng)
    for side in (canvas.x < corner, canvas.x >= corner):
        if rng.random() < 0.2:
            canvas.paint(side, mapping.flat(canvas, other_swatch(), log_uniform(rng, 1.5, 5)), Kind.MATERIAL)
        else:
            canvas.paint(side, paint * _shading(canvas, 0.05) * rng.uniform(0.85, 1), Kind.BACKDROP)
    for _ in range(rng.integers(4)):
        _window_or_picture(canvas, skirting)
    canvas.paint(canvas.y > foot - rng.uniform(0, 0.04), muted_colour(rng, 255, 150), Kind.CLUTTER)
    horizon = skirting - log_uniform(rng, 0.1, 1.5)
    canvas.paint(
        canvas.y > foot, mapping.receding(canvas, floor, horizon) * _shading(canvas, 0.13), Kind.MATERIAL
    )
    if rng.random() < 0.15:
        middle = rng.uniform((0.2, skirting + 0.2), (0.8, 0.95))
        rug = middle + np.array([(-0.2, -0.1), (0.2, -0.1), (0.3, 0.12), (-0.3, 0.12)]) * rng.uniform(
            0.6, 1.4
        )
        canvas.paint(canvas.polygon(rug), mapping.receding(canvas, other_swatch(), horizon), Kind.MATERIAL)
    for _ in range(rng.choice((0, 0, 1, 2))):
        left = rng.uniform(-0.1, 0.9)
        curtain = canvas.box(left, rng.uniform(-0.1, 0.15), left + rng.uniform(0.1, 0.35), skirting + 0.15)
        canvas.paint(curtain, mapping.draped(canvas, other_swatch()), Kind.MATERIAL)
    furniture = (_table, _table, _table, _sofa, _sofa, _shelves, _plant)
    for base in np.sort(
        rng.uniform(max(0.15, skirting + 0.05), max(0.7, skirting + 0.3), rng.integers(1, 7))
    ):
        size = log_uniform(rng, 0.13, 0.6 - 0.35 * max(0, skirting))
        furniture[rng.integers(len(furniture))](canvas, rng.uniform(0, 1), base, size, other_swatch)


def _shading(canvas: Canvas, most: float) -> Floats:
    strength = canvas.rng.uniform(0, most)
    return np.asarray(1 + strength * (canvas.noise(3) + 0.4 * canvas.noise(7)), np.float32)[..., None]


def _window_or_picture(canvas: Canvas, skirting: float) -> None:
    rng = canvas.rng
    left, top = rng.uniform(-0.1, 0.9), rng.uniform(-0.1, max(0, skirting - 0.2))
    right, bottom = left + rng.uniform(0.08, 0.4), top + rng.uniform(0.1, 0.45)
    frame = muted_colour(rng)
    canvas.paint(canvas.box(left - 0.01, top - 0.01, right + 0.01, bottom + 0.01), frame, Kind.CLUTTER)
    view = (
        np.stack([canvas.noise(25) * 12 for _ in range(3)], -1)
        + np.tanh(3 * canvas.noise(30))[..., None] * 35
    )
    bars = (canvas.x - left) % rng.uniform(0.05, 0.3) < 0.008
    view = np.where(bars[..., None], frame, view + rng.uniform(120, 300))
    canvas.paint(canvas.box(left, top, right, bottom), view.clip(0, 255), Kind.CLUTTER)


def _shadow(canvas: Canvas, x: float, base: float, size: float) -> None:
    under = canvas.box(x - size * 0.6, base - size * 0.3, x + size * 0.7, base + size * 0.08)
    canvas.light(1 - canvas.rng.uniform(0.1, 0.6) * canvas.blurred(under, size / 10))


def _finish(canvas: Canvas, other_swatch: Callable[[], Pixels]) -> Floats:
    """Paint, or a fine veneer or cloth."""
    if canvas.rng.random() < 0.5:
        return muted_colour(canvas.rng)
    colours = mapping.flat(canvas, other_swatch(), log_uniform(canvas.rng, 2, 8))
    return np.asarray(colours + canvas.rng.uniform(0.2, 0.8) * (colours.mean((0, 1)) - colours))


def _shelves(canvas: Canvas, x: float, base: float, size: float, other_swatch: Callable[[], Pixels]) -> None:
    """A counter or shelves, full of small things."""
    rng = canvas.rng
    _shadow(canvas, x, base, size * 1.5)
    canvas.paint(
        canvas.box(x - size, base - 1.3 * size, x + size, base), _finish(canvas, other_swatch), Kind.CLUTTER
    )
    for level in np.arange(rng.uniform(0, 0.7), 1.3, rng.uniform(0.25, 0.5)):
        shelf = base - level * size
        canvas.light(1 - 0.4 * canvas.box(x - size, shelf - 0.2 * size, x + size, shelf))
        for left, width, height in (
            rng.uniform((-1, 0.03, 0.05), (0.9, 0.25, 0.3), (rng.integers(2, 9), 3)) * size
        ):
            canvas.paint(
                canvas.box(x + left, shelf - height, x + left + width, shelf), muted_colour(rng), Kind.CLUTTER
            )


def _table(canvas: Canvas, x: float, base: float, size: float, other_swatch: Callable[[], Pixels]) -> None:
    """A table or a chair, with things on it."""
    rng, colour = canvas.rng, muted_colour(canvas.rng)
    _shadow(canvas, x, base, size)
    top, thickness = base - size * rng.uniform(0.5, 1), log_uniform(rng, 0.005, 0.025)
    legs = [
        canvas.stroke([(x + side * size, top), (x + 1.15 * side * size, base - back * size)], thickness)
        for side, back in ((-0.42, 0), (0.4, 0.05), (-0.25, 0.25), (0.3, 0.3))
    ]
    canvas.paint(np.max(legs, 0), colour * _shading(canvas, 0.2), Kind.CLUTTER)
    angles = np.linspace(0, 2 * np.pi, rng.choice((4, 24)), endpoint=False) + rng.uniform(0.4, 1.1)
    rim = np.column_stack([np.cos(angles) * 0.65, np.sin(angles) * rng.uniform(0.1, 0.4)]) * size + (x, top)
    canvas.paint(canvas.polygon(rim + np.array([0, 0.015])), colour * 0.6, Kind.CLUTTER)
    canvas.paint(canvas.polygon(rim), _finish(canvas, other_swatch) * _shading(canvas, 0.1), Kind.CLUTTER)
    for _ in range(rng.integers(4)):
        at = x + size * rng.uniform(-0.4, 0.4)
        thing = canvas.stroke(
            [(at, top), (at, top - size * rng.uniform(0, 0.5))], size * rng.uniform(0.05, 0.3)
        )
        canvas.paint(
            thing, muted_colour(rng) * (0.6 + 0.4 * canvas.blurred(thing, 0.01))[..., None], Kind.CLUTTER
        )


def _sofa(canvas: Canvas, x: float, base: float, size: float, other_swatch: Callable[[], Pixels]) -> None:
    """A sofa or a cupboard, sometimes with a cushion."""
    rng, colour = canvas.rng, _finish(canvas, other_swatch)
    _shadow(canvas, x, base, size * 1.4)
    slope, soft = rng.normal(0, 0.12), rng.random() < 0.6
    for height, width in ((0.8, 0.45), (0.45, 0.3), (0.18, 0.33)):
        ends = [(x + side * size, base - (height + side * slope) * size) for side in (-0.55, 0.55)]
        part = canvas.box(ends[0][0], ends[0][1] - size / 4, ends[1][0], ends[0][1] + size / 5)
        part = canvas.stroke(ends, width * size) if soft else part
        roundness = 0.5 + 0.5 * canvas.blurred(part, size / 15 if soft else 0.004)
        canvas.paint(part, colour * roundness[..., None] * rng.uniform(0.8, 1.1), Kind.CLUTTER)
    if soft and rng.random() < 0.6:
        square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) + rng.normal(0, 0.12, (4, 2))
        cushion = canvas.polygon(square * size * rng.uniform(0.2, 0.4) + (x, base - 0.75 * size))
        cloth = mapping.flat(canvas, other_swatch(), log_uniform(rng, 2, 6))
        canvas.paint(cushion, cloth * (0.5 + 0.5 * canvas.blurred(cushion, 0.02))[..., None], Kind.MATERIAL)


def _plant(canvas: Canvas, x: float, base: float, size: float, _other_swatch: Callable[[], Pixels]) -> None:
    rng = canvas.rng
    _shadow(canvas, x, base, size / 2)
    pot = canvas.stroke([(x, base - size * 0.3), (x, base - size * 0.1)], size * 0.3)
    canvas.paint(pot, muted_colour(rng) * _shading(canvas, 0.2), Kind.CLUTTER)
    crown = np.hypot(canvas.x - x, (canvas.y - base + 0.9 * size) * 0.7) / size
    leaves = canvas.noise(int(rng.integers(25, 70))) > 4 * crown - 1.3
    green = np.array([60, 105, 45]) * (1 + 0.3 * canvas.noise(50))[..., None]
    canvas.paint(leaves, green, Kind.CLUTTER)
