"""`robust` and `classic`: descriptors fitted on simulated shots, to find a material in a casual photo."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from PIL import Image

from ...arrays import Floats, Pixels
from ...models.fit_files import fingerprint, in_use
from ..descriptor import Descriptor
from ..picture import Picture
from ..priors import prior
from . import classic, colour, local_shape, network, robust, shade
from .batches import centre_square


def _colour_samples(picture: Picture) -> Pixels:
    """About 48² pixels, spread evenly over all that the picture shows, as a single row."""
    height, width = picture.pixels.shape[:2]
    shown = np.ones((1, 1), np.bool_) if picture.shown is None else picture.shown
    size = robust.grid_for(width, height, colour.SIDE**2 / shown.mean())[::-1]
    inside = np.asarray(Image.fromarray(shown).resize(size, Image.Resampling.NEAREST))
    reduced = np.asarray(Image.fromarray(picture.pixels).resize(size, Image.Resampling.BICUBIC))
    return np.asarray(reduced[inside][None])


def _robust_parts(picture: Picture) -> tuple[Floats, Floats, Floats]:
    """The pattern before whitening, the colour and the shade."""
    pattern = robust.pattern(picture.shared(network.look).taps, {part: in_use(part) for part in robust.PARTS})
    samples = _colour_samples(picture)
    features = colour.statistics(samples.transpose(2, 0, 1)[None].astype(np.float32), np)
    return pattern, colour.head(features, in_use("colour"))[0], shade.values(samples, features[0, 0])


def _robust(picture: Picture) -> Floats:
    pattern, *rest = picture.shared(_robust_parts)
    return np.concatenate([robust.whitened(pattern, in_use("poses")), *rest])


def _classic(picture: Picture) -> Floats:
    features = local_shape.statistics(centre_square(picture, local_shape.SIDE)[0])
    colours = colour.statistics(centre_square(picture, colour.SIDE), np)
    pattern = classic.head(features[None], in_use("classic"))
    return np.concatenate([pattern[0], colour.head(colours, in_use("colour"))[0]])


_TOLERATES = ("rotation", "distance", "viewpoint", "light direction", "light colour", "brightness")

_NETWORK_PARTS = ("adapters", *robust.PARTS, "colour")
_ROBUST_2 = Descriptor(
    name="robust",
    version=2,
    calibration="robust.2",
    prior=partial(prior, "robust"),
    fingerprint=cache(partial(fingerprint, *_NETWORK_PARTS)),
    size=robust.SIZE + colour.SIZE,
    extract=lambda picture: np.concatenate(picture.shared(_robust_parts)[:2]),
    metric="cosine",
    summary="DINOv2-small, adapted to materials. The most accurate on casual photos.",
    invariant_to=_TOLERATES,
    colour_size=colour.SIZE,
    colour=0.5,
    stepped=True,
    uses_network=True,
)

DESCRIPTORS = (
    replace(
        _ROBUST_2,
        version=3,
        calibration="robust.3",
        fingerprint=cache(partial(fingerprint, *_NETWORK_PARTS, "poses", "surfaces")),
        size=robust.WHITENED_SIZE + colour.SIZE + shade.SIZE,
        extract=_robust,
        shade_size=shade.SIZE,
        stored_vectors=2,
        previous=_ROBUST_2,
    ),
    Descriptor(
        name="classic",
        version=1,
        calibration="classic.1",
        prior=partial(prior, "classic"),
        fingerprint=cache(partial(fingerprint, "classic", "colour")),
        size=classic.SIZE + colour.SIZE,
        extract=_classic,
        metric="cosine",
        summary="Rotation-free statistics at seven scales, with a small fitted head. Needs no download.",
        invariant_to=_TOLERATES,
        colour_size=colour.SIZE,
        colour=0.5,
    ),
)

CALIBRATED = (*DESCRIPTORS, _ROBUST_2)
"""The descriptors that have a calibrated confidence."""
