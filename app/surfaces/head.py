"""The surface head: from the network's tokens to what each part of a picture shows.

The picture is read in cells, four to a patch. Each cell gets a probability for every `Kind`, and an
embedding that is close to those of the other cells of its surface. `texturefind.training.surface_head` fits
it.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Floats, Library, Values
from ..features.fitted import robust
from ..features.fitted.batches import unit
from .kinds import Kind

CELLS = 2
"""Cells along the side of a patch."""
EMBEDDING_SIZE = 24
EARLY_TAPS = 2
"""This many taps come before the network drops every other patch."""


@lru_cache(maxsize=32)
def neighbourhoods(grid: tuple[int, int]) -> tuple[Floats, Floats]:
    """Two matrices of averages, with a row for each patch of a grid.

    The first fills in the patches that the network dropped, from those it kept on the chequerboard. The
    second averages over the patches within about two steps.
    """
    places = np.indices(grid).reshape(2, -1).T
    gaps = np.square(places[:, None] - places).sum(-1)
    kept = robust.chequerboard(grid).ravel()
    filling, near = np.where(kept[:, None], gaps == 0, gaps == 1)[:, kept], np.exp(-gaps / 4)
    return tuple((each / each.sum(1, keepdims=True)).astype(np.float32) for each in (filling, near))


class Reading(NamedTuple):
    """What the head says of N pictures."""

    layouts: Array
    """N×layouts logits."""
    kinds: Array
    """N×patches×4×kinds logits."""
    embeddings: Array
    """N×patches×4×24, each of length 1."""


def read(taps: Sequence[Array], averages: Sequence[Array], values: Values, xp: Library) -> Reading:
    """Run the head on each tap's N×(1+patches)×384 tokens, with NumPy or PyTorch as `xp`.

    `averages` are the grid's `neighbourhoods`.
    """
    filling, near = averages
    early, late = (xp.concatenate(list(part), axis=2) for part in (taps[:EARLY_TAPS], taps[EARLY_TAPS:]))
    hidden = early[:, 1:] @ values["early"] + filling @ (late[:, 1:] @ values["late"])
    hidden = (hidden + late[:, :1] @ values["class_token"] + values["bias"]).clip(0, None)
    for layer in ("first", "second"):
        context = (
            near @ hidden @ values[f"{layer}.near"]
            + hidden.mean(axis=1, keepdims=True) @ values[f"{layer}.all"]
        )
        hidden = hidden + (hidden @ values[f"{layer}.own"] + context + values[f"{layer}.bias"]).clip(0, None)
    cells = (hidden @ values["output"]).reshape(*hidden.shape[:2], CELLS * CELLS, -1)
    layouts = hidden.mean(axis=1) @ values["layouts"]
    return Reading(layouts, cells[..., : len(Kind)], unit(cells[..., len(Kind) :]))
