"""Fit `pb`'s combiner on folders of pictures. Importing this needs PyTorch."""

from collections import defaultdict
from pathlib import Path

from rich.progress import track

from ...arrays import Pixels
from ...boundaries import WORKING_AREA
from ...errors import InvalidRequestError
from ...imaging.drawings import drawn_pictures, read_picture
from ...imaging.folders import pictures_in
from .examples import from_drawings
from .fitting import fit


def fit_on_folder(folder: Path, out: Path, materials: Path | None, steps: int, seed: int) -> None:
    """Fit on a BSDS-style folder, and on collages of a folder of material folders; write ONNX to `out`."""
    shots: dict[Path, list[Pixels]] = defaultdict(list)
    for path in pictures_in(materials) if materials else []:
        shots[path.parent].append(read_picture(path, WORKING_AREA))
    if materials and len(shots) < 2:
        raise InvalidRequestError(f"Collages need two materials or more. Give each a folder in {materials}.")
    examples = [from_drawings(*each.read()) for each in track(drawn_pictures(folder), "Reading")]
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(fit(examples, list(shots.values()), steps, seed, lambda work: track(work, "Fitting")))
