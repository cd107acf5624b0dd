"""The mix of simulated pictures that the surface head learns from."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ...arrays import Pixels
from ...surfaces.kinds import Kind, Layout
from ..boundaries.collages import irregular_parts
from . import mapping
from .canvas import Canvas, Rng, log_uniform, muted_colour
from .lettering import add_lettering
from .packshots import paint_hand, paint_packshot
from .prints import random_print
from .rooms import paint_room

_SIDE = 300
_PRINTS = 0.14
"""The share of materials with bold motifs, which must not be taken for logos or furniture."""
_Draw = Callable[[], Pixels]


def random_scene(swatches: Sequence[Pixels], rng: Rng) -> tuple[Canvas, Layout]:
    """One material alone, a packshot, a room or a collage; some with lettering, a hand or a frame."""
    draw = partial(random_swatch, swatches, rng)
    stretch = np.sqrt(rng.choice((1, 1, 4 / 3, 3 / 4, log_uniform(rng, 0.5, 2.4))))
    canvas = Canvas((round(_SIDE * stretch), round(_SIDE / stretch)), rng)
    layout = Layout(rng.choice(len(Layout), p=(0.33, 0.27, 0.23, 0.17)))
    (_one_material, _packshot, _room, _collage)[layout](canvas, draw)
    if layout != Layout.COLLAGE and rng.random() < (0.1 if layout == Layout.ROOM else 0.28):
        add_lettering(canvas)
    if rng.random() < 0.04:
        _frame(canvas)
        layout = Layout.PACKSHOT if layout == Layout.TEXTURE else layout
    return canvas, layout


def random_swatch(swatches: Sequence[Pixels], rng: Rng) -> Pixels:
    """A print, or a variation on one of some pictures.

    Shops sell many pale, quiet materials, and some with motifs as large as the picture.
    """
    if rng.random() < _PRINTS:
        return random_print(rng)
    swatch = swatches[int(rng.integers(len(swatches)))]
    side = round(min(swatch.shape[:2]) * rng.choice((1, 1, 1, rng.uniform(0.35, 1))))
    colours = np.rot90(swatch, int(rng.integers(4)))[:side, :side].astype(np.float32)
    if rng.random() < 0.3:
        detail = (colours - colours.mean((0, 1))).mean(-1, keepdims=True)
        body = rng.uniform(120, 245) * (1 - rng.uniform(0, 1) ** 2 * np.array([0, 0.15, 0.35]))
        colours = body + detail * log_uniform(rng, 2, 20) / (detail.std() + 1)
    elif rng.random() < 0.1:
        colours[:] = colours.mean(-1, keepdims=True)
    return np.ascontiguousarray(colours.clip(0, 255), np.uint8)


def _glare(canvas: Canvas) -> None:
    """Uneven light, and now and then the highlight of a flash."""
    rng = canvas.rng
    canvas.light(np.exp(rng.choice((0, 0.05, 0.25)) * canvas.noise(int(rng.integers(2, 5)))))
    if rng.random() < 0.2:
        x, y = rng.uniform(0, 1, 2)
        spot = np.exp(-((np.hypot(canvas.x - x, canvas.y - y) / log_uniform(rng, 0.06, 0.5)) ** 2))
        canvas.light(rng.uniform(0.4, 1) + spot * rng.uniform(0, 0.8))
        canvas.colours += spot[..., None] * rng.uniform(0, 150)


def _one_material(canvas: Canvas, draw: _Draw) -> None:
    rng, way = canvas.rng, canvas.rng.random()
    if way < 0.6:
        colours = mapping.sample(draw(), canvas.x, canvas.y, 1 / canvas.unit)
    elif way < 0.75:
        u, v = mapping.turned(canvas.x, canvas.y, rng)
        colours = mapping.laid(draw(), u, v, 1 / canvas.unit, rng)
    elif way < 0.85:
        colours = mapping.receding(canvas, draw(), -log_uniform(rng, 0.3, 3))
    else:
        colours = mapping.draped(canvas, draw()) if way < 0.9 else mapping.flat(canvas, draw(), 2)
    canvas.paint(1, colours, Kind.MATERIAL)
    if rng.random() < 0.05:
        paint_hand(canvas)
    if rng.random() < 0.08:
        shadow = canvas.blurred(canvas.polygon(rng.uniform(-0.5, 1.5, (4, 2))), log_uniform(rng, 0.005, 0.1))
        canvas.light(1 - rng.uniform(0.2, 0.7) * shadow)
    _glare(canvas)


def _packshot(canvas: Canvas, draw: _Draw) -> None:
    paint_packshot(canvas, draw(), draw() if canvas.rng.random() < 0.3 else None)
    if canvas.rng.random() < 0.15:
        paint_hand(canvas)
    if canvas.rng.random() < 0.4:
        _glare(canvas)


def _room(canvas: Canvas, draw: _Draw) -> None:
    paint_room(canvas, draw(), draw)


def _collage(canvas: Canvas, draw: _Draw) -> None:
    rng = canvas.rng
    if rng.random() < 0.75:
        parts = irregular_parts(canvas.size[::-1], int(rng.integers(2, 6)), rng)
    else:
        columns, rows = rng.permutation([rng.integers(2, 4), rng.integers(1, 3)])
        parts = (np.floor(canvas.x * columns) * rows + np.floor(canvas.y * rows)).astype(np.uint8)
    for part in np.unique(parts):
        canvas.paint(parts == part, mapping.flat(canvas, draw(), log_uniform(rng, 0.9, 3)), Kind.MATERIAL)


def _frame(canvas: Canvas) -> None:
    """A screenshot's bars, with their text."""
    rng = canvas.rng
    left, top, right, bottom = rng.uniform(0, 0.22, 4) * np.tile(
        rng.permutation([1, int(rng.integers(2))]), 2
    )
    canvas.paint(1 - canvas.box(left, top, 1 - right, 1 - bottom), muted_colour(rng), Kind.BACKDROP)
    add_lettering(canvas)
