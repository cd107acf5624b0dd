"""The descriptors that P. Vácha's thesis compares. Variants are parameters of one implementation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..descriptor import Descriptor
from ..priors import prior
from . import gabor, lbp, markov, steerable

_BRIGHTNESS = ("brightness",)
_LIGHT = ("brightness", "light colour")
_PLANES = (("rgb", False, 3, "in colour"), ("grey", True, 1, "in grey"))


def _markov_rows() -> Iterator[Descriptor]:
    row = partial(Descriptor, version=1, metric="fc3")
    for suffix, principal, planes in (("_kl", True, "principal colour"), ("", False, "RGB")):
        yield row(
            name=f"car2d{suffix}",
            size=markov.SEPARATE_SIZE,
            extract=partial(markov.separate, principal=principal),
            summary=f"Causal autoregressive model of each {planes} plane.",
            invariant_to=_BRIGHTNESS if principal else _LIGHT,
        )
        yield row(
            name=f"car3d{suffix}",
            size=markov.JOINT_SIZE,
            extract=partial(markov.joint, principal=principal),
            summary=f"Causal autoregressive model of the {planes} planes together.",
            invariant_to=_BRIGHTNESS if principal else (*_LIGHT, "mixing of colours"),
        )
    yield row(
        name="gmrf_kl",
        size=markov.SEPARATE_SIZE,
        extract=partial(markov.separate, principal=True, symmetric=True),
        summary="Gaussian Markov random field model of each principal colour plane.",
        invariant_to=_BRIGHTNESS,
    )


def _gabor_rows() -> Iterator[Descriptor]:
    for suffix, normalise, ending in (("", False, "."), ("_norm", True, ", on normalised planes.")):
        for planes, grey, count, words in _PLANES:
            yield Descriptor(
                name=f"gabor_{planes}{suffix}",
                version=1,
                size=count * gabor.PLANE_SIZE,
                extract=partial(gabor.gabor, grey=grey, normalise=normalise),
                metric="l1_scaled",
                summary=f"Mean and deviation of 24 Gabor magnitudes {words}{ending}",
                invariant_to=(_BRIGHTNESS if grey else _LIGHT) if normalise else (),
            )
        yield Descriptor(
            name=f"opponent_gabor{suffix}",
            version=1,
            size=gabor.OPPONENT_SIZE,
            extract=partial(gabor.opponent_gabor, normalise=normalise),
            metric="l2_scaled",
            summary=f"Gabor energies, and their differences between colours{ending}",
            invariant_to=_LIGHT if normalise else (),
        )


def _lbp_rows() -> Iterator[Descriptor]:
    kinds: dict[lbp.Patterns, tuple[str, str]] = {
        "all": ("lbp", "Local binary patterns 8,1 and 8,3"),
        "u2": ("lbp_u2", "Uniform local binary patterns 16,2"),
        "riu2": ("lbp_riu2", "Rotation-invariant uniform local binary patterns 16,2"),
    }
    for patterns, (stem, summary) in kinds.items():
        for planes, grey, count, words in _PLANES:
            yield Descriptor(
                name=f"{stem}_{planes}",
                version=1,
                size=count * lbp.PLANE_SIZES[patterns],
                extract=partial(lbp.lbp, grey=grey, patterns=patterns),
                metric="kl",
                summary=f"{summary}, {words}.",
                invariant_to=(_BRIGHTNESS if grey else _LIGHT)
                + (("rotation",) if patterns == "riu2" else ()),
            )


_STEERABLE = Descriptor(
    name="steerable_rgb",
    version=1,
    size=3 * steerable.PLANE_SIZE,
    extract=steerable.steerable,
    metric="l1_scaled",
    summary="Portilla–Simoncelli statistics of a steerable pyramid, in colour.",
    invariant_to=(),
)

DESCRIPTORS = tuple(
    replace(row, prior=partial(prior, row.name))
    for row in (*_markov_rows(), *_gabor_rows(), _STEERABLE, *_lbp_rows())
)
