"""What the rest of the service knows about a descriptor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..models.optional import Download
from .picture import Picture

MAX_VALUE = 2**14
"""The values of a stored vector must be within ± this, for its collection's statistics to be exact."""
STEP = 2.0**-14
"""The values of a `stepped` descriptor are whole multiples of this, so they fit in 16 bits."""


class Parts(NamedTuple):
    """Views of the three parts of some vectors. A descriptor may leave the last two empty."""

    pattern: Floats
    colour: Floats
    shade: Floats


@dataclass(frozen=True, kw_only=True)
class Descriptor:
    """A way to turn a picture into a vector, with what a search needs to know about that vector.

    `texturefind.descriptor` makes one from a plain function.
    """

    name: str
    version: int
    """Raise it whenever `extract` changes its results; stored vectors are then made again."""
    fingerprint: Callable[[], str] = str
    """A digest of the fitted values that `extract` uses, if any. It counts as part of the version."""
    size: int
    extract: Callable[[Picture], Floats]
    metric: str
    """The default dissimilarity."""
    summary: str
    invariant_to: tuple[str, ...]
    colour_size: int = 0
    """How many values after the pattern are colour, which a search can weigh."""
    shade_size: int = 0
    """How many values after those are the mean colour as it was seen, which tells near shades apart."""
    colour: float | None = None
    """The default weight of colour and shade, from 0 to 1. None if a search cannot weigh them."""
    stepped: bool = False
    """Whether its values, all within ±1, are rounded to whole `STEP`s, which halves an index's memory."""
    calibration: str = ""
    """The name of its coefficients among the fitted `confidence` values. If empty, it gives no confidence."""
    prior: Callable[[], Floats] | None = None
    """Gives 2×size: each value's typical mean and deviation, for collections too small to have their own."""
    uses_network: bool = False
    """Whether it runs the network, and so can describe a surface of any shape."""
    stored_vectors: int = 1
    """How many vectors a stored image has. A search counts the nearest."""
    download: Download[Any] | None = None
    """Its network, if that is fetched only when a collection asks for it."""
    encode_text: Callable[[str], Floats] | None = None
    """Gives words a vector that lies near those of the pictures that they describe."""
    opinion_weight: float = 0
    """If not 0, it gives a second opinion on a search by photo, and its distance counts this much."""
    previous: "Descriptor | None" = None
    """The version before. Its stored vectors answer searches until this version's have been made."""

    @property
    def stored_size(self) -> int:
        """How many values a stored image has: its vectors, end to end."""
        return self.stored_vectors * self.size

    def rounded(self, vectors: Floats) -> Floats:
        """Vectors with the precision of this descriptor."""
        return (vectors / STEP).round().astype(np.int16) * np.float32(STEP) if self.stepped else vectors

    def describe(self, picture: Picture) -> Floats:
        """A picture's vector, as finite `float32` values."""
        return self.rounded(self.extract(picture))

    def split(self, vectors: Floats) -> Parts:
        """Cut vectors along their last axis."""
        shade = self.size - self.shade_size
        colour = shade - self.colour_size
        return Parts(vectors[..., :colour], vectors[..., colour:shade], vectors[..., shade:])

    def blend(self, vectors: Sequence[Floats]) -> Floats:
        """One vector for several views of a surface: their mean pattern, with the first one's colour."""
        blended = vectors[0].copy()
        pattern = self.split(np.sum(vectors, axis=0)).pattern
        self.split(blended).pattern[:] = pattern / np.linalg.norm(pattern)
        return self.rounded(blended)
