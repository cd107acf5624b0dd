"""The stages of a fit that photograph materials, on a graphics card if there is one."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import torch
from rich.progress import Progress

from ..arrays import Floats, Values
from ..features import fitted
from ..features.fitted import classic, colour, covariance, robust, shade
from ..models import adapted, fit_files, graph
from . import heads, lora, whitening
from .contrast import Advance
from .simulator import materials
from .simulator.shots import CASUAL, Shots, simulate

_CLASSIC_STEPS = 5
"""For each of the network's, which cost far more."""
_COVARIANCE_SHARE, _UNSEEN_SHARE = 8, 4
"""These stages simulate one material for every so many that the network is fitted on."""

_Stage = Callable[[str, int], Advance]
"""Shows a progress bar with this name and total."""


@contextmanager
def _seeded(seed: int) -> Iterator[_Stage]:
    random.seed(seed)
    torch.manual_seed(seed)
    torch.set_float32_matmul_precision("high")
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"), Progress() as progress:
        yield lambda name, total: partial(progress.advance, progress.add_task(name, total=total))


def _photograph(folders: Sequence[Path], count: int, stage: _Stage) -> Shots:
    maps = torch.stack([materials.load(folder) for folder in folders])
    return simulate(maps, max(1, count), stage(f"Photographing from {len(maps)} sets of maps", count))


def _arrays(tensors: Values) -> Values:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def _serving_network(fit: Path) -> Callable[[Floats], list[Floats]]:
    """From 3×side×side pixels to the taps of the int8 network that would serve this fit."""
    session = adapted.open_session(graph.build(adapted.layers(fit)))
    return lambda pixels: list(session.run(None, robust.inputs(pixels)))


def learn(folders: Sequence[Path], out: Path, count: int, steps: int, seed: int) -> None:
    """Save the parts that learn by contrast: `adapters`, `robust`, `colour` and, last, `classic`."""
    with _seeded(seed) as stage:
        stock = lora.stock_layers()
        shots = _photograph(folders, count, stage)
        learnt = lora.fit_robust(shots, stock, steps, stage("Fitting robust", steps))
        advance = stage("Fitting classic", _CLASSIC_STEPS * steps)
        statistics = heads.classic_statistics(shots)
        learnt["classic"] = heads.fit_classic(shots, statistics, _CLASSIC_STEPS * steps, advance)
    parts = {part: _arrays(values) for part, values in learnt.items()}
    parts["robust"]["output"] = fit_files.as_bytes(parts["robust"]["output"])
    for part, values in parts.items():
        fit_files.save(values, part, out)


def whiten(folders: Sequence[Path], out: Path, count: int, seed: int) -> None:
    """Save `covariance`, for the network that `learn` left in `out`."""
    taps = _serving_network(out)
    with _seeded(seed + 1) as stage:
        shots = _photograph(folders, count // _COVARIANCE_SHARE, stage)
        one_each = shots.pictures[:, 0, len(CASUAL) // 2].float().cpu().numpy()
        values = whitening.fit_axes(map(taps, one_each))
        statistics = shots.measure_each(
            lambda pixels: covariance.statistics(taps(pixels), values), robust.SIDE
        )
    values |= whitening.fit_head(statistics.flatten(1, 2).cpu().numpy(), seed)
    fit_files.save(values, "covariance", out)


def describe_unseen(folders: Sequence[Path], fit: Path, count: int, seed: int) -> Values:
    """materials×2×shots×size vectors by each descriptor of a fit, and the materials' `patterns`."""
    parts = {part: fit_files.load(part, fit) for part in (*robust.PARTS, "poses", "classic", "colour")}
    taps = _serving_network(fit)
    with _seeded(seed + 2) as stage:
        shots = _photograph(folders, count // _UNSEEN_SHARE, stage)
        measured = _arrays(
            {
                "robust": shots.measure_each(lambda each: robust.pattern(taps(each), parts), robust.SIDE),
                "classic": heads.classic_statistics(shots),
                "colour": shots.measure(partial(colour.statistics, xp=torch), colour.SIDE),
                "shade": shots.measure_each(_shade, colour.SIDE),
            }
        )
    flat = {name: array.reshape(-1, *array.shape[3:]) for name, array in measured.items()}
    hues = colour.head(flat["colour"], parts["colour"])
    flat["shade"][:, shade.MONOCHROME] = flat["colour"][:, 0]
    new_robust, classic_row, old_robust = fitted.CALIBRATED
    vectors = {
        new_robust: [robust.whitened(flat["robust"], parts["poses"]), hues, flat["shade"]],
        classic_row: [classic.head(flat["classic"], parts["classic"]), hues],
        old_robust: [flat["robust"], hues],
    }
    return {"patterns": shots.patterns.cpu().numpy()} | {
        row.calibration: np.hstack(pieces).reshape(*shots.pictures.shape[:3], -1).astype(np.float16)
        for row, pieces in vectors.items()
    }


def _shade(planes: Floats) -> Floats:
    return shade.values(planes.transpose(1, 2, 0).astype(np.uint8), monochrome=0)
