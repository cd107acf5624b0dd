"""Light the materials: evenly for the catalogue, and as a phone might see them for the sample photos."""

import zlib
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from app.arrays import Doubles
from app.demo.patch import Patch
from app.demo.recipes import RECIPES, STRANGER
from app.demo.surfaces import Surface
from app.imaging.encode import to_jpeg

_CATALOGUE_SIDE = 448
_STUDIO_LIGHT = (-0.4, -0.5)
_SIDE_LIGHT = (0.6, -0.35)


class Sample(NamedTuple):
    """A simulated photo."""

    title: str
    materials: tuple[str, ...]
    """What it shows: one, or four side by side, or none that the catalogue has."""


SAMPLES = {
    "floor": Sample("Floor", ("Honey parquet",)),
    "worktop": Sample("Worktop", ("Confetti terrazzo",)),
    "wall": Sample("Wall", ("Indigo star",)),
    "jacket": Sample("Jacket", ("Grey tweed",)),
    "board": Sample("Sample board", ("Ocean zellige", "Blush terrazzo", "Walnut board", "Houndstooth")),
    "path": Sample("Not in the demo", ()),
}


def catalogue_picture(material: str) -> bytes:
    """A JPEG of one of `RECIPES`, seen straight on."""
    y, x = np.indices((_CATALOGUE_SIDE, _CATALOGUE_SIDE), float)
    return _jpeg(_lit(RECIPES[material].family(Patch(x, y, _chance(material))), _STUDIO_LIGHT))


@cache
def sample_photo(name: str) -> bytes:
    """A JPEG of one of `SAMPLES`: another piece than the catalogue's, askew, in warm and uneven light."""
    chance, materials = _chance(name), SAMPLES[name].materials
    families = [RECIPES[material].family for material in materials] or [STRANGER]
    if len(families) == 1:
        colour = _lit(families[0](_askew(640, 480, chance)), _SIDE_LIGHT)
    else:
        swatches = [_lit(family(_askew(480, 360, chance)), _SIDE_LIGHT) for family in families]
        colour = np.vstack([np.hstack(swatches[:2]), np.hstack(swatches[2:])])
    down, across = np.indices(colour.shape[:2]) / colour.shape[1]
    falloff = 1.04 - 0.3 * ((across - 0.7) ** 2 + (down - 0.25) ** 2)
    colour = ndimage.gaussian_filter(colour, (0.6, 0.6, 0)) * falloff[..., None] * (1.01, 0.98, 0.94)
    return _jpeg(colour + chance.normal(0, 0.008, colour.shape))


def _chance(name: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


def _askew(width: int, height: int, chance: np.random.Generator) -> Patch:
    down, across = np.indices((height, width), float)
    place = (across - width / 2 + 1j * (down - height / 2)) / (1.05 + 0.25 * down / height)
    place = place * np.exp(1j * chance.choice([-1, 1]) * chance.uniform(0.08, 0.25))
    return Patch(place.real + 1000, place.imag + 1000, chance)


def _lit(surface: Surface, light: tuple[float, float]) -> Doubles:
    down, across = np.gradient(surface.height)
    shade = 1 - 0.6 * np.tanh(across * light[0] + down * light[1])
    return np.asarray(surface.colour * shade[..., None])


def _jpeg(colour: Doubles) -> bytes:
    return to_jpeg((255 * colour.clip(0, 1)).round().astype(np.uint8), 90)
