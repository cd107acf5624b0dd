"""`robust` and `classic`: descriptors fitted on simulated shots, to find a material in a casual photo."""

import numpy as np

from app.arrays import Floats
from app.features.descriptor import Descriptor
from app.features.fitted import classic, colour, local_shape, network, robust
from app.features.fitted.batches import centre_square
from app.features.fitted.fit_files import in_use
from app.features.picture import Picture


def _colour(picture: Picture) -> Floats:
    features = colour.statistics(centre_square(picture, colour.SIDE), np)
    return np.asarray(colour.head(features, in_use("colour"))[0])


def _robust(picture: Picture) -> Floats:
    tokens = network.tokens(robust.patches(centre_square(picture, robust.SIDE)))
    pattern = robust.pattern(tokens, {part: in_use(part) for part in robust.PARTS})
    return np.concatenate([pattern, picture.shared(_colour)])


def _classic(picture: Picture) -> Floats:
    features = local_shape.statistics(centre_square(picture, local_shape.SIDE)[0])
    pattern = classic.head(features[None], in_use("classic"))
    return np.concatenate([pattern[0], picture.shared(_colour)])


_TOLERATES = ("rotation", "distance", "viewpoint", "light direction", "light colour", "brightness")

DESCRIPTORS = (
    Descriptor(
        name="robust",
        version=2,
        size=robust.SIZE + colour.SIZE,
        extract=_robust,
        metric="cosine",
        summary="DINOv2-small, adapted to materials. The most accurate on casual photos.",
        invariant_to=_TOLERATES,
        colour_size=colour.SIZE,
        colour=0.5,
        stepped=True,
    ),
    Descriptor(
        name="classic",
        version=1,
        size=classic.SIZE + colour.SIZE,
        extract=_classic,
        metric="cosine",
        summary="Rotation-free statistics at seven scales, with a small fitted head. Needs no download.",
        invariant_to=_TOLERATES,
        colour_size=colour.SIZE,
        colour=0.5,
    ),
)
