"""Array types, and the one way that this project compiles a loop."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from .kernel_cache import KernelCache

Pixels = NDArray[np.uint8]
"""H×W×3, sRGB, upright."""
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def kernel(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Compile a loop that releases the GIL, and keep the machine code on disk.

    Sums may be reordered so that they vectorise; NaN and infinity keep their meaning. There is no
    `parallel=True`: Numba's thread pool aborts the process when several threads enter it.
    """
    return _compiled(function, inline=False)


def inlined(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """A `kernel` that is copied into its callers, which spares them counting references to its arrays."""
    return _compiled(function, inline=True)


def _compiled(function: Callable[_Parameters, _Result], *, inline: bool) -> Callable[_Parameters, _Result]:
    fast = ("reassoc", "contract", "nsz", "arcp")
    compiled = numba.njit(function, nogil=True, fastmath=set(fast), error_model="numpy", forceinline=inline)
    compiled._cache = KernelCache(function, (fast, inline))
    return cast("Callable[_Parameters, _Result]", compiled)


Array: TypeAlias = Any
"""A NumPy array or a PyTorch tensor."""
Library: TypeAlias = Any
"""The module `numpy` or `torch`."""
Values: TypeAlias = dict[str, Array]
"""Fitted arrays, by name."""
