"""Split a picture into a few large pieces, each likely to show one material."""

import numpy as np

from app.arrays import Floats, Pixels
from app.boundaries.filters import smooth
from app.boundaries.joining import Rule, join
from app.boundaries.pb import combine
from app.boundaries.regions import Labels, arcs_between, watershed

MOST_PIECES = 32
SMALLEST_PIECE = 0.015
"""As a share of the picture."""
_RULE = Rule(area_power=0.5, dearest=0.05, smallest=SMALLEST_PIECE, most=MOST_PIECES)
"""The area term, as in Ward's clustering, joins a wall's bricks to each other before it joins any of them to
the large floor beside them, even if the mortar is the stronger line."""


def split(pixels: Pixels) -> tuple[Labels, Floats]:
    """Connected pieces numbered from 0, and the H×W strength of boundaries that they came from."""
    strength = combine(pixels)[1]
    basins, _ = watershed(smooth(strength, 1.5))
    arcs = arcs_between(basins, strength)
    owners, _ = join(
        arcs.sides, arcs.lengths, arcs.strengths, np.bincount(basins.ravel()) / basins.size, _RULE
    )
    return np.unique(owners, return_inverse=True)[1].astype(np.int32)[basins], strength
