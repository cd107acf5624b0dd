"""Descriptors that users write themselves."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Pixels
from ..errors import InvalidRequestError, UnusablePictureError
from .descriptor import Descriptor
from .picture import Picture

Function: TypeAlias = Callable[[Pixels], ArrayLike]
"""Takes H×W×3 `uint8` sRGB pixels, and gives the same number of values for every picture."""


def descriptor(
    function: Function, *, name: str | None = None, metric: str = "l1", version: int = 1
) -> Descriptor:
    """Make a descriptor from a function, to give it a name, a default metric or a version.

    Args:
        function: Takes an H×W×3 `uint8` sRGB array of at most 65,536 pixels, and returns the same number of
            values for every picture. It is called from several threads at once.
        name: Its name in reports. Default: the function's.
        metric: Its default metric: `l1`, `l0.2`, `fc3`, `l1_scaled`, `l2_scaled`, `cosine`, or `kl` for
            histograms. It offers the first three as well.
        version: Raise it when the function's results change, so that a service makes its vectors again.

    Example:
        >>> descriptor(lambda pixels: pixels.mean((0, 1)), name="mean_colour", metric="l2_scaled").size
        3
    """
    name = name or str(getattr(function, "__name__", "own")).strip("<>")
    size = len(_values(function, name, np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)))

    def extract(picture: Picture) -> Floats:
        values = _values(function, name, picture.pixels.copy())  # Other descriptors share these pixels.
        if len(values) != size:
            raise InvalidRequestError(
                f"{name} gave {len(values)} values for one picture and {size} for another. "
                "It must always give the same number."
            )
        if not np.isfinite(values).all():
            raise UnusablePictureError(f"{name} gave NaN or infinity for this picture.")
        return values

    summary = (function.__doc__ or "").strip().partition("\n")[0]
    return Descriptor(
        name=name,
        version=version,
        size=size,
        extract=extract,
        metric=metric,
        summary=summary,
        invariant_to=(),
    )


def _values(function: Function, name: str, pixels: Pixels) -> Floats:
    values = np.asarray(function(pixels))
    if values.dtype.kind not in "biuf" or not values.size:
        raise InvalidRequestError(f"{name} must return one or more real numbers, such as a NumPy array.")
    return values.astype(np.float32).ravel()


def as_descriptor(own: Descriptor | Function, name: str | None = None) -> Descriptor:
    """A descriptor as it is, or one made from a function."""
    if not isinstance(own, Descriptor) and not callable(own):
        raise InvalidRequestError(f"{name or own!r} is neither a function nor a descriptor.")
    return own if isinstance(own, Descriptor) else descriptor(own, name=name)


def imported(module: str, attribute: str) -> Descriptor:
    """The descriptor or function `module:attribute`. The module may be in the current folder."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise InvalidRequestError(f"Cannot load {module}:{attribute} ({error}).") from error
    return as_descriptor(found, attribute)
