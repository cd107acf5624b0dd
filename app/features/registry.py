"""Every descriptor, by name."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from app.arrays import Floats, Pixels
from app.errors import InvalidRequestError, ModelUnavailableError
from app.features import fitted, thesis
from app.features.descriptor import Descriptor
from app.features.picture import WORKING_AREA, Picture

DESCRIPTORS: dict[str, Descriptor] = {row.name: row for row in (*fitted.DESCRIPTORS, *thesis.DESCRIPTORS)}


def lookup(name: str) -> Descriptor:
    """The registry's row for `name`."""
    if name not in DESCRIPTORS:
        raise InvalidRequestError(f"There is no descriptor {name!r}. Use one of: {', '.join(DESCRIPTORS)}.")
    return DESCRIPTORS[name]


def describe_many(pixels: Pixels, names: Iterable[str], area: int | None = WORKING_AREA) -> dict[str, Floats]:
    """Several descriptors of an H×W×3 `uint8` array, sharing their work. `area=None` keeps its size."""
    picture = Picture(pixels, area)
    return {row.name: row.describe(picture) for row in map(lookup, names)}


def describe(pixels: Pixels, name: str) -> Floats:
    """One descriptor of an H×W×3 `uint8` array, as finite `float32` values."""
    return describe_many(pixels, [name])[name]


def warm_up(names: Iterable[str]) -> None:
    """Compile the kernels and load the weights that these descriptors need."""
    describe_many(np.random.default_rng(0).integers(0, 256, (64, 64, 3), dtype=np.uint8), names)


@cache
def why_unavailable(name: str) -> str | None:
    """The reason, if this process cannot get a descriptor's weights."""
    try:
        warm_up([name])
    except ModelUnavailableError as error:
        return str(error)
    return None
