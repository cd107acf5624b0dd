"""Captions, labels, logos and watermarks, as shops put them on their pictures."""

import string

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...arrays import Floats
from ...surfaces.kinds import Kind
from .canvas import Canvas, Rng, log_uniform, muted_colour


def add_lettering(canvas: Canvas) -> None:
    """Paint one to three captions or marks over the picture."""
    for _ in range(canvas.rng.integers(1, 4)):
        (_caption if canvas.rng.random() < 0.65 else _mark)(canvas)


def _word(rng: Rng) -> str:
    word = "".join(rng.choice(list(string.ascii_lowercase + "aeioulnrst" * 3), rng.integers(3, 12)))
    return str(rng.choice([word.upper(), word.title(), f"{word[:2].upper()}-{rng.integers(9999)}"]))


def _ink(rng: Rng) -> Floats:
    return muted_colour(rng, *((40, 0), (255, 235), (250, 10))[rng.integers(3)])


def _caption(canvas: Canvas) -> None:
    """A few lines of text, sometimes on a label."""
    rng, strokes, extent = canvas.rng, Image.new("L", canvas.size), Image.new("L", canvas.size)
    draw = ImageDraw.Draw(strokes)
    x, y = rng.uniform((0, 0), (0.7, 0.9)) * canvas.size
    for _ in range(rng.integers(1, 4)):
        height = log_uniform(rng, 0.03, 0.12) * canvas.unit
        font, text = ImageFont.load_default(round(height)), _word(rng)
        bold = height * rng.choice((0, 0, 0.03, 0.06))
        draw.text((x, y), text, 255, font, stroke_width=bold)
        bounds = np.array(draw.textbbox((x, y), text, font)) + np.array([-1, -1, 1, 1]) * height / 5
        ImageDraw.Draw(extent).rectangle(bounds.tolist(), 255)
        y += height * 1.2
    ink, covered = _ink(rng), np.asarray(extent) / 255
    label = rng.uniform(0.3, 1.3) if rng.random() < 0.35 else 0
    canvas.paint(covered, 255 - ink, Kind.LETTERING, min(1, label))
    canvas.colours += (np.asarray(strokes) / 255 * min(1, rng.uniform(0.4, 2)))[..., None] * (
        ink - canvas.colours
    )


def _mark(canvas: Canvas) -> None:
    """A round emblem: a small solid logo, or a large faint watermark near the middle."""
    rng, strokes, extent = canvas.rng, Image.new("L", canvas.size), Image.new("L", canvas.size)
    draw, faint = ImageDraw.Draw(strokes), rng.random() < 0.6
    centre = (rng.normal(0.5, 0.08, 2) if faint else rng.uniform(0.05, 0.95, 2)) * canvas.size
    radius = canvas.unit * (rng.uniform(0.07, 0.2) if faint else rng.uniform(0.03, 0.09))
    width = max(1, round(radius * rng.uniform(0.03, 0.15)))
    draw.regular_polygon((*centre, radius), int(rng.choice((4, 6, 40, 40))), outline=255, width=width)
    for _ in range(rng.integers(2, 12)):
        middle, reach = centre + rng.uniform(-0.4, 0.4, 2) * radius, rng.uniform(0.1, 0.5) * radius
        start, end = rng.uniform(0, 360, 2)
        draw.arc([*(middle - reach), *(middle + reach)], start, end, 255, width)
    draw.text(centre.tolist(), _word(rng), 255, ImageFont.load_default(max(4, round(radius / 3))), "mm")
    ImageDraw.Draw(extent).circle(centre.tolist(), radius, 255)
    ink, opacity = (np.float32(255), rng.uniform(0.25, 0.8)) if faint else (_ink(rng), 1)
    canvas.paint(np.asarray(extent) / 255, 0, Kind.LETTERING, 0)
    canvas.colours += (np.asarray(strokes) / 255 * opacity)[..., None] * (ink - canvas.colours)
