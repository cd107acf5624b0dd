"""The files that `texturefind fit` writes, one for each fitted part."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from safetensors.numpy import save as serialise

from app.features.fitted.batches import Values
from app.features.fitted.weights import ModelSettings


def path_of(part: str, folder: Path | None = None) -> Path:
    """Where a part is kept; by default, in the fit that is in use."""
    return (folder or ModelSettings().fit_dir) / f"{part}.safetensors"


def save(values: Values, part: str, folder: Path) -> None:
    """Store NumPy arrays in half precision."""
    folder.mkdir(parents=True, exist_ok=True)
    halves = {name: np.ascontiguousarray(array, np.float16) for name, array in values.items()}
    path_of(part, folder).write_bytes(serialise(halves))


def load(part: str, folder: Path | None = None) -> Values:
    """A part's arrays in single precision."""
    return {name: array.astype(np.float32) for name, array in load_file(path_of(part, folder)).items()}


@cache
def in_use(part: str) -> Values:
    """A part of the fit that is in use, read once."""
    return load(part)
