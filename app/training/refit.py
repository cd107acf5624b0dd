"""Refit `robust` and `classic`: on half of the maps to calibrate on the other half, then on all."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ..errors import InvalidRequestError
from ..features import fitted
from ..models import fit_files
from .calibration import calibrate, calibrate_colourways

MAPS = ("color", "normal", "roughness")
_RECORD = "unseen-3.npz"
"""The half fit's vectors of materials that it never saw. The number is `robust`'s version."""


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

    A stage that an earlier run finished in `out` is kept, so an interrupted run can be taken up again.
    """
    folders, half = material_folders(maps), out / "half"
    if not find_spec("torch"):
        raise InvalidRequestError('Fitting needs PyTorch. Install it with: pip install ".[fit]"')
    from . import descriptors
    from .stages import fit_for_shops

    for seen, folder in ((folders[::2], half), (folders, out)):
        if not fit_files.path_of("classic", folder).exists():
            descriptors.learn(seen, folder, count, steps, seed)
        if not fit_files.path_of("covariance", folder).exists():
            fit_files.path_of("surfaces", folder).unlink(missing_ok=True)
            descriptors.whiten(seen, folder, count, seed)
        if not fit_files.path_of("surfaces", folder).exists():
            (folder / _RECORD).unlink(missing_ok=True)
            fit_for_shops(seen, folder, count, steps, seed)
    if not (record := half / _RECORD).exists():
        np.savez(record, **descriptors.describe_unseen(folders[1::2], half, count, seed))
    with np.load(record) as unseen:
        vectors = {row: unseen[row.calibration].astype(np.float32) for row in fitted.CALIBRATED}
        tables = {
            row.calibration: calibrate(row, ways[:, 0], unseen["patterns"]) for row, ways in vectors.items()
        }
    tables["colourways"] = calibrate_colourways(*vectors.popitem())  # All have the same colour values.
    for folder in (half, out):
        fit_files.save(tables, "confidence", folder)
