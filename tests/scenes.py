"""Simulated packshots, lettered swatches and rooms, drawn without the simulator that the head learnt from."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage.draw import polygon2mask

from tests.pictures import encoded
from texturefind.imaging.decode import decode
from texturefind.training.demo.pictures import catalogue_picture

MATERIALS = (
    "Natural oak plank",
    "Confetti terrazzo",
    "Indigo star",
    "Red brick",
    "Forest tartan",
    "Green marble",
)
TILE = [(150, 150), (470, 165), (540, 360), (70, 335)]
"""The corners of the tile in a `packshot` of 600×500 px."""
ROOM_SIZE, SKIRTING, CURTAIN = (720, 540), 250, (560, 20, 690, 290)


@cache
def swatch(material):
    return decode(catalogue_picture(material)).image


def jpeg(image):
    return encoded(image, "JPEG", quality=92)


def framed(image, colour, margins):
    """With plain margins of (left, top, right, bottom) pixels."""
    left, top, right, bottom = margins
    ground = Image.new("RGB", (left + image.width + right, top + image.height + bottom), colour)
    ground.paste(image, (left, top))
    return ground


def packshot(material, ground="white"):
    picture = (
        ground.resize((600, 500)) if isinstance(ground, Image.Image) else Image.new("RGB", (600, 500), ground)
    )
    cover = Image.new("L", picture.size)
    ImageDraw.Draw(picture).polygon([(x + 3, y + 8) for x, y in TILE], (90, 88, 85))
    ImageDraw.Draw(cover).polygon(TILE, 255)
    face = Image.new("RGB", picture.size)
    face.paste(swatch(material).resize((480, 280)), (65, 120))
    picture.paste(face, mask=cover)
    return picture


def lettered(material):
    picture = swatch(material).copy()
    draw = ImageDraw.Draw(picture)
    draw.rectangle((15, 290, 290, 420), "white")
    draw.text((25, 295), "PREMIUM\nRange 204", "black", ImageFont.load_default(52), stroke_width=1)
    return picture


def room(floor, curtain="Forest tartan"):
    width, height = ROOM_SIZE
    down, across = np.indices((height, width), float)
    depth = 420 / np.maximum(down - 90, 1)
    source = np.asarray(swatch(floor))
    rows, columns = (
        np.abs(axis % 894 - 447).astype(int) for axis in (depth * 620, (across - 300) * depth * 1.1)
    )
    wall = (228, 224, 216) * (1 - across / 5000 - down / 4000)[..., None]
    picture = Image.fromarray(
        np.where((down > SKIRTING)[..., None], source[rows, columns], wall).astype(np.uint8)
    )
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, SKIRTING - 12, width, SKIRTING), (250, 250, 248))
    draw.rectangle((380, 40, 570, 190), (205, 228, 250), "white", 8)
    draw.line((475, 40, 475, 190), "white", 6)
    for x in (70, 110, 250, 285):
        draw.line((x, 200, x - 4, 300 + x % 30), (40, 36, 34), 8)
    draw.rounded_rectangle((45, 130, 310, 215), 22, (70, 82, 96))
    draw.rounded_rectangle((35, 195, 320, 250), 16, (88, 100, 116))
    left, top, right, bottom = CURTAIN
    cloth = np.asarray(swatch(curtain).crop((0, 0, 260, 448)).resize((right - left, bottom - top)))
    folds = 0.9 + 0.1 * np.sin(np.arange(right - left) / 5)
    picture.paste(Image.fromarray((cloth * folds[:, None]).astype(np.uint8)), (left, top))
    return picture


def overlap(outline, truth, size):
    """The intersection over the union of two polygons."""
    one, other = (polygon2mask(size[::-1], np.array(points)[:, ::-1] - 0.5) for points in (outline, truth))
    return (one & other).sum() / (one | other).sum()


def corners(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]
