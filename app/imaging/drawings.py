"""Read a folder laid out like the Berkeley Segmentation Data Set."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.io import loadmat

from ..arrays import Mask, Pixels
from ..errors import InvalidRequestError, TexturefindError
from ..imaging.decode import decode
from ..imaging.folders import pictures_in

_TRUTH_FOLDERS = ("truth", "groundTruth")
_LAYOUT = "images/NAME.jpg, and truth/NAME.mat, truth/NAME.png or truth/NAME/*.png"


class Drawn(NamedTuple):
    """A picture's file, and the files of people's drawings of its boundaries."""

    picture: Path
    truth: list[Path]

    def read(self) -> tuple[Pixels, list[Mask]]:
        """The H×W×3 picture, and an H×W mask for each drawing."""
        pixels = read_picture(self.picture)
        drawings = [drawing for path in self.truth for drawing in _drawings(path)]
        if not drawings or any(each.shape != pixels.shape[:2] for each in drawings):
            raise InvalidRequestError(
                f"{self.truth[0]} must hold drawings of {pixels.shape[1]}×{pixels.shape[0]} px, "
                f"the size of {self.picture.name}."
            )
        return pixels, drawings


def drawn_pictures(folder: Path) -> list[Drawn]:
    """Pair each picture with its drawings. `folder` holds `images`, or is a split such as `images/val`."""
    root, split = (folder.parent.parent, folder.name) if folder.parent.name == "images" else (folder, "")
    images = root / "images" / split
    truth = next((root / name / split for name in _TRUTH_FOLDERS if (root / name / split).is_dir()), None)
    pictures = pictures_in(images) if images.is_dir() else []
    if truth is None or not pictures:
        raise InvalidRequestError(f"{folder} is not laid out like BSDS. It needs {_LAYOUT}.")
    found = []
    for picture in pictures:
        same = truth / picture.relative_to(images)
        files = [path for path in (same.with_suffix(".mat"), same.with_suffix(".png")) if path.is_file()]
        people = same.with_suffix("")
        found.append(Drawn(picture, pictures_in(people) if people.is_dir() else files[:1]))
        if not found[-1].truth:
            raise InvalidRequestError(f"{picture} has no drawing in {truth}. The folder needs {_LAYOUT}.")
    return found


def read_picture(path: Path, area: int | None = None) -> Pixels:
    """Decode a file, and name it if that fails."""
    try:
        return decode(path.read_bytes(), area).pixels
    except TexturefindError as error:
        raise type(error)(f"{path}: {error}") from error


def _drawings(path: Path) -> list[Mask]:
    if path.suffix != ".mat":
        return [read_picture(path)[..., 1] > 127]
    try:
        return [np.asarray(each["Boundaries"][0, 0]) > 0 for each in loadmat(path)["groundTruth"][0]]
    except Exception as error:  # SciPy reports a damaged file with errors of many types.
        raise InvalidRequestError(
            f"{path} is not a BSDS ground-truth file: it needs groundTruth{{}}.Boundaries ({error})."
        ) from error
