"""Refit `robust` and `classic`: on half of the maps to calibrate on the other half, then on all."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from app.errors import InvalidRequestError
from app.features import fitted
from app.features.fitted import fit_files
from app.features.fitted.batches import Values
from app.fitting.calibration import calibrate

MAPS = ("color", "normal", "roughness")


def material_folders(maps: Path) -> list[Path]:
    """The subfolders of `maps` in order of name, each checked to hold its three maps."""
    folders = sorted(
        path for path in maps.iterdir() if path.is_dir() and not path.name.startswith((".", "__"))
    )
    layout = "Give each material a subfolder with tiling color, normal (OpenGL) and roughness pictures."
    if len(folders) < 2:
        raise InvalidRequestError(f"{maps} holds fewer than 2 materials. {layout}")
    for folder in folders:
        if missing := [name for name in MAPS if not any(folder.glob(f"{name}.*"))]:
            raise InvalidRequestError(f"{folder} has no {' or '.join(missing)} map. {layout}")
    return folders


def refit(maps: Path, out: Path, count: int, steps: int, seed: int) -> None:
    """Write the fit on all materials to `out`, and the fit on every other one to `out/half`.

    A fit that an earlier run finished in `out` is kept, so an interrupted run can be taken up again.
    """
    folders, half = material_folders(maps), out / "half"

    def train(seen: Sequence[Path], unseen: Sequence[Path], folder: Path) -> Values:
        if not find_spec("torch"):
            raise InvalidRequestError('Fitting needs PyTorch. Install it with: pip install ".[fit]"')
        from app.fitting import training

        return training.train(seen, unseen, folder, count, steps, seed)

    if not (record := half / "unseen.npz").exists():
        np.savez(record, **train(folders[::2], folders[1::2], half))
    if not fit_files.path_of("classic", out).exists():  # the last part to be written
        train(folders, (), out)
    with np.load(record) as unseen:
        tables = {
            row.name: calibrate(unseen[row.name].astype(np.float32), unseen["patterns"])
            for row in fitted.DESCRIPTORS
        }
    for folder in (half, out):
        fit_files.save(tables, "calibration", folder)
