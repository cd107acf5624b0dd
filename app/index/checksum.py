"""One number that tells whether a cache holds exactly the database's vectors."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Integers, kernel
from .dissimilarity import read_only
from .interface import Rows

MODULUS = 2**63
"""The checksum of several batches is the sum of theirs, modulo this, in any order."""
_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@kernel
def _sum_of_hashes(images: Integers, materials: Integers, words: NDArray[np.uint32]) -> np.uint64:
    factors = np.empty(words.shape[1], np.uint64)
    factor = _ODD
    for column in range(len(factors)):
        factor = (factor ^ (factor >> _HALF)) * _ODD
        factors[column] = factor | np.uint64(1)
    total = np.uint64(0)
    for row in range(len(words)):
        mixed = np.uint64(0)
        for column in range(len(factors)):
            mixed += np.uint64(words[row, column]) * factors[column]
        for key in (images[row], materials[row], images[row]):
            mixed = (mixed ^ (mixed >> _HALF) ^ np.uint64(key)) * _ODD
        total += mixed ^ (mixed >> _HALF)
    return total


def checksum(rows: Rows) -> int:
    """The sum of a hash of each vector with its image and material. It finds accidents, not forgeries."""
    images, materials = np.array([rows.images, rows.materials], np.int64)
    return int(_sum_of_hashes(images, materials, read_only(rows.vectors).view(np.uint32))) % MODULUS
