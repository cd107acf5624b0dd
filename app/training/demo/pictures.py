"""Light the materials: evenly for the catalogue, and as a phone might see them for the sample photos."""

import zlib
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...arrays import Doubles, Floats, Pixels
from ...imaging.encode import to_jpeg
from ..scenes.canvas import Canvas
from ..scenes.packshots import paint_face, paint_thickness
from ..scenes.rooms import paint_room
from .patch import Patch
from .recipes import RECIPES, STRANGER
from .surfaces import Surface

_CATALOGUE_SIDE = 448
_STUDIO_LIGHT = (-0.4, -0.5)
_SIDE_LIGHT = (0.6, -0.35)
_PACKSHOTS = ("Black marble", "Rose granite", "Sage terrazzo", "Rust star")
"""These materials are shown as a shop would: one piece, at a slant, on white."""
_PIECE_CORNERS = np.array([(0.2, 0.24), (0.83, 0.26), (0.93, 0.76), (0.08, 0.73)])
_ROOM_SEED = 27


class Sample(NamedTuple):
    """A simulated photo."""

    title: str
    materials: tuple[str, ...]
    """What it shows: one, or four side by side, or none that the catalogue has."""


SAMPLES = {
    "room": Sample("Room", ("Natural oak plank",)),
    "floor": Sample("Floor", ("Honey parquet",)),
    "worktop": Sample("Worktop", ("Confetti terrazzo",)),
    "wall": Sample("Wall", ("Indigo star",)),
    "jacket": Sample("Jacket", ("Grey tweed",)),
    "board": Sample("Sample board", ("Ocean zellige", "Blush terrazzo", "Walnut board", "Houndstooth")),
    "path": Sample("Not in the demo", ()),
}


def catalogue_picture(material: str) -> bytes:
    """A JPEG of one of `RECIPES`: seen straight on, or as a packshot."""
    swatch = _swatch(material, _rng(material))
    if material not in _PACKSHOTS:
        return to_jpeg(swatch, 90)
    canvas = Canvas((720, 600), _rng(material))
    canvas.colours[:] = 255
    paint_thickness(canvas, swatch, _PIECE_CORNERS)
    paint_face(canvas, swatch, _PIECE_CORNERS, (1, 1))
    return _jpeg(canvas.colours / 255)


@cache
def sample_photo(name: str) -> bytes:
    """A JPEG of one of `SAMPLES`: another piece than the catalogue's, askew, in warm and uneven light."""
    rng, materials = _rng(name), SAMPLES[name].materials
    if name == "room":
        return _room(materials[0])
    families = [RECIPES[material].family for material in materials] or [STRANGER]
    if len(families) == 1:
        colour = _lit(families[0](_askew(640, 480, rng)), _SIDE_LIGHT)
    else:
        swatches = [_lit(family(_askew(480, 360, rng)), _SIDE_LIGHT) for family in families]
        colour = np.vstack([np.hstack(swatches[:2]), np.hstack(swatches[2:])])
    down, across = np.indices(colour.shape[:2]) / colour.shape[1]
    falloff = 1.04 - 0.3 * ((across - 0.7) ** 2 + (down - 0.25) ** 2)
    colour = ndimage.gaussian_filter(colour, (0.6, 0.6, 0)) * falloff[..., None] * (1.01, 0.98, 0.94)
    return _jpeg(colour + rng.normal(0, 0.008, colour.shape))


def _swatch(material: str, rng: np.random.Generator, side: int = _CATALOGUE_SIDE) -> Pixels:
    y, x = np.indices((side, side), float)
    return _bytes(_lit(RECIPES[material].family(Patch(x, y, rng)), _STUDIO_LIGHT))


def _room(floor: str) -> bytes:
    canvas, rng = Canvas((900, 640), np.random.default_rng(_ROOM_SEED)), _rng("room")
    cloth = _swatch("Grey tweed", rng)
    paint_room(canvas, _swatch(floor, rng, 2 * _CATALOGUE_SIDE), lambda: cloth)
    return _jpeg(canvas.colours / 255)


def _rng(name: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


def _askew(width: int, height: int, rng: np.random.Generator) -> Patch:
    down, across = np.indices((height, width), float)
    place = (across - width / 2 + 1j * (down - height / 2)) / (1.05 + 0.25 * down / height)
    place = place * np.exp(1j * rng.choice([-1, 1]) * rng.uniform(0.08, 0.25))
    return Patch(place.real + 1000, place.imag + 1000, rng)


def _lit(surface: Surface, light: tuple[float, float]) -> Doubles:
    down, across = np.gradient(surface.height)
    shade = 1 - 0.6 * np.tanh(across * light[0] + down * light[1])
    return np.asarray(surface.colour * shade[..., None])


def _bytes(colour: Doubles | Floats) -> Pixels:
    return np.asarray((255 * colour.clip(0, 1)).round(), np.uint8)


def _jpeg(colour: Doubles | Floats) -> bytes:
    return to_jpeg(_bytes(colour), 90)
