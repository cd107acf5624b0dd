"""`siglip`: an optional descriptor, for search by words and as a second opinion on photos."""

from functools import partial

import numpy as np
from PIL import Image

from ..arrays import Floats
from ..models import siglip
from .descriptor import Descriptor
from .picture import Picture
from .priors import prior


def _extract(picture: Picture) -> Floats:
    square = Image.fromarray(picture.pixels).resize((siglip.SIDE, siglip.SIDE), Image.Resampling.BICUBIC)
    return siglip.of_picture(np.asarray(square))


DESCRIPTOR = Descriptor(
    name="siglip",
    version=1,
    size=siglip.WIDTH,
    extract=_extract,
    metric="cosine",
    summary="SigLIP-base. Finds materials by their look from words, and sharpens search by photo.",
    invariant_to=(),
    stepped=True,
    prior=partial(prior, "siglip"),
    download=siglip.IMAGE_TOWER,
    encode_text=siglip.of_text,
    opinion_weight=1.5,
)
