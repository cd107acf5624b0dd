"""Array types, and the one way that this project compiles a loop."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from app.kernel_cache import KernelCache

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
    fast = ("reassoc", "contract", "nsz", "arcp")
    compiled = numba.njit(function, nogil=True, fastmath=set(fast), error_model="numpy")
    compiled._cache = KernelCache(function, fast)
    return cast("Callable[_Parameters, _Result]", compiled)
