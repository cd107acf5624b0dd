"""The stages of a fit that prepare it for shops' pictures. Needs PyTorch."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from ..arrays import Floats
from ..features.fitted import network, robust
from ..features.picture import Picture
from ..imaging.decode import decode
from ..models import adapted, fit_files, graph
from . import poses, surface_head
from .scenes.mixture import random_swatch
from .scenes.swatches import photograph_swatches

_SWATCHES, _SCENES, _POSED = 0.22, 1.24, 0.073
"""For each material that the network is fitted on."""
_HEAD_STEPS = 12
"""For each of the network's."""


def fit_for_shops(folders: Sequence[Path], out: Path, count: int, steps: int, seed: int) -> None:
    """Save `poses` and, last, `surfaces`, for the network and the heads that are in `out`."""
    session = adapted.open_session(graph.build(adapted.layers(out)))
    parts = {part: fit_files.load(part, out) for part in robust.PARTS}
    swatches = photograph_swatches(folders, round(_SWATCHES * count) + 1, seed)
    colour_maps = [decode(min(folder.glob("color.*")).read_bytes(), 640 * 640).pixels for folder in folders]

    def look(picture: Picture) -> network.Look:
        return network.look(picture, session)

    def posed(number: int) -> list[Floats]:
        rng = np.random.default_rng([seed, number])
        swatch = random_swatch(colour_maps if number % 2 else swatches, rng)
        return [robust.pattern(look(pose).taps, parts) for pose in poses.random_poses(swatch, rng)]

    def staged(number: int) -> surface_head.Example:
        return surface_head.make_example(swatches, np.random.default_rng([seed, number]), look)

    with Progress() as progress:
        with ThreadPoolExecutor(os.cpu_count()) as pool, threadpool_limits(1, "blas"):
            materials, scenes = (range(round(share * count) + 1) for share in (_POSED, _SCENES))
            patterns = list(progress.track(pool.map(posed, materials), len(materials), description="Posing"))
            examples = list(
                progress.track(pool.map(staged, scenes), len(scenes), description="Staging scenes")
            )
        fit_files.save(poses.fit_whitening(np.array(patterns)), "poses", out)
        task = progress.add_task("Fitting the surface head", total=_HEAD_STEPS * steps)
        values = surface_head.fit_head(
            examples, _HEAD_STEPS * steps, lambda done: progress.advance(task, done)
        )
    fit_files.save(values, "surfaces", out)
