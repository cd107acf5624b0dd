"""Vectors as a table holds them: in 16 bits where that loses nothing, else as they are."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..features.descriptor import STEP, Descriptor

Packed = NDArray[np.float32 | np.int16]
"""Integers count steps of `STEP`."""
Packing = np.dtype[np.float32 | np.int16]


def packing_of(descriptor: Descriptor) -> Packing:
    """The smallest type that holds this descriptor's values exactly."""
    return np.dtype(np.int16) if descriptor.stepped else np.dtype(np.float32)


def pack(vectors: Floats, packing: Packing) -> Packed:
    """Vectors in that type."""
    return (vectors / STEP).astype(np.int16) if packing == np.int16 else vectors


def unpack(vectors: Packed) -> Floats:
    """The inverse of `pack`."""
    return np.asarray(vectors * np.float32(STEP) if vectors.dtype == np.int16 else vectors, np.float32)
