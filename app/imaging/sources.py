"""The forms in which a caller of the library may give pictures."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..errors import InvalidRequestError
from .decode import Encoded
from .depth import from_array
from .folders import pictures_in

Source: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]
"""One picture: a path, a file's content, a PIL image or an array."""
Sources: TypeAlias = Source | Iterable[Source]
"""One picture, or a batch: an iterable of pictures, a folder, or an array with a first axis of pictures."""
_MAX_CHANNELS = 4


def as_batch(sources: Sources) -> tuple[list[Source], bool]:
    """The pictures, and whether they were given as a batch."""
    if isinstance(sources, str | os.PathLike) and Path(sources).is_dir():
        return list(pictures_in(Path(sources))), True
    if isinstance(sources, str | os.PathLike | bytes | Image.Image):
        return [sources], False
    if not isinstance(sources, np.ndarray):
        return (list(sources), True) if isinstance(sources, Iterable) else ([sources], False)
    is_grey_stack = sources.ndim == 3 and sources.shape[2] > _MAX_CHANNELS
    if is_grey_stack and len(sources) in (3, 4):
        raise InvalidRequestError(
            f"An array of {sources.shape} could be one picture or several grey ones. "
            "Move the channels to the last axis, or pass list(array)."
        )
    return (list(sources), True) if is_grey_stack or sources.ndim == 4 else ([sources], False)


def encoded(source: Source) -> Encoded:
    """A picture in a form that `decode` takes."""
    if isinstance(source, str | os.PathLike):
        return Path(source).read_bytes()
    if isinstance(source, np.ndarray):
        return from_array(source)
    if isinstance(source, bytes | Image.Image):
        return source
    raise InvalidRequestError(
        f"A picture is a path, bytes, a PIL image or an array, not {type(source).__name__}."
    )
