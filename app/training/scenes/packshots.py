"""Simulated packshots: a tile, plank or cutting on a backdrop, perhaps held in a hand."""

import numpy as np

from ...arrays import Doubles, Floats, Pixels
from ...surfaces.kinds import Kind
from . import mapping
from .canvas import Canvas, log_uniform, muted_colour


def paint_packshot(canvas: Canvas, swatch: Pixels, table: Pixels | None = None) -> None:
    """Show a piece of `swatch` on a `table` of another material, or else on paper or a crumpled sheet."""
    rng = canvas.rng
    backdrop = _sheet(canvas) if table is None else mapping.flat(canvas, table, log_uniform(rng, 0.6, 2))
    canvas.paint(1, backdrop, Kind.BACKDROP)
    corners, proportion = _corners(canvas)
    if rng.random() < 0.8:
        paint_thickness(canvas, swatch, corners)
    length = rng.uniform(0.6, 1) * proportion ** rng.uniform(0, 0.7)
    paint_face(canvas, swatch, corners, (length, length / proportion))


def paint_thickness(canvas: Canvas, swatch: Pixels, corners: Doubles) -> None:
    """The shadow and the cut edge of a piece with these 4×2 corners."""
    rng = canvas.rng
    lift = rng.uniform((-0.03, 0), (0.04, 0.05))
    shadow = canvas.blurred(canvas.polygon(corners + lift), log_uniform(rng, 0.003, 0.03))
    canvas.light(1 - rng.uniform(0.1, 0.8) * shadow)
    edge = canvas.polygon(corners + np.array([0, rng.uniform(0, 0.02)]))
    canvas.paint(edge, swatch.mean((0, 1)) * rng.uniform(0.3, 1.1), Kind.BACKDROP)


def paint_face(canvas: Canvas, swatch: Pixels, corners: Doubles, extent: tuple[float, float]) -> None:
    """The face of a piece that is `extent` swatch widths long and wide."""
    face = mapping.on_quadrilateral(canvas, swatch, corners, extent)
    face *= (1 + canvas.rng.uniform(0, 0.06) * canvas.noise(2))[..., None]
    canvas.paint(canvas.polygon(corners), face, Kind.MATERIAL)


def paint_hand(canvas: Canvas) -> None:
    """A thumb, or a few fingers, that reach in from a side."""
    rng = canvas.rng
    inward = np.exp(1j * rng.uniform(0, 2 * np.pi))
    reach, width = rng.uniform(0.1, 0.35), rng.uniform(0.06, 0.13)
    skin = np.array([235, 178, 150]) * rng.uniform(0.35, 1.05) * np.exp(rng.normal(0, 0.03, 3))
    strokes: list[tuple[tuple[complex, complex], float]] = [((-0.9, -reach - 0.3), 2.6 * width)]
    sides = np.arange(-rng.integers(2), rng.integers(1, 3))
    strokes += [
        ((-0.7 + 1j * at * width, -reach + 1.2j * at * width - abs(at) * 0.04), width) for at in sides
    ]
    for ends, thickness in strokes:
        places = np.array(ends) * inward + (0.5 + 0.5j)
        cover = canvas.stroke([(place.real, place.imag) for place in places], thickness)
        roundness = canvas.blurred(cover, thickness / 4)
        canvas.light(1 - 0.3 * roundness)
        canvas.paint(cover, skin * (0.55 + 0.45 * roundness)[..., None], Kind.CLUTTER)


def _sheet(canvas: Canvas) -> Floats:
    rng = canvas.rng
    colour = muted_colour(rng, 255, 225) if rng.random() < 0.7 else muted_colour(rng)
    shading = 1 + rng.uniform(-0.03, 0.05) * canvas.noise(2)
    if rng.random() < 0.45:
        relief = np.abs(canvas.noise(*rng.integers(3, 12, 2)) + canvas.noise(5)) * rng.uniform(0, 0.4)
        for _ in range(3):
            starts = rng.uniform(-0.1, 1.1, (rng.integers(3, 14), 1, 2))
            creases = starts + np.arange(4)[:, None] * rng.normal(0, 0.12, starts.shape)
            creases += rng.normal(0, 0.015, creases.shape)
            width = log_uniform(rng, 0.004, 0.03)
            ridges = np.max([canvas.stroke(list(crease), width) for crease in creases], 0)
            relief += canvas.blurred(ridges, width * 0.7) * width * 30
        slopes = np.gradient(relief, axis=int(rng.integers(2))) * canvas.unit
        shading = (shading + rng.uniform(0.05, 0.3) * np.tanh(slopes / 25)) * rng.uniform(0.5, 0.97)
    return np.asarray(colour * shading[..., None], np.float32)


def _corners(canvas: Canvas) -> tuple[Doubles, float]:
    """Where a rectangle's corners are seen, and how many times as long as wide it is."""
    rng = canvas.rng
    proportion = float(rng.choice((1, 1, 1, 1.4, 2, 3, 4, 5)))
    corners = np.array([-1 - 1j / proportion, 1 - 1j / proportion, 1 + 1j / proportion, -1 + 1j / proportion])
    corners *= np.exp(1j * (rng.choice((0, 0, np.pi / 2)) + rng.normal() * rng.choice((0, 0.05, 0.4))))
    tilt = rng.choice((0, rng.uniform(0.2, 1.05)))
    corners = (corners.real + 1j * corners.imag * np.cos(tilt)) / (
        1 - corners.imag * tilt * rng.uniform(0.1, 0.35)
    )
    places = np.column_stack([corners.real, corners.imag]) / canvas.size
    places -= (places.max(0) + places.min(0)) / 2
    span = (
        rng.uniform(0.9, 1 + proportion / 3)
        if proportion > 1.2 and rng.random() < 0.55
        else rng.uniform(0.45, 0.97)
    )
    return places * span / np.ptp(places, axis=0).max() + rng.normal(0.5, 0.035, 2), proportion
