"""One whole fit, from maps to files, on a graphics card if there is one."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from rich.progress import Progress
from torch import Tensor

from app.features.fitted import classic, colour, fit_files, robust
from app.features.fitted.batches import Values
from app.fitting import adapters, heads, materials
from app.fitting.shots import Shots, simulate

_CLASSIC_STEPS = 5
"""For each of the network's, which cost far more."""
_UNSEEN_SHARE = 4
"""One material is simulated for calibration for this many that are fitted on."""


def _vectors(shots: Shots, parts: dict[str, Values], stock: Values) -> dict[str, Tensor]:
    """materials×shots×size for each descriptor, in the first colourway only."""
    shots = Shots(shots.pictures[:, :1], shots.patterns)
    layers = robust.adapted(stock, parts["adapters"])
    hues = shots.measure(
        lambda batch: colour.head(colour.statistics(batch, torch), parts["colour"]), colour.SIDE
    )
    statistics = heads.classic_statistics(shots)
    patterns = {
        "robust": shots.measure(
            lambda batch: robust.head(adapters.pooled(batch, layers), parts["robust"]), robust.SIDE
        ),
        "classic": classic.head(statistics.flatten(0, 2), parts["classic"]).unflatten(
            0, statistics.shape[:3]
        ),
    }
    return {name: torch.cat([pattern, hues], -1)[:, 0].half() for name, pattern in patterns.items()}


def _arrays(tensors: Values) -> Values:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}


def train(
    seen: Sequence[Path], unseen: Sequence[Path], out: Path, count: int, steps: int, seed: int
) -> Values:
    """Fit every part on `count` materials made from the `seen` folders of maps, and save them in `out`.

    Returns both descriptors' vectors of materials made from the `unseen` folders, with their `patterns`.
    """
    random.seed(seed)
    torch.manual_seed(seed)
    torch.set_float32_matmul_precision("high")
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"), Progress() as progress:

        def stage(name: str, total: int) -> Callable[[int], None]:
            return partial(progress.advance, progress.add_task(name, total=total))

        def photograph(folders: Sequence[Path], total: int) -> Shots:
            maps = torch.stack([materials.load(folder) for folder in folders])
            return simulate(maps, total, stage(f"Photographing from {len(folders)} sets of maps", total))

        stock = adapters.stock_layers()
        shots = photograph(seen, count)
        parts = adapters.fit_robust(shots, stock, steps, stage("Fitting robust", steps))
        advance = stage("Fitting classic", _CLASSIC_STEPS * steps)
        parts["classic"] = heads.fit_classic(
            shots, heads.classic_statistics(shots), _CLASSIC_STEPS * steps, advance
        )
        for part, values in parts.items():
            fit_files.save(_arrays(values), part, out)
        if not unseen:
            return {}
        shots = photograph(unseen, max(1, count // _UNSEEN_SHARE))
        return _arrays(_vectors(shots, parts, stock) | {"patterns": shots.patterns})
