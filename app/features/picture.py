"""One picture on its way through several descriptors."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, TypeVarTuple, cast

import numpy as np

from ..arrays import Mask, Pixels
from ..errors import InvalidRequestError, UnusablePictureError
from ..imaging.decode import Encoded, decode
from ..imaging.region import Region
from .reduction import to_working_size

WORKING_AREA = 256 * 256
"""Larger pictures are reduced to this many pixels, so every copy of a photo is described alike."""
SMALLEST_SIDE = 48

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


class Picture:
    """Checked pixels at working size, and the intermediate results that descriptors share.

    A picture of an irregular surface has `shown`: a value for each 14×14 patch, set where the patch is part
    of the surface. Only a descriptor that `uses_network` heeds it. Such a picture is taken at its own size.
    """

    def __init__(self, pixels: Pixels, area: int | None = WORKING_AREA, shown: Mask | None = None) -> None:
        if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3:
            raise InvalidRequestError(f"Pixels must be H×W×3 uint8, not {pixels.shape} {pixels.dtype}.")
        # One memory layout, so that each kernel is compiled once.
        self.pixels: Pixels = np.require(
            to_working_size(pixels, area) if area and shown is None else pixels, requirements=["C", "W"]
        )
        self.shown = shown
        self._shared: dict[Hashable, Any] = {}
        height, width = self.pixels.shape[:2]
        if shown is None and min(height, width) < SMALLEST_SIDE:
            raise UnusablePictureError(
                f"The picture is too small or narrow to describe: {width}×{height} px at working size. "
                f"Use a picture or region of at least {SMALLEST_SIDE} px a side, less than 28 times as "
                "long as it is wide."
            )

    def shared(self, step: Callable[["Picture", *_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """`step(self, *arguments)`, worked out once for this picture."""
        key = (step, arguments)
        if key not in self._shared:
            self._shared[key] = step(self, *arguments)
        return cast("_Result", self._shared[key])


def read_whole(data: Encoded, region: Region | None = None) -> Pixels:
    """A picture or a region as it is, at the descriptors' working size."""
    return decode(data, WORKING_AREA, region, trim=True).pixels
