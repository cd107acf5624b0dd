"""Fit the surface head on simulated scenes. Needs PyTorch."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from ..arrays import Pixels, Values
from ..features.fitted.network import Look
from ..features.picture import Picture
from ..models.dinov2 import WIDTH
from ..surfaces import head
from ..surfaces.kinds import Kind, Layout
from . import contrast
from .contrast import Advance, random_matrix
from .scenes.canvas import Rng
from .scenes.mixture import random_scene

_HIDDEN = 128
_BATCH = 16
_DROPOUT = 0.25
_PAIRED_CELLS = 128
"""So many cells of a scene are compared with each other at each step."""
_SHARPNESS = 10
"""Two cells are as likely as not to share a surface at a cosine of ½. This is the slope of the logit."""


class Example(NamedTuple):
    """A scene as the network saw it, with the truth for each of patches×4 cells."""

    grid: tuple[int, int]
    layout: Layout
    taps: list[np.ndarray]
    kinds: np.ndarray
    """Each kind's share of the cell."""
    surfaces: np.ndarray
    """The number of the surface at the cell's centre."""


def make_example(swatches: Sequence[Pixels], rng: Rng, look: Callable[[Picture], Look]) -> Example:
    """Paint a random scene, and run the network on it."""
    canvas, layout = random_scene(swatches, rng)
    grid, taps = look(Picture(canvas.photograph()))
    rows, columns = grid

    def by_cell(plane: np.ndarray, resampling: Image.Resampling) -> np.ndarray:
        cells = np.asarray(
            Image.fromarray(plane).resize((columns * head.CELLS, rows * head.CELLS), resampling)
        )
        return cells.reshape(rows, head.CELLS, columns, head.CELLS).swapaxes(1, 2).reshape(rows * columns, -1)

    kinds = [by_cell((canvas.kinds == kind).astype(np.float32), Image.Resampling.BOX) for kind in Kind]
    surfaces = by_cell(canvas.surfaces, Image.Resampling.NEAREST)
    return Example(grid, layout, [tap[0].astype(np.float16) for tap in taps], np.stack(kinds, -1), surfaces)


def fit_head(examples: Iterable[Example], steps: int, advance: Advance) -> Values:
    """The head's values, by cross-entropy on the kinds and on whether two cells share a surface."""
    by_grid = defaultdict(list)
    for example in examples:
        by_grid[example.grid].append(example)
    values = {name: random_matrix(2 * WIDTH, _HIDDEN, 0.5) for name in ("early", "late", "class_token")}
    values |= {
        f"{layer}.{part}": random_matrix(_HIDDEN, _HIDDEN, 0.5)
        for layer in ("first", "second")
        for part in ("own", "near", "all")
    }
    values |= {
        name: torch.zeros(_HIDDEN, requires_grad=True) for name in ("bias", "first.bias", "second.bias")
    }
    values["layouts"] = random_matrix(_HIDDEN, len(Layout))
    values["output"] = random_matrix(_HIDDEN, head.CELLS**2 * (len(Kind) + head.EMBEDDING_SIZE))

    def objective() -> Tensor:
        groups = random.choices(list(by_grid.values()), [len(group) for group in by_grid.values()], k=2)
        return sum(_loss(random.choices(group, k=_BATCH // 2), values) for group in groups)

    contrast.minimise(objective, [(values, 2e-3)], steps, advance)
    return {name: value.detach().numpy() for name, value in values.items()}


def _loss(batch: Sequence[Example], values: Values) -> Tensor:
    # Whole channels are dropped, so that the head cannot lean on the few that give the simulator away.
    taps = [
        torch.as_tensor(np.stack(tap)).float()
        * functional.dropout(torch.ones(len(batch), 1, WIDTH), _DROPOUT)
        for tap in zip(*(example.taps for example in batch), strict=True)
    ]
    averages = [torch.as_tensor(matrix) for matrix in head.neighbourhoods(batch[0].grid)]
    reading = head.read(taps, averages, values, torch)
    logits, embeddings = reading.kinds.flatten(1, 2), reading.embeddings.flatten(1, 2)
    layouts = torch.tensor([example.layout for example in batch])
    kinds = torch.as_tensor(np.stack([example.kinds for example in batch])).flatten(1, 2)
    surfaces = torch.as_tensor(np.stack([example.surfaces for example in batch])).flatten(1)

    chosen = torch.randperm(surfaces.shape[1])[:_PAIRED_CELLS]
    embeddings, surfaces, material = (
        embeddings[:, chosen],
        surfaces[:, chosen],
        kinds[:, chosen, Kind.MATERIAL],
    )
    same = (surfaces[:, :, None] == surfaces[:, None]).float()
    # Whether two things that are no material belong together matters little.
    weights = torch.maximum(material[:, :, None], material[:, None]).clamp(0.2)
    affinities = _SHARPNESS * (embeddings @ embeddings.mT - 0.5)
    return (
        functional.cross_entropy(logits.flatten(0, 1), kinds.flatten(0, 1))
        + 1.5 * functional.binary_cross_entropy_with_logits(affinities, same, weights)
        + 0.15 * functional.cross_entropy(reading.layouts, layouts, label_smoothing=0.02)
    )
