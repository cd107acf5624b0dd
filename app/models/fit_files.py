"""The files that `texturefind fit` writes, one for each fitted part."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load as deserialise
from safetensors.numpy import save as serialise

from ..arrays import Array, Values
from ..errors import ModelUnavailableError
from .published import ModelSettings


def path_of(part: str, folder: Path | None = None) -> Path:
    """Where a part is kept; by default, in the fit that is in use."""
    return (folder or ModelSettings().fit_dir) / f"{part}.safetensors"


def as_bytes(matrix: Array) -> NDArray[np.int8]:
    """A matrix whose scale does not matter, in 8 bits."""
    return np.asarray(np.rint(matrix * (127 / np.abs(matrix).max())), np.int8)


def save(values: Values, part: str, folder: Path) -> None:
    """Store NumPy arrays: bytes as they are, and all else in half precision."""
    folder.mkdir(parents=True, exist_ok=True)
    short = {
        name: np.ascontiguousarray(array, np.int8 if array.dtype == np.int8 else np.float16)
        for name, array in values.items()
    }
    path_of(part, folder).write_bytes(serialise(short))


def _read(part: str, folder: Path | None = None) -> bytes:
    if not (path := path_of(part, folder)).exists():
        raise ModelUnavailableError(
            f"The fit in {path.parent} has no {path.name}. Finish it with `texturefind fit`, "
            "or unset TEXTUREFIND_FIT_DIR."
        )
    return path.read_bytes()


def load(part: str, folder: Path | None = None) -> Values:
    """A part's arrays in single precision."""
    try:
        return {name: array.astype(np.float32) for name, array in deserialise(_read(part, folder)).items()}
    except SafetensorError as error:
        raise ModelUnavailableError(
            f"{path_of(part, folder)} is damaged. Install or fit it again."
        ) from error


def fingerprint(*parts: str) -> str:
    """A digest of these parts of the fit that is in use."""
    return hashlib.sha256(b"".join(map(_read, parts))).hexdigest()[:16]


@cache
def in_use(part: str) -> Values:
    """A part of the fit that is in use, read once."""
    return load(part)
