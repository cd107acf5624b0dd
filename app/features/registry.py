"""Every descriptor, by name."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from ..arrays import Floats, Pixels
from ..errors import InvalidRequestError, ModelUnavailableError
from . import fitted, plugins, siglip, thesis
from .descriptor import Descriptor
from .picture import WORKING_AREA, Picture

BUILT_IN = {row.name: row for row in (*fitted.DESCRIPTORS, *thesis.DESCRIPTORS, siglip.DESCRIPTOR)}


@cache
def all_descriptors() -> dict[str, Descriptor]:
    """The built-in descriptors, then those that installed packages register."""
    return BUILT_IN | {row.name: row for row in plugins.registered(taken=BUILT_IN)}


def always_at_hand() -> dict[str, Descriptor]:
    """All but the optional ones, which need a large download."""
    return {name: row for name, row in all_descriptors().items() if not row.download}


def lookup(name: str) -> Descriptor:
    """The descriptor with this name."""
    if name not in all_descriptors():
        raise InvalidRequestError(
            f"There is no descriptor {name!r}. Use one of: {', '.join(all_descriptors())}."
        )
    return all_descriptors()[name]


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
    """The reason, if this process lacks a descriptor or cannot get its weights."""
    if name not in all_descriptors():
        return f"{name} is not installed here. Install the package that provides it, or upgrade texturefind."
    try:
        warm_up([name])
    except ModelUnavailableError as error:
        return str(error)
    return None
