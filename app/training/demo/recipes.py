"""The demo's catalogue. Its names and prices are made up."""

from functools import partial
from typing import NamedTuple

from .layouts import herringbone, hexagons, rows
from .surfaces import (
    Family,
    encaustic,
    granite,
    marble,
    pebbled,
    terrazzo,
    tile,
    weave,
    wood,
)


class Recipe(NamedTuple):
    """How to make a material, and its metadata."""

    family: Family
    kind: str
    finish: str
    price: float


_plank = partial(wood, layout=rows(620, 90, 0.37), ring=5)
_parquet = partial(wood, layout=herringbone(40, 5), ring=3.5)
_metro = partial(tile, layout=rows(128, 56, 0.5))
_zellige = partial(tile, layout=rows(64, 64), joint=1)
_honeycomb = partial(tile, layout=hexagons(56))
_brick = partial(tile, layout=rows(112, 37, 0.5), joint=3, rough=1.3)
_star = partial(encaustic, side=149)
_leather = partial(pebbled, size=9, depth=0.45)
_linen = partial(weave, thread=4)
_tweed = partial(weave, thread=5, over=2, under=2, turn=10)
_TARTAN = "1d4a38 1d4a38 14171f 1f2f5c 1f2f5c a8322d 1f2f5c 1f2f5c 14171f 1d4a38 1d4a38 d6b04a"
_HOUNDSTOOTH, _GINGHAM = "25242a ece6da", "f3efe6 c4473c"

RECIPES = {
    "Natural oak plank": Recipe(partial(_plank, colours="e3c395 9c6d3c"), "wood", "oiled", 58),
    "Smoked oak plank": Recipe(partial(_plank, colours="93806c 3b2e25"), "wood", "oiled", 64),
    "Walnut board": Recipe(
        partial(wood, colours="94623f 38200f", layout=rows(900, 150, 0.4), ring=8), "wood", "satin", 92
    ),
    "Ash strip": Recipe(
        partial(wood, colours="f1e3c8 bb9c70", layout=rows(260, 32, 0.29), ring=3), "wood", "matt", 41
    ),
    "Honey parquet": Recipe(partial(_parquet, colours="e6b470 8f5422"), "wood", "satin", 76),
    "Teak parquet": Recipe(partial(_parquet, colours="b0703f 4b2411"), "wood", "oiled", 88),
    "White marble": Recipe(partial(marble, colours="f5f4f1 cfd0d2 62666e", size=110), "stone", "gloss", 120),
    "Black marble": Recipe(partial(marble, colours="17171a 303036 f0e6d2", size=130), "stone", "gloss", 145),
    "Green marble": Recipe(partial(marble, colours="173a30 3c6b58 d5e6d8", size=55), "stone", "gloss", 160),
    "Silver granite": Recipe(
        partial(granite, colours="d9d8d4 c4c3c1 a5a5a6 e8e6e1 77787c 303136", grain=5), "stone", "satin", 85
    ),
    "Rose granite": Recipe(
        partial(granite, colours="cf9a84 b98069 dcb7a2 a59c98 c48e78 3a3433", grain=9), "stone", "gloss", 95
    ),
    "Confetti terrazzo": Recipe(
        partial(terrazzo, colours="f2ece1 d0714d 2f5d5a e2b04e e5b9a8 9aa5a0", chip=56),
        "terrazzo",
        "satin",
        110,
    ),
    "Sage terrazzo": Recipe(
        partial(terrazzo, colours="a9b9a2 f4f1e8 48624f dfd8c2 7b9179", chip=56), "terrazzo", "satin", 110
    ),
    "Blush terrazzo": Recipe(
        partial(terrazzo, colours="e7c3b5 fbf5ee a8573f c98d78 6b4a42", chip=26), "terrazzo", "matt", 98
    ),
    "Night terrazzo": Recipe(
        partial(terrazzo, colours="2b2e35 e9e5dc 8a8f98 c39a62 565b66", chip=26), "terrazzo", "gloss", 104
    ),
    "White metro": Recipe(partial(_metro, colours="8f8d89 eeece6"), "tile", "gloss", 24),
    "Bottle green metro": Recipe(partial(_metro, colours="ddd8cb 1f5c47 266850"), "tile", "gloss", 29),
    "Ocean zellige": Recipe(
        partial(_zellige, colours="e3ddd0 2c7390 3a87a1 246180 58a0b0"), "tile", "gloss", 72
    ),
    "Ochre zellige": Recipe(
        partial(_zellige, colours="e9e1d0 d9a23f cc9033 e2b459 c2822d"), "tile", "gloss", 72
    ),
    "Terracotta hexagon": Recipe(
        partial(_honeycomb, colours="dfd0bb c06a45 b55f3d cc7b54"), "tile", "matt", 46
    ),
    "Slate hexagon": Recipe(partial(_honeycomb, colours="c9c8c3 474d55 535a62 3c4149"), "tile", "matt", 49),
    "Indigo star": Recipe(partial(_star, colours="efe9dc 27406e 6f97bd"), "tile", "matt", 83),
    "Rust star": Recipe(partial(_star, colours="eee2cc a9482c 40504a"), "tile", "matt", 83),
    "Red brick": Recipe(partial(_brick, colours="cfc6b6 a34a33 8e3d2c b65f40 74392e"), "brick", "matt", 38),
    "Buff brick": Recipe(partial(_brick, colours="8d877c d5bb8a c7a873 dfcaa2 b39669"), "brick", "matt", 42),
    "Flax linen": Recipe(partial(_linen, warp="dccfb6", weft="c2b193"), "fabric", "matt", 32),
    "Teal linen": Recipe(partial(_linen, warp="3f8a8c", weft="2c6a70"), "fabric", "matt", 34),
    "Denim": Recipe(partial(weave, warp="2b4672", weft="8fa3bf", thread=3, over=3), "fabric", "matt", 19),
    "Grey tweed": Recipe(partial(_tweed, warp="44454b", weft="cfccc4"), "fabric", "matt", 54),
    "Mustard tweed": Recipe(partial(_tweed, warp="9a6d17", weft="ecd9a4"), "fabric", "matt", 54),
    "Houndstooth": Recipe(
        partial(weave, warp=_HOUNDSTOOTH, weft=_HOUNDSTOOTH, thread=5.5, over=2, under=2, stripe=4),
        "fabric",
        "matt",
        47,
    ),
    "Forest tartan": Recipe(
        partial(weave, warp=_TARTAN, weft=_TARTAN, thread=3, over=2, under=2, stripe=5), "fabric", "matt", 61
    ),
    "Red gingham": Recipe(
        partial(weave, warp=_GINGHAM, weft=_GINGHAM, thread=3, stripe=11), "fabric", "matt", 16
    ),
    "Tan leather": Recipe(partial(_leather, colours="8a5128 b06f3a"), "leather", "satin", 130),
    "Oxblood leather": Recipe(partial(_leather, colours="44161a 69252a"), "leather", "satin", 135),
    "Navy leather": Recipe(partial(_leather, colours="161f33 293857"), "leather", "satin", 135),
}

STRANGER: Family = partial(pebbled, colours="3b382f a8a399 8d8a84 c2b8a4 77797a a08d76", size=62, depth=7)
"""Cobbles, which the catalogue lacks."""
