"""Families of materials. Colours are CSS hex codes, several to a string; sizes are in pixels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...arrays import Doubles
from .layouts import Layout, rows
from .patch import Patch


class Surface(NamedTuple):
    """A material before it is lit."""

    colour: Doubles
    """H×W×3 sRGB, from 0 to about 1."""
    height: Doubles


Family = Callable[[Patch], Surface]


def _palette(colours: str) -> Doubles:
    return np.array([[byte / 255 for byte in bytes.fromhex(code)] for code in colours.split()])


def _mix(under: Doubles, over: Doubles, share: Doubles) -> Doubles:
    return np.asarray(under + (over - under) * share.clip(0, 1)[..., None])


def _toned(colour: Doubles, change: Doubles) -> Doubles:
    return colour * (1 + change[..., None])


def _pick(palette: Doubles, draws: Doubles) -> Doubles:
    return np.asarray(palette[(draws * len(palette)).astype(int)])


def wood(patch: Patch, colours: str, layout: Layout, ring: float) -> Surface:
    """Boards, each sawn at its own depth and slant through growth rings `ring` apart."""
    pale, dark = _palette(colours)
    along, across, edge, draws = layout(patch)
    board = patch.at(along + 3000 * draws[0], across + 900 * draws[1])
    depth = 70 * draws[2] + 25 + along * (draws[0] - 0.5) * 0.2 + 3 * board.noise(170, 60)
    age = np.hypot(across + 110 * (draws[1] - 0.5), depth) / ring + 0.08 * board.noise(24, 4)
    late = np.minimum(age % 1 / 0.8, (1 - age % 1) / 0.2) ** 2
    fibres = board.noise(40, 1.5)
    tone = 0.1 + 0.36 * late + 0.08 * fibres + 0.08 * board.noise(200, 14) + 0.32 * draws[3]
    return Surface(_toned(_mix(pale, dark, tone), -0.5 * (1.3 - edge).clip(0, 1)), edge.clip(0, 2) * 0.4)


def marble(patch: Patch, colours: str, size: float) -> Surface:
    """Veins where stretched clouds cross zero."""
    ground, haze, vein = _palette(colours)
    slanted = patch.at((patch.x + patch.y) * 0.3, (patch.y - patch.x) * 0.7)
    main, minor = abs(slanted.clouds(size, 5, 0.42)), abs(slanted.clouds(size / 2, 4, 0.45))
    strength = 0.6 + 0.25 * patch.noise(size)
    colour = _mix(ground, haze, 0.15 + 0.15 * slanted.clouds(size / 3, 3, 0.7) + 0.6 * np.exp(-3 * main))
    return Surface(_mix(colour, vein, strength * (np.exp(-14 * main) + 0.5 * np.exp(-22 * minor))), 0 * main)


def granite(patch: Patch, colours: str, grain: float) -> Surface:
    """Interlocking crystals."""
    crystals = patch.at(
        patch.x + 0.3 * grain * patch.noise(grain), patch.y + 0.3 * grain * patch.noise(grain)
    )
    draws = crystals.cells(grain).draws
    return Surface(_toned(_pick(_palette(colours), draws[0]), 0.06 * patch.noise(1.5)), 0.1 * draws[1])


def terrazzo(patch: Patch, colours: str, chip: float) -> Surface:
    """Chips of three sizes, in cement of the first colour."""
    palette, grit = _palette(colours), patch.noise(1.5)
    colour = palette[0] + np.zeros((*grit.shape, 3))
    for size in (chip / 6, chip / 2.5, chip):
        edge, draws = patch.cells(size)
        colour = _mix(colour, _pick(palette[1:], draws[0]), (edge - 0.06 - 0.42 * draws[1]) * size)
    return Surface(_toned(colour, 0.02 * grit), 0 * grit)


def pebbled(patch: Patch, colours: str, size: float, depth: float) -> Surface:
    """Domes with creases of the first colour between them: leather when small, and cobbles when large."""
    palette = _palette(colours)
    bent = patch.at(patch.x + 0.1 * size * patch.noise(size), patch.y + 0.1 * size * patch.noise(size))
    edge, draws = bent.cells(size)
    dome = np.tanh(6 * edge)
    colour = _mix(palette[0], _pick(palette[1:], draws[0]), 1.8 * dome)
    return Surface(_toned(colour, 0.025 * patch.clouds(60, 4, 0.8)), depth * dome)


def tile(patch: Patch, colours: str, layout: Layout, joint: float = 1.5, rough: float = 0) -> Surface:
    """Uneven glaze, or with `rough` brick. The first colour is the grout's."""
    palette = _palette(colours)
    along, across, edge, draws = layout(patch)
    piece = patch.at(along + 900 * draws[0], across + 900 * draws[1])
    grit, waves = patch.clouds(6, 2, 0.9), piece.noise(34)
    face = edge - joint + 0.4 * rough * grit
    tone = 0.14 * (draws[3] - 0.5) + 0.025 * waves + 0.04 * rough * grit
    colour = _mix(_toned(palette[0], 0.025 * grit), _toned(_pick(palette[1:], draws[2]), tone), face + 0.5)
    return Surface(colour, 1.8 * np.tanh(face.clip(0) / 3) + 0.4 * waves + 0.2 * rough * grit)


def encaustic(patch: Patch, colours: str, side: float) -> Surface:
    """Cement tiles with a star in the middle, and petals that meet at the corners."""
    ground, ink, accent = _palette(colours)
    along, across, edge, draws = rows(side, side)(patch)
    near, far = np.sort(abs(np.stack([along, across])), 0) / side
    star = np.minimum(far, (near + far) / 2**0.5)
    colour = _mix(ground, ink, (0.2 - star) * side)
    colour = _mix(colour, ground, (0.11 - np.hypot(near, far)) * side)
    colour = _mix(colour, accent, (0.07 - np.hypot(near, far)) * side)
    colour = _mix(colour, ink, (0.02 - abs(np.hypot(near, far) - 0.4)) * side)
    colour = _mix(colour, accent, (0.25 - np.hypot(0.5 - near, 0.5 - far) - 0.9 * (far - near)) * side)
    wear = 0.06 * (draws[0] - 0.5) + 0.02 * patch.clouds(20, 3, 0.9) - 0.25 * (1.4 - edge).clip(0, 1)
    return Surface(_toned(colour, wear), 0.4 * edge.clip(0, 2))


def weave(
    patch: Patch,
    warp: str,
    weft: str,
    thread: float,
    over: int = 1,
    under: int = 1,
    stripe: int = 1,
    turn: int = 0,
) -> Surface:
    """The warp goes `over` and `under` so many threads; colours change each `stripe`; twill can `turn`."""
    x, y = ((axis + 0.7 * patch.noise(45)) / thread for axis in (patch.x, patch.y))
    column, row = np.floor(x), np.floor(y)
    shift = np.where(column // turn % 2, 1 - column, column) if turn else column
    on_top = (shift + row) % (over + under) < over
    dyes = [
        palette[(place // stripe % len(palette)).astype(int)]
        for palette, place in ((_palette(warp), column), (_palette(weft), row))
    ]
    across, along = np.where(on_top, x, y), np.where(on_top, y, x)
    yarn = np.sin(np.pi * (across % 1))
    slubs = patch.at(along, 7 * np.floor(across) + 3 * on_top).noise(18, 1)
    tone = 0.2 * (yarn - 0.8) + 0.05 * slubs + 0.03 * patch.noise(1.5)
    return Surface(_toned(np.where(on_top[..., None], *dyes), tone), 0.12 * thread * yarn)
