"""What a detector gives."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats

Layer = Floats | NDArray[np.uint8]
"""An H×W map: strengths from 0 to 1, or labels."""

Layers = Iterator[tuple[str, Layer]]
"""Named maps. The boundaries come first, so a caller who stops there does not pay for the rest."""
