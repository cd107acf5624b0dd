"""What the rest of the service knows about a descriptor."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from app.arrays import Floats
from app.features.picture import Picture

COMMON_METRICS = ("l1", "l0.2", "fc3")
STEP = 2.0**-14


@dataclass(frozen=True, kw_only=True)
class Descriptor:
    """One row of the registry."""

    name: str
    version: int
    """Raise it whenever `extract` changes its results; stored vectors are then made again."""
    size: int
    extract: Callable[[Picture], Floats]
    metric: str
    """The default dissimilarity."""
    summary: str
    invariant_to: tuple[str, ...]
    colour_size: int = 0
    """How many values at the end of the vector are colour, which a search can weigh."""
    colour: float | None = None
    """The default weight of those values, from 0 to 1."""
    stepped: bool = False
    """Whether its values, all within ±1, are rounded to whole `STEP`s, which halves an index's memory."""

    @property
    def metrics(self) -> tuple[str, ...]:
        """The dissimilarities that it takes, its default first."""
        return tuple(dict.fromkeys((self.metric, *COMMON_METRICS)))

    def rounded(self, vectors: Floats) -> Floats:
        """Vectors with the precision of this descriptor."""
        return (vectors / STEP).round().astype(np.int16) * np.float32(STEP) if self.stepped else vectors
